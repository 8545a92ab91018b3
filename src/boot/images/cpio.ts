import { constants } from "node:fs";

/** `mode` includes the file's type. A link's `content` is its target. */
export type CpioEntry = { readonly path: string; readonly mode: number; readonly content: Uint8Array };

export const padTo4 = (length: number): Buffer => Buffer.alloc((4 - (length % 4)) % 4);

/** A `newc` archive, as the kernel unpacks it, with the folders that the entries need. It holds no time or owner. */
export function cpioOf(entries: readonly CpioEntry[]): Buffer {
  const named = new Set(entries.map(({ path }) => path));
  const folders = entries
    .flatMap(({ path }) => [...path.matchAll(/(?<!^)\//g)].map(({ index }) => path.slice(0, index)))
    .filter((path) => !named.has(path));
  const all = [
    ...[...new Set(folders)].map((path) => ({ path, mode: constants.S_IFDIR | 0o755, content: Buffer.alloc(0) })),
    ...entries,
  ].toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return Buffer.concat(
    [...all, { path: "TRAILER!!!", mode: 0, content: Buffer.alloc(0) }].flatMap(({ path, mode, content }, index) => {
      const name = Buffer.from(`${path.replace(/^\//, "")}\0`);
      const fields = [index + 1, mode, 0, 0, 1, 0, content.length, 0, 0, 0, 0, name.length, 0];
      const header = Buffer.from(`070701${fields.map((field) => field.toString(16).padStart(8, "0")).join("")}`);
      return [header, name, padTo4(header.length + name.length), content, padTo4(content.length)];
    }),
  );
}
