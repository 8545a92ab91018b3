import type { Pod } from "kubernetes-types/core/v1.js";
import type { NodeView } from "../../kube/api/node-view.ts";
import { timestamp } from "../../kube/api/objects.ts";
import { type Labels, matchesSelector } from "../../kube/api/selectors.ts";
import { readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { onlyWaitsForPods } from "../../maintenance/api/holder.ts";
import { ownsCordon } from "../../maintenance/plan/index.ts";
import { isSwitchedOn } from "../../packages/api/groups.ts";
import { hasRolloutPrefix, NODE_SUMMARY_KEYS, RECORD_KEY_START, SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import { isInterruptStage } from "../../packages/api/node-state.ts";
import {
  type BudgetCoverage,
  matchingCompartments,
  type NodePatch,
  outlivesNode,
  type PodView,
  type RolloutFacts,
  viewPod,
} from "../../packages/plan/index.ts";

/** All that the packages' planner reads of one node. `claims` are the Skyhooks' own. */
export type NodeSnapshot = {
  readonly node: NodeView;
  readonly pods: readonly PodView[];
  readonly claims: readonly StoredClaim[];
  readonly coverage: BudgetCoverage;
};

/** Tells a Skyhook's claim from the others on its node, and is the same on every node. */
export const roleOf = ({ metadata, spec }: Pick<StoredClaim, "spec"> & { metadata?: { labels?: Labels } }): string =>
  `${metadata?.labels?.[SKYHOOK_LABEL]} ${spec.impact}`;

/** The same for nodes that the planner would take through the same states, their names aside. */
export function equivalenceKey(
  { node, pods, claims, coverage }: NodeSnapshot,
  rollouts: readonly RolloutFacts[],
): string {
  const marks: unknown[] = [];
  for (const key in node.annotations) {
    if (hasRolloutPrefix(key)) marks.push(key, key === NODE_SUMMARY_KEYS.bootstrappedAt || node.annotations[key]);
    else if (key.startsWith(RECORD_KEY_START)) marks.push(key, withoutIds(node.annotations[key] ?? "", node));
  }
  return JSON.stringify([
    rollouts.map(({ rollout, inherited }) => [
      matchesSelector(rollout.spec.nodeSelectors, node.labels),
      rollout.keys.status in node.labels,
      rollout.compartments.some(({ after }) => after) && matchingCompartments(rollout.compartments, node.labels),
      (inherited.bootIds[node.name] ?? node.bootId) === node.bootId,
    ]),
    [
      isSwitchedOn(node.labels, "ignore"),
      node.ready,
      node.unschedulable,
      ownsCordon(node),
      node.bootId === "",
      coverage,
    ],
    node.taints.map(({ key, value, effect }) => [key, value, effect]),
    marks,
    pods.map(({ skyhook, ownerUid, mark, result, containers, resourceId }) => [
      [skyhook, ownerUid, mark, result, containers],
      mark && isInterruptStage(mark.stage) ? "" : resourceId,
    ]),
    claims.map((claim) => [
      [
        roleOf(claim),
        { ...claim.spec, nodeName: "", nodeUID: claim.spec.nodeUID && claim.spec.nodeUID === node.uid },
        claim.metadata.deletionTimestamp !== undefined,
      ],
      [
        claim.status?.phase,
        claim.status?.failedAt !== undefined,
        readyCondition(claim)?.reason,
        claim.status?.grant?.basis,
        onlyWaitsForPods(claim),
      ],
      outlivesNode(claim, node),
    ]),
  ]);
}

/** A record without what differs on each node and decides nothing. */
function withoutIds(record: string, { bootId }: NodeView): string {
  return record
    .replaceAll(`"bootId":${JSON.stringify(bootId)}`, '"bootId":0')
    .replaceAll(/"admitted":\{"at":"[\d:TZ-]+","order":\d+|"(id|since|repairedAt)":"[\w.:-]+"/g, (member) =>
      member.slice(0, 4),
    );
}

function edited(before: Labels, edits: Readonly<Record<string, string | null>>): Labels {
  const members = Object.entries({ ...before, ...edits });
  return Object.fromEntries(members.filter((member): member is [string, string] => member[1] !== null));
}

/** The node as the API server would store it after the patch. */
export function patched(node: NodeView, { body }: NodePatch): NodeView {
  const changes = body.status?.conditions ?? [];
  return {
    ...node,
    resourceVersion: String(Number(node.resourceVersion) + 1),
    labels: edited(node.labels, body.metadata.labels),
    annotations: edited(node.annotations, body.metadata.annotations),
    taints: body.spec?.taints ?? node.taints,
    unschedulable: body.spec?.unschedulable ?? node.unschedulable,
    conditions: [
      ...node.conditions.filter(({ type }) => !changes.some((change) => change.type === type)),
      ...changes.flatMap((change) => ("$patch" in change ? [] : change)),
    ],
  };
}

export const stamps = (name: string | undefined, uid: string, nowMs: number) => ({
  name: name ?? "",
  uid,
  resourceVersion: "1",
  creationTimestamp: timestamp(nowMs),
});

export const created = (pod: Pod, uid: string, nowMs: number): PodView =>
  viewPod({ ...pod, metadata: { ...pod.metadata, ...stamps(pod.metadata?.name, uid, nowMs) } });

const LIFE_TAINTS = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];

/** What is so of any node that has come back from a reboot. */
export const afterReboot = ({ taints }: NodeView) => ({
  ready: true,
  taints: taints.filter(({ key }) => !LIFE_TAINTS.includes(key)),
});
