import type { LiveView } from "../../insight/view/live.ts";
import { sleep, systemClock, untilAborted } from "../../kube/clock.ts";

/** A rollout changes thousands of objects a second, and one look answers for them all. */
const GATHER_MS = 250;

/** Yields at once, and then after each burst of changes, until `signal` aborts. `everyMs` is for what time alone changes. */
export async function* looks(live: LiveView, signal: AbortSignal, everyMs = Infinity): AsyncGenerator<void> {
  let changed = new AbortController();
  const stop = () => changed.abort();
  // The Lease is renewed all the time. What matters is that it is not, and only time tells that.
  const removeListener = live.onChange((kind) => kind !== "leases" && stop());
  void untilAborted(signal).then(stop);
  try {
    while (!signal.aborted) {
      changed = new AbortController();
      yield;
      await sleep(systemClock, everyMs, changed.signal);
      await sleep(systemClock, GATHER_MS, signal);
    }
  } finally {
    removeListener();
  }
}
