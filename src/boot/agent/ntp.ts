import { randomBytes } from "node:crypto";
import { createSocket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { on } from "node:events";
import type { Inventory } from "../api/inventory.ts";
import { run } from "../program.ts";

const SECONDS_FROM_1900_TO_1970 = 2_208_988_800;
const PATIENCE_MS = 8000;
/** Servers limit a client that asks more often. */
const RESEND_MS = 2500;

/** How far the server's clock is ahead of ours, by SNTP. */
async function offsetMsOf(host: string): Promise<number> {
  const { address, family } = await lookup(host);
  const socket = createSocket(family === 6 ? "udp6" : "udp4");
  // Version 4, from a client. The answer repeats the last field, which is how we know it for ours.
  const question = Buffer.concat([Buffer.from([0x23]), Buffer.alloc(39), randomBytes(8)]);
  let askedMs = 0;
  const ask = () => {
    askedMs = Date.now();
    socket.send(question, 123, address);
  };
  const resending = setInterval(ask, RESEND_MS);
  try {
    ask();
    for await (const [answer] of on(socket, "message", { signal: AbortSignal.timeout(PATIENCE_MS) }) as AsyncIterable<
      [Buffer]
    >) {
      if (answer.length < 48 || !answer.subarray(24, 32).equals(question.subarray(40))) continue;
      if (answer.readUInt8(0) >> 6 === 3 || answer.readUInt8(1) === 0) break;
      // The count of seconds wraps in 2036.
      const seconds = ((answer.readUInt32BE(40) - SECONDS_FROM_1900_TO_1970) >>> 0) + answer.readUInt32BE(44) / 2 ** 32;
      return seconds * 1000 - (askedMs + Date.now()) / 2;
    }
    throw new Error(`${host} does not know the time`);
  } finally {
    clearInterval(resending);
    socket.close();
  }
}

/** Sets the system's clock, but not the hardware's, by the first source that answers. */
export async function synchronise(sources: readonly string[]): Promise<Inventory["ntpSources"]> {
  const offsets = await Promise.all(sources.map((source) => offsetMsOf(source).catch(() => undefined)));
  const chosen = offsets.findIndex((offset) => offset !== undefined);
  const offsetMs = offsets[chosen] ?? 0;
  if (Math.abs(offsetMs) > 1000) await run(["date", "-u", "-s", `@${Math.round((Date.now() + offsetMs) / 1000)}`]);
  return sources.map((name, index) => {
    if (offsets[index] === undefined) return { name, state: "unreachable" };
    return { name, state: index === chosen ? "synced" : "reachable" };
  });
}
