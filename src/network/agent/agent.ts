import { writeFile } from "node:fs/promises";
import { Controller, type Result } from "../../kube/controller.ts";
import { describeError } from "../../kube/errors.ts";
import { untilAborted } from "../../kube/clock.ts";
import { nextTurn, type StoredEnactment, type Turn, type TurnOutcome } from "../api/enactment.ts";
import { REFRESH_LABEL } from "../api/keys.ts";
import { POLICIES, type PolicySpec } from "../api/policy.ts";
import { StateError } from "../api/state/errors.ts";
import type { NetworkState } from "../api/state/schema.ts";
import { type Entry, isRepair, openTurn, planAgenda, unreadableStatus } from "../plan/agenda.ts";
import { enactmentStatements, stamp, standingOf } from "../plan/conditions.ts";
import type { AgentDeps } from "./deps.ts";
import { OwnObjects } from "./own-objects.ts";
import { Probes } from "./probes.ts";
import { type StoredJob, TurnTaker } from "./turn.ts";

const KEY = "node";
/** Policies that are applied together arrive together, and their order matters. */
const GATHER_MS = 200;

/** What the operator may change that calls for a new look at the node. */
const ordersOf = (enactment: StoredEnactment | undefined) => {
  const isAborted = standingOf(enactment?.status, enactment?.spec?.policyGeneration)?.phase === "aborted";
  return JSON.stringify([enactment?.metadata.uid, enactment?.spec, isAborted]);
};

/** Keeps one node as its enactments want it. It does one thing at a time. */
export class Agent {
  readonly #deps: AgentDeps;
  readonly #own: OwnObjects;
  readonly #controller: Controller;
  /** By enactment UID: its policy, at the generation that was last read. */
  readonly #policies = new Map<string, { generation: number; spec: PolicySpec }>();
  readonly #judged = new Set<string>();
  #synced: Promise<unknown> | undefined;
  #repaired: string | undefined;
  #mayHaveOpenChange = true;
  #isReady = false;

  constructor(deps: AgentDeps) {
    this.#deps = deps;
    this.#own = new OwnObjects(deps);
    this.#controller = new Controller(deps, {
      name: "network-agent",
      reconcile: (_, { signal }) => this.#pass(signal),
    });
    this.#own.enactments.onChange((_, before, after) => {
      if (ordersOf(before) !== ordersOf(after)) this.#controller.enqueue(KEY, GATHER_MS);
    });
    this.#own.states.onChange((_, before, after) => {
      const [was, is] = [before, after].map((state) => state?.metadata.labels?.[REFRESH_LABEL]);
      if (!after || was !== is) this.#controller.enqueue(KEY);
    });
  }

  async run(signal: AbortSignal): Promise<void> {
    this.#controller.enqueue(KEY);
    await Promise.all([this.#own.watch(signal), this.#controller.run(signal)]);
  }

  async #pass(signal: AbortSignal): Promise<Result> {
    const { clock, log, settings } = this.#deps;
    const live = await this.#look(signal).catch((error) => this.#reportOutage(error, signal));
    const entries = planAgenda((await this.#jobs(signal)) ?? [], live, clock.nowMs());
    // A state that cannot be written must not hold policies up.
    const failure = await this.#own.publish(live, signal).catch((error: unknown) => ({ error }));
    for (const entry of entries) {
      const { spec, status, enactment } = entry.job;
      const turn = openTurn(spec, status);
      if (turn && entry.work.length > 0) return this.#take(entry, signal);
      const ended = turn ? { turn: this.#needlessTurn(entry, turn) } : {};
      await this.#own.write(enactment, { ...entry.status, ...ended }, signal);
      this.#judged.add(enactment.metadata.uid);
    }
    this.#repaired = undefined;
    if (failure) throw failure.error;
    log.debug({ policies: entries.length }, "looked at the node");
    // Agents that started together drift apart.
    return { afterMs: settings.refreshMs * (1 + Math.random() / 10) };
  }

  /** The live state, once whatever was left open has been dealt with. */
  async #look(signal: AbortSignal): Promise<NetworkState> {
    const { host, log, settings } = this.#deps;
    // Before any word with the API server, which the open change may have cut off.
    if (this.#mayHaveOpenChange && (await host.recover())) {
      log.warn("undid a change that was left open");
      this.#own.watchAfresh();
    }
    this.#mayHaveOpenChange = false;
    const synced = [this.#own.enactments.synced, this.#own.states.synced];
    await (this.#synced ??= Promise.race([Promise.all(synced), untilAborted(signal)]));
    signal.throwIfAborted();
    for (const enactment of this.#own.enactments.list()) await this.#closeStaleTurn(enactment, signal);
    const live = await host.read();
    if (!this.#isReady) await writeFile(settings.readyFile, "");
    this.#isReady = true;
    return live;
  }

  async #reportOutage(error: unknown, signal: AbortSignal): Promise<never> {
    for (const enactment of error instanceof StateError ? this.#own.enactments.list() : []) {
      const { spec, status = {} } = enactment;
      const next = spec && unreadableStatus(spec, status, describeError(error), this.#deps.clock.nowMs());
      if (next) await this.#own.write(enactment, next, signal);
    }
    throw error;
  }

  async #take(entry: Entry<StoredJob>, signal: AbortSignal): Promise<Result> {
    const { uid } = entry.job.enactment.metadata;
    this.#mayHaveOpenChange = true;
    this.#judged.add(uid);
    await new TurnTaker(this.#deps, this.#own, entry, signal).take();
    this.#repaired = isRepair(entry) ? uid : undefined;
    return { afterMs: 0 };
  }

  /** There is nothing to do in it: an earlier process finished the work, or the need has passed. */
  #needlessTurn({ job: { spec, status }, status: judged }: Entry<StoredJob>, id: string): Turn {
    const isConfigured = standingOf(judged, spec.policyGeneration)?.phase === "configured";
    const wasUsed = status.turn?.id === id && status.turn.probes !== undefined;
    const outcome: TurnOutcome = wasUsed ? (isConfigured ? "Succeeded" : "RolledBack") : "Unused";
    return { ...nextTurn(id, spec.policyGeneration, status.turn), outcome };
  }

  /**
   * A turn that an earlier process left open may go on only if all that worked before it works now. One that is no
   * longer the node's, or was for another generation, ends here.
   */
  async #closeStaleTurn({ metadata, status }: StoredEnactment, signal: AbortSignal): Promise<void> {
    const turn = status?.turn;
    if (!turn || turn.outcome) return;
    const policy = (await this.#policyOf(this.#own.enactments.get(metadata.name), signal)) ?? {};
    const harm = await new Probes(this.#deps, policy.probes ?? {}).harmSince(turn.probes, signal);
    await this.#own.insist(
      metadata.name,
      ({ spec, status: current = {} }) => {
        if (current.turn?.id !== turn.id || current.turn.outcome) return current;
        if (!harm) {
          const goesOn = spec?.turn === turn.id && spec.policyGeneration === turn.policyGeneration;
          return goesOn ? current : { ...current, turn: { ...turn, outcome: turn.probes ? "RolledBack" : "Unused" } };
        }
        const message = `the agent stopped during a change, ${harm}`;
        const conditions = stamp(
          current.conditions,
          enactmentStatements({ phase: "failed", message }),
          this.#deps.clock.nowMs(),
        );
        return { ...current, conditions, turn: { ...turn, outcome: "Failed" } };
      },
      signal,
    );
    if (harm) this.#judged.add(metadata.uid);
  }

  /** Nothing while a policy is ahead of its enactment: the operator is about to say so, and the order may change. */
  async #jobs(signal: AbortSignal): Promise<StoredJob[] | undefined> {
    const enactments = this.#own.enactments.list();
    const uids = new Set(enactments.map(({ metadata }) => metadata.uid));
    for (const uid of this.#policies.keys()) if (!uids.has(uid)) this.#policies.delete(uid);
    for (const uid of this.#judged) if (!uids.has(uid)) this.#judged.delete(uid);
    const jobs: StoredJob[] = [];
    for (const enactment of enactments) {
      const { spec, status = {}, metadata } = enactment;
      if (spec?.nodeName !== this.#deps.settings.node) continue;
      const policy = await this.#policyOf(enactment, signal);
      if (!policy) return undefined;
      const { uid } = metadata;
      jobs.push({
        enactment,
        spec,
        status,
        policy,
        isNew: !this.#judged.has(uid),
        wasRepaired: this.#repaired === uid,
      });
    }
    return jobs;
  }

  async #policyOf(enactment: StoredEnactment | undefined, signal: AbortSignal): Promise<PolicySpec | undefined> {
    if (!enactment?.spec) return undefined;
    const { policyName, policyUID, policyGeneration: generation } = enactment.spec;
    const known = this.#policies.get(enactment.metadata.uid);
    if (known?.generation === generation) return known.spec;
    const policy = await this.#deps.client.find(POLICIES, { name: policyName }, { signal });
    if (policy?.metadata.uid !== policyUID || policy.metadata.generation !== generation) return undefined;
    const spec = policy.spec ?? {};
    this.#policies.set(enactment.metadata.uid, { generation, spec });
    return spec;
  }
}
