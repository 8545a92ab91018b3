// What a claim's phase means for its node. A rollout's status, `status`, `why` and the dashboard all go by this.
import { type DrainBlocker, readyCondition, type StoredClaim } from "./claim.ts";
import { hasDrainTimedOut, isHold, POD_WAITS } from "./holder.ts";
import { TEST_REASONS } from "./node-test.ts";
import { GUARD_REASONS } from "./outage-guard.ts";

/** `blocked` and `held` last until a person acts. `waiting` has not begun. */
export type ClaimProgress = "failed" | "blocked" | "draining" | "working" | "verifying" | "held" | "waiting";

const PASSING_BLOCKERS = [...POD_WAITS, "SlurmNotDrained", "EvictionNotice", "Terminating"];

const PASSING_RETURNS: readonly string[] = [
  "Soaking",
  "AwaitingReboot",
  "AwaitingRejoin",
  "MarkedByAnotherTool",
  "Cancelled",
  TEST_REASONS.running,
  TEST_REASONS.stopping,
  ...Object.values(GUARD_REASONS),
];

/** The first pod in the drain's way that will not go by itself. A job ends, so to wait for one is part of a drain. */
export const lastingBlocker = ({ status }: StoredClaim): DrainBlocker | undefined =>
  status?.blockers?.find(({ reason }) => !PASSING_BLOCKERS.includes(reason));

export function claimProgress(claim: StoredClaim): ClaimProgress {
  const { reason = "" } = readyCondition(claim) ?? {};
  if (reason === GUARD_REASONS.leaseUnavailable) return "blocked";
  switch (claim.status?.phase) {
    case "Failed":
      return "failed";
    case "Draining":
      return hasDrainTimedOut(claim) || lastingBlocker(claim) ? "blocked" : "draining";
    case "Verifying":
      return PASSING_RETURNS.includes(reason) || claim.status.settlesBy ? "verifying" : "blocked";
    case "Ready":
      return isHold(claim) || claim.spec.impact === "Cordon" ? "held" : "working";
    case "Granted":
      return reason === "Preparing" ? "draining" : "waiting";
    default:
      return reason === "DomainTooLarge" || reason === "InvalidClaim" ? "blocked" : "waiting";
  }
}

/** Who has the claim, and why. */
export const describeHolder = ({ spec }: StoredClaim): string => `${spec.requester} (${spec.reason})`;

/** What the claim does to its node, if that lasts until a person acts. It is said after the node's name. */
export function standstillUnder(claim: StoredClaim): string | undefined {
  const progress = claimProgress(claim);
  if (progress === "held") return `is held by ${describeHolder(claim)}`;
  return progress === "blocked" ? readyCondition(claim)?.message : undefined;
}
