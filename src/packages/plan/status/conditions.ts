import { findCondition, type PlannedCondition, newCondition } from "../../../kube/api/conditions.ts";
import { formatFault } from "../../../kube/api/faults.ts";
import { compareText } from "../../../kube/api/order.ts";
import { withReconciling } from "../../../kube/api/reconciling.ts";
import { otherGroup } from "../../api/groups.ts";
import type { RolloutStatus } from "../../api/node-state.ts";
import type { SkyhookStatus } from "../../api/skyhook-status.ts";
import type { CompartmentPlan } from "../rollout/compartment-plan.ts";
import type { BuiltInLimit } from "../rollout/limit-usage.ts";
import { isAllComplete, type NodeIndex, type NodeSets } from "../rollout/node-index.ts";
import type { NodeRemark, RolloutNode } from "../rollout/rollout-node.ts";
import type { SkyhookRollout } from "../spec/skyhook-rollout.ts";
import { artifactConditions } from "./artifact-conditions.ts";
import { driftConditions } from "./drift-conditions.ts";
import { promotionConditions } from "./promotion-conditions.ts";

export type ConditionInput = {
  readonly rollout: SkyhookRollout;
  readonly nodeIndex: NodeIndex;
  readonly compartmentPlans: readonly CompartmentPlan[];
  readonly stored: SkyhookStatus;
  readonly promotions?: SkyhookStatus["promotions"];
  /** The message for the latest pod, if this process has made one. */
  readonly lastApplied: string | undefined;
  /** Writes that the API server refuses, by what they are for. */
  readonly refusals: ReadonlyMap<string, string>;
};

const READY_REASONS: Record<RolloutStatus, string> = {
  complete: "NodesConverged",
  in_progress: "Progressing",
  blocked: "Blocked",
  erroring: "Erroring",
  paused: "Paused",
  waiting: "Waiting",
  disabled: "Disabled",
  unknown: "Unknown",
};
const GROUP_ORDER: readonly RolloutStatus[] = [
  "in_progress",
  "blocked",
  "erroring",
  "waiting",
  "paused",
  "disabled",
  "unknown",
];
const MAX_NAMES = 10;
const MAX_EXPLAINED = 5;

/** `listedNodes` is how many nodes fit in the status's per-node maps. */
export function skyhookConditions(
  input: ConditionInput,
  status: RolloutStatus,
  listedNodes: number,
): PlannedCondition[] {
  const { rollout, nodeIndex, stored } = input;
  const { nodes } = nodeIndex;
  const ready = newCondition(
    "Ready",
    isAllComplete(nodeIndex) && rollout.faults.length === 0,
    READY_REASONS[status],
    readyMessage(nodes),
  );
  const applied = input.lastApplied ?? findCondition(stored.conditions, "ApplyPackage")?.message;
  // NodeWright writes each of these twice, plain and with its prefix, and clients wait on either.
  const withPrefixToo = [
    ready,
    ...holding("ApplyPackage", "ApplyPackage", applied),
    listing("TaintNotTolerable", nodes.byRemark.untolerated, "with a taint that is not tolerated"),
    listing("NodesIgnored", nodes.ignored, "with the ignore label"),
    ...holding(
      "DeploymentPolicyNotFound",
      "DeploymentPolicyNotFound",
      rollout.policyMissing && `DeploymentPolicy "${rollout.spec.deploymentPolicy}" does not exist`,
    ),
  ];
  return withReconciling([
    ...withPrefixToo.flatMap((condition) => [
      condition,
      { ...condition, type: `${rollout.group.domain}/${condition.type}` },
    ]),
    transition(input, ready, status),
    ...nodeConditions(nodes),
    ...holdConditions(input).waiting,
    ...input.compartmentPlans.flatMap(({ builtIn }) => builtInLimit(builtIn, nodes)),
    ...deletionBlocked(rollout, nodes),
    ...artifactConditions(rollout, nodes),
    ...driftConditions(rollout, nodes, (remark) => explained(nodes, remark)),
    ...firstOf(obstacles(input), nodeObstacles(nodes, status)),
    ...holding(
      "StatusTruncated",
      "TooManyNodes",
      listedNodes < nodes.selected.size &&
        "The per-node maps are cut short, failing and running nodes first; each Node has its own full state",
    ),
  ]).map((each) => ({ ...each, observedGeneration: rollout.generation }));
}

/** A condition that is present only while it holds. */
const holding = (type: string, reason: string, message: string | false | undefined): PlannedCondition[] =>
  message ? [newCondition(type, true, reason, message)] : [];

const firstOf = (...choices: PlannedCondition[][]): PlannedCondition[] => choices.flat().slice(0, 1);

/** The first few by name, without sorting a whole fleet. */
export function firstByName(nodes: ReadonlySet<RolloutNode>, limit: number): RolloutNode[] {
  let first: RolloutNode[] = [];
  for (const node of nodes) {
    if (first.length < limit || node.name < (first.at(-1)?.name ?? "")) {
      first = [...first, node].toSorted((a, b) => compareText(a.name, b.name)).slice(0, limit);
    }
  }
  return first;
}

const namesOf = (nodes: ReadonlySet<RolloutNode>) =>
  firstByName(nodes, MAX_NAMES)
    .map(({ name }) => name)
    .join(", ");

const andMore = (total: number, shown: number) => (total > shown ? `, and ${total - shown} more` : "");

function readyMessage(nodes: NodeSets): string {
  const named = (group: ReadonlySet<RolloutNode>) =>
    group.size > 0 && group.size <= MAX_NAMES ? ` (${namesOf(group)})` : "";
  const groups = GROUP_ORDER.map((status) => ({ status, group: nodes.incomplete[status] }))
    .filter(({ group }) => group.size > 0)
    .map(({ status, group }) => `${group.size} ${status.replace("_", " ")}${named(group)}`);
  return [`${nodes.complete.size}/${nodes.selected.size} nodes complete${named(nodes.complete)}`, ...groups].join(", ");
}

function listing(type: string, nodes: ReadonlySet<RolloutNode>, what: string): PlannedCondition {
  const message =
    nodes.size > 0 ? `Nodes ${what}: ${namesOf(nodes)}${andMore(nodes.size, MAX_NAMES)}` : `No node ${what} is held up`;
  return newCondition(type, nodes.size > 0, type, message);
}

/** The message of a change stays until there is other news, so that a finished rollout costs no further write. */
function transition(
  { rollout, stored }: ConditionInput,
  ready: PlannedCondition,
  status: RolloutStatus,
): PlannedCondition {
  const type = `${rollout.group.domain}/Transition`;
  const isOldNews = findCondition(stored.conditions, "Ready")?.message === ready.message;
  const unchanged = (isOldNews && findCondition(stored.conditions, type)?.message) || ready.message;
  const old = stored.status ?? "unknown";
  return {
    ...ready,
    type,
    reason: status,
    message: old === status ? unchanged : `Transitioned [${old}] -> [${status}]`,
  };
}

function explained(nodes: NodeSets, remark: NodeRemark): string {
  const lines = firstByName(nodes.byRemark[remark], MAX_EXPLAINED).map(
    ({ name, remarks }) => `${name}: ${remarks[remark]?.slice(0, 500)}`,
  );
  return lines.join("; ") + andMore(nodes.byRemark[remark].size, MAX_EXPLAINED);
}

function nodeConditions(nodes: NodeSets): PlannedCondition[] {
  const on = (set: ReadonlySet<RolloutNode>, what: string) =>
    set.size > 0 && `${what} on ${namesOf(set)}${andMore(set.size, MAX_NAMES)}`;
  const unreadable = nodes.byRemark.malformed.size;
  return [
    ...firstOf(
      holding("Blocked", "DependencyUninstalled", explained(nodes, "stranded")),
      holding(
        "Blocked",
        "NonInterruptPodsRunning",
        on(nodes.byRemark.WaitFor, "Pods that match podNonInterruptLabels are running"),
      ),
    ),
    ...drainBlocked(nodes),
    ...holding("UninstallInProgress", "UninstallInProgress", on(nodes.uninstalling, "Uninstalling")),
    ...holding("UninstallFailed", "UninstallPodFailing", on(nodes.uninstallFailing, "An uninstall is failing")),
    ...holding(
      "NodeStateMalformed",
      "ParseError",
      unreadable > 0 &&
        `nodeState annotation cannot be parsed on ${unreadable} node(s): ${explained(nodes, "malformed")}`,
    ),
    ...firstOf(
      holding("NodesErroring", "PodFailing", explained(nodes, "failing")),
      holding("NodesErroring", "DrainTimeout", explained(nodes, "drainTimedOut")),
    ),
    ...holding("NodesOverdue", "DeadlineExceeded", describeOverdue(nodes)),
    ...holding("NodesLost", "NodeLost", nodes.byRemark.lost.size > 0 && describeLost(nodes)),
    ...firstOf(
      holding("NodesWaiting", "Maintenance", explained(nodes, "waiting")),
      holding("NodesWaiting", "EarlierSkyhook", explained(nodes, "behind")),
    ),
  ];
}

const DRAIN_CAUSES = ["PodDisruptionBudget", "UnmanagedPod", "EmptyDirData"] as const;

function drainBlocked(nodes: NodeSets): PlannedCondition[] {
  const causes = DRAIN_CAUSES.filter((cause) => nodes.byRemark[cause].size > 0);
  const reason = causes.length > 1 ? "MultipleCauses" : causes.join();
  return holding("DrainBlocked", reason, causes.map((cause) => explained(nodes, cause)).join("; "));
}

export const describeLost = (nodes: NodeSets): string =>
  `Deleted before they had recovered from the work: ${namesOf(nodes.byRemark.lost)}${andMore(nodes.byRemark.lost.size, MAX_NAMES)}. ` +
  "Each counts against the limit until a Node of its name is Ready, or you run: slipway release NODE";

export const describeOverdue = (nodes: NodeSets): string | undefined =>
  nodes.byRemark.overdue.size > 0 ? `Overdue, and a person is needed. ${explained(nodes, "overdue")}` : undefined;

/** The reasons of Stalled that only repeat the condition of that name, for tools that read no other. */
export const NODE_STALLS = ["NodesLost", "NodesErroring", "NodesOverdue"];

/** A failure counts once no other node is at work, since a policy may allow for it. */
const nodeObstacles = (nodes: NodeSets, status: RolloutStatus): PlannedCondition[] =>
  nodeConditions(nodes)
    .filter(({ type }) => NODE_STALLS.includes(type) && (type !== "NodesErroring" || status === "erroring"))
    .map((condition) => ({ ...condition, type: "Stalled", reason: condition.type }));

const builtInLimit = (limit: BuiltInLimit | undefined, nodes: NodeSets): PlannedCondition[] =>
  holding(
    "BuiltInLimit",
    "NoLimitStated",
    limit !== undefined &&
      nodes.builtInCandidates.size > limit.room &&
      `No limit is stated for ${nodes.unlimited.size} nodes, so at most ${limit.ceiling} of them are interrupted at once. ` +
        "To choose another pace, set interruptionBudget or deploymentPolicy, or add a MaintenanceBudget",
  );

export const LEFTOVER_REMEDY =
  "the Skyhook of its name, which asks for something else and would take its place, is deleted or made to match";

function deletionBlocked({ deleting, deletionHold, halt, group }: SkyhookRollout, nodes: NodeSets): PlannedCondition[] {
  const blocked = (reason: string, remedy: string) =>
    holding("DeletionBlocked", reason, `The ${group.kind} cannot go until ${remedy}`);
  if (deletionHold === "leftover") return blocked("LeftoverSkyhook", LEFTOVER_REMEDY);
  if (deletionHold === "rename")
    return blocked(
      "AwaitingRename",
      `it has waited a moment for a ${otherGroup(group).kind} of its name to take its place`,
    );
  if (!deleting) return [];
  if (nodes.byRemark.malformed.size > 0)
    return blocked("MalformedNodeState", "its unreadable node annotations are repaired or removed");
  if (nodes.unfinished.size === 0) return [];
  if (halt === "paused") return blocked("PausedWithPendingUninstall", "it is resumed and has uninstalled its packages");
  if (halt === "disabled")
    return blocked("DisabledWithPendingUninstall", "it is enabled and has uninstalled its packages");
  if (halt === "artifact")
    return blocked(
      "ArtifactWithPendingUninstall",
      "its artifacts allow their uninstall, or uninstall.enabled is false",
    );
  return halt === "invalid"
    ? blocked("InvalidWithPendingUninstall", "its spec is corrected and it has uninstalled its packages")
    : [];
}

/** A compartment with no nodes can be held in a complete rollout, which is nobody's concern until one joins it. */
const holdConditions = ({ rollout, nodeIndex, promotions }: ConditionInput) =>
  promotionConditions(rollout.name, isAllComplete(nodeIndex) ? {} : promotions);

/** What only a person can clear. The first one found is reported. */
function obstacles(input: ConditionInput): PlannedCondition[] {
  const { rollout, compartmentPlans, refusals } = input;
  const stopped = compartmentPlans.filter(
    ({ status }) => status.batchState?.shouldStop && status.completed < status.matched,
  );
  const names = stopped.map(({ compartment }) => compartment.name).join(", ");
  const artifact = rollout.artifacts.obstacle;
  const refused = [...refusals].slice(0, MAX_EXPLAINED).map(([what, why]) => `${what}: ${why.slice(0, 500)}`);
  return [
    ...holding("Stalled", "InvalidSpec", rollout.faults.map(formatFault).join("; ")),
    ...holding(
      "Stalled",
      "PackageArtifactRejected",
      artifact?.reason === "PackageArtifactRejected" && artifact.message,
    ),
    ...holding("Stalled", "WriteRefused", refused.join("; ") + andMore(refusals.size, MAX_EXPLAINED)),
    ...holding(
      "Stalled",
      "FailureThresholdReached",
      names && `Too many batches failed in ${names}. To go on: slipway deployment-policy reset ${rollout.name}`,
    ),
    ...holdConditions(input).stalled,
  ].slice(0, 1);
}
