import { isSameJson } from "../../kube/api/equal.ts";
import type { NodeView } from "../../kube/api/node-view.ts";
import { timestamp } from "../../kube/api/objects.ts";
import {
  CLAIM_FINALIZER,
  type ClaimStatus,
  drainsPartly,
  isForNode,
  type Outage,
  readyCondition,
  type StoredClaim,
} from "../api/claim.ts";
import {
  type ClaimAction,
  isActive,
  isCancelled,
  isDeleted,
  isFinished,
  isOver,
  onlyWaitsForPods,
  REFILLED,
} from "../api/holder.ts";
import { overdueStageOn } from "../api/overdue.ts";
import { markedBy } from "./unavailability.ts";
import { isTakenUnderCordon } from "./broken-nodes.ts";
import { budgetsOver } from "./budgets.ts";
import {
  grantKey,
  isInOutage,
  oldestFirst,
  type ClaimReport,
  saysTheSame,
  statusFor,
  type WaitReason,
} from "./claims.ts";
import { type DeletedNodeState, type ClaimEnding, planWithoutNode } from "./deleted-nodes.ts";
import type { PodRemoval } from "./drain.ts";
import { type EvictionNotice, type NoticeChange, noticeChanges, noticeOf } from "./eviction-notice.ts";
import { gatePodsBefore } from "./gates.ts";
import type { Grant } from "./grants.ts";
import { hasChangedFully } from "./neighbours.ts";
import {
  type NodeConditionChanges,
  cordonMarks,
  type NodeMarksPatch,
  type NodeConditionType,
  planConditions,
  planMarks,
} from "./node-marks.ts";
import { nextTestWrite, type TestWrite } from "./node-tests/job-writes.ts";
import { awaitsTestCordon, planNewNodeClaim } from "./node-tests/new-nodes.ts";
import { testFacts, type TestPlan } from "./node-tests/test-gate.ts";
import { NO_TEST_OBJECTS } from "./node-tests/views.ts";
import { CORDONING, failure, type OutageInput, type OutagePlan, planOutage } from "./outage.ts";
import { withOverdue } from "./overdue.ts";
import { waitsOn } from "./pod-waits.ts";
import type { LivePodView } from "./pods.ts";
import { protectionRules } from "./protection.ts";
import { sharedRecords } from "./returning-pods.ts";
import { withSlurmReason } from "./slurm-reason.ts";

export type ClaimedNodeInput = Omit<OutageInput, "node" | "members" | "outage"> & {
  readonly node: NodeView | undefined;
  /** Every claim that names the node. */
  readonly claims: readonly StoredClaim[];
  /** The last committed grant plan: grants by `grantKey`, and refusals by claim UID. */
  readonly grants: ReadonlyMap<string, Grant>;
  readonly refusals: ReadonlyMap<string, WaitReason>;
  /** By claim UID. */
  readonly deletedNodes?: ReadonlyMap<string, DeletedNodeState>;
  readonly givesSlurmReasons?: boolean;
  /** It has the runtime-required taint. */
  readonly isTainted?: boolean;
  /** The operator's own user. */
  readonly requester?: string;
  /** When this process last wrote the status of one of these claims. */
  readonly reportedAtMs: number;
};

/** One write, made by compare-and-swap against the version that was planned on. */
export type ClaimedNodeAction = NodeWrite & {
  /** On the write by which a claim leaves: every other claim of the outage is leaving too. */
  readonly endsOutage?: true;
};

type NodeWrite =
  | { readonly do: "addFinalizer"; readonly claim: StoredClaim }
  | { readonly do: "report"; readonly claim: StoredClaim; readonly status: ClaimStatus }
  | { readonly do: "mark"; readonly node: NodeView; readonly marks: NodeMarksPatch }
  | { readonly do: "publish"; readonly node: NodeView; readonly conditions: NodeConditionChanges }
  | { readonly do: "remove"; readonly removals: readonly PodRemoval[] }
  | { readonly do: "notify"; readonly changes: readonly NoticeChange[] }
  | { readonly do: "listPods" }
  | { readonly do: "hold"; readonly action: ClaimAction }
  | { readonly do: "test"; readonly write: TestWrite }
  | { readonly do: "delete" | "removeFinalizer"; readonly claim: StoredClaim; readonly ending: ClaimEnding }
  | { readonly do: "rest"; readonly untilMs: number };

/** Progress that needs nobody's attention is reported no more often than this. Most drains end sooner. */
const QUIET_MS = 3000;

const CANCELLING: ClaimReport = {
  phase: "Verifying",
  reason: "Cancelled",
  message: "The claim was deleted before it started",
};
const ADOPTED: ClaimReport = {
  phase: "Pending",
  reason: "CordonAdopted",
  message: "The node's cordon now belongs to the ledger",
};

/**
 * The next write for one node and its claims. Asked again after each write, from stored state alone,
 * so a crash between any two of them loses nothing.
 */
export function planClaimedNode(input: ClaimedNodeInput): ClaimedNodeAction {
  const { node } = input;
  const all = input.claims.toSorted(oldestFirst);
  const claims = all.filter((claim) => node && isForNode(claim, node));
  const orphans = all.filter((claim) => !claims.includes(claim));
  const awaiting = orphans.filter((claim) => node && awaitsSuccessor(claim, node, input));
  // Their slots and their budgets pass to the claim under which the new Node is tested.
  const kept = node && awaiting.length > 0 && awaitsTestCordon({ ...input, node }) ? awaiting : [];
  const action = first(orphans, (claim) => (kept.includes(claim) ? undefined : planOrphan(claim, input)));
  if (action || !node) return action ?? testWrite({}, [], input) ?? { do: "rest", untilMs: Infinity };
  const { isTainted = false, requester = "" } = input;
  const hold = planNewNodeClaim({ ...input, node, isTainted, requester, isAwaited: awaiting.length > 0 });
  if (hold) return { do: "hold", action: hold };

  const members = claims.filter(isInOutage);
  const outage = sharedOutage(members, node, input);
  const join = first(claims, (claim) => planJoin(claim, node, outage, input));
  if (join) return join;
  const plan = planOutage({ ...input, node, members, outage });
  const returning = plan.returning.length > 0 ? [...plan.returning] : undefined;
  return nextAction(plan, { ...input, node, claims, outage: { ...outage, returning } });
}

const first = <T>(
  items: readonly T[],
  action: (item: T) => ClaimedNodeAction | undefined,
): ClaimedNodeAction | undefined =>
  items.reduce<ClaimedNodeAction | undefined>((found, item) => found ?? action(item), undefined);

const awaitsSuccessor = (claim: StoredClaim, node: NodeView, { deletedNodes }: ClaimedNodeInput): boolean =>
  claim.status?.grant !== undefined &&
  !claim.spec.skipGates &&
  planWithoutNode(claim, { ...node, ready: true }, deletedNodes?.get(claim.metadata.uid)) === "Rejoined";

function testWrite(
  plan: TestPlan,
  claims: readonly StoredClaim[],
  { node, testObjects: objects = NO_TEST_OBJECTS, nowMs }: ClaimedNodeInput,
): ClaimedNodeAction | undefined {
  const write = nextTestWrite(plan, claims.some(isInOutage), { node, objects, nowMs });
  return write && { do: "test", write };
}

const hasFinalizer = (claim: StoredClaim): boolean => claim.metadata.finalizers?.includes(CLAIM_FINALIZER) ?? false;

function end(claim: StoredClaim, ending: ClaimEnding): ClaimedNodeAction | undefined {
  if (!isDeleted(claim)) return { do: "delete", claim, ending };
  return hasFinalizer(claim) ? { do: "removeFinalizer", claim, ending } : undefined;
}

function report(
  claim: StoredClaim,
  said: ClaimReport,
  facts: ClaimStatus,
  nowMs: number,
): ClaimedNodeAction | undefined {
  return store(claim, statusFor(claim, said, facts, nowMs));
}

const store = (claim: StoredClaim, status: ClaimStatus | undefined): ClaimedNodeAction | undefined =>
  !status || isSameJson(status, claim.status) ? undefined : { do: "report", claim, status };

/** A claim whose Node does not exist: not yet, or not any more. */
function planOrphan(
  claim: StoredClaim,
  { node, deletedNodes, nowMs }: ClaimedNodeInput,
): ClaimedNodeAction | undefined {
  const atDeletion = deletedNodes?.get(claim.metadata.uid);
  const next = planWithoutNode(claim, node, atDeletion);
  if (typeof next === "string") return end(claim, next);
  return next && report(claim, next, atDeletion ? { nodeLabels: atDeletion.labels } : {}, nowMs);
}

function sharedOutage(members: readonly StoredClaim[], node: NodeView, input: ClaimedNodeInput): Outage {
  const { attempts } = input;
  const outage = members[0]?.status?.outage ?? {
    allocatable: node.allocatable,
    markedBy: markedBy(node),
    gatePods: gatePodsBefore(node, input),
  };
  const changed = members.some((claim) => claim.status?.outage?.changed || isFinished(claim));
  const evicted =
    members.some((claim) => claim.status?.outage?.evicted) ||
    (members.length > 0 && [...attempts.values()].some(({ refusal }) => !refusal));
  const hadFullDrain = members.some(
    (claim) => hasChangedFully(claim.status?.outage) || (isFinished(claim) && !drainsPartly(claim)),
  );
  return {
    ...outage,
    ...testFacts(members),
    changed: changed || undefined,
    keptPods: (changed && !hadFullDrain) || undefined,
    evicted: evicted || undefined,
    taken: isTakenUnderCordon(members) || undefined,
    returning: sharedRecords(members),
  };
}

/** Makes a claim a member of the outage. Its finalizer and its record are stored before the node is touched. */
function planJoin(
  claim: StoredClaim,
  node: NodeView,
  outage: Outage,
  input: ClaimedNodeInput,
): ClaimedNodeAction | undefined {
  const { nowMs } = input;
  const grant = input.grants.get(grantKey(claim));
  const isNewlyGranted = grant?.nodeUID === node.uid && !claim.status?.grant && isActive(claim);
  const isAdopting =
    claim.spec.adoptCordon === true && !isInOutage(claim) && (hasFinalizer(claim) || !isDeleted(claim));
  const needsFinalizer = isNewlyGranted || isAdopting || (isInOutage(claim) && !isDeleted(claim));
  if (needsFinalizer && !hasFinalizer(claim)) return { do: "addFinalizer", claim };

  // Adopted once, and only before the claim's record exists: a later cordon is someone else's.
  const marks = isAdopting ? cordonMarks(node, "adopt") : undefined;
  if (marks) return { do: "mark", node, marks };
  const facts = { ...factsAbout(claim, node), outage };
  if (!isNewlyGranted) return isAdopting ? report(claim, ADOPTED, facts, nowMs) : undefined;
  const countedIn = grant.countedIn.length > 0 ? [...grant.countedIn] : undefined;
  return report(
    claim,
    CORDONING,
    { ...facts, grant: { at: timestamp(nowMs), basis: grant.basis, countedIn, cost: grant.cost } },
    nowMs,
  );
}

function factsAbout({ spec, status }: StoredClaim, node: NodeView): ClaimStatus {
  const isBeforeWork = !status?.outage || (!spec.started && !spec.outcome);
  return {
    nodeUID: node.uid,
    ...((spec.reboots || spec.removes) && isBeforeWork && { bootID: node.bootId }),
    // Failed work may never have reached its reboot, so whoever releases the claim must not be made to wait for one.
    ...(spec.outcome === "Failed" && !spec.removes && { bootID: undefined }),
    ...(spec.removes && { nodeLabels: node.labels }),
  };
}

type OutageContext = ClaimedNodeInput & { readonly node: NodeView; readonly outage: Outage };

/** The order of the writes, which is what makes the plan safe. */
function nextAction(plan: OutagePlan, context: OutageContext): ClaimedNodeAction {
  const { node, claims, nowMs } = context;
  if (plan.needsFreshPods) return { do: "listPods" };
  const reports = allReports(plan, context);
  const { statuses, overdue, dueAtMs } = statusesFor(reports, context);
  const reportOn = (claim: StoredClaim) => store(claim, statuses.get(claim));

  // A holder goes on for as long as its turn is stored, so bad news is written before anything else changes.
  const withdrawn = claims.filter((claim) => {
    const said = reports.get(claim);
    return said?.reason === REFILLED || (claim.status?.phase === "Ready" && said?.phase !== "Ready");
  });
  const withdrawal = first(withdrawn, reportOn);
  if (withdrawal) return withdrawal;

  // Before the time is stored, which is what lets the eviction happen, and before the claims that could take it back go.
  const notice = plan.notice ?? noticePutOff(reports, context);
  const changes = claims.length > 0 ? noticeChanges(context.pods, notice, context.notices) : [];
  if (changes.length > 0) return { do: "notify", changes };

  const isEnding = plan.cordon === "lift" || plan.cordon === "disown";
  const marks = planMarks(node, plan.cordon, !isEnding);
  if (marks) return { do: "mark", node, marks: withSlurmReason(marks, context) };
  if (plan.removals.length > 0) return { do: "remove", removals: plan.removals };

  const quietUntilMs = context.reportedAtMs + QUIET_MS;
  const deferred = claims.filter(
    (claim) => nowMs < quietUntilMs && isRoutineProgress(claim, reports.get(claim), context.outage),
  );
  const wanted = { ...conditionsFor(reports), MaintenanceOverdue: overdue && `A person is needed. ${overdue}` };
  const conditions = deferred.length > 0 ? undefined : planConditions(node, wanted);
  if (conditions) return { do: "publish", node, conditions };

  // Those that stay record what the leavers did before the leavers go.
  const leavers = [
    ...plan.leavers,
    ...claims.filter((claim) => !isInOutage(claim) && (isOver(claim) || isDeleted(claim))),
  ];
  const staying = claims.filter(
    (claim) => !leavers.includes(claim) && (leavers.length > 0 || !deferred.includes(claim)),
  );
  const untilMs = Math.min(plan.wakeAtMs, dueAtMs, deferred.length > 0 ? quietUntilMs : Infinity);
  return (
    first(staying, reportOn) ??
    testWrite(plan.tests, claims, context) ??
    nextToLeave(leavers, plan, context) ?? { do: "rest", untilMs }
  );
}

function nextToLeave(leavers: StoredClaim[], plan: OutagePlan, context: OutageContext): ClaimedNodeAction | undefined {
  const action = first(leaveOrder(leavers), (claim) => leave(claim, plan.closed, context.nowMs));
  const members = context.claims.filter(isInOutage);
  const leaveTogether = members.length > 1 && members.every((claim) => leavers.includes(claim));
  return action && leaveTogether ? { ...action, endsOutage: true } : action;
}

/** What to store for each report, what is overdue on the node, and when something next will be. */
function statusesFor(reports: ReadonlyMap<StoredClaim, ClaimReport>, context: OutageContext) {
  const { node, claims, nowMs } = context;
  const input = { node, budgets: budgetsOver(context.budgets, node.labels, claims), nowMs };
  const judged = [...reports].map(([claim, said]) => ({
    claim,
    ...withOverdue(claim, statusFor(claim, said, factsFor(claim, context), nowMs), input),
  }));
  return {
    statuses: new Map(judged.map(({ claim, status }) => [claim, status])),
    overdue: (judged.find((each) => each.overdue)?.overdue ?? overdueStageOn(node))?.message,
    dueAtMs: Math.min(
      ...judged.map(({ dueAtMs, status }) => Math.min(dueAtMs, Date.parse(status.settlesBy ?? "") || Infinity)),
    ),
  };
}

/** That of a claim which may not drain now, for the pods that it would still evict by then. */
function noticePutOff(
  reports: ReadonlyMap<StoredClaim, ClaimReport>,
  context: OutageContext,
): EvictionNotice | undefined {
  const { node, claims, pods, notices, nowMs } = context;
  const claim = claims.find(
    (each) =>
      each.status?.evictsAt && isActive(each) && !["Draining", "Ready"].includes(reports.get(each)?.phase ?? ""),
  );
  const evictsAt = claim?.status?.evictsAt;
  if (!claim || !evictsAt) return undefined;
  const input = {
    node,
    claim,
    others: [],
    rules: protectionRules(budgetsOver(context.budgets, node.labels, claims), node, context.ownPod),
    nowMs,
  };
  const isDue = (pod: LivePodView) =>
    waitsOn(pod, input).every(({ deadline }) => deadline.atMs <= Date.parse(evictsAt));
  return { evictsAt, pods: pods.filter((pod) => noticeOf(pod, notices) === evictsAt && isDue(pod)) };
}

function leave(claim: StoredClaim, closed: WaitReason | undefined, nowMs: number): ClaimedNodeAction | undefined {
  const { grant, givenBack } = claim.status ?? {};
  if (!closed || !grant || !isActive(claim)) return end(claim, isFinished(claim) ? "Released" : "Cancelled");
  const facts = {
    givenBack: { count: (givenBack?.count ?? 0) + 1, firstGrantAt: givenBack?.firstGrantAt ?? grant.at },
    grant: undefined,
    outage: undefined,
  };
  return report(claim, { phase: "Pending", ...closed }, facts, nowMs);
}

/**
 * A claim that waives the gates goes last, or a crash could leave the others to verify after all. So does one that only
 * waits for pods: its status is what says that the node gives way, and the others would cordon it again.
 */
const leaveOrder = (leavers: StoredClaim[]): StoredClaim[] =>
  leavers.toSorted(
    (a, b) =>
      Number(a.spec.skipGates ?? a.spec.removes ?? 0) - Number(b.spec.skipGates ?? b.spec.removes ?? 0) ||
      Number(onlyWaitsForPods(a)) - Number(onlyWaitsForPods(b)),
  );

function allReports(plan: OutagePlan, { claims, refusals }: OutageContext): Map<StoredClaim, ClaimReport> {
  const reports = new Map(plan.reports);
  for (const claim of claims.filter((claim) => !reports.has(claim))) {
    const refusal = refusals.get(claim.metadata.uid) ?? storedRefusal(claim);
    if (isCancelled(claim) && claim.status?.phase === "Ready") reports.set(claim, CANCELLING);
    else if (isOver(claim)) continue;
    else if (plan.closed && plan.leavers.includes(claim)) {
      if (claim.status?.phase === "Ready") reports.set(claim, { phase: "Granted", ...plan.closed });
    } else if (!isActive(claim)) reports.set(claim, failure(claim));
    else if (refusal) reports.set(claim, { phase: "Pending", reason: refusal.reason, message: refusal.message });
  }
  return reports;
}

/** Stands until a plan says otherwise, so that a restart does not unpublish every waiting claim. */
const storedRefusal = (claim: StoredClaim): WaitReason | undefined =>
  claim.status?.phase === "Pending" && claim.status.nodeUID ? readyCondition(claim) : undefined;

function factsFor(claim: StoredClaim, { node, outage, nowMs }: OutageContext): ClaimStatus {
  if (!isInOutage(claim)) return { nodeUID: node.uid };
  const hasFailed = claim.spec.started && claim.spec.outcome === "Failed";
  return {
    ...factsAbout(claim, node),
    outage,
    ...(hasFailed && { failedAt: claim.status?.failedAt ?? timestamp(nowMs) }),
  };
}

function isRoutineProgress(claim: StoredClaim, said: ClaimReport | undefined, { returning }: Outage): boolean {
  const { status } = claim;
  if (said?.phase !== "Draining" || status?.phase === "Ready") return false;
  // An eviction waits for the stored time, and a slot goes to another node on the word of the stored wait.
  if (said.evictsAt !== status?.evictsAt || (onlyWaitsForPods(claim) && !saysTheSame(claim, said))) return false;
  // A timeout counts from the stored time.
  if (said.drainStartedAt !== status?.drainStartedAt) return false;
  // What is known of pods that can come back is no mere progress: evictions and Ready depend on it.
  if (said.emptySince !== status?.emptySince || !isSameJson(returning, status?.outage?.returning)) return false;
  return said.reason === "Terminating" || saysTheSame(claim, said);
}

function conditionsFor(reports: ReadonlyMap<StoredClaim, ClaimReport>): Partial<Record<NodeConditionType, string>> {
  const wanted: Partial<Record<NodeConditionType, string>> = {};
  for (const [claim, { phase, reason }] of [...reports].sort(([a], [b]) => oldestFirst(a, b))) {
    if (reason === CANCELLING.reason || reason === "InvalidClaim") continue;
    const message = `Claim ${claim.metadata.name} of ${claim.spec.requester}: ${claim.spec.reason}`;
    if (isInOutage(claim)) wanted.MaintenanceInProgress ??= message;
    else if (phase === "Pending") wanted.MaintenancePlanned ??= message;
    if (phase === "Draining") wanted.DrainInProgress = message;
    if (phase === "Ready" && reason !== REFILLED && claim.spec.impact === "Drain" && !drainsPartly(claim))
      wanted.Drained = message;
  }
  return wanted;
}
