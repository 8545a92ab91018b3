import { setMaxListeners } from "node:events";
import { pino } from "pino";
import type { KubeClient } from "../../kube/client.ts";
import { backoffMs, type Clock, sleep, systemClock, untilAborted } from "../../kube/clock.ts";
import { describeError, hasCode } from "../../kube/errors.ts";
import { Informer } from "../../kube/informer.ts";
import { probeEtcd } from "./etcd-probe.ts";
import { type ViewKindName, USUAL_KINDS } from "./kinds.ts";
import { readPlanSettings } from "./read.ts";
import { type AnyViewKind, assemble, type ClusterView, eachKind, type ViewGap, gapOf } from "./view.ts";

/** `sinceMs` is when the cluster last answered, which is some time before the loss was noticed. */
export type ConnectionLoss = { readonly sinceMs: number; readonly message: string };

export type LiveView = {
  readonly view: ClusterView;
  /** Set while any kind cannot be followed, or etcd does not answer. The view then shows the cluster as it last was. */
  readonly lost: ConnectionLoss | undefined;
  /**
   * The listener runs after each change of an object, of `gaps` or of `lost`, so it should only note that work is
   * due. Returns the function that removes it.
   */
  onChange(listener: (kind: ViewKindName, key?: string) => void): () => void;
};

type LiveOptions = {
  readonly namespace: string;
  readonly kinds?: readonly ViewKindName[];
  /** Ends the watches. */
  readonly signal: AbortSignal;
  /** How often to ask again for a kind that is missing or forbidden. */
  readonly gapRetryMs?: number;
  /** How often to check that etcd answers. An answer may take twice as long. */
  readonly probeMs?: number;
  readonly clock?: Clock;
};

/** A connection that dies in silence is noticed when its watch should have ended. */
const WATCH_SECONDS = 20;
/** So long between two probes, this machine has slept, and its watches are dead although they seem open. */
const ASLEEP_MS = 60_000;
const SLEPT = "this machine was asleep";

/** Resolves once every kind has been listed, or found to be a gap. Throws if the cluster does not answer until then. */
export async function watchView(client: KubeClient, options: LiveOptions): Promise<LiveView> {
  const { namespace, kinds = USUAL_KINDS, gapRetryMs = 15_000, probeMs = 5000, clock = systemClock } = options;
  const settings = await readPlanSettings(client, namespace, options.signal);
  const failed = new AbortController();
  const signal = AbortSignal.any([options.signal, failed.signal]);
  setMaxListeners(0, signal);
  const log = pino({ enabled: false });
  const gaps = new Map<ViewKindName, ViewGap>();
  const losses = new Map<ViewKindName | "etcd", ConnectionLoss>();
  const attempts = new Map<ViewKindName, AbortController>();
  let [answeredAtMs, probedAtMs] = [clock.nowMs(), Infinity];
  const hasSlept = () => clock.nowMs() - probedAtMs > ASLEEP_MS + 3 * probeMs;
  const listeners = new Set<(kind: ViewKindName, key?: string) => void>();
  const firstAnswers: Promise<void>[] = [];

  /** Whether that is news. */
  function noteLoss(of: ViewKindName | "etcd", error: unknown): boolean {
    const isNews = losses.has(of) !== (error !== undefined);
    const sinceMs = losses.values().next().value?.sinceMs ?? answeredAtMs;
    if (error === undefined) losses.delete(of);
    else losses.set(of, { sinceMs, message: describeError(error) });
    return isNews;
  }

  /** A failed probe lists nothing again, which would add to the load of an API server that is only slow. */
  async function followEtcd() {
    probedAtMs = clock.nowMs();
    for (await sleep(clock, probeMs, signal); !signal.aborted; await sleep(clock, probeMs, signal)) {
      const [name, kind] = eachKind(settings).find(([each]) => kinds.includes(each) && !gaps.has(each)) ?? [];
      // Or the API server would look through the pods of every namespace.
      const scope = kind && { ...kind, ...(name === "workloads" && { namespace }) };
      const error = scope && (await probeEtcd(client, scope, { clock, deadlineMs: 2 * probeMs, signal }));
      if (signal.aborted) return;
      const isNews = noteLoss("etcd", error);
      if (hasSlept()) for (const attempt of attempts.values()) attempt.abort(new Error(SLEPT));
      else if (losses.size === 0) answeredAtMs = clock.nowMs();
      probedAtMs = clock.nowMs();
      if (isNews) for (const listener of listeners) listener(name ?? "nodes");
    }
  }

  function follow(name: ViewKindName, kind: AnyViewKind) {
    let [attempt, failures] = [new AbortController(), 0];
    let answered = (_error?: unknown) => {};
    const tell = (key?: string) => {
      for (const listener of listeners) listener(name, key);
    };
    const note = (gap: ViewGap | undefined, error?: unknown) => {
      const isNews = noteLoss(name, error) || gap?.cause !== gaps.get(name)?.cause;
      if (gap) gaps.set(name, gap);
      else gaps.delete(name);
      answered(error);
      if (isNews) tell();
    };
    const informer = new Informer({ client, clock, log }, kind.resource, {
      ...kind,
      watchSeconds: WATCH_SECONDS,
      onListed() {
        failures = 0;
        note(undefined);
      },
      onFailure(error) {
        if (hasCode(error, 410)) return;
        // A quiet watch never shows that it is back. A new list does.
        attempt.abort(error);
      },
    });
    informer.onChange((key) => tell(key));
    if (!kinds.includes(name)) return informer;

    firstAnswers.push(
      new Promise((resolve, reject) => {
        answered = (error) => (error === undefined ? resolve() : reject(error));
      }),
    );
    void (async () => {
      while (!signal.aborted) {
        attempt = new AbortController();
        attempts.set(name, attempt);
        await informer.run(AbortSignal.any([signal, attempt.signal]));
        if (signal.aborted) return;
        if (hasCode(attempt.signal.reason, 404)) informer.forgetAll();
        // A gap's cache is empty. What was read before a right ran out stays, and must not pass for the present.
        const gap = informer.size > 0 ? undefined : await gapOf(client, kind, attempt.signal.reason);
        note(gap ?? gaps.get(name), gap ? undefined : attempt.signal.reason);
        await sleep(clock, losses.has(name) ? backoffMs(++failures, 500, 5000) : gapRetryMs, signal);
      }
    })();
    return informer;
  }

  const caches = eachKind(settings).map(([name, kind]) => [name, follow(name, kind)] as const);
  await Promise.race([Promise.all(firstAnswers), untilAborted(signal)]).catch((error) => {
    failed.abort();
    throw error;
  });
  signal.throwIfAborted();
  void followEtcd();
  return {
    view: assemble(caches, { settings, gaps }),
    get lost() {
      return losses.values().next().value ?? (hasSlept() ? { sinceMs: answeredAtMs, message: SLEPT } : undefined);
    },
    onChange(listener) {
      listeners.add(listener);
      return () => void listeners.delete(listener);
    },
  };
}
