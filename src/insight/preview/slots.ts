import type { NodeView } from "../../kube/api/node-view.ts";
import type { ClaimSpec } from "../../maintenance/api/claim.ts";
import { absenceOf } from "../../maintenance/plan/absence.ts";
import type { Census, Entry } from "../../maintenance/plan/census.ts";
import { soakOf } from "../../maintenance/plan/gates.ts";
import { claimRefusal, forecastGrants, reserve } from "../../maintenance/plan/grants.ts";
import type { Refusal } from "../../maintenance/plan/tally.ts";
import { censusOf, isNew } from "../survey.ts";
import type { ClusterView } from "../view/view.ts";
import { someOf } from "../why/trail.ts";

/**
 * Nodes that the budgets cannot tell apart. A search that is refused one of them skips the rest, which is what keeps
 * a fleet that goes one node at a time from costing a census for each node. Its `pool` is the same in any domain.
 */
type Lane = { refusedIn: number; readonly pool: { refusedIn: number } };

export type Spot = {
  readonly name: string;
  /** As it is whenever no claim holds it. */
  node: NodeView;
  lane: Lane;
  isHeld: boolean;
  isSoaking: boolean;
};

export type Waiter = { readonly spot: Spot; readonly needsSlot: boolean };

/** A time during which claims wait only for the clock. */
export type Pause = {
  readonly budget: string;
  readonly reason: string;
  readonly fromMs: number;
  readonly untilMs: number;
};

const OF_ONE_DOMAIN = ["DomainFull", "TooManyDomains"];

/** The ledger's own census, carried through time. */
export class Slots {
  /** The nodes that are out of service, for any cause. */
  readonly out = new Set<Spot>();
  readonly pauses = new Map<string, Pause>();
  /** The budgets that have held a claim back. */
  readonly limiting = new Set<string>();
  /** When the clock alone may turn one of the refusals since the last `advanceTo`. */
  wakeAtMs = Infinity;
  readonly #view: ClusterView;
  readonly #census: Census;
  readonly #spots = new Map<string, Spot>();
  readonly #lanes = new Map<string, Lane>();
  readonly #pools = new Map<string, Lane["pool"]>();
  readonly #absentees = new Map<string, string>();
  #searches = 0;
  #nowMs: number;

  constructor(view: ClusterView, nowMs: number) {
    this.#view = view;
    this.#nowMs = nowMs;
    this.#census = censusOf(view, nowMs).census;
    for (const node of view.nodes.list()) {
      const isHeld = view.claims.by("node", node.name).some(({ status }) => status?.grant);
      const spot = { name: node.name, node, lane: this.#laneOf(node.name), isHeld, isSoaking: false };
      this.#spots.set(node.name, spot);
      if (isHeld || absenceOf(node)) this.out.add(spot);
    }
  }

  spot(name: string): Spot | undefined {
    return this.#spots.get(name);
  }

  isOut = (name: string): boolean => this.out.has(this.#spots.get(name) as Spot);

  grantable = (names: readonly string[], limit: number): string[] =>
    forecastGrants({ census: this.#census }, names, limit);

  /** Returns whether the clock has turned a refusal. */
  advanceTo(nowMs: number): boolean {
    this.#nowMs = nowMs;
    for (const tally of this.#census.tallies) tally.advanceTo(nowMs);
    const isDue = nowMs >= this.wakeAtMs;
    if (isDue) this.wakeAtMs = Infinity;
    return isDue;
  }

  refusal(spec: ClaimSpec, spot: Spot): Refusal | undefined {
    return claimRefusal(this.#census, spec, spot.isSoaking);
  }

  /** Takes a slot for each of the claims that can have one, in order. Returns them. */
  grant<Claim extends { readonly spot: Spot; readonly spec: ClaimSpec }>(waiting: readonly Claim[]): Claim[] {
    const search = ++this.#searches;
    const granted: Claim[] = [];
    for (const claim of waiting) {
      const { spot } = claim;
      if (isRefused(spot.lane, search) && !spot.isHeld && !claim.spec.override) continue;
      const refusal = this.refusal(claim.spec, spot);
      if (refusal) {
        this.#noteWait(refusal, this.#note(spot.lane, refusal, search));
        continue;
      }
      const entry = this.#census.entry(spot.name);
      if (entry) this.#census.take(entry);
      Object.assign(spot, { isHeld: true, lane: this.#laneOf(spot.name) });
      this.out.add(spot);
      granted.push(claim);
    }
    return granted;
  }

  /**
   * All of a sorted `line` that a module could choose for `room` places: `ahead`, which it serves first, the first of
   * the line, and the first that would not have to wait. `able` counts the latter.
   */
  shortlist<T extends Waiter>(ahead: readonly T[], line: readonly T[], room: number): { chosen: Set<T>; able: number } {
    const search = ++this.#searches;
    const chosen = new Set([...ahead, ...line.slice(0, room)]);
    const served = new Set(ahead);
    let census: Census | undefined;
    let able = 0;
    const weigh = (waiter: T) => {
      const { spot } = waiter;
      const refusal = waiter.needsSlot ? reserve((census ??= this.#census.copy()), spot.name) : undefined;
      if (refusal) return void this.#note(spot.lane, refusal, search);
      chosen.add(waiter);
      able++;
    };
    for (const waiter of ahead) if (able < room) weigh(waiter);
    for (const waiter of line) {
      if (able >= room) break;
      if (!(waiter.needsSlot && isRefused(waiter.spot.lane, search)) && !served.has(waiter)) weigh(waiter);
    }
    return { chosen, able };
  }

  /** In words. For the end of a preview, when nothing changes any more. */
  absenteesOf(budget: string): string {
    const known = this.#absentees.get(budget);
    if (known !== undefined) return known;
    const isCovered = ({ places }: Entry) =>
      places.some(({ tally }) => this.#census.tallies[tally]?.budget.name === budget);
    const names = someOf(
      this.#census
        .absentees()
        .filter(isCovered)
        .map(({ name, cause }) => `${name} (${cause})`),
    );
    this.#absentees.set(budget, names);
    return names;
  }

  soakMs({ name }: Spot): number {
    const places = this.#census.entry(name)?.places ?? [];
    return soakOf(places.flatMap(({ tally }) => this.#census.tallies[tally]?.budget ?? []));
  }

  /** Counts the node afresh, with no slot. */
  release(spot: Spot): void {
    this.#census.remove(spot.name);
    if (!isNew(this.#view, spot.node)) this.#census.add(spot.node, this.#nowMs);
    Object.assign(spot, { isHeld: false, isSoaking: false, lane: this.#laneOf(spot.name) });
    if (absenceOf(spot.node)) this.out.add(spot);
    else this.out.delete(spot);
  }

  /** Returns when the clock ends the refusal, if it does. */
  #note(lane: Lane, { budget, reason }: Refusal, search: number): number | undefined {
    if (budget === undefined && reason !== "LedgerFull") return undefined;
    (OF_ONE_DOMAIN.includes(reason) ? lane : lane.pool).refusedIn = search;
    if (reason !== "WindowClosed" && reason !== "TooManyStarts") return undefined;
    const tally = this.#census.tallies.find((each) => each.budget.name === budget);
    const untilMs = reason === "WindowClosed" ? tally?.window.changesAtMs : tally?.nextStartAtMs;
    this.wakeAtMs = Math.min(this.wakeAtMs, untilMs ?? Infinity);
    return untilMs;
  }

  #noteWait({ budget, reason }: Refusal, untilMs: number | undefined): void {
    if (budget !== undefined) this.limiting.add(budget);
    if (budget === undefined || untilMs === undefined || this.pauses.has(`${budget} ${untilMs}`)) return;
    this.pauses.set(`${budget} ${untilMs}`, { budget, reason, fromMs: this.#nowMs, untilMs });
  }

  #laneOf(name: string): Lane {
    const { standing = "uncounted", places = [] } = this.#census.entry(name) ?? {};
    const poolKey = `${standing} ${places.map(({ tally }) => tally).join()}`;
    const key = `${poolKey} ${places.map(({ domain }) => domain).join()}`;
    const known = this.#lanes.get(key);
    if (known) return known;
    const lane = { refusedIn: 0, pool: this.#pools.get(poolKey) ?? { refusedIn: 0 } };
    this.#pools.set(poolKey, lane.pool);
    this.#lanes.set(key, lane);
    return lane;
  }
}

const isRefused = (lane: Lane, search: number): boolean => lane.pool.refusedIn === search || lane.refusedIn === search;
