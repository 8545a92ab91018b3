import { findCondition } from "../../kube/api/conditions.ts";
import type { NodeView } from "../../kube/api/node-view.ts";
import { timestamp } from "../../kube/api/objects.ts";
import { type DrainBlocker, readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { claimProgress, describeHolder, lastingBlocker } from "../../maintenance/api/claim-progress.ts";
import { hasDrainTimedOut, isActive, isLost, isWorking } from "../../maintenance/api/holder.ts";
import { type CountedNode, type GrantRefusal, purposeOf, whyUnavailable } from "../../maintenance/plan/index.ts";
import { SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import { competitorsOf } from "../planner-state.ts";
import type { ClusterView } from "../view/view.ts";
import { needFleet } from "./excerpt.ts";
import { aboutGuard } from "./guards.ts";
import { aboutHostDown } from "./hosts.ts";
import { aboutTest } from "./node-tests.ts";
import { withOverdueClaim } from "./overdue.ts";
import type { WhyQuery, WaitStep, WaitChain } from "./wait-chain.ts";
import { act, amongHolders, CHECK_OPERATOR, through, wait, worst } from "./wait-chain.ts";

/** What the module that holds a claim says of its work, if one of ours does. */
export type ExplainHolder = (query: WhyQuery, claim: StoredClaim) => WaitChain | undefined;

const stepOf = (
  claim: StoredClaim,
  message: string,
  reason = readyCondition(claim)?.reason ?? "Unanswered",
): WaitStep => ({
  subject: { kind: "MaintenanceClaim", name: claim.metadata.name },
  node: claim.spec.nodeName,
  reason,
  message,
  since: claim.status?.since ?? claim.metadata.creationTimestamp,
});

const described = (claim: StoredClaim) => `claim ${claim.metadata.name} of ${describeHolder(claim)}`;

/** A rollout names itself in the step before. */
const forWhom = (claim: StoredClaim) =>
  claim.metadata.labels?.[SKYHOOK_LABEL] ? "" : `, for ${describeHolder(claim)}`;

export function aboutClaim(query: WhyQuery, claim: StoredClaim, holder: ExplainHolder): WaitChain | undefined {
  return query.follow(`claim ${claim.metadata.name}`, () => withOverdueClaim(claim, inPhase(query, claim, holder)));
}

function inPhase(query: WhyQuery, claim: StoredClaim, holder: ExplainHolder): WaitChain | undefined {
  const { nodeName } = claim.spec;
  const ready = readyCondition(claim);
  const phase = claim.status?.phase;
  if (!phase || !ready) return wait(stepOf(claim, `No operator has answered ${described(claim)}`), CHECK_OPERATOR);
  if (isLost(claim)) {
    const todo = `Find out why the machine died. Bring it back, or give it up: slipway release ${nodeName}`;
    return act(stepOf(claim, `${nodeName} was deleted before it had recovered from ${described(claim)}`), todo);
  }
  const said = stepOf(claim, `The claim on ${nodeName} waits. ${ready.message}`);
  const guarded = aboutGuard(query, claim, said, (other) => aboutClaim(query, other, holder));
  if (guarded) return guarded;
  if (claim.status?.settlesBy) return verifying(claim);
  const tested = aboutTest(query, claim, said, ready.message);
  if (tested) return tested;
  if (phase === "Pending") return pending(query, claim, holder);
  if (phase === "Draining") return draining(claim);
  if (phase === "Verifying") return verifying(claim);
  if (phase === "Ready") return holder(query, claim) ?? inOtherHands(claim);
  if (phase === "Failed") {
    const step = stepOf(claim, `${nodeName} stays out: ${described(claim)} has failed`);
    const cause = holder(query, claim);
    const todo = `Retry the work, or check the node and return it: slipway release ${nodeName} --claim ${claim.metadata.name}`;
    return cause ? through(step, cause) : act(step, todo);
  }
  if (ready.reason === "WindowClosed")
    return wait(stepOf(claim, `${nodeName} stays out, and its turn waits. ${ready.message}`), "Wait for the window");
  if (ready.reason !== "WaitingForTurn") return wait(stepOf(claim, `${nodeName} is being cordoned`), CHECK_OPERATOR);
  const ahead = query.view.claims.by("node", nodeName).filter((other) => other !== claim && hasTurn(other));
  const step = stepOf(claim, `${nodeName} is granted${forWhom(claim)}, and waits for its turn. ${ready.message}`);
  return ahead.length > 0
    ? through(step, worst(ahead.map((other) => aboutClaim(query, other, holder))))
    : wait(step, CHECK_OPERATOR);
}

const hasTurn = (claim: StoredClaim): boolean =>
  claim.spec.impact !== "Cordon" &&
  !hasDrainTimedOut(claim) &&
  (isWorking(claim) || ["Draining", "Ready", "Verifying"].includes(claim.status?.phase ?? ""));

function inOtherHands(claim: StoredClaim): WaitChain {
  const { nodeName, requester } = claim.spec;
  const release = `slipway release ${nodeName} --claim ${claim.metadata.name}`;
  return claimProgress(claim) === "held"
    ? act(
        stepOf(claim, `${nodeName} is held by ${described(claim)}`, "Held"),
        `Ask ${requester} to end the hold: ${release}`,
      )
    : wait(
        stepOf(claim, `${nodeName} is in the hands of ${described(claim)}`),
        `Wait for ${requester} to finish. If that work has died: ${release}`,
      );
}

function pending(query: WhyQuery, claim: StoredClaim, holder: ExplainHolder): WaitChain {
  const { nodeName } = claim.spec;
  const { reason = "", message = "" } = readyCondition(claim) ?? {};
  const said = stepOf(claim, `The claim on ${nodeName} waits${forWhom(claim)}. ${message}`);
  if (!isActive(claim))
    return wait(stepOf(claim, `The claim on ${nodeName} is being withdrawn`, "Cancelled"), CHECK_OPERATOR);
  if (["InvalidClaim", "NodeNotFound", "NoLimit"].includes(reason))
    return act(said, `Correct or remove the claim: kubectl delete mclaim ${claim.metadata.name}`);
  if (reason === "NodeVerifying") {
    const soaking = query.view.claims.by("node", nodeName).filter(({ status }) => status?.phase === "Verifying");
    if (soaking.length > 0) return through(said, worst(soaking.map((other) => aboutClaim(query, other, holder))));
  }
  if (reason === "NotAccepted") return wait(said, "If this lasts, see the duty draining: kubectl describe fleetpolicy");
  if (reason === "LedgerFull") return wait(said, "Wait for other nodes to return");
  return forSlot(query, claim, said);
}

function forSlot(query: WhyQuery, claim: StoredClaim, said: WaitStep): WaitChain {
  const { nodeName } = claim.spec;
  const { reason, message = "" } = readyCondition(claim) ?? {};
  const counted = query.allocator.countedNode(nodeName);
  const refusal = counted && query.allocator.refusal(counted, purposeOf(claim.spec));
  // A limit for a domain may be a share of nodes that were not read.
  if (refusal?.message !== message) needFleet(query.view);
  if (reason === "DomainTooLarge") return act(said, "Raise that budget's limit, or take together out of the topology");
  const full = query.allocator.usages.find(({ budget }) => message.startsWith(`MaintenanceBudget ${budget.name} `));
  if (counted && !refusal && full?.total.out && reason === "BudgetFull") {
    const { name: budget } = full.budget;
    const words = `MaintenanceBudget ${budget} has too few slots free for the next nodes, which go together`;
    return through(said, aboutBudget(query, counted, { budget, reason, message: words }));
  }
  if (reason === "WaitingForRoom") return wait(said, "Wait for the nodes that are out to return");
  if (!counted || !refusal) {
    const step = stepOf(claim, `No budget is full for the claim on ${nodeName} now`, "Grantable");
    return wait(
      step,
      `It is about to be granted, or the free slots are kept for nodes that go together. ${CHECK_OPERATOR}`,
    );
  }
  const place = query.placeOf(claim, refusal.budget ?? "");
  const step = stepOf(
    claim,
    `${nodeName} waits for budget ${refusal.budget}, ${place}${forWhom(claim)}`,
    refusal.reason,
  );
  return through(step, aboutBudget(query, counted, refusal));
}

/** For a budget that is paused or invalid. */
export function aboutClosedBudget({ budget = "", reason, message }: GrantRefusal): WaitChain {
  const step = { subject: { kind: "MaintenanceBudget", name: budget }, reason, message };
  return reason === "Paused"
    ? act(step, `Resume it: kubectl patch mbudget ${budget} --type=merge -p '{"spec":{"paused":false}}'`)
    : act(step, `Correct it: kubectl edit mbudget ${budget}`);
}

function aboutBudget(
  query: WhyQuery,
  counted: CountedNode,
  { budget = "", reason, message }: GrantRefusal,
): WaitChain | undefined {
  const { allocator } = query;
  const usage = allocator.usages.find((each) => each.budget.name === budget);
  const step = { subject: { kind: "MaintenanceBudget", name: budget }, reason, message };
  const edit = `kubectl edit mbudget ${budget}`;
  if (usage?.budget.lingersUntilMs) return wait(step, `Wait until ${timestamp(usage.budget.lingersUntilMs)}`);
  if (reason === "Paused" || reason === "InvalidBudget" || !usage)
    return aboutClosedBudget({ budget, reason, message });
  if (reason === "WindowClosed")
    return wait(step, `Wait until ${timestamp(usage.window.changesAtMs)}, or add a window: ${edit}`);
  if (reason === "TooManyStarts")
    return wait(step, `Wait until ${timestamp(usage.nextStartAtMs ?? query.nowMs)}, or raise maxStarts: ${edit}`);

  const { key, domain, holders: findHolders } = competitorsOf(allocator, counted, { budget, reason });
  // A node that is out already is left out of its own answer.
  const asker = counted.availability === "serving" ? "" : counted.name;
  return query.follow(`budget ${key} ${asker} ${message}`, () => {
    const holders = findHolders().flatMap(({ name }) => (name === counted.name ? [] : name));
    if (holders.length === 0 || usage.limit === 0) return act(step, `Raise the limit: ${edit}`);
    // Another domain opens only once one that is open has no node out, so there any stuck node counts.
    const limit = { BudgetFull: usage.limit, DomainFull: usage.limitIn(domain ?? "") }[reason] ?? 0;
    const { rest, names } = amongHolders(holders, limit, query.aboutNode);
    const slots = holders.length === 1 ? "the slot is" : "the slots are";
    return through({ ...step, message: `${message}; ${slots} held by ${names}` }, rest);
  });
}

const DRAIN_ADVICE: Record<string, (pod: string, node: string) => string> = {
  WaitingForPods: (pod) => `Wait for the pod to finish, or end it: kubectl delete pod ${pod}`,
  ProtectedPod: () =>
    "Wait for the pod to finish. Only the budget's owner can end its protection, or give it a deadline",
  EvictionNotice: () => "Wait for the pod to finish, or for that time",
  DoNotDisrupt: (pod) => `Wait for the pod to finish, or take its mark off: kubectl edit pod ${pod}`,
  SlurmJobs: () => "Wait for the jobs to finish, or end them in Slurm with scancel",
  SlurmNotDrained: (pod) => `Wait. If this lasts, see that Slinky's operator runs: kubectl describe pod ${pod}`,
  SlurmStateUnknown: (pod) => `Drain its node with scontrol and, once that is idle: kubectl delete pod ${pod}`,
  UnmanagedPod: (pod) => `Let the pod finish or, if it may be lost, delete it: kubectl delete pod ${pod}`,
  LocalData: (pod) => `Let the pod finish or, if its emptyDir may be lost, delete it: kubectl delete pod ${pod}`,
  DaemonSetPod: (pod) => `Have the pod's DaemonSet stop selecting the node: kubectl describe pod ${pod}`,
  EvictionRefused: (pod) => `Remove what refuses the eviction, or delete the pod: kubectl delete pod ${pod}`,
  Terminating: (pod) =>
    `Wait. If the pod outlasts its grace period, look at its finalizers: kubectl describe pod ${pod}`,
  PodKeepsReturning: (pod) => `Stop the controller that makes the pod, then: kubectl delete pod ${pod}`,
  NodeUnreachable: (_, node) =>
    `Confirm that the machine is off, then: kubectl taint node ${node} node.kubernetes.io/out-of-service:NoExecute`,
};

function draining(claim: StoredClaim): WaitChain {
  const node = claim.spec.nodeName;
  const [first, ...others] = claim.status?.blockers ?? [];
  const lasting = lastingBlocker(claim);
  const blocker = lasting ?? first;
  const { reason: stage, message: words } = readyCondition(claim) ?? {};
  if (stage === "ConfirmingDrain" || stage === "WaitingForDomain")
    return wait(stepOf(claim, `${node} is being drained. ${words}`), "Wait");
  if (blocker && hasDrainTimedOut(claim)) return timedOut(claim, blocker);
  if (!blocker) return wait(stepOf(claim, `${node} is being drained`), "Wait for its pods to stop");
  const { pod, reason, since } = blocker;
  const [namespace, name] = pod.split("/");
  const more = others.length > 0 ? ` (${others.length + 1} of its pods are in the way)` : "";
  // The API server names the budget only in the words of its refusal.
  const [, budget, complaint] =
    (reason === "DisruptionBudget" && /disruption budget (\S+) (.*)/.exec(blocker.message)) || [];
  if (budget) {
    const subject = { kind: "PodDisruptionBudget", name: `${namespace}/${budget}` };
    const message = `The drain of ${node} is blocked by PDB ${subject.name}, which ${complaint}${more}`;
    const todo = `Give the workload another healthy replica, or relax its budget: kubectl edit pdb ${budget} -n ${namespace}`;
    return act({ subject, node, reason, message, since }, todo);
  }
  const message = `The drain of ${node}${forWhom(claim) && `${forWhom(claim)},`} waits: pod ${pod} ${blocker.message}${more}`;
  const todo = (DRAIN_ADVICE[reason] ?? DRAIN_ADVICE.EvictionRefused)?.(`${name} -n ${namespace}`, node) ?? "";
  return (lasting ? act : wait)({ subject: { kind: "Pod", name: pod }, node, reason, message, since }, todo);
}

/** Nothing evicts again, so relaxing a PodDisruptionBudget, or waiting for a deadline, would not help. */
function timedOut(claim: StoredClaim, { pod, message }: DrainBlocker): WaitChain {
  const { nodeName, drain } = claim.spec;
  const [namespace, name] = pod.split("/");
  const release = `slipway release ${nodeName} --claim ${claim.metadata.name}`;
  // A rollout answers the end of its claim with a new one.
  const ending = claim.metadata.labels?.[SKYHOOK_LABEL] ? "Have the rollout drain it again" : "End the claim";
  return act(
    stepOf(
      claim,
      `The drain of ${nodeName} timed out after ${drain?.timeout}, and evicts no more: pod ${pod} ${message}`,
    ),
    `${ending} with ${release}, or remove the pods that are left: kubectl describe pod ${name} -n ${namespace}`,
  );
}

const RETURN_ADVICE: Record<string, string> = {
  Soaking: "Wait for the soak to end",
  AwaitingReboot: "Wait for the reboot. If it does not come, look at the machine's console",
  AwaitingRejoin: "Wait for the host to rejoin, or delete the claim if it is no longer expected",
  MarkedByAnotherTool: "Wait for that tool to finish",
  Cancelled: "Wait",
};

function verifying(claim: StoredClaim): WaitChain {
  const node = claim.spec.nodeName;
  const { reason = "", message = "" } = readyCondition(claim) ?? {};
  const step = stepOf(claim, `The work on ${node} is over, and it is not back in service. ${message}`);
  const routine = claim.status?.settlesBy ? "Wait, since a node needs some minutes to start" : RETURN_ADVICE[reason];
  return routine
    ? wait(step, routine)
    : act(
        step,
        `Repair it, or accept it as it is: slipway release ${node} --claim ${claim.metadata.name} --skip-gates`,
      );
}

/** Why a node is out, claims aside. */
export function aboutUnavailability(view: ClusterView, node: NodeView): WaitChain | undefined {
  const { name } = node;
  const unavailability = whyUnavailable(node);
  if (!unavailability) return undefined;
  const about = { subject: { kind: "Node", name }, node: name };
  if (!node.ready) {
    const { message, lastTransitionTime: since } = findCondition(node.conditions, "Ready") ?? {};
    const step = {
      ...about,
      reason: "NodeNotReady",
      message: `${name} is NotReady${message ? `: ${message}` : ""}`,
      since,
    };
    const [host] = view.hosts.by("node", name).flatMap((each) => (each.isBound && aboutHostDown(each)) || []);
    if (host) return through(step, host);
    return act(step, `Repair the node, or delete it if it is gone for good: kubectl describe node ${name}`);
  }
  if (unavailability !== "cordoned")
    return wait(
      { ...about, reason: "MarkedByAnotherTool", message: `${name} is ${unavailability}` },
      "Wait for that to end",
    );
  const step = { ...about, reason: "Cordoned", message: `${name} is cordoned, and not by a claim` };
  return act(step, `Find out who cordoned it, then: kubectl uncordon ${name}`);
}
