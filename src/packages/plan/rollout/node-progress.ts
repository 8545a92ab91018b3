// How one node's part of a rollout is going. The rollout's counts and the node's own state are both made of this.
import { formatTaint } from "../../../kube/api/taints.ts";
import type { StoredClaim } from "../../../maintenance/api/claim.ts";
import { claimProgress, standstillUnder } from "../../../maintenance/api/claim-progress.ts";
import { awaitsRedrain } from "../../../maintenance/api/holder.ts";
import { hasFailed, type ObservedNode } from "../node/gather/observed-node.ts";
import { hasOpenReboot } from "../node/gather/reboots.ts";
import { eachClaim, isUngranted } from "../node/gather/skyhook-claims.ts";
import { holdsBatchOpen, type NodeClassification, type NodeProgress, type RolloutNode } from "./rollout-node.ts";

/** `standstill` says what has stopped work whose turn had come. */
type Finding = { readonly progress: NodeProgress; readonly standstill?: string | undefined };

export const NOT_READY = "is NotReady";

export function progressOn(
  observed: ObservedNode,
  classification: Pick<NodeClassification, "phase" | "role">,
  remarks: RolloutNode["remarks"],
  hasPods: boolean,
): Finding {
  if (classification.phase === "complete") return { progress: "done" };
  if (hasFailed(observed, observed.progress)) return { progress: "failed" };
  if (remarks.overdue || remarks.malformed) return { progress: "blocked" };
  const { claims, finished, facts } = observed;
  const other = finished ? undefined : claims.otherHolder;
  if (other && !hasPods) return behindHolder(other);
  if (isDownInItsTurn(observed)) return { progress: "blocked", standstill: NOT_READY };

  const isHalted = facts.rollout.halt !== undefined && !hasPods;
  const [claim] = eachClaim(claims).filter((each) => each.status?.phase !== "Ready");
  if (claim) return underOwnClaim(claim, isHalted);
  if (isHalted) return { progress: claims.drain ? "held" : "waiting" };
  if (finished) return { progress: "working" };
  return hasPods && !observed.ignored ? { progress: "working" } : withoutPods(observed, classification, remarks);
}

function behindHolder(other: StoredClaim): Finding {
  const standstill = standstillUnder(other);
  return standstill ? { progress: claimProgress(other), standstill } : { progress: "waiting" };
}

/** A reboot, or another holder's work, explains a node that is not Ready. So does a network that it has yet to get. */
function isDownInItsTurn({ node, facts, finished, isNew, ignored, admitted, claims, untolerated }: ObservedNode) {
  if (node.ready || finished || isNew || ignored || facts.rollout.halt || claims.otherHolder) return false;
  const hasTurn = claims.drain ? !isUngranted(claims.drain) : admitted !== undefined;
  return (hasTurn || untolerated.length > 0) && !hasOpenReboot(node);
}

/** A node that queues is waiting, even while a stage that needs no drain runs on it. */
function underOwnClaim(claim: StoredClaim, isHalted: boolean): Finding {
  const progress = claimProgress(claim);
  if (progress === "blocked") return { progress, standstill: standstillUnder(claim) };
  if (progress !== "failed") return { progress };
  // The rollout has given its turn back, and no stage has failed.
  if (awaitsRedrain(claim)) return { progress: "draining" };
  return { progress: isHalted ? "held" : "blocked" };
}

function withoutPods(
  { ignored, untolerated, claims }: ObservedNode,
  classification: Pick<NodeClassification, "phase" | "role">,
  remarks: RolloutNode["remarks"],
): Finding {
  if (ignored) return { progress: "blocked" };
  if (untolerated.length > 0)
    return { progress: "blocked", standstill: claims.drain && `has the taint ${untolerated.map(formatTaint).join()}` };
  if (holdsBatchOpen(classification)) return { progress: remarks.behind && !claims.drain ? "waiting" : "working" };
  return { progress: remarks.stranded ? "blocked" : "waiting" };
}
