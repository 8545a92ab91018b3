import { newCondition, stampConditions } from "../../kube/api/conditions.ts";
import { timestamp } from "../../kube/api/objects.ts";
import { compareText } from "../../kube/api/order.ts";
import {
  type DrainBlocker,
  type ClaimPhase,
  type ClaimStatus,
  readyCondition,
  type StoredClaim,
} from "../api/claim.ts";
import { DRAIN_TIMEOUT } from "../api/holder.ts";
import type { TestRecord } from "../api/node-test.ts";
import { stepStart, withStepSince } from "./claim-steps.ts";

/** Why something is not so yet. Messages hold nothing that changes often: each change is a write. */
export type WaitReason = { readonly reason: string; readonly message: string };

/** `isUnreported`: nothing has spoken of what the gate asks about, as on a node whose agents have yet to start. */
export type GateFailure = WaitReason & { readonly isUnreported?: boolean };

/** What a claim's status should say, before it is given times. */
export type ClaimReport = GateFailure & {
  readonly phase: ClaimPhase;
  readonly blockers?: readonly Omit<DrainBlocker, "since">[];
  readonly healthySince?: string | undefined;
  readonly tests?: TestRecord | undefined;
  readonly emptySince?: string | undefined;
  readonly drainStartedAt?: string | undefined;
  readonly evictsAt?: string | undefined;
  readonly startBy?: string | undefined;
  readonly refilledBy?: string | undefined;
};

const MAX_BLOCKERS = 10;
/** A healthy GPU node takes minutes to load its driver and offer its devices. */
const SETTLING_MS = 10 * 60_000;

/** It keeps the node out: it is recorded as granted, or has adopted the cordon. */
export const isInOutage = (claim: StoredClaim): boolean => claim.status?.outage !== undefined;

/** What a grant is filed under. It changes when the claim gives one back, which ends that grant everywhere at once. */
export const grantKey = ({ metadata, status }: StoredClaim): string =>
  status?.givenBack ? `${metadata.uid}/${status.givenBack.count}` : metadata.uid;

export const oldestFirst = ({ metadata: a }: StoredClaim, { metadata: b }: StoredClaim): number =>
  compareText(a.creationTimestamp, b.creationTimestamp) || compareText(a.name, b.name);

/** The status that says `report`, with `facts` added to what the claim already records. */
export function statusFor(claim: StoredClaim, report: ClaimReport, facts: ClaimStatus, nowMs: number): ClaimStatus {
  const { phase, reason, message, healthySince, emptySince } = report;
  const before = claim.status ?? {};
  const now = timestamp(nowMs);
  const blockers = report.blockers?.slice(0, MAX_BLOCKERS).map((blocker) => ({
    ...blocker,
    since: before.blockers?.find(({ pod, reason }) => pod === blocker.pod && reason === blocker.reason)?.since ?? now,
  }));
  // Setting `started` raises the generation. With none named here, Ready stays current without a further write.
  const observedGeneration = phase === "Ready" ? undefined : claim.metadata.generation;
  const ready = { ...newCondition("Ready", phase === "Ready", reason, message), observedGeneration };
  const timedOutAt = before.drainTimedOutAt ?? (reason === DRAIN_TIMEOUT ? now : undefined);
  const status = {
    ...before,
    ...facts,
    phase,
    since: saysTheSame(claim, report) ? (before.since ?? now) : now,
    conditions: stampConditions(before.conditions, [ready], nowMs),
    blockers,
    healthySince,
    // A record that no longer counts is left as it is. One that does must outlast any other wait.
    tests: report.tests ?? before.tests,
    emptySince,
    drainStartedAt: report.drainStartedAt,
    // It outlasts another claim's turn. A retry, a new grant and a node that is refilled after Ready begin a new drain.
    drainTimedOutAt: phase === "Draining" || phase === "Granted" ? timedOutAt : undefined,
    // A notice outlasts a closed window, or one that is longer than the window would never run out.
    evictsAt: phase === "Pending" || phase === "Granted" ? before.evictsAt : report.evictsAt,
    // Both last for the turn. Dropping the first at `started` would cost a write.
    startBy: claim.spec.started ? before.startBy : report.startBy,
    refilledBy: claim.spec.started ? (before.refilledBy ?? report.refilledBy) : undefined,
  };
  const stepped = withStepSince(claim.spec, before, status, now);
  const settledAtMs = Date.parse(stepStart(stepped) ?? now) + SETTLING_MS;
  return { ...stepped, settlesBy: report.isUnreported && nowMs < settledAtMs ? timestamp(settledAtMs) : undefined };
}

/**
 * Since when a person should take it to be waiting. Each window that opens or closes changes a Pending claim's reason,
 * or grants it in vain, so by `status.since` it could wait for ever and never be a day old.
 */
export const waitingSince = ({ metadata, status }: StoredClaim): string =>
  (status?.phase === "Pending" ? undefined : status?.since) ?? metadata.creationTimestamp;

export const saysTheSame = (claim: StoredClaim, { phase, reason }: ClaimReport): boolean =>
  claim.status?.phase === phase && readyCondition(claim)?.reason === reason;
