import { finding, stampConditions } from "../../kube/api/conditions.ts";
import { timestamp } from "../../kube/api/objects.ts";
import { compareText } from "../../kube/api/order.ts";
import {
  type Blocker,
  type ClaimPhase,
  type ClaimStatus,
  readyCondition,
  type StoredClaim,
  wasStarted,
} from "../api/claim.ts";
import { GROUP } from "../api/group.ts";

/** Why something is not so yet. Messages hold nothing that changes often: each change is a write. */
export type Why = { readonly reason: string; readonly message: string };

/** What a claim's status should say, before it is given times. */
export type Report = Why & {
  readonly phase: ClaimPhase;
  readonly blockers?: readonly Omit<Blocker, "since">[];
  readonly healthySince?: string | undefined;
};

/** Which of our commands made a claim. */
export const COMMAND_LABEL = `${GROUP}/command`;

const MAX_BLOCKERS = 10;

export const isDeleted = (claim: StoredClaim): boolean => claim.metadata.deletionTimestamp !== undefined;

export const isFinished = ({ spec }: StoredClaim): boolean =>
  spec.outcome === "Succeeded" || spec.outcome === "RolledBack";

export const isCancelled = (claim: StoredClaim): boolean =>
  isDeleted(claim) && !wasStarted(claim) && !isFinished(claim);

export const madeBy = (claim: StoredClaim, command: string): boolean =>
  claim.metadata.labels?.[COMMAND_LABEL] === command;

/** It does no work, and lasts until a person ends it. */
export const isHold = (claim: StoredClaim): boolean =>
  madeBy(claim, "hold") || (claim.spec.impact === "Cordon" && !claim.spec.adoptCordon);

/** Its holder wants nothing more of the node. */
export const isOver = (claim: StoredClaim): boolean => isFinished(claim) || isCancelled(claim);

/** Its holder is waiting for the node, or working on it. */
export const isActive = (claim: StoredClaim): boolean => claim.spec.outcome === undefined && !isDeleted(claim);

/** Its holder may be touching the node now, even if someone has deleted the claim. */
export const isWorking = ({ spec, status }: StoredClaim): boolean =>
  spec.started === true && spec.outcome === undefined && (status?.phase === "Ready" || status?.phase === "Failed");

/** It keeps the node out: it is recorded as granted, or has adopted the cordon. */
export const isMember = (claim: StoredClaim): boolean => claim.status?.outage !== undefined;

export const oldestFirst = ({ metadata: a }: StoredClaim, { metadata: b }: StoredClaim): number =>
  compareText(a.creationTimestamp, b.creationTimestamp) || compareText(a.name, b.name);

/** The status that says `report`, with `facts` added to what the claim already records. */
export function statusFor(claim: StoredClaim, report: Report, facts: ClaimStatus, nowMs: number): ClaimStatus {
  const { phase, reason, message, healthySince } = report;
  const before = claim.status ?? {};
  const now = timestamp(nowMs);
  const blockers = report.blockers?.slice(0, MAX_BLOCKERS).map((blocker) => ({
    ...blocker,
    since: before.blockers?.find(({ pod, reason }) => pod === blocker.pod && reason === blocker.reason)?.since ?? now,
  }));
  // Setting `started` raises the generation. With none named here, Ready stays current without a further write.
  const observedGeneration = phase === "Ready" ? undefined : claim.metadata.generation;
  const ready = { ...finding("Ready", phase === "Ready", reason, message), observedGeneration };
  return {
    ...before,
    ...facts,
    phase,
    since: saysTheSame(claim, report) ? (before.since ?? now) : now,
    conditions: stampConditions(before.conditions, [ready], nowMs),
    blockers,
    healthySince,
  };
}

export const saysTheSame = (claim: StoredClaim, { phase, reason }: Report): boolean =>
  claim.status?.phase === phase && readyCondition(claim)?.reason === reason;
