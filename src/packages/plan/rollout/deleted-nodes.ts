import type { StoredClaim } from "../../../maintenance/api/claim.ts";
import { isLost, lastNodeLabels } from "../../../maintenance/api/holder.ts";
import { claimsOf } from "../node/gather/skyhook-claims.ts";
import { matchingCompartments } from "../spec/compartments.ts";
import type { SkyhookRollout } from "../spec/skyhook-rollout.ts";
import { newRolloutNode, type RolloutNode, UNSELECTED } from "./rollout-node.ts";

// A Node that was deleted under our work holds its batch open until a claim says whether it is lost.

/** A lost node counts as failed. It does not keep a deleted Skyhook, as its claim outlasts that. */
export function deletedRolloutNode(rollout: SkyhookRollout, claim: StoredClaim, isMarked = false): RolloutNode {
  const matches = matchingCompartments(rollout.compartments, lastNodeLabels(claim));
  const node = { ...absentRolloutNode(rollout, claim.spec.nodeName, matches), isMarked };
  if (!isLost(claim)) return node;
  const remarks = { lost: `was deleted before it had recovered from the work of claim ${claim.metadata.name}` };
  const lost = { ...node, status: "erroring", progress: "failed", role: "stuck", remarks } as const;
  return rollout.deleting ? { ...lost, phase: "unselected", isUnlimited: false } : { ...lost, isErroring: true };
}

export const absentRolloutNode = (
  { statesLimit }: SkyhookRollout,
  name: string,
  matches: readonly string[],
): RolloutNode =>
  newRolloutNode(
    { name, createdAt: "", bootId: "", matches, state: {}, remarks: {} },
    {
      ...UNSELECTED,
      phase: "unfinished",
      status: "in_progress",
      progress: "working",
      role: "working",
      isUnlimited: !statesLimit,
      usesBuiltInLimit: !statesLimit,
    },
  );

export function rolloutNodeFromClaims(
  rollout: SkyhookRollout,
  name: string,
  claims: readonly StoredClaim[],
): RolloutNode | undefined {
  const { ofDeletedNode } = claimsOf(rollout.name, name, claims);
  return ofDeletedNode && deletedRolloutNode(rollout, ofDeletedNode);
}
