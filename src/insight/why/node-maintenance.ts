// Claims that stand for NVIDIA's NodeMaintenances. Releasing one only queues its object again, so the advice names the object.
import { type ClaimLink, kubectlOn, linkedUid, linkOf } from "../../interop/plan/index.ts";
import { keyOf } from "../../kube/api/objects.ts";
import { readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { isWaiting } from "../../maintenance/api/holder.ts";
import { overdueCondition } from "../../maintenance/api/overdue.ts";
import { needFleet } from "./excerpt.ts";
import { act, through, type WaitChain, type WhyQuery, wait, worst } from "./wait-chain.ts";

const stepOf = ({ spec, status }: StoredClaim, link: ClaimLink, reason: string, message: string) => ({
  subject: { kind: "NodeMaintenance", name: keyOf(link) },
  node: spec.nodeName,
  reason,
  message,
  since: status?.since,
});

/** For a claim that is Ready or Failed. */
export function aboutMaintenanceClaim(claim: StoredClaim): WaitChain | undefined {
  const link = linkOf(claim);
  if (!link) return undefined;
  const { nodeName, requester, reason, outcome } = claim.spec;
  const [remove, release] = [kubectlOn("delete", link), `slipway release ${nodeName} --claim ${claim.metadata.name}`];
  if (outcome === "Failed") {
    const step = stepOf(claim, link, "RequestorFailed", `${reason} has failed, or was removed before it had finished`);
    return act(step, `Check the node, and end the request: ${remove}. If that is gone already: ${release}`);
  }
  const sharers = link.sharers?.join(", ");
  const message = `${nodeName} is in the hands of ${requester}, for ${reason}${sharers ? `, shared with ${sharers}` : ""}`;
  const empty = `empty its additionalRequestors: ${kubectlOn("edit", link)}`;
  const todo = link.isDeleted
    ? `It is deleted, so wait for ${sharers} to finish. If that work has died, ${empty}`
    : `Wait for the requestor to delete it. If that work has died: ${remove}${sharers ? `, and ${empty}` : ""}`;
  return (overdueCondition(claim) ? act : wait)(stepOf(claim, link, "InProgress", message), todo);
}

/** `chain` is what the ledger says of the claim. A claim that still waits gains who asks, and how to call it off. */
export function withMaintenanceRequest(
  query: WhyQuery,
  claim: StoredClaim,
  chain: WaitChain | undefined,
): WaitChain | undefined {
  const link = linkOf(claim);
  if (!link || !isWaiting(claim) || claim.status?.phase === "Ready") return chain;
  const { nodeName, requester, reason } = claim.spec;
  const asks = `${requester} asks for ${nodeName}, by ${reason} (to call it off: ${kubectlOn("delete", link)})`;
  const step = stepOf(claim, link, "Requested", asks);
  if (readyCondition(claim)?.reason !== "NoLimit") return through(step, chain);
  const limit = stepOf(claim, link, "BuiltInLimit", `No budget limits ${nodeName}, so such nodes go one at a time`);
  needFleet(query.view);
  const holders = query.view.claims.list().filter((other) => linkedUid(other) && !other.spec.requiresLimit);
  const ahead = worst(holders.map(({ spec }) => query.aboutNode(spec.nodeName)));
  return through(step, ahead ? through(limit, ahead) : wait(limit, "Wait, or create a MaintenanceBudget"));
}
