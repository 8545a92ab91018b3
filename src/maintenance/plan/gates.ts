import { findCondition } from "../../kube/api/conditions.ts";
import { isUnreachable, type NodeView } from "../../kube/api/node-view.ts";
import { keyOf, timestamp } from "../../kube/api/objects.ts";
import { parseQuantity } from "../../kube/api/quantity.ts";
import { matchesSelector } from "../../kube/api/selectors.ts";
import type { HealthGates } from "../api/budget.ts";
import type { Outage } from "../api/claim.ts";
import { durationMs } from "../api/fields.ts";
import { ownsCordon } from "../api/marks.ts";
import { markedBy, quarantinedBy } from "./unavailability.ts";
import { type BudgetView, selects } from "./budgets.ts";
import type { ClaimReport, GateFailure, WaitReason } from "./claims.ts";
import type { LivePodView } from "./pods.ts";

export type GateInput = {
  readonly node: NodeView;
  readonly pods: readonly LivePodView[];
  /** Those over the node. */
  readonly budgets: readonly BudgetView[];
  readonly outage: Outage;
  readonly healthySince: string | undefined;
  readonly nowMs: number;
};

/** How long a node under these budgets must stay healthy, in milliseconds. */
export const soakOf = (budgets: readonly BudgetView[]): number =>
  Math.max(0, ...budgets.map(({ spec }) => durationMs(spec.healthGates?.soak)));

/** Why the node may not return to service yet. */
export function checkGates(input: GateInput): { report: ClaimReport; wakeAtMs: number } | undefined {
  const { node, budgets, healthySince, nowMs } = input;
  const failure = firstFailure(budgets, input);
  if (failure) return { report: { phase: "Verifying", ...failure }, wakeAtMs: Infinity };

  const soakMs = soakOf(budgets);
  if (soakMs === 0) return undefined;
  // A node that flapped while no operator was watching starts its soak again.
  const gated = [
    "Ready",
    ...budgets.flatMap(({ spec }) => spec.healthGates?.conditions?.map(({ type }) => type) ?? []),
  ];
  const flapsMs = gated.map((type) => Date.parse(findCondition(node.conditions, type)?.lastTransitionTime ?? ""));
  const startMs = healthySince ? Date.parse(healthySince) : Math.ceil(nowMs / 1000) * 1000;
  const sinceMs = Math.max(startMs, ...flapsMs.filter((atMs) => atMs <= nowMs));
  if (nowMs >= sinceMs + soakMs) return undefined;
  const message = `The node is healthy, and must stay so until ${timestamp(sinceMs + soakMs)}`;
  return {
    report: { phase: "Verifying", reason: "Soaking", message, healthySince: timestamp(sinceMs) },
    wakeAtMs: sinceMs + soakMs,
  };
}

/** A tool that began during our outage is relying on our cordon, since its own changed nothing. */
export function checkOtherTools(node: NodeView, outage: Outage): WaitReason | undefined {
  const tool = quarantinedBy(node) ?? markedBy(node).find((each) => !outage.markedBy?.includes(each));
  if (!tool || !ownsCordon(node)) return undefined;
  return { reason: "MarkedByAnotherTool", message: `The node stays cordoned while it is marked by ${tool}` };
}

const notReady = (node: NodeView): GateFailure => ({
  reason: "NodeNotReady",
  message: "The node is not Ready",
  isUnreported: !isUnreachable(node),
});

type GateSubject = Pick<GateInput, "node" | "pods" | "outage">;

export function firstFailure(budgets: readonly BudgetView[], input: GateSubject): GateFailure | undefined {
  if (!input.node.ready) return notReady(input.node);
  return mostTelling(
    budgets.flatMap(({ name, problem, spec }) => {
      if (problem)
        return { reason: "InvalidBudget", message: `MaintenanceBudget ${name} has no usable health gates: ${problem}` };
      const gates = spec.healthGates ?? {};
      return [
        ...unmetConditions(gates, input.node),
        ...lostResources(gates, input),
        ...unmetMinimums(gates, input.node),
        unreadyPod(gates, input),
      ].flatMap((why) => (why ? asGateOf(name, why) : []));
    }),
  );
}

/** A gate that is only silent must not hide a bad report. */
const mostTelling = (failures: readonly GateFailure[]): GateFailure | undefined =>
  failures.find(({ isUnreported }) => !isUnreported) ?? failures[0];

const asGateOf = (budget: string, why: GateFailure): GateFailure => ({
  ...why,
  message: `${why.message} (a health gate of MaintenanceBudget ${budget})`,
});

/** Of the gates that the Node alone can answer, in the budgets that select it. */
export function failedNodeGate(budgets: readonly BudgetView[], node: NodeView): GateFailure | undefined {
  if (!node.ready) return notReady(node);
  const failures = budgets.flatMap((budget) => {
    const gates = budget.spec.healthGates;
    if (!gates || !selects(budget, node.labels)) return [];
    const found = [...unmetConditions(gates, node), ...unmetMinimums(gates, node)];
    return found.map((why) => asGateOf(budget.name, why));
  });
  return mostTelling(failures);
}

const unmetConditions = ({ conditions = [] }: HealthGates, node: NodeView): GateFailure[] =>
  conditions.flatMap(({ type, status }) => {
    const actual = findCondition(node.conditions, type)?.status ?? "missing";
    const message = `Node condition ${type} is ${actual}, not ${status}`;
    return actual === status ? [] : { reason: "ConditionNotMet", message, isUnreported: actual === "missing" };
  });

const unmetMinimums = ({ minAllocatable = {} }: HealthGates, node: NodeView): GateFailure[] =>
  Object.entries(minAllocatable).flatMap(([resource, minimum]) => {
    const offered = Object.hasOwn(node.allocatable, resource) ? (node.allocatable[resource] as string) : "0";
    if ((parseQuantity(offered) ?? 0n) >= (parseQuantity(minimum) ?? 0n)) return [];
    const message = `The node offers ${offered} ${resource}, and needs at least ${minimum}`;
    return { reason: "AllocatableTooLow", message, isUnreported: offered === "0" };
  });

const lostResources = ({ allocatable = [] }: HealthGates, { node, outage }: GateSubject): GateFailure[] =>
  allocatable.flatMap((resource) => {
    const before = outage.allocatable[resource] ?? "0";
    const now = node.allocatable[resource] ?? "0";
    if ((parseQuantity(now) ?? 0n) >= (parseQuantity(before) ?? 0n)) return [];
    const message = `The node offers ${now} of the ${before} ${resource} that it had`;
    return { reason: "AllocatableShrank", message, isUnreported: now === "0" };
  });

type PodGate = NonNullable<HealthGates["pods"]>[number];

const chosenBy = ({ namespace, selector }: PodGate, pods: readonly LivePodView[]) =>
  pods.filter((pod) => pod.namespace === namespace && matchesSelector(selector, pod.labels));

const runOf = ({ uid, runMark }: LivePodView) => `${uid} ${runMark}`;

/** A kubelet that is back quickly reports its new boot before it reports that the pods have stopped. */
export function gatePodsBefore(
  node: NodeView,
  { budgets, pods }: Pick<GateInput, "budgets" | "pods">,
): Outage["gatePods"] {
  const chosen = budgets.flatMap(({ spec }) => spec.healthGates?.pods ?? []).flatMap((gate) => chosenBy(gate, pods));
  const runs = [...new Set(chosen.filter(({ runMark }) => runMark).map(runOf))];
  return runs.length > 0 ? { bootID: node.bootId, runs } : undefined;
}

const podNotReady = (message: string): GateFailure => ({ reason: "PodNotReady", message, isUnreported: true });

function unreadyPod({ pods: gates = [] }: HealthGates, { pods, node, outage }: GateSubject): GateFailure | undefined {
  const outdated = outage.gatePods?.bootID === node.bootId ? [] : (outage.gatePods?.runs ?? []);
  for (const gate of gates) {
    const { namespace, selector } = gate;
    const chosen = chosenBy(gate, pods);
    const stale = chosen.find((pod) => outdated.includes(runOf(pod)));
    if (stale) return podNotReady(`Pod ${keyOf(stale)} has not started since the reboot`);
    const [unready] = chosen
      .filter((pod) => !pod.ready || pod.terminating)
      .map(keyOf)
      .sort();
    if (unready) return podNotReady(`Pod ${unready} is not Ready`);
    if (chosen.length === 0)
      return podNotReady(`No pod in ${namespace} on the node matches ${JSON.stringify(selector ?? {})}`);
  }
  return undefined;
}
