import { setTimeout as delay } from "node:timers/promises";
import { NODE_OPTIONS, type Operator } from "../../test/support/operator.ts";

/** `cpuSeconds` and `peakRssMiB` count from the process's start, and `stallMs` from the last reading. */
export type Usage = { cpuSeconds: number; peakRssMiB: number; stallMs: number };

/** What an operator needs in its environment for `usageOf`. */
export const probeEnv = (nodeOptions = "") => ({
  NODE_OPTIONS: `${NODE_OPTIONS} --import=${new URL("probe.mjs", import.meta.url).href} ${nodeOptions}`,
});

export async function usageOf(operator: Operator): Promise<Usage> {
  const reading = operator.entries().filter(({ msg }) => msg === "usage").length + 1;
  operator.signal("SIGUSR2");
  return (await operator.logged("usage", { reading })) as Usage;
}

/** A large fleet on a small machine takes long, so this gives up only when `progress` has stopped changing. */
export async function untilDone(operator: Operator, isDone: () => unknown, progress: () => unknown): Promise<void> {
  let last = { progress: progress(), atMs: Date.now() };
  while (!(await isDone())) {
    if (progress() !== last.progress) last = { progress: progress(), atMs: Date.now() };
    if (!operator.running || Date.now() - last.atMs > 120_000)
      throw new Error(`the operator made no more progress; its log ends:\n${operator.log.slice(-2000)}`);
    await delay(250);
  }
}

const WRITERS = 16;

/** Calls `write` with each number below `count`, several at a time. */
export async function inParallel(count: number, write: (index: number) => Promise<void>): Promise<void> {
  let next = 0;
  const writer = async () => {
    while (next < count) await write(next++);
  };
  await Promise.all(Array.from({ length: WRITERS }, writer));
}

export const rounded = (value: number, digits = 1): number => Number(value.toFixed(digits));

export function parseCount(flag: string, text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new Error(`${flag} must be a whole number above 0, not ${JSON.stringify(text)}`);
  return Number(text);
}

export function parseScenarios<Name extends string>(names: readonly Name[], chosen: string | undefined): Name[] {
  const scenarios = names.filter((name) => name === (chosen ?? name));
  if (scenarios.length === 0)
    throw new Error(`--scenario must be ${names.join(" or ")}, not ${JSON.stringify(chosen)}`);
  return scenarios;
}
