import { setImmediate as nextTurn } from "node:timers/promises";
import type { Logger } from "pino";
import { isSameJson } from "./api/equal.ts";
import { type KubeObject, keyOf, type Resource, type Stored } from "./api/objects.ts";
import type { KubeClient, Page, Scope } from "./client.ts";
import { backoffMs, type Clock, sleep } from "./clock.ts";
import { describeError, hasCode } from "./errors.ts";
import { type Indexer, Store } from "./store.ts";

export type InformerOptions<T extends KubeObject, View, Index extends string> = Scope & {
  /** Cuts an object down to what is kept, as plain JSON. It must not throw; if it does, the last view stays. */
  project: (object: Stored<T>) => View;
  indexes?: Record<Index, Indexer<View>>;
  pageSize?: number;
  /** The server ends each watch after about this long, which bounds how long a dead connection goes unnoticed. */
  watchSeconds?: number;
  /** A refusal counts as synced, with an empty cache, and the list is tried again. For callers that read what it lacks. */
  mayBeForbidden?: boolean;
  /** Called after each complete list, and with each failure of a list or a watch. */
  onListed?: () => void;
  onFailure?: (error: unknown) => void;
};

export type InformerDeps = { client: KubeClient; clock: Clock; log: Logger };

const FIRST_FILL_PER_TURN = 1000;
/** Less than a restore of etcd takes, and more than a balancer needs to find another API server. */
const LONG_OUTAGE_MS = 10_000;

/** Keeps a cache of one kind in step with the API server: a paged list, then watches from where it ended. */
export class Informer<T extends KubeObject, View extends object, Index extends string = never> extends Store<
  View,
  Index
> {
  readonly resource: Resource<T>;
  /** Resolves once the first list is in the cache. Decide nothing before. */
  readonly synced: Promise<void>;
  readonly #deps: InformerDeps;
  readonly #options: InformerOptions<T, View, Index>;
  readonly #deletionListeners: ((last: View) => void)[] = [];
  #markSynced = () => {};
  /** The cache holds every change up to this version. */
  #position = 0n;

  constructor(deps: InformerDeps, resource: Resource<T>, options: InformerOptions<T, View, Index>) {
    super(options.indexes);
    this.resource = resource;
    this.#deps = deps;
    this.#options = options;
    this.synced = new Promise((resolve) => {
      this.#markSynced = resolve;
    });
  }

  /**
   * Takes in the answer to our own write without waiting for the watch to echo it, so that the next
   * decision sees it. The object must be within the informer's scope.
   */
  observe(object: Stored<T> | undefined): void {
    // At or before the position, the watch has delivered this state, and perhaps the deletion that followed.
    if (object && BigInt(object.metadata.resourceVersion) > this.#position) this.#accept(object);
  }

  /** Only a watch tells an object's very last state. One that a list no longer has may have changed before it went. */
  onWatchedDeletion(listener: (last: View) => void): void {
    this.#deletionListeners.push(listener);
  }

  /** For a kind that is no longer served, whose objects went with it. */
  forgetAll(): void {
    for (const key of this.keys()) this.put(key, undefined, this.#position);
  }

  /** Runs until `signal` aborts, through any failure. */
  async run(signal: AbortSignal): Promise<void> {
    const { clock, log } = this.#deps;
    let listed = false;
    let failures = 0;
    let interruptedAtMs: number | undefined;
    while (!signal.aborted) {
      const startedAtMs = clock.nowMs();
      try {
        if (listed && interruptedAtMs !== undefined) listed = await this.#canResume(interruptedAtMs, signal);
        if (!listed) await this.#list(signal);
        listed = true;
        interruptedAtMs = undefined;
        if (!(await this.#watch(signal))) interruptedAtMs = clock.nowMs();
        failures = 0;
        // A server that is shutting down closes each watch at once.
        if (clock.nowMs() - startedAtMs < 1000) await sleep(clock, backoffMs(1, 500, 500), signal);
      } catch (error) {
        if (signal.aborted) return;
        this.#options.onFailure?.(error);
        interruptedAtMs ??= clock.nowMs();
        if (this.#options.mayBeForbidden && hasCode(error, 403)) this.#markSynced();
        // 410: our position has been compacted away. 504: it is ahead of the server, whose storage was restored.
        if (hasCode(error, 410, 504)) listed = false;
        failures = clock.nowMs() - startedAtMs > 30_000 ? 1 : failures + 1;
        log[hasCode(error, 410) ? "debug" : "warn"](
          { kind: this.resource.kind, error: describeError(error) },
          "watch interrupted",
        );
        await sleep(clock, backoffMs(failures, 200, 10_000), signal);
      }
    }
  }

  /** Other listeners must still hear of the change, since it is never announced again. */
  protected override listenerFailed(key: string, err: unknown): void {
    this.#deps.log.error({ kind: this.resource.kind, key, err }, "cache listener failed");
  }

  #project(object: Stored<T>): View | undefined {
    try {
      return this.#options.project(object);
    } catch (err) {
      const key = keyOf(object.metadata);
      this.#deps.log.error({ kind: this.resource.kind, key, err }, "object could not be cached");
      return this.get(key);
    }
  }

  /**
   * Not if etcd may have been restored. A watch from a version that the server has not reached again stays silent, and
   * one from a version that it has passed again continues another history, which only the length of the outage betrays.
   */
  async #canResume(interruptedAtMs: number, signal: AbortSignal): Promise<boolean> {
    const { namespace, fieldSelector } = this.#options;
    const probe = { namespace, fieldSelector, onlyMetadata: true, pageSize: 1, signal };
    const { value: page } = await this.#deps.client.pages(this.resource, probe).next();
    const isBehind = BigInt((page as Page<T>).metadata.resourceVersion) < this.#position;
    return !isBehind && this.#deps.clock.nowMs() - interruptedAtMs < LONG_OUTAGE_MS;
  }

  async #list(signal: AbortSignal): Promise<void> {
    // Applied only once complete: half a list would show a state that the cluster never had.
    const listed = new Map<string, { view: View | undefined; version: bigint }>();
    const versionsBefore = new Map(this.keys().map((key) => [key, this.versionOf(key)]));
    let position = 0n;
    for await (const page of this.#deps.client.pages(this.resource, { ...this.#options, signal })) {
      position = BigInt(page.metadata.resourceVersion);
      for (const object of page.items) {
        const key = keyOf(object.metadata);
        const [cached, view] = [this.get(key), this.#project(object)];
        // Keeping the view that we have spares a relist from holding the whole cache twice.
        listed.set(key, {
          view: isSameJson(cached, view) ? cached : view,
          version: BigInt(object.metadata.resourceVersion),
        });
      }
    }
    let count = 0;
    for (const key of new Set([...this.keys(), ...listed.keys()])) {
      // Nobody decides before `synced`, so the first list alone can go in by parts, and let Lease renewals through.
      if (this.#position === 0n && ++count % FIRST_FILL_PER_TURN === 0) await nextTurn();
      const cached = this.versionOf(key) ?? 0n;
      const writtenSinceSnapshot = cached > position && cached !== versionsBefore.get(key);
      if (!writtenSinceSnapshot) this.put(key, listed.get(key)?.view, listed.get(key)?.version ?? position);
    }
    this.#position = position;
    this.#markSynced();
    this.#options.onListed?.();
  }

  /** Whether the watch ran its time. A server that shuts down, or refills its own cache, ends it early with no error. */
  async #watch(signal: AbortSignal): Promise<boolean> {
    const { watchSeconds = 60 } = this.#options;
    const timeoutSeconds = Math.ceil(watchSeconds * (1 - Math.random() / 4));
    // A little early, since our clock is not the server's.
    const dueAtMs = this.#deps.clock.nowMs() + timeoutSeconds * 990;
    const events = this.#deps.client.watch(this.resource, {
      ...this.#options,
      resourceVersion: String(this.#position),
      timeoutSeconds,
      signal,
    });
    for await (const { type, object } of events) {
      this.#position = BigInt(object.metadata.resourceVersion);
      if (type !== "BOOKMARK") this.#accept(object, type === "DELETED");
    }
    return this.#deps.clock.nowMs() >= dueAtMs;
  }

  #accept(object: Stored<T>, deleted = false): void {
    const key = keyOf(object.metadata);
    const version = BigInt(object.metadata.resourceVersion);
    const cached = this.versionOf(key) ?? 0n;
    // The answer to a delete can carry the very version that the DELETED event does.
    if (version < cached || (version === cached && !deleted)) return;
    const last = deleted ? this.get(key) : undefined;
    if (last) for (const listener of this.#deletionListeners) listener(last);
    this.put(key, deleted ? undefined : this.#project(object), version);
  }
}
