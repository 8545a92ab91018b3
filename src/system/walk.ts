import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";

/**
 * All that is under a folder, each folder before its contents. A link is never followed, as a recursive `readdir` does
 * on Node.js 26.
 */
export const entriesUnder = (folder: string): Dirent[] =>
  readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? [entry, ...entriesUnder(join(folder, entry.name))] : entry,
  );
