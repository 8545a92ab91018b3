import { shortHash } from "../../kube/api/hash.ts";
import { CLAIM_FINALIZER, type MaintenanceClaim, type StoredClaim } from "../../maintenance/api/claim.ts";
import { fitted, POLICY_LABEL } from "../api/keys.ts";
import type { EnactmentView, PolicyView } from "./views.ts";

const ENACTMENT_ANNOTATION = "slipway.dev/enactment-uid";

/** The policy for which the operator made the claim. Anyone may put the label on a claim of their own. */
export const policyOfClaim = ({ metadata, spec }: StoredClaim, requester: string): string | undefined =>
  spec.requester === requester ? metadata.labels?.[POLICY_LABEL] : undefined;

export const isMadeFor = ({ metadata }: StoredClaim, enactment: EnactmentView | undefined): boolean =>
  enactment !== undefined && metadata.annotations?.[ENACTMENT_ANNOTATION] === enactment.uid;

/** The name of the claim for the enactment's next turn. A claim under any other name is out of date. */
export function claimName({ generation, impact }: PolicyView, { name, uid, turn }: EnactmentView): string {
  return `${fitted(`network-${name}`, 200)}-${shortHash([uid, generation, impact, turn?.id].join("/"))}`;
}

export function newClaim(policy: PolicyView, enactment: EnactmentView, requester: string): MaintenanceClaim {
  const work = policy.isDeleted ? "is undone on" : "changes";
  return {
    metadata: {
      name: claimName(policy, enactment),
      labels: { [POLICY_LABEL]: policy.name },
      annotations: { [ENACTMENT_ANNOTATION]: enactment.uid },
      finalizers: [CLAIM_FINALIZER],
    },
    spec: {
      nodeName: enactment.node,
      requester,
      reason: `Network policy ${policy.name} ${work} the node`,
      impact: policy.impact,
    },
  };
}

/** The agent may be changing the node under it. */
export const isRunning = ({ spec }: StoredClaim): boolean => spec.started === true && spec.outcome === undefined;

export const isQueued = ({ metadata, spec }: StoredClaim): boolean =>
  !spec.started && spec.outcome === undefined && !metadata.deletionTimestamp;

export const holdsSlot = (claim: StoredClaim): boolean =>
  isQueued(claim) || isRunning(claim) || claim.spec.outcome === "Failed";
