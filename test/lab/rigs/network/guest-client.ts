import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import type { GuestRequest } from "./guest.ts";

/** One file, since user-mode Linux is slow to open many. */
export async function bundleGuest(folder: string): Promise<string> {
  const outfile = join(folder, "guest.cjs");
  await build({
    entryPoints: [join(import.meta.dirname, "guest.ts")],
    outfile,
    bundle: true,
    platform: "node",
    logLevel: "error",
  });
  return outfile;
}

export async function askGuest<T>(place: string, body: GuestRequest): Promise<T> {
  const sent = request({
    ...(place.startsWith("/") ? { socketPath: place } : { host: place }),
    method: "POST",
    agent: false,
  });
  const [response] = (await once(sent.end(JSON.stringify(body)), "response")) as [IncomingMessage];
  const { value, error } = (await json(response)) as { value: T; error?: string };
  if (error !== undefined) throw new Error(error);
  return value;
}
