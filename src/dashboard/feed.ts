import type { LiveView } from "../insight/view/live.ts";
import { type Clock, sleep } from "../kube/clock.ts";
import { jobsBetween, type JobsSnapshot, type JobWatch } from "./job-watch.ts";
import { frameBetween, type FleetSnapshot, type SnapshotOptions, takeSnapshot } from "./snapshot.ts";
import { type Frame, HEARTBEAT_MS } from "./messages.ts";

const FRAME_MS = 500;
/** After a look, the command rests this many times as long, so that in a large fleet it keeps up with its watches. */
const REST_PER_LOOK = 3;

/** Looks at the fleet at most once a frame, however many pages are open, and not at all while none is. */
export class Feed {
  readonly #live: LiveView;
  readonly #options: SnapshotOptions;
  readonly #clock: Clock;
  #latest: { snapshot: FleetSnapshot; atMs: number; tookMs: number } | undefined;
  #isStale = false;

  constructor(live: LiveView, options: SnapshotOptions, clock: Clock) {
    this.#live = live;
    this.#options = options;
    this.#clock = clock;
    live.onChange((kind) => {
      // The operator renews its Lease every few seconds, and the look that each heartbeat takes is soon enough for it.
      if (kind !== "leases") this.#isStale = true;
    });
  }

  /** Nothing queues for a slow reader: its next frame covers all that it missed. */
  async *frames(signal: AbortSignal, jobWatch?: JobWatch): AsyncGenerator<Frame> {
    let sent: FleetSnapshot | undefined;
    let sentJobs: JobsSnapshot | undefined;
    while (!signal.aborted) {
      const snapshot = this.#snapshot();
      const jobsNow = jobWatch?.snapshot(this.#live.view.budgets.list());
      const jobs = jobsNow && jobsBetween(sentJobs, jobsNow);
      if (snapshot !== sent || jobs) yield { ...frameBetween(sent, snapshot), ...(jobs && { jobs }) };
      [sent, sentJobs] = [snapshot, jobsNow];
      await sleep(this.#clock, FRAME_MS, signal);
    }
  }

  #snapshot(): FleetSnapshot {
    const nowMs = this.#clock.nowMs();
    // Windows open and close with no event, so even a quiet cluster is looked at again.
    const restMs = Math.max(FRAME_MS, (1 + REST_PER_LOOK) * (this.#latest?.tookMs ?? 0));
    const keepMs = Math.min(this.#isStale ? restMs : Infinity, HEARTBEAT_MS - FRAME_MS);
    if (this.#latest && Math.abs(nowMs - this.#latest.atMs) < keepMs) return this.#latest.snapshot;
    this.#isStale = false;
    const snapshot = takeSnapshot(this.#live, this.#options, nowMs);
    this.#latest = { snapshot, atMs: nowMs, tookMs: this.#clock.nowMs() - nowMs };
    return snapshot;
  }
}
