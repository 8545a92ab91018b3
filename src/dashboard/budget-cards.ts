// A budget as the page lists it: nodes that are out for one reason, or wait for one cause, share a line.
import { type BudgetSummary, groupQueue } from "../insight/budgets.ts";
import { groupedBy } from "../kube/api/grouped-by.ts";
import type { BudgetCard, NodeRequest, Shortened } from "./messages.ts";

const MAX_NODES = 20;
const MAX_REQUESTS = 20;
const MAX_CAUSES = 10;

export const shortened = <T>(all: readonly T[], most: number): Shortened<T> => ({
  first: all.slice(0, most),
  count: all.length,
});

type Line = Pick<NodeRequest, "reason" | "requester"> & { readonly node: string };

/** Grouped before it is cut, so that one person's hold does not vanish behind a rollout's hundreds of claims. */
function requestsOf(lines: readonly Line[]): Shortened<NodeRequest> {
  const requests = groupedBy(lines, ({ reason, requester }) => `${requester}\n${reason}`).map((same) => ({
    reason: same[0].reason,
    requester: same[0].requester,
    nodes: shortened([...new Set(same.map(({ node }) => node))], MAX_NODES),
  }));
  return shortened(requests, MAX_REQUESTS);
}

/** A claim that shares another's outage has its grant, and yet is not what took the node out. */
const withTurn = (claim: Line & { readonly waitReason: string }): Line =>
  claim.waitReason === "WaitingForTurn"
    ? { ...claim, reason: `${claim.reason}; waits for its turn on the node` }
    : claim;

const outFor = (holders: BudgetSummary["holders"]) =>
  requestsOf(
    holders.flatMap(({ node, cause, claims, afterPlannedWork }) => {
      const note = afterPlannedWork ? "; it broke during or soon after planned work" : "";
      const lines: readonly Line[] = claims.length > 0 ? claims.map(withTurn) : [{ node, reason: cause }];
      return lines.map(({ reason, requester }) => ({ node, requester, reason: reason + note }));
    }),
  );

export function budgetCardOf({ holders, broken, queue, ...rest }: BudgetSummary): BudgetCard {
  const causes = groupQueue(queue).map(({ message, claims }) => ({ message, requests: requestsOf(claims) }));
  return {
    ...rest,
    out: { count: holders.length, requests: outFor(holders) },
    broken: broken && { count: broken.nodes.length, limit: broken.limit, requests: outFor(broken.nodes) },
    queue: { count: queue.length, causes: shortened(causes, MAX_CAUSES) },
  };
}
