import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { MAX_FILE_MIB } from "./limits.ts";
import { formatFileFault, type Manifest, type Reading } from "./manifest.ts";
import { type BareKind, parseManifests } from "./parse.ts";

const MAX_FILE_BYTES = MAX_FILE_MIB * 2 ** 20;
const MANIFEST_NAME = /\.(ya?ml|json)$/;
const STDIN = "-";

export type ReadOptions = { recursive?: boolean; bare?: BareKind };

/** Reads what `kubectl -f` takes: files, folders of `.yaml`, `.yml` and `.json` files, and `-` for standard input. */
export async function readManifests(paths: readonly string[], options: ReadOptions = {}): Promise<Reading> {
  const readings: Reading[] = [];
  for (const path of paths) {
    try {
      for (const file of await filesAt(path, options)) readings.push(await readFile(file, options.bare));
    } catch (error) {
      readings.push(unreadable(path, error));
    }
  }
  return {
    manifests: readings.flatMap((reading) => reading.manifests),
    faults: readings.flatMap((reading) => reading.faults),
    warnings: readings.flatMap((reading) => reading.warnings),
  };
}

/** Like `readManifests`, but throws unless everything could be read. */
export async function loadManifests(paths: readonly string[], options?: ReadOptions): Promise<Manifest[]> {
  const { manifests, faults } = await readManifests(paths, options);
  if (faults.length > 0) throw new Error(faults.map(formatFileFault).join("; "));
  return manifests;
}

async function filesAt(path: string, { recursive = false }: ReadOptions): Promise<string[]> {
  if (path === STDIN || !(await stat(path)).isDirectory()) return [path];
  const files = (await readdir(path, { recursive, withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && MANIFEST_NAME.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  if (files.length === 0) throw new Error("the folder holds no .yaml, .yml or .json file");
  return files.toSorted();
}

async function readFile(path: string, bare: BareKind | undefined): Promise<Reading> {
  const file = path === STDIN ? "<stdin>" : path;
  try {
    const bytes = await buffer(limited(path === STDIN ? process.stdin : createReadStream(path)));
    return parseManifests(file, new TextDecoder("utf-8", { fatal: true }).decode(bytes), bare);
  } catch (error) {
    return unreadable(file, error);
  }
}

async function* limited(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let size = 0;
  for await (const chunk of chunks) {
    size += chunk.length;
    if (size > MAX_FILE_BYTES) throw new Error(`the file is over the limit of ${MAX_FILE_MIB} MiB; split it`);
    yield chunk;
  }
}

function unreadable(file: string, error: unknown): Reading {
  const { code, errno = 0, message } = error as NodeJS.ErrnoException;
  const cause =
    code === "ERR_ENCODING_INVALID_ENCODED_DATA"
      ? "the file is not UTF-8 text; save it as UTF-8"
      : (getSystemErrorMap().get(errno)?.[1] ?? message);
  return { manifests: [], faults: [{ file, path: [], message: cause }], warnings: [] };
}
