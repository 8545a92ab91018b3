import { createReadStream } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import { decodeText, readLimited, whyUnreadable } from "../../kube/read-file.ts";
import { entriesUnder } from "../../system/walk.ts";
import { abridged, type FileFault, formatFileFault, type Manifest, type ParsedManifests } from "./manifest.ts";
import { type BareKind, parseManifests } from "./parse.ts";

/** Well above the largest object that an API server takes. */
const MAX_FILE_MIB = 8;
const MANIFEST_NAME = /\.(ya?ml|json)$/;
const BOM = "\uFEFF";
export const STDIN = "-";

export type ReadOptions = { recursive?: boolean; bare?: BareKind };

/** A file's text. `bom` is the byte order mark that stood before it, or empty. */
export type Source = { readonly file: string; readonly text: string; readonly bom: string };

/** Reads what `kubectl -f` takes: files, folders of `.yaml`, `.yml` and `.json` files, and `-` for standard input. */
export async function* readSources(paths: readonly string[], options: ReadOptions): AsyncGenerator<Source | FileFault> {
  for (const path of paths) {
    try {
      for (const file of await filesAt(path, options)) yield await readSource(file);
    } catch (error) {
      yield unreadable(path, error);
    }
  }
}

/** The objects in all that `readSources` finds. */
export async function readManifests(paths: readonly string[], options: ReadOptions = {}): Promise<ParsedManifests> {
  const readings: ParsedManifests[] = [];
  for await (const source of readSources(paths, options)) {
    if ("message" in source) readings.push({ manifests: [], faults: [source], warnings: [] });
    else readings.push(parseManifests(source.file, source.text, options.bare));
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
  if (faults.length > 0) throw new Error(abridged(faults).map(formatFileFault).join("; "));
  return manifests;
}

async function filesAt(path: string, { recursive = false }: ReadOptions): Promise<string[]> {
  if (path === STDIN || !(await stat(path)).isDirectory()) return [path];
  const files = (recursive ? entriesUnder(path) : await readdir(path, { withFileTypes: true }))
    .filter((entry) => !entry.isDirectory() && MANIFEST_NAME.test(entry.name))
    .map((entry) => join(entry.parentPath, entry.name));
  if (files.length === 0) throw new Error("the folder holds no .yaml, .yml or .json file");
  return files.toSorted();
}

async function readSource(path: string): Promise<Source | FileFault> {
  const file = path === STDIN ? "<stdin>" : path;
  try {
    const bytes = await readLimited(path === STDIN ? process.stdin : createReadStream(path), MAX_FILE_MIB);
    return { file, text: decodeText(bytes), bom: bytes.toString("utf8", 0, 3) === BOM ? BOM : "" };
  } catch (error) {
    return unreadable(file, error);
  }
}

const unreadable = (file: string, error: unknown): FileFault => ({ file, path: [], message: whyUnreadable(error) });
