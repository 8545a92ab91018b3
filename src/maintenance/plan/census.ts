import type { NodeView } from "../../kube/api/node-view.ts";
import { compareText } from "../../kube/api/order.ts";
import type { Labels } from "../../kube/api/selectors.ts";
import type { Book } from "../api/ledger.ts";
import { absenceOf, brokenAtMs } from "./absence.ts";
import { type Budget, domainOf, selects } from "./budgets.ts";
import { type Refusal, type Standing, Tally } from "./tally.ts";

/** A node as budgets see it. */
export type Entry = {
  readonly name: string;
  readonly standing: Standing;
  readonly cause: string | undefined;
  /** For each budget that selects it: that budget's index among the tallies, and the node's domain there. */
  readonly places: readonly { readonly tally: number; readonly domain: string }[];
};

export type CensusInput = {
  readonly budgets: readonly Budget[];
  readonly nodes: readonly NodeView[];
  /** The nodes that hold a slot. With labels, where a claim removes the node and so outlives it. */
  readonly held: ReadonlyMap<string, Labels | undefined>;
  readonly isUncounted: (node: NodeView) => boolean;
  readonly starts: Book["starts"];
  readonly nowMs: number;
};

/** Every budget's tally of the fleet. Taking a slot changes the census, so a forecast works on a copy. */
export class Census {
  readonly tallies: readonly Tally[];
  /** How many nodes hold a slot in some budget. */
  slotCount: number;
  /** The next moment at which time alone may change an answer. */
  changesAtMs: number;
  readonly #entries: Map<string, Entry>;
  readonly #taken: Set<string>;

  private constructor(tallies: readonly Tally[], entries: Map<string, Entry>, changesAtMs: number) {
    this.tallies = tallies;
    this.changesAtMs = changesAtMs;
    this.slotCount = 0;
    this.#entries = entries;
    this.#taken = new Set();
  }

  static of({ budgets, nodes, held, isUncounted, starts, nowMs }: CensusInput): Census {
    const tallies = budgets
      .toSorted((a, b) => compareText(a.name, b.name))
      .map((budget) => {
        const times = starts.find((entry) => entry.budget === budget.name)?.times ?? [];
        return new Tally(budget, times.map(Date.parse), nowMs);
      });
    const census = new Census(tallies, new Map(), Math.min(...tallies.map((tally) => tally.window.changesAtMs)));
    for (const [name, labels] of held) if (labels) census.#enter(name, labels, "held", "being removed");
    for (const node of nodes) {
      if (held.get(node.name) || isUncounted(node)) continue;
      if (held.has(node.name)) census.#enter(node.name, node.labels, "held", "claimed");
      else census.add(node, nowMs);
    }
    return census;
  }

  /** Counts a node that holds no slot. Like `remove`, it spoils the copies that were made before. */
  add(node: NodeView, nowMs: number): void {
    const cause = absenceOf(node);
    const standing = standingOf(node, cause, nowMs);
    if (standing === "down") this.changesAtMs = Math.min(this.changesAtMs, brokenAtMs(node));
    this.#enter(node.name, node.labels, standing, cause);
  }

  /** Stops counting a node, which frees its slot. A preview does this rather than count the fleet again. */
  remove(name: string): void {
    const entry = this.entry(name);
    if (!entry) return;
    for (const { tally, domain } of entry.places) this.tallies[tally]?.count(domain, entry.standing, -1);
    if (entry.standing === "held") this.slotCount--;
    this.#entries.delete(name);
    this.#taken.delete(name);
  }

  #enter(name: string, labels: Labels, standing: Standing, cause: string | undefined): void {
    const places: Entry["places"][number][] = [];
    for (const [index, tally] of this.tallies.entries()) {
      if (!selects(tally.budget, labels)) continue;
      const domain = domainOf(tally.budget, labels);
      tally.count(domain, standing);
      places.push({ tally: index, domain });
    }
    if (places.length === 0) return;
    this.#entries.set(name, { name, standing, cause, places });
    if (standing === "held") this.slotCount++;
  }

  copy(): Census {
    const tallies = this.tallies.map((tally) => tally.copy());
    const copy = new Census(tallies, this.#entries, this.changesAtMs);
    for (const name of this.#taken) copy.#taken.add(name);
    return Object.assign(copy, { slotCount: this.slotCount });
  }

  /** Nothing, for a node that no budget counts. */
  entry(name: string): Entry | undefined {
    const entry = this.#entries.get(name);
    return entry && this.#taken.has(name) ? { ...entry, standing: "held", cause: "claimed" } : entry;
  }

  /** The nodes that are out, for any cause. */
  absentees(): Entry[] {
    return [...this.#entries.keys()].flatMap((name) => {
      const entry = this.entry(name);
      return entry?.cause ? [entry] : [];
    });
  }

  /** Every budget that selects the node must agree. */
  refusal({ places, standing }: Entry): Refusal | undefined {
    for (const { tally, domain } of places) {
      const why = this.tallies[tally]?.refusal(domain, standing);
      if (why) return why;
    }
    return undefined;
  }

  take({ name, places, standing }: Entry): void {
    if (standing === "held") return;
    for (const { tally, domain } of places) this.tallies[tally]?.take(domain, standing);
    this.#taken.add(name);
    this.slotCount++;
  }
}

function standingOf(node: NodeView, cause: string | undefined, nowMs: number): Standing {
  if (node.ready) return cause ? "setAside" : "serving";
  return nowMs >= brokenAtMs(node) ? "broken" : "down";
}
