import type { NodeView } from "../kube/api/node-view.ts";
import { readyCondition, type StoredClaim } from "../maintenance/api/claim.ts";
import { claimProgress, describeHolder } from "../maintenance/api/claim-progress.ts";
import { isHold } from "../maintenance/api/holder.ts";
import { overdueOn } from "../maintenance/api/overdue.ts";
import { sicknessOf, type WaitReason, whyUnavailable } from "../maintenance/plan/index.ts";
import {
  currentProgress,
  type EnactmentPhase,
  type NetworkRolloutMember,
  type PolicyView,
} from "../network/plan/index.ts";
import { SKYHOOK_LABEL } from "../packages/api/keys.ts";
import { type RolloutNode, type RolloutTracker, type SkyhookRollout, waitOf } from "../packages/plan/index.ts";
import { underFirmwarePolicies } from "./firmware/rollouts.ts";
import { faultName, type NodeRepair, type RepairState } from "../repair/plan/index.ts";
import { aboutNoLeader } from "./leader.ts";
import { isNew, memberOf, networkPoliciesOf, rolloutIndexOf, trackersOf } from "./planner-state.ts";
import { repairsOf } from "./repairs.ts";
import type { HostView } from "./view/kinds.ts";
import type { ClusterView } from "./view/view.ts";

/**
 * The most telling first: a node has the first that applies.
 *
 * - `failed`: its work fails, or has failed.
 * - `blocked`: its drain, a health gate, a taint, a label or a domain too large for its budget stops the work; or
 *   it is NotReady in its turn, the work is overdue, or no operator leads.
 * - `draining`, `working`, `verifying`: it is being emptied, changed, or checked afterwards.
 * - `down`: NotReady, with no work to explain it.
 * - `sick`: Ready, but it fails a health gate of its budgets or has a RepairPolicy's fault, with no work to explain it.
 * - `held`: a claim, a cordon or another tool keeps it out.
 * - `waiting`: it has work ahead.
 * - `ready`: in service, with nothing to do.
 */
export const NODE_SUMMARY_STATES = [
  "failed",
  "blocked",
  "draining",
  "working",
  "verifying",
  "down",
  "sick",
  "held",
  "waiting",
  "ready",
] as const;

export type NodeSummaryState = (typeof NODE_SUMMARY_STATES)[number];
export type NodeSummary = {
  readonly state: NodeSummaryState;
  readonly detail: string;
  readonly overdue?: true;
  /** The gate that it fails, if it is `sick`, or `down` when it should be serving. */
  readonly sickness?: WaitReason;
};

/** Lower is more telling. In a busy fleet many nodes are blocked by jobs, and they must not hide one that is overdue. */
export const urgencyRank = ({ state, overdue }: NodeSummary): number =>
  NODE_SUMMARY_STATES.indexOf(state) - (overdue ? 0.5 : 0);

const AT_WORK: readonly NodeSummaryState[] = ["draining", "working", "verifying"];

/** One state for a node. It costs the same in any fleet. Without the time, no node passes for one that has just joined. */
export function nodeSummary(view: ClusterView, node: NodeView, nowMs = Infinity): NodeSummary {
  const claims = view.claims.by("node", node.name);
  const sickness = sicknessOf({ node, claims, budgets: view.budgets.list(), isNew: isNew(view, node), nowMs });
  const trackers = trackersOf(view);
  const isUnexplained = node.unschedulable && view.gaps.get("claims")?.cause === "forbidden";
  const unavailability = whyUnavailable(node)?.concat(isUnexplained ? "; who holds it is unknown" : "");
  const late = overdueOn(node, claims);
  const repair = nowMs < Infinity ? repairsOf(view, nowMs).nodes.get(node.name) : undefined;
  const found: NodeSummary[] = [
    ...(repair ? underRepair(repair, node) : []),
    ...(late
      ? [{ state: "blocked", detail: `overdue, and needs a person. ${late.message}`, overdue: true } as const]
      : []),
    // Of equal states the first is told, and who holds a node or asks for it says more than a rollout's wait.
    ...claims.filter(isHold).map(underClaim),
    ...trackers.flatMap((tracker) => underSkyhook(tracker, tracker.nodeIndex.get(node.name)) ?? []),
    ...view.hosts.by("node", node.name).flatMap((host) => underFirmwarePolicies(view, host)),
    ...claims.filter((claim) => !isToldByRollout(view, claim)).map(underClaim),
    ...networkPoliciesOf(view).flatMap((policy) => underPolicy(policy, memberOf(view, policy, node)) ?? []),
    ...view.hosts.by("node", node.name).flatMap((host) => underHost(host) ?? []),
    ...(sickness && node.ready ? [{ state: "sick", detail: sickness.message, sickness } as const] : []),
    unavailability
      ? { state: node.ready ? "held" : "down", detail: unavailability, ...(sickness && { sickness }) }
      : { state: "ready", detail: "in service" },
  ];
  const summary = found.reduce((best, each) =>
    NODE_SUMMARY_STATES.indexOf(each.state) < NODE_SUMMARY_STATES.indexOf(best.state) ? each : best,
  );
  return AT_WORK.includes(summary.state) && aboutNoLeader(view, nowMs)
    ? { state: "blocked", detail: `no operator is leading; last seen ${summary.state}, ${summary.detail}` }
    : summary;
}

const REPAIR_STATES: Partial<Record<RepairState, NodeSummaryState>> = {
  Held: "failed",
  Repairing: "working",
  Recovering: "verifying",
};

function underRepair({ state, fault, message }: NodeRepair, { ready }: NodeView): NodeSummary[] {
  if (state === "Suspect" || state === "Deferred") return [];
  const found = `${faultName(fault)}: ${fault.message}`;
  const inRepair = REPAIR_STATES[state];
  if (inRepair)
    return [
      { state: inRepair, detail: `${state === "Held" ? "held by" : "repair by"} ${faultName(fault)}: ${message}` },
    ];
  return [{ state: ready ? "sick" : "down", detail: found, sickness: { reason: "RepairRule", message: found } }];
}

/** A rollout speaks for its own claims, on the nodes that it selects. */
function isToldByRollout(view: ClusterView, { metadata, spec }: StoredClaim): boolean {
  const tracker = rolloutIndexOf(view).tracker(metadata.labels?.[SKYHOOK_LABEL] ?? "");
  const { phase = "unselected", remarks } = tracker?.nodeIndex.get(spec.nodeName) ?? {};
  return phase !== "unselected" && phase !== "complete" && !remarks?.lost;
}

function underClaim(claim: StoredClaim): NodeSummary {
  const [state, who] = [claimProgress(claim), describeHolder(claim)];
  const { message = "No operator has answered yet" } = readyCondition(claim) ?? {};
  if (state === "held") return { state, detail: `held by ${who}` };
  if (state === "working") return { state, detail: `in the hands of ${who}` };
  return { state, detail: `${state === "waiting" ? "asked for by" : "for"} ${who}: ${message}` };
}

function underSkyhook({ rollout }: RolloutTracker, rolloutNode: RolloutNode | undefined): NodeSummary | undefined {
  if (!rolloutNode || rolloutNode.phase === "unselected" || rolloutNode.progress === "done") return undefined;
  return { state: rolloutNode.progress, detail: `${rollout.name}: ${detailOf(rollout, rolloutNode)}` };
}

function obstacleOn({ remarks, isIgnored }: RolloutNode): string | undefined {
  const { overdue, malformed, standstill, untolerated, stranded } = remarks;
  const taint = untolerated && `does not tolerate ${untolerated}`;
  return overdue ?? malformed ?? standstill ?? (isIgnored ? "ignored" : taint) ?? stranded;
}

function detailOf(rollout: SkyhookRollout, rolloutNode: RolloutNode): string {
  const { progress, remarks, state } = rolloutNode;
  const running = Object.values(state).find((entry) => entry.state === "in_progress");
  const stage = running && `${running.name} ${running.stage}`;
  const halt = rollout.deletionHold ? "its deletion is held" : rollout.halt;
  const waits = waitOf(rolloutNode);
  switch (progress) {
    case "failed":
      return remarks.failing ?? remarks.drainTimedOut ?? remarks.lost ?? "has failed";
    case "blocked":
      return obstacleOn(rolloutNode) ?? waits ?? "stays out";
    case "working":
      return remarks.failing ? `trying again: ${remarks.failing}` : (stage ?? waits ?? "between stages");
    case "held":
      return remarks.standstill ?? `${halt}, and keeps the node out`;
    default:
      return (progress === "waiting" && halt) || waitWords(rolloutNode, stage);
  }
}

function waitWords(rolloutNode: RolloutNode, stage: string | undefined): string {
  const waits = waitOf(rolloutNode);
  if (!waits) return rolloutNode.remarks.behind ?? "waits for its batch";
  return stage ? `${waits}; meanwhile ${stage}` : waits;
}

const NETWORK_STATES: Record<EnactmentPhase, NodeSummaryState | undefined> = {
  failed: "failed",
  retrying: "failed",
  aborted: "blocked",
  applying: "working",
  waiting: "waiting",
  claiming: "waiting",
  blocked: "waiting",
  configured: undefined,
};

function underPolicy(policy: PolicyView, member: NetworkRolloutMember | undefined): NodeSummary | undefined {
  if (!member) return undefined;
  const { phase = "waiting", message = "its agent has not answered yet" } =
    currentProgress(policy, member.enactment) ?? {};
  const state = NETWORK_STATES[phase];
  return state && { state, detail: `${policy.name}: ${message}` };
}

function underHost({ isBound, name, error, wait }: HostView): NodeSummary | undefined {
  if (isBound && error) return { state: "failed", detail: `host ${name}: ${error}` };
  return isBound && wait ? { state: "waiting", detail: `host ${name}: ${wait.message}` } : undefined;
}
