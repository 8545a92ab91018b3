import { createHash } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { createServer, type RequestListener } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";

export const digest = (bytes: Uint8Array | string, algorithm = "sha256") =>
  createHash(algorithm).update(bytes).digest("hex");

/** A server on 127.0.0.1 that ends with the test. */
export async function serve(listener: RequestListener) {
  const server = createServer(listener);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(server, { url: `http://127.0.0.1:${server.address().port}` });
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "slipway-boot-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A file that stands for a disk. With `fill` it holds that byte throughout, as a used disk holds old data. */
export function diskFile(sizeBytes: number, fill?: number) {
  const name = join(temporaryFolder(), "disk");
  writeFileSync(name, fill === undefined ? "" : Buffer.alloc(sizeBytes, fill));
  truncateSync(name, sizeBytes);
  return { name, sizeBytes };
}

export const stepContext = (more = {}) => ({
  route: { ca: [] },
  signal: new AbortController().signal,
  onProgress() {},
  ...more,
});
