// The claims that are made for a host, and what others' claims mean to it.
import { isUnreachable, type NodeView } from "../../../kube/api/node-view.ts";
import { keyOf } from "../../../kube/api/objects.ts";
import type { Labels } from "../../../kube/api/selectors.ts";
import { readyCondition, type StoredClaim } from "../../../maintenance/api/claim.ts";
import { workAnnotation } from "../../../maintenance/api/claim-work.ts";
import {
  type ClaimAction,
  createClaim,
  isDeleted,
  isOver,
  isStarted,
  mayDisrupt,
} from "../../../maintenance/api/holder.ts";
import type { HostClaimPurpose } from "../spec/power-request.ts";
import type { HostWorld } from "../world.ts";

const HOST_KEY = "slipway.dev/host";
export const HOST_UID = "slipway.dev/host-uid";
/** On a claim that covers servicing, which may have been made for the reboot before it. */
export const SERVICING = "slipway.dev/servicing";

/** The key of the host that we made the claim for. Anyone can write the annotation, but only we can be the requester. */
export const hostKeyOf = ({ metadata, spec }: StoredClaim, username: string): string | undefined =>
  spec.requester === username ? metadata.annotations?.[HOST_KEY] : undefined;

export const isFor = (claim: StoredClaim, hostUid: string | undefined): boolean =>
  claim.metadata.labels?.[HOST_UID] === hostUid;

export const ownClaims = ({ claims, host, settings }: HostWorld): StoredClaim[] =>
  claims.filter((claim) => hostKeyOf(claim, settings.username) && isFor(claim, host.metadata.uid));

export const purposeOf = ({ metadata, spec }: StoredClaim): HostClaimPurpose => {
  if (spec.removes) return "remove";
  if (metadata.annotations?.[SERVICING]) return "service";
  return spec.override ? "fence" : "power";
};

/** Those that still need a word from us. */
export const openClaims = (world: HostWorld): StoredClaim[] => ownClaims(world).filter((claim) => !isOver(claim));

export function isOthersTurn(world: HostWorld): boolean {
  const own = ownClaims(world);
  return world.claims.some((claim) => isStarted(claim) && !own.includes(claim));
}

/** The node has been emptied for good, by us or by whoever retires it, so nothing more need be claimed. */
export function isCovering(claim: StoredClaim, node: NodeView): boolean {
  const { spec, status } = claim;
  if (!spec.removes || !spec.started || spec.impact !== "Drain" || status?.nodeUID !== node.uid) return false;
  if (spec.outcome === "Succeeded") return !node.ready || (node.bootId === status.bootID && node.unschedulable);
  return !isDeleted(claim) && mayDisrupt(claim, node);
}

/** A drain can end only once the machine is known to be off. */
export const isDrainStuck = ({ node, claims }: HostWorld): boolean =>
  node !== undefined &&
  isUnreachable(node) &&
  claims.some((claim) => claim.status?.nodeUID === node.uid && readyCondition(claim)?.reason === "NodeUnreachable");

/** Its name is the first that is free, so a create whose answer was lost is repeated, not doubled. */
export function newClaim(
  world: HostWorld,
  node: NodeView,
  purpose: HostClaimPurpose,
  why: string,
  { reboots = true, annotations = {} }: { reboots?: boolean; annotations?: Labels } = {},
): ClaimAction {
  const { metadata } = world.host;
  const taken = new Set(world.claims.map((claim) => claim.metadata.name));
  const nameAt = (index: number) => `host-${metadata.uid}-${index}`;
  let index = 1;
  while (taken.has(nameAt(index))) index++;
  return createClaim(
    {
      name: nameAt(index),
      labels: { [HOST_UID]: metadata.uid },
      annotations: {
        [HOST_KEY]: keyOf(metadata),
        ...workAnnotation({ module: "metal", subject: "BareMetalHosts" }),
        ...annotations,
      },
    },
    {
      nodeName: node.name,
      nodeUID: node.uid,
      requester: world.settings.username,
      reason: `BareMetalHost ${keyOf(metadata)}: ${why}`,
      impact: "Drain",
      ...(purpose === "remove" ? { removes: true } : reboots && { reboots }),
      ...(purpose === "fence" && { override: true }),
    },
  );
}
