import { existsSync } from "node:fs";
import { copyFile, cp, lstat, mkdir, readFile, readlink, realpath, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { entriesUnder } from "../../system/walk.ts";
import { type CpioEntry, cpioOf } from "../images/cpio.ts";

/** A folder that becomes one of the image's filesystems. */
export class FileTree {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  has(path: string): boolean {
    return existsSync(join(this.root, path));
  }

  /** Where `path` is on this machine, with its folder made. */
  async place(path: string): Promise<string> {
    await mkdir(dirname(join(this.root, path)), { recursive: true });
    return join(this.root, path);
  }

  async copy(source: string, path: string): Promise<void> {
    await copyFile(source, await this.place(path));
  }

  async copyFolder(source: string): Promise<void> {
    await cp(await realpath(source), this.root, { recursive: true, verbatimSymlinks: true });
  }

  async write(path: string, content: string | Uint8Array): Promise<void> {
    await writeFile(await this.place(path), content);
  }

  async toCpio(): Promise<Buffer> {
    const entries: CpioEntry[] = [];
    // To follow a link would pack this machine's own files.
    for (const { parentPath, name } of entriesUnder(this.root)) {
      const source = join(parentPath, name);
      const stats = await lstat(source);
      let content: Uint8Array = Buffer.alloc(0);
      if (stats.isSymbolicLink()) content = await readlink(source, "buffer");
      if (stats.isFile()) content = await readFile(source);
      entries.push({ path: relative(this.root, source), mode: stats.mode & ~0o022, content });
    }
    return cpioOf(entries);
  }
}
