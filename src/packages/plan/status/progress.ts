// The one account of a rollout. The operator stores it as `status.progress`; `status`, `wait` and the dashboard make
// it afresh from the nodes.
import { findCondition } from "../../../kube/api/conditions.ts";
import { formatFault } from "../../../kube/api/faults.ts";
import type { SkyhookProgress, SkyhookStatus } from "../../api/skyhook-status.ts";
import type { CompartmentPlan } from "../rollout/compartment-plan.ts";
import { isAllComplete, type NodeIndex, type NodeSets } from "../rollout/node-index.ts";
import type { RolloutNode } from "../rollout/rollout-node.ts";
import type { SkyhookRollout } from "../spec/skyhook-rollout.ts";
import { describeLost, describeOverdue, firstByName, NODE_STALLS } from "./conditions.ts";

export type ProgressInput = {
  readonly rollout: SkyhookRollout;
  readonly nodeIndex: NodeIndex;
  readonly compartmentPlans: readonly CompartmentPlan[];
  /** They tell what only the operator knows, such as a write that is refused. */
  readonly conditions: SkyhookStatus["conditions"];
};

type Verdict = [state: SkyhookProgress["state"], message?: string | undefined, reason?: SkyhookProgress["reason"]];

/** The message of one of the Skyhook's conditions. */
type ConditionMessage = (type: string) => string | undefined;

const MAX_NAMES = 3;
const MAX_MESSAGE_LENGTH = 1000;

export function skyhookProgress(input: ProgressInput): SkyhookProgress {
  const { selected, complete, erroring, atWork, blocked } = input.nodeIndex.nodes;
  const [total, done, working, failed] = [selected.size, complete.size, atWork.size, erroring.size];
  const waiting = Math.max(0, total - done - working - failed);
  const [state, whole = "", reason] = stateOf(input);
  const message =
    whole.length > MAX_MESSAGE_LENGTH
      ? `${whole.slice(0, MAX_MESSAGE_LENGTH).replace(/[\ud800-\udbff]$/, "")}…`
      : whole;
  return { state, ...(reason && { reason }), message, total, done, working, failed, waiting, blocked: blocked.size };
}

function stateOf(input: ProgressInput): Verdict {
  const { rollout, nodeIndex, conditions = [] } = input;
  // A stall that only repeats the nodes' trouble is left out, since the nodes tell of its end sooner.
  const messageOf: ConditionMessage = (type) =>
    conditions.find((each) => each.type === type && !NODE_STALLS.includes(each.reason))?.message;
  if (rollout.deleting || rollout.deletionHold)
    return [
      "deleting",
      ["DeletionBlocked", "NodesLost", "UninstallFailed", "NodesOverdue", "Stalled"].map(messageOf).find(Boolean),
    ];
  if (rollout.faults.length > 0) return ["stopped", rollout.faults.map(formatFault).join("; ")];
  const { obstacle } = rollout.artifacts;
  if (obstacle) return [obstacle.reason === "PackageArtifactRejected" ? "stopped" : "blocked", obstacle.message];
  if (rollout.policyMissing) return ["blocked", `DeploymentPolicy ${rollout.spec.deploymentPolicy} does not exist`];
  // Both must agree: the status lags a reset of nodes, and the nodes are done before the operator's last events.
  if (isAllComplete(nodeIndex) && findCondition(conditions, "Ready")?.status === "True")
    return ["complete", nodeIndex.nodes.selected.size === 0 ? "It selects no node" : ""];
  if (rollout.paused || rollout.disabled)
    return ["paused", `To go on: slipway ${rollout.paused ? "resume" : "enable"} ${rollout.name}`];
  return troubleOf(input, messageOf) ?? openState(input, messageOf);
}

const unfinished = (plans: readonly CompartmentPlan[]) =>
  plans.filter(({ status }) => status.completed < status.matched);

function troubleOf({ nodeIndex, compartmentPlans }: ProgressInput, messageOf: ConditionMessage): Verdict | undefined {
  const { nodes } = nodeIndex;
  const goesOn = unfinished(compartmentPlans).some(({ isStopped, hold }) => !isStopped && hold?.phase !== "Stopped");
  if (!goesOn && nodes.working.size === nodes.queued.size && !isAllComplete(nodeIndex))
    return ["stopped", messageOf("Stalled")];
  if (nodes.byRemark.lost.size > 0) return ["failing", describeLost(nodes)];
  if (nodes.erroring.size > 0) return ["failing", messageOf("Stalled") ?? messageOf("NodesErroring")];
  const obstacle = messageOf("Stalled") ?? describeOverdue(nodes);
  return obstacle ? ["blocked", obstacle] : undefined;
}

function openState({ nodeIndex, compartmentPlans }: ProgressInput, messageOf: ConditionMessage): Verdict {
  const { nodes } = nodeIndex;
  if (isAllComplete(nodeIndex)) return ["progressing"];
  const standstill = commonCause(nodes.byRemark.standstill, ({ remarks }) => remarks.standstill);
  const waits = waitsOf(nodes);
  const isStarting = nodes.queued.size === 0 && compartmentPlans.some(({ room }) => room > 0);
  if (nodes.atWork.size > 0 || isStarting) return ["progressing", standstill ?? waits];
  const isQueued = nodes.queued.size + nodes.byRemark.behind.size > 0;
  const obstacle = isQueued ? undefined : obstacleOf(nodes);
  if (standstill) return ["blocked", standstill, obstacle && nodes.working.size === 0 ? undefined : "NodesStandStill"];
  const open = unfinished(compartmentPlans);
  if (open.length > 0 && open.every(({ hold }) => hold)) {
    const needsPromotion = open.some(({ hold }) => hold?.phase === "AwaitingPromotion");
    return [needsPromotion ? "blocked" : "waiting", messageOf("CompartmentsWaiting")];
  }
  return obstacle ? ["blocked", messageOf(obstacle)] : ["waiting", waits];
}

/** The condition that tells what keeps the rollout off some nodes. */
const obstacleOf = ({ byRemark, ignored }: NodeSets) =>
  (
    [
      [byRemark.malformed, "NodeStateMalformed"],
      [byRemark.stranded, "Blocked"],
      [byRemark.untolerated, "TaintNotTolerable"],
      [ignored, "NodesIgnored"],
    ] as const
  ).find(([nodes]) => nodes.size > 0)?.[1];

const waitsOf = ({ byRemark }: NodeSets) =>
  commonCause(byRemark.waiting, waitOf) ?? commonCause(byRemark.behind, ({ remarks }) => remarks.behind);

/** Without the name of its own claim, which no other node shares. */
export const waitOf = ({ remarks }: RolloutNode): string | undefined => remarks.waiting?.replace(/^claim \S+: /, "");

/** The cause that most of the nodes have, said once. */
function commonCause(nodes: ReadonlySet<RolloutNode>, causeOf: (node: RolloutNode) => string | undefined) {
  const groups = new Map<string, Set<RolloutNode>>();
  for (const node of nodes) {
    const cause = causeOf(node) ?? "";
    groups.set(cause, (groups.get(cause) ?? new Set()).add(node));
  }
  const [largest] = [...groups].sort(([a, these], [b, those]) => those.size - these.size || (a < b ? -1 : 1));
  if (!largest) return undefined;
  const [cause, alike] = largest;
  const names = firstByName(alike, MAX_NAMES).map(({ name }) => name);
  const more = alike.size > names.length ? ` and ${alike.size - names.length} more` : "";
  const others = nodes.size > alike.size ? ` (and ${nodes.size - alike.size} for other causes)` : "";
  return `${names.join(", ")}${more}: ${cause}${others}`;
}
