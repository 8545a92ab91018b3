import type { StoredClaim } from "../../maintenance/api/claim.ts";
import type { GrantPlan } from "../../maintenance/plan/index.ts";
import { someOf } from "../name-list.ts";
import { currentGrants, queueOf } from "../planner-state.ts";
import type { ClusterView } from "../view/view.ts";
import { needFleet, needOutNodes, sizeBudgets } from "./excerpt.ts";

export type ObjectRef = { readonly kind: string; readonly name: string };

/** Names the output that tells more of a failure. The text itself is in no object, and so in no view. */
export type StepOutput = Readonly<Record<"node" | "rollout" | "package" | "version" | "stage", string>>;

/** One link of a chain: something that holds up the step before it. */
export type WaitStep = {
  /** The object that the step is about. A namespaced one is named `namespace/name`. */
  readonly subject: ObjectRef;
  /** The node that the step is on, if any. */
  readonly node?: string | undefined;
  /** A stable CamelCase cause. */
  readonly reason: string;
  readonly message: string;
  readonly since?: string | undefined;
  readonly output?: StepOutput | undefined;
};

/** A chain down to its root. */
export type WaitChain = {
  readonly steps: readonly WaitStep[];
  /** What to do about the root. */
  readonly todo: string;
  /** False if the root passes by itself. */
  readonly needsPerson: boolean;
};

/** Follows a claim through the ledger, to whichever module holds what it waits for. */
export type ExplainClaim = (claim: StoredClaim) => WaitChain | undefined;

export const act = (step: WaitStep, todo: string): WaitChain => ({ steps: [step], todo, needsPerson: true });

export const wait = (step: WaitStep, todo: string): WaitChain => ({ steps: [step], todo, needsPerson: false });

export const CHECK_OPERATOR = "If this lasts, check that an operator is leading: slipway doctor";

const CIRCLE = {
  todo: "These wait for each other. Take one of them out: raise the limit that is named, or end one of the claims",
  needsPerson: true,
};

/** `step`, and then what it waits for. Nothing there means that it leads back to an earlier step. */
export const through = (step: WaitStep, rest: WaitChain | undefined): WaitChain => ({
  ...(rest ?? CIRCLE),
  steps: [step, ...(rest?.steps ?? [])],
});

/** Of several things that are all waited for, the one to tell about: one that needs a person, and then the oldest. */
export function worst(chains: readonly (WaitChain | undefined)[]): WaitChain | undefined {
  const sinceOf = ({ steps }: WaitChain) => steps.at(-1)?.since ?? "~";
  const rank = (chain: WaitChain) => (chain.todo === CIRCLE.todo ? 0 : 1 + Number(chain.needsPerson));
  return chains.reduce((best, each) => {
    if (!best || !each) return best ?? each;
    return rank(each) > rank(best) || (rank(each) === rank(best) && sinceOf(each) < sinceOf(best)) ? each : best;
  }, undefined);
}

/**
 * Of the holders of slots, the one to tell about. While fewer than `limit` of them are stuck, slots keep coming free, so
 * the answer is to wait, and the stuck ones are only named.
 */
export function amongHolders(
  holders: readonly string[],
  limit: number,
  about: (holder: string) => WaitChain | undefined,
): { rest: WaitChain | undefined; names: string } {
  const chains = holders.map(about);
  const stuck = holders.filter((_, index) => chains[index]?.needsPerson ?? true);
  const isMoving = stuck.length < limit && stuck.length < holders.length;
  const rest = worst(isMoving ? chains.filter((chain) => !chain?.needsPerson) : chains);
  const aside = isMoving && stuck.length > 0 ? `, of which ${someOf(stuck)} will not come back unaided` : "";
  return { rest, names: someOf(holders, holders[chains.indexOf(rest)]) + aside };
}

/** Longer than any chain that means something, and far short of the stack's limit. */
const MAX_DEPTH = 50;

/** Questions put to one view at one moment. Each lead is followed once, so none loops, and a fleet of them costs linear time. */
export class WhyQuery {
  readonly view: ClusterView;
  readonly nowMs: number;
  /** What keeps a node busy or out. Given here, since every module's chain leads back to it. */
  readonly aboutNode: (name: string) => WaitChain | undefined;
  readonly #chains = new Map<string, WaitChain | undefined>();
  readonly #queues = new Map<string, Map<StoredClaim, number>>();
  readonly #facts = new Map<string, unknown>();
  /** The leads that are being followed, and those whose chain met one of them. */
  readonly #open: string[] = [];
  readonly #cutShort = new Set<string>();
  #grants: GrantPlan | undefined;

  constructor(view: ClusterView, nowMs: number, aboutNode: (query: WhyQuery, name: string) => WaitChain | undefined) {
    this.view = view;
    this.nowMs = nowMs;
    this.aboutNode = (name) => aboutNode(this, name);
  }

  get allocator(): GrantPlan["allocator"] {
    if (!this.#grants) {
      needOutNodes(this.view);
      this.#grants = currentGrants(this.view, this.nowMs);
      sizeBudgets(this.view, this.#grants.allocator);
    }
    return this.#grants.allocator;
  }

  /** Where the claim stands among those that wait on the budget's nodes. */
  placeOf(claim: StoredClaim, budget: string): string {
    const next = this.view.budgets.get(budget)?.status?.next;
    if (!next) needFleet(this.view);
    const queue =
      this.#queues.get(budget) ??
      new Map(queueOf(this.view, this.allocator, budget).map((each, index) => [each, index + 1]));
    this.#queues.set(budget, queue);
    const place = next ? next.indexOf(claim.spec.nodeName) + 1 : (queue.get(claim) ?? 0);
    const total = this.view.excerpt ? "" : ` of ${Math.max(place, queue.size)}`;
    return place > 0 ? `as number ${place}${total}` : `behind the first ${next?.length}${total}`;
  }

  /** For what costs a walk through the fleet, and is the same for every node. */
  once<T>(key: string, find: () => T): T {
    if (!this.#facts.has(key)) this.#facts.set(key, find());
    return this.#facts.get(key) as T;
  }

  /** Begins another question. What one question cut short as a circle may be another's whole answer. */
  afresh(): void {
    for (const lead of this.#cutShort) this.#chains.delete(lead);
    this.#cutShort.clear();
  }

  /** Nothing, for a lead that is being followed already. `find` must depend on nothing that `lead` does not name. */
  follow(lead: string, find: () => WaitChain | undefined): WaitChain | undefined {
    if (this.#chains.has(lead) || this.#open.length >= MAX_DEPTH) {
      const isWhole = this.#chains.has(lead) && !this.#cutShort.has(lead) && !this.#open.includes(lead);
      if (!isWhole) for (const each of this.#open) this.#cutShort.add(each);
      return this.#chains.get(lead);
    }
    this.#chains.set(lead, undefined);
    this.#open.push(lead);
    const chain = find();
    this.#open.pop();
    this.#chains.set(lead, chain);
    return chain;
  }
}
