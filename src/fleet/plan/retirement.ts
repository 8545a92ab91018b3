import type { NodeView } from "../../kube/api/node-view.ts";
import { isRefilled, readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { type HostAction, hostActionOf, type Progress, progressOf } from "../api/retirement.ts";
import type { Binding, HostRecord } from "./inventory.ts";
import { optOutOf } from "./opt-outs.ts";

export type RetirementWorld = {
  readonly claim: StoredClaim;
  /** The Node of the claim's name, which may be a successor of the one that is retired. */
  readonly node: NodeView | undefined;
  readonly binding: Binding<HostRecord>;
  readonly hostAt: (key: string) => HostRecord | undefined;
};

export type RetirementStep =
  | { readonly do: "rest" | "finish" | "rollBack" | "deleteClaim" }
  | { readonly do: "note" | "start"; readonly progress: Progress }
  | { readonly do: "changeHost"; readonly host: HostRecord; readonly spec: object }
  | { readonly do: "deleteNode"; readonly node: NodeView };

const REST = { do: "rest" } as const;

export const isRetirement = (claim: StoredClaim): boolean =>
  hostActionOf(claim) !== undefined && claim.spec.removes === true && claim.spec.impact === "Drain";

/** The next write of a retirement. It is asked again after each, from stored state alone. */
export function planRetirement(world: RetirementWorld): RetirementStep {
  const { claim } = world;
  const { spec, status, metadata } = claim;
  const action = hostActionOf(claim);
  if (!action || !isRetirement(claim) || !status?.nodeUID) return REST;
  const node = world.node?.uid === status.nodeUID ? world.node : undefined;
  // The ledger counts a removed node as out until its claim goes, and this one is not expected back.
  if (spec.outcome)
    return spec.outcome === "Succeeded" && !node && !metadata.deletionTimestamp ? { do: "deleteClaim" } : REST;
  // The machine has joined again, and may already be serving.
  if (spec.started && world.node && !node) return { do: "finish" };
  if (spec.started) return carryOut({ ...world, node }, action);
  return metadata.deletionTimestamp ? REST : prepare({ ...world, node }, action);
}

function note(claim: StoredClaim, said: Omit<Progress, "version">): RetirementStep {
  const before = progressOf(claim);
  const progress = { version: 1, host: before?.host, ...said } as const;
  const isKnown = before?.waitingFor === said.waitingFor && before?.refusal === said.refusal;
  return isKnown ? REST : { do: "note", progress };
}

function prepare(world: RetirementWorld, action: HostAction): RetirementStep {
  const { claim, binding } = world;
  const refusal = progressOf(claim)?.refusal ?? refusalOf(world, action);
  // The reason is stored first, for whoever follows the claim.
  if (refusal) return progressOf(claim)?.refusal ? { do: "deleteClaim" } : note(claim, { refusal });
  const host = action === "Leave" ? undefined : binding.record;
  if (claim.status?.phase === "Ready") return { do: "start", progress: { version: 1, host: host?.key } };

  // Pods there may be alive behind a partition, and no opt-out or disruption budget would be asked.
  const mustFence = readyCondition(claim)?.reason === "NodeUnreachable" && host?.wantsPower && host.mayPowerOff;
  if (!mustFence) return note(claim, {});
  if (claim.spec.drain?.force && !claim.spec.drain.deadline) return { do: "changeHost", host, spec: { online: false } };
  return note(claim, {
    waitingFor: `the unreachable node; --force, with no --deadline, would power ${host.title} off`,
  });
}

function refusalOf({ claim, node, binding }: RetirementWorld, action: HostAction): string | undefined {
  if (!node) return "someone else deleted the Node, so its host was left as it is";
  const optOut = claim.spec.drain?.force ? undefined : optOutOf(node);
  if (optOut) return `the node is marked ${optOut}`;
  const { record: host, conflict } = binding;
  if (action === "Leave" || !host) return action === "Leave" ? undefined : conflict;
  if (host.isUnmanaged) return `${host.title} is paused or detached`;
  if (action === "PowerOff" && !host.mayPowerOff) return `${host.title} has disablePowerOff`;
  return action === "Deprovision" && host.isExternal ? `${host.title} is externally provisioned` : undefined;
}

function carryOut({ claim, node, hostAt }: RetirementWorld, action: HostAction): RetirementStep {
  const host = hostAt(progressOf(claim)?.host ?? "");
  if (host && !host.nodeNames.includes(claim.spec.nodeName))
    return note(claim, { waitingFor: `${host.title} to be this node's host again` });
  const spec = host && changeOf(host, action);
  const held = spec || (node && !host) ? holdBack(claim, node) : undefined;
  if (held) return held;
  if (host && spec) return { do: "changeHost", host, spec };
  const waitingFor = host && awaited(host, action);
  if (waitingFor) return note(claim, { waitingFor });
  return node ? { do: "deleteNode", node } : { do: "finish" };
}

/** Asked before the step that cannot be taken back. The ledger tells of new pods only while the claim is Ready. */
function holdBack(claim: StoredClaim, node: NodeView | undefined): RetirementStep | undefined {
  if (claim.metadata.deletionTimestamp) return { do: "rollBack" };
  if (claim.status?.phase !== "Ready") return REST;
  return node && isRefilled(claim)
    ? note(claim, { waitingFor: `an empty node: ${readyCondition(claim)?.message}` })
    : undefined;
}

function changeOf(host: HostRecord, action: HostAction): object | undefined {
  const change = {
    ...(host.wantsPower && host.mayPowerOff && { online: false }),
    ...(action === "Deprovision" && host.wantsImage && { image: null, customDeploy: null }),
  };
  return Object.keys(change).length > 0 ? change : undefined;
}

function awaited(host: HostRecord, action: HostAction): string | undefined {
  const isInstalled = action === "Deprovision" && !host.isEmpty;
  if (!isInstalled && (host.isOff || !host.mayPowerOff)) return undefined;
  return `${host.title} to ${isInstalled ? "be deprovisioned" : "power off"}${host.waitingFor ? `: ${host.waitingFor}` : ""}`;
}
