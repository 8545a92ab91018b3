import { findCondition } from "../kube/api/conditions.ts";
import { compareText } from "../kube/api/order.ts";
import { readyCondition, type StoredClaim } from "../maintenance/api/claim.ts";
import { overdueCondition } from "../maintenance/api/overdue.ts";
import { leadingCondition } from "../network/api/fields.ts";
import {
  currentProgress,
  type EnactmentPhase,
  isFinal,
  type NetworkRollout,
  planPolicyStatus,
  slotsOf,
} from "../network/plan/index.ts";
import type { RolloutGroup } from "../packages/api/groups.ts";
import type { SkyhookStatus } from "../packages/api/skyhook-status.ts";
import { isAllComplete, planCompartments, type RolloutTracker, skyhookProgress } from "../packages/plan/index.ts";
import { firmwareProgressOf, firmwareRollouts, hostToAskAbout } from "./firmware/rollouts.ts";
import { aboutNoLeader, NO_LEADER } from "./leader.ts";
import { NODE_SUMMARY_STATES, nodeSummary, urgencyRank } from "./node-summary.ts";
import { networkRollouts, trackersOf } from "./planner-state.ts";
import { downIn, standstillOf, withStandstill } from "./standstill.ts";
import { type ClusterView, forbiddenIn } from "./view/view.ts";

/**
 * - `pending`: the operator has not answered the latest edit.
 * - `waiting`: nothing runs, and that will change by itself.
 * - `blocked`: some nodes do not go on until a person acts, and nothing runs on the others or one is overdue.
 * - `failing`: nodes have failed, or fail and are retried without a limit.
 * - `stopped`: it is invalid, or has given up.
 */
export type RolloutState =
  "pending" | "progressing" | "waiting" | "paused" | "blocked" | "failing" | "stopped" | "deleting" | "complete";

/** `done`, `working`, `failed` and `waiting` add up to `total`. */
export type RolloutCounts = { total: number; done: number; working: number; failed: number; waiting: number };

export type RolloutProgress = RolloutCounts & {
  /** Of the object that leads, where a NodeWright and a Skyhook have one name. */
  readonly kind: RolloutGroup["kind"] | "NodeNetworkConfigurationPolicy" | "FirmwarePolicy";
  /** `namespace/name` for a FirmwarePolicy. */
  readonly name: string;
  readonly uid: string;
  readonly state: RolloutState;
  /** Only where it is `blocked` by something that a deadline watches, or by the lack of an operator. */
  readonly reason?: "NodesStandStill" | typeof NO_LEADER | undefined;
  /** Those of `waiting` that are blocked or held. A network or firmware rollout counts those that it has claimed. */
  readonly blocked?: number;
  /** What it waits for or fails at, if anything. */
  readonly message: string;
  /** Only for a rollout with drift checks: the nodes that fail them or cannot run them, and the conditions that say so. */
  readonly drift?: { drifted: number; unchecked: number; messages: string[] } | undefined;
};

type StateAndMessage = [state: RolloutState, message?: string | undefined];

/**
 * Counted from the nodes against the present spec, so an edit shows at once, whatever the stored status says. Without
 * the time, it is not asked whether an operator leads.
 */
export function rollouts(view: ClusterView, nowMs = Infinity): RolloutProgress[] {
  const all = [
    ...trackersOf(view).map((tracker) => packageProgress(view, tracker)),
    ...networkRollouts(view).map((rollout) => networkProgress(view, rollout)),
    ...firmwareRollouts(view).map((rollout) => firmwareProgressOf(view, rollout)),
  ];
  return aboutNoLeader(view, nowMs) ? all.map(withoutLeader) : all;
}

function withoutLeader(rollout: RolloutProgress): RolloutProgress {
  const { state, working, waiting, blocked = 0 } = rollout;
  const stopped = { ...rollout, working: 0, waiting: waiting + working, blocked: blocked + working };
  const isUnderWay = ["pending", "progressing", "waiting", "blocked"].includes(state);
  return isUnderWay ? { ...stopped, state: "blocked", reason: NO_LEADER, message: "No operator is leading" } : stopped;
}

/** The node of an unfinished rollout that `why` has most to say about. */
export function nodeToAskAbout(view: ClusterView, { uid, kind }: RolloutProgress): string | undefined {
  if (kind === "FirmwarePolicy") return hostToAskAbout(view, uid);
  const tracker = trackersOf(view).find(({ rollout }) => rollout.uid === uid);
  const network = tracker ? undefined : networkRollouts(view).find(({ policy }) => policy.uid === uid);
  const open = network
    ? network.members.flatMap(({ node, enactment }) =>
        currentProgress(network.policy, enactment)?.phase === "configured" ? [] : node,
      )
    : Array.from(tracker?.nodeIndex.nodes.unsettled ?? [], ({ name }) => name);
  const rankOf = (name: string) => {
    const node = view.nodes.get(name);
    return node ? urgencyRank(nodeSummary(view, node)) : NODE_SUMMARY_STATES.length;
  };
  const ranked = open.map((name) => ({ name, rank: rankOf(name) }));
  return ranked.sort((a, b) => a.rank - b.rank || compareText(a.name, b.name))[0]?.name;
}

function packageProgress(view: ClusterView, tracker: RolloutTracker): RolloutProgress {
  const { rollout, nodeIndex } = tracker;
  const { name, uid, group, generation } = rollout;
  const status = view.packages.rollouts.get(name)?.status ?? {};
  const compartmentPlans = planCompartments(rollout, nodeIndex, status);
  const counted = skyhookProgress({ rollout, nodeIndex, compartmentPlans, conditions: status.conditions });
  // Who may not read all that it is counted from is told what the operator has counted.
  const policies = rollout.policyMissing ? (["skyhookPolicies", "nodewrightPolicies"] as const) : [];
  const isBlind = forbiddenIn(view, ["nodes", "claims", ...policies]).length > 0;
  // But the nodes show a reset before the status does.
  const isReset = status.progress?.state === "complete" && !isAllComplete(nodeIndex);
  const reset = { ...counted, state: "progressing", reason: undefined, message: "" } as const;
  const progress = isBlind && status.progress ? (isReset ? reset : status.progress) : counted;
  const isSeen = status.observedGeneration === generation && (!isBlind || status.progress !== undefined);
  const needsNoAnswer = counted.state === "deleting" || rollout.faults.length > 0;
  const { state, message, reason }: Pick<RolloutProgress, "state" | "message" | "reason"> = needsNoAnswer
    ? counted
    : isSeen
      ? progress
      : { state: "pending", message: `The operator has not seen generation ${generation} yet` };
  return { kind: group.kind, name, uid, ...progress, state, reason, message, drift: driftOf(tracker, status) };
}

function driftOf({ rollout, nodeIndex }: RolloutTracker, status: SkyhookStatus | undefined): RolloutProgress["drift"] {
  if (!rollout.drift) return undefined;
  const { drifted, unchecked } = nodeIndex.nodes.byRemark;
  const conditions = ["Drifted", "DriftCheckFailed"].map((type) => findCondition(status?.conditions, type));
  const messages = conditions.flatMap((condition) => (condition?.status === "True" ? condition.message : []));
  return { drifted: drifted.size, unchecked: unchecked.size, messages };
}

function networkProgress(view: ClusterView, rollout: NetworkRollout): RolloutProgress {
  const { policy, members } = rollout;
  const phases = members.map(({ enactment }) => currentProgress(policy, enactment)?.phase);
  const count = (...wanted: EnactmentPhase[]) => phases.filter((phase) => phase && wanted.includes(phase)).length;
  const [total, done, working, failed] = [
    members.length,
    count("configured"),
    count("applying"),
    count("retrying", "failed"),
  ];
  const counts = { total, done, working, failed, waiting: total - done - working - failed };
  const [state, message = ""] = networkState(view, rollout, counts);
  const { name, uid } = policy;
  const applying = new Set(members.flatMap(({ node }, index) => (phases[index] === "applying" ? node : [])));
  const causeOf = (claim: StoredClaim) =>
    applying.has(claim.spec.nodeName) ? undefined : (standstillOf(view, claim) ?? downIn(view, claim));
  const progress = { kind: "NodeNetworkConfigurationPolicy", name, uid, state, message, ...counts } as const;
  return withStandstill(progress, rollout.claims, causeOf);
}

function networkState(view: ClusterView, rollout: NetworkRollout, counts: RolloutCounts): StateAndMessage {
  const { policy } = rollout;
  if (policy.isDeleted) return ["deleting"];
  if (policy.status?.observedGeneration !== policy.generation)
    return ["pending", `The operator has not seen generation ${policy.generation} yet`];
  const stored = leadingCondition(policy.status.conditions);
  const isBlind = view.gaps.has("nodes") || view.gaps.has("enactments");
  const { type, message } = (isBlind ? stored : leadingCondition(planPolicyStatus(rollout, 0).conditions)) ?? {};
  if ((type === "Available" || type === "Ignored") && type === stored?.type)
    return ["complete", counts.total === 0 || message?.includes("NotReady") ? message : ""];
  return type === "Degraded" || counts.failed > 0 ? [failureOf(rollout, type), message] : openNetworkState(rollout);
}

function failureOf(rollout: NetworkRollout, type: string | undefined): RolloutState {
  const goesOn = rollout.members.some(({ enactment }) => !isFinal(currentProgress(rollout.policy, enactment)?.phase));
  return type !== "Degraded" || (goesOn && !slotsOf(rollout).isStopped) ? "failing" : "stopped";
}

function openNetworkState({ claims }: NetworkRollout): StateAndMessage {
  const late = claims.find(overdueCondition);
  if (late)
    return ["blocked", `Overdue, and a person is needed. ${late.spec.nodeName}: ${overdueCondition(late)?.message}`];
  const isHeldBack = claims.every(({ status }) => status?.phase === "Pending");
  return claims[0] && isHeldBack ? ["waiting", readyCondition(claims[0])?.message] : ["progressing"];
}
