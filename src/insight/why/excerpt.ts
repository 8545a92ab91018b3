// `why` over a view that has only some of the nodes. Whatever looks beyond one node asks here first, and the question is
// put again once that has been read. So an excerpt gives the whole fleet's answer or none, but for two counts that it
// leaves out: the length of a queue, and which nodes went first for a rollout's places.
import { LEDGER_NAME } from "../../maintenance/api/ledger.ts";
import type { SlotAllocator } from "../../maintenance/plan/index.ts";
import type { SkyhookStatus } from "../../packages/api/skyhook-status.ts";
import type { CompartmentPlan, RolloutTracker, SkyhookRollout } from "../../packages/plan/index.ts";
import type { ClusterView } from "../view/view.ts";

/** What else has to be read: these nodes, those that a rollout is at work on, or everything. */
export type ExcerptNeed = { readonly nodes: readonly string[] } | { readonly rollout: SkyhookRollout } | "fleet";

export class BeyondExcerpt extends Error {
  readonly need: ExcerptNeed;

  constructor(need: ExcerptNeed) {
    super("the answer depends on nodes that have not been read");
    this.need = need;
  }
}

export function needFleet({ excerpt }: ClusterView): void {
  if (excerpt) throw new BeyondExcerpt("fleet");
}

export function needNodes({ excerpt }: ClusterView, names: readonly string[]): void {
  const nodes = excerpt ? names.filter((name) => !excerpt.nodes.has(name)) : [];
  if (nodes.length > 0) throw new BeyondExcerpt({ nodes });
}

/** Every node that counts against a budget, as the ledger and the budgets name them. */
export function needOutNodes(view: ClusterView): void {
  if (!view.excerpt) return;
  const listed = view.budgets
    .list()
    .flatMap(({ status }) => [status?.unavailableNodes ?? [], status?.brokenNodes ?? []]);
  const slots = view.ledgers.get(LEDGER_NAME)?.slots ?? [];
  needNodes(view, [...slots.map(({ node }) => node), ...listed.flat().map(({ name }) => name)]);
}

/** Takes each budget's size from its status, provided that the status counts as many nodes out as were read. */
export function sizeBudgets(view: ClusterView, { usages }: SlotAllocator): void {
  for (const { budget, total } of view.excerpt ? usages : []) {
    const { observedGeneration, selected = 0, unavailable, broken = 0 } = budget.status ?? {};
    if (observedGeneration !== budget.generation || unavailable !== total.out || broken !== total.broken)
      needFleet(view);
    total.nodes = selected;
  }
}

export function needRollout({ excerpt }: ClusterView, rollout: SkyhookRollout): void {
  if (excerpt && !excerpt.rollouts.has(rollout.name)) throw new BeyondExcerpt({ rollout });
}

/** The plan with the operator's counts, where the nodes that were read prove that the compartment has no room. */
export function sizeCompartment(
  view: ClusterView,
  { nodeIndex }: RolloutTracker,
  plan: CompartmentPlan,
  stored: SkyhookStatus,
): CompartmentPlan {
  if (!view.excerpt) return plan;
  const status = stored.compartmentStatuses?.[plan.compartment.name];
  // A node that several compartments match goes to one that is chosen by their sizes.
  const hasOverlap = nodeIndex.groups().some(({ matches }) => matches.length > 1);
  if (!status || plan.builtIn || hasOverlap) throw new BeyondExcerpt("fleet");
  const isStopped = status.batchState?.shouldStop === true;
  const isFull = plan.slides
    ? plan.inRoles("joining", "working", "stuck", "engaged").length >= status.ceiling &&
      plan.inRoles("engagedCandidate").length === 0
    : plan.working(1).length > 0;
  if (!isFull && !isStopped && !plan.hold) needFleet(view);
  return { ...plan, status, isStopped, room: 0 };
}
