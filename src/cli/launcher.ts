#!/usr/bin/env node
// Runs a bundle of the program with V8's code cache, since compiling it would take longer than most commands do. Node.js
// has such a cache of its own only from version 22.
import type { Stats } from "node:fs";
import type { Script } from "node:vm";
import { cacheFolder } from "../system/cache-folder.ts";

// An `import` would also load every optional part of these. Node.js 21 to 22.2 has only `require` for that.
const builtin: typeof process.getBuiltinModule =
  process.getBuiltinModule?.bind(process) ?? (await import("node:module")).createRequire(import.meta.url);
const fs = builtin("node:fs");
const paths = builtin("node:path");
const { createRequire } = builtin("node:module");
const vm = builtin("node:vm");
const { crc32 } = builtin("node:zlib");

/** The bundle ends with its own digest. */
const DIGEST_LENGTH = 16;
const CHECKSUM_LENGTH = 4;
/** Those of main-reports.ts. */
const REPORT_VERBS = ["status", "why", "claims", "node"];
const KEPT_MS = 86_400_000;

const verb = verbOf(process.argv.slice(2));
const bundle = REPORT_VERBS.includes(verb) ? "reports" : "program";
const filename = paths.join(import.meta.dirname, `${bundle}.cjs`);
const source = fs.readFileSync(filename, "latin1");
const build = `${bundle}-${source.slice(-DIGEST_LENGTH)}-${process.version}-${process.arch}`;
/** It throws for a user who has no home. */
const cacheFile = () => paths.join(cacheFolder(process.env), "code", `${build}-${verb}`);

// The operator changes a flag of V8, which would then refuse its cache at every start.
const usesCache = verb !== "operator";
const cachedData = usesCache ? unlessUnavailable(readCache) : undefined;
const script = new vm.Script(source, { filename, cachedData });
if (cachedData && !script.cachedDataRejected) setImmediate(postponeOptimizing);
else if (usesCache) process.once("exit", (code) => code === 0 && unlessUnavailable(() => keep(script)));
script.runInThisContext()(createRequire(filename), filename);

/**
 * Optimizing the HTTP parser, which is WebAssembly, takes a quarter of a short command's CPU time, and ends after the
 * command does. V8 refuses code that was cached under other flags, so this waits until the imports are done.
 */
function postponeOptimizing(): void {
  builtin("node:v8").setFlagsFromString("--wasm-tiering-budget=1000000000");
}

/** A cache holds the functions that had run when it was made, so each verb has its own. */
function verbOf(args: readonly string[]): string {
  if (args.some((arg) => arg === "--help" || arg === "-h")) return "help";
  return /^[a-z_][a-z_-]*$/.exec(args[0] ?? "")?.[0] ?? "other";
}

/** Under sudo, root must neither run a user's cache nor leave files in that user's folders. */
function isOwn({ uid }: Stats): boolean {
  return uid === process.geteuid?.();
}

/** V8 checks neither the code nor, beyond its length, the source: it crashes on damaged code at every start. */
function checksumOf(code: Buffer): Buffer {
  const checksum = Buffer.alloc(CHECKSUM_LENGTH);
  checksum.writeUInt32LE(crc32(code, crc32(build)));
  return checksum;
}

function readCache(): Buffer | undefined {
  const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK } = fs.constants;
  // Opened once, so that the file whose owner is checked is the one that is read.
  const descriptor = fs.openSync(cacheFile(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK);
  try {
    if (!isOwn(fs.fstatSync(descriptor))) return undefined;
    const stored = fs.readFileSync(descriptor);
    const code = stored.subarray(0, -CHECKSUM_LENGTH);
    return checksumOf(code).equals(stored.subarray(-CHECKSUM_LENGTH)) ? code : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

function keep(compiled: Script): void {
  const file = cacheFile();
  const folder = paths.dirname(file);
  const home = process.env.HOME ?? builtin("node:os").homedir();
  if (![home, nearestExisting(folder)].every((path) => isOwn(fs.statSync(path)))) return;
  fs.mkdirSync(folder, { recursive: true });
  const code = compiled.createCachedData();
  const draft = `${file}.${process.pid}`;
  try {
    fs.writeFileSync(draft, Buffer.concat([code, checksumOf(code)]), { mode: 0o600, flag: "wx" });
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
  removeOtherBuilds(folder);
}

function nearestExisting(path: string): string {
  return fs.existsSync(path) || path === paths.dirname(path) ? path : nearestExisting(paths.dirname(path));
}

/** Only those of this bundle, since the other bundle's digest is not known here. */
function removeOtherBuilds(folder: string): void {
  for (const name of fs.readdirSync(folder).filter((each) => each.startsWith(bundle) && !each.startsWith(build))) {
    if (Date.now() - fs.statSync(paths.join(folder, name)).mtimeMs > KEPT_MS) fs.rmSync(paths.join(folder, name));
  }
}

/** Without a cache, as on a read-only filesystem, a command is only slower. */
function unlessUnavailable<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
