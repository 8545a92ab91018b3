import type { NodeView } from "../kube/api/node-view.ts";
import { LEDGER_NAME } from "../maintenance/api/ledger.ts";
import { type GrantPlan, planGrants } from "../maintenance/plan/grants.ts";
import { isNewNode } from "../maintenance/plan/pods.ts";
import { Board } from "../packages/plan/board.ts";
import { routeChanges, sourcesOf } from "../packages/plan/sources.ts";
import type { Tracker } from "../packages/plan/tracker.ts";
import type { ClusterView } from "./view/view.ts";

const boards = new WeakMap<ClusterView, Board>();
const nothing = () => {};

/** The operator's own board, kept in step with the view, so that a node's change reassesses that node alone. */
export function boardOf(view: ClusterView): Board {
  const known = boards.get(view);
  if (known) return known;
  const board = new Board(view.settings, sourcesOf(view), { node: nothing, rollout: nothing });
  routeChanges(view, board, { node: nothing, rollout: nothing, everything: () => board.invalidate() });
  boards.set(view, board);
  return board;
}

/** Every Skyhook's count of its nodes, in running order. */
export function trackersOf(view: ClusterView): Tracker[] {
  const board = boardOf(view);
  board.facts();
  return board.trackers();
}

export const isNew = (view: ClusterView, node: NodeView): boolean =>
  isNewNode(node, view.settings.runtimeRequiredTaint, (name) => view.workloads.by("node", name));

/** What the ledger would decide now about `claims`. */
export function grantsOf(view: ClusterView, nowMs: number, claims = view.claims.list()): GrantPlan {
  return planGrants({
    budgets: view.budgets.list(),
    nodes: view.nodes,
    claims,
    book: view.ledgers.get(LEDGER_NAME) ?? { slots: [], starts: [] },
    grants: new Map(),
    isNew: (node) => isNew(view, node),
    nowMs,
  });
}

/** The fleet as budgets count it, with the grants that have been made and no others. */
export const censusOf = (view: ClusterView, nowMs: number): GrantPlan =>
  grantsOf(
    view,
    nowMs,
    view.claims.list().filter((claim) => claim.status?.grant),
  );
