import { shortHash } from "../../kube/api/hash.ts";
import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { SKYHOOK_LABEL } from "../api/keys.ts";

/** One Skyhook's claims on one node. */
export type Claims = {
  /** Has the node drained, from the first pod that needs it until the Skyhook is complete there. */
  readonly drain: StoredClaim | undefined;
  /** Stands for a cordon that NodeWright placed, so that the ledger counts it and lifts it in the end. */
  readonly inherited: StoredClaim | undefined;
  /** Someone else is waiting for the turn on this node, or has it. */
  readonly contended: boolean;
};

export type Purpose = "drain" | "inherited";

export const claimName = (skyhook: string, node: string, purpose: Purpose): string =>
  `${`${skyhook}-${node}`.slice(0, 200).replace(/[-.]+$/, "")}-${shortHash(`${skyhook}/${node}/${purpose}`, 8)}`;

export function claimsOf(skyhook: string, node: string, onNode: readonly StoredClaim[]): Claims {
  const find = (purpose: Purpose) =>
    onNode.find(
      ({ metadata }) =>
        metadata.labels?.[SKYHOOK_LABEL] === skyhook && metadata.name === claimName(skyhook, node, purpose),
    );
  const drain = find("drain");
  const wantsTurn = (claim: StoredClaim) =>
    claim.spec.impact !== "Cordon" && !claim.spec.outcome && !isCancelled(claim) && isGranted(claim);
  return {
    drain,
    inherited: find("inherited"),
    contended: onNode.some((claim) => claim !== drain && wantsTurn(claim)),
  };
}

export const eachClaim = ({ drain, inherited }: Claims): StoredClaim[] => [drain ?? [], inherited ?? []].flat();

export const isCancelled = (claim: StoredClaim): boolean => claim.metadata.deletionTimestamp !== undefined;

const isGranted = (claim: StoredClaim): boolean => (claim.status?.phase ?? "Pending") !== "Pending";

export const isStarted = (claim: StoredClaim | undefined): boolean =>
  claim?.spec.started === true && !claim.spec.outcome;

/** Work has been done under it, in this attempt or an earlier one. Deleting it would not give the node back. */
export const wasUsed = (claim: StoredClaim | undefined): boolean =>
  claim !== undefined &&
  (claim.spec.started === true || claim.spec.outcome !== undefined || claim.status?.failedAt !== undefined);

/** A quick drain passes unmarked, so that the mark can ride on the write that starts the work. */
export const deservesMark = (claim: StoredClaim | undefined): boolean =>
  wasUsed(claim) || claim?.status?.phase === "Draining";

/** Whether giving the claim up would disturb nothing on the node. */
export const isUngranted = (claim: StoredClaim | undefined): boolean =>
  !claim || (!wasUsed(claim) && (isCancelled(claim) || !isGranted(claim)));

/** Our part is over, and only the node's health or a person can end the claim. */
export const isOutOfOurHands = ({ spec, status }: StoredClaim): boolean =>
  spec.outcome === "Failed" || (spec.outcome !== undefined && status?.phase === "Verifying");
