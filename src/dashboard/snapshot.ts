import { isSameJson } from "../kube/api/equal.ts";
import { attention } from "../insight/attention.ts";
import { budgets } from "../insight/budgets.ts";
import { doubtAboutLeader } from "../insight/leader.ts";
import { nodeSummary } from "../insight/node-summary.ts";
import { repairsOf } from "../insight/repairs.ts";
import { rollouts } from "../insight/rollouts.ts";
import type { LiveView } from "../insight/view/live.ts";
import { type ClusterView, forbiddenIn } from "../insight/view/view.ts";
import { budgetCardOf, shortened } from "./budget-cards.ts";
import type { BudgetCard, NodeCell, Frame, Overview } from "./messages.ts";

export type FleetSnapshot = { readonly cells: ReadonlyMap<string, NodeCell>; readonly overview: Overview };
export type SnapshotOptions = { readonly cluster: string; readonly rackLabel?: string | undefined };

const RACK = "topology.kubernetes.io/rack";
const MAX_CAUSES = 50;
const MAX_NODES_OF_A_CAUSE = 5;

/** A view that is lost is judged as of its own time, or its Lease would seem to have run out, and its work to be late. */
export const timeOfView = ({ lost }: Pick<LiveView, "lost">, nowMs: number): number => lost?.sinceMs ?? nowMs;

export function takeSnapshot(
  { view, lost }: Pick<LiveView, "view" | "lost">,
  options: SnapshotOptions,
  clockMs: number,
): FleetSnapshot {
  const nowMs = timeOfView({ lost }, clockMs);
  const cards = budgets(view, nowMs).map(budgetCardOf);
  const causes = attention(view, nowMs).map((item) => ({
    ...item,
    nodes: shortened(item.nodes, MAX_NODES_OF_A_CAUSE),
  }));
  const rackLabel = options.rackLabel ?? rackLabelOf(view, cards);
  const cells = new Map<string, NodeCell>();
  for (const node of view.nodes.list()) {
    const rack = Object.hasOwn(node.labels, rackLabel) ? (node.labels[rackLabel] ?? "") : "";
    cells.set(node.name, { name: node.name, rack, ...nodeSummary(view, node, nowMs) });
  }
  const { cluster } = options;
  return {
    cells,
    overview: {
      cluster,
      rackLabel,
      lost,
      forbidden: forbiddenIn(view),
      leaderDoubt: doubtAboutLeader(view),
      trippedBreakers: repairsOf(view, nowMs).trippedBreakers,
      attention: shortened(causes, MAX_CAUSES),
      rollouts: rollouts(view, nowMs),
      budgets: cards,
    },
  };
}

/** Kubernetes has no standard label for racks, but a budget that spreads outages names the one in use. */
function rackLabelOf(view: ClusterView, cards: readonly BudgetCard[]): string {
  const candidates = [
    RACK,
    "rack",
    ...cards.flatMap(({ topology }) => topology?.key ?? []),
    "topology.kubernetes.io/zone",
  ];
  const nodes = view.nodes.list();
  return candidates.find((label) => nodes.some(({ labels }) => Object.hasOwn(labels, label))) ?? RACK;
}

export function frameBetween(sent: FleetSnapshot | undefined, { cells, overview }: FleetSnapshot): Frame {
  return {
    cells: [...cells.values()].filter((cell) => !isSameJson(cell, sent?.cells.get(cell.name))),
    gone: [...(sent?.cells.keys() ?? [])].filter((name) => !cells.has(name)),
    ...(!isSameJson(overview, sent?.overview) && { overview }),
  };
}
