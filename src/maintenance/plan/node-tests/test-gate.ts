// The tests of a node whose claims are all over. Each step is stored on every one of those claims before it is taken:
// a Job's name before the Job is made, and its result before the Job is deleted or the node returns.
import type { Job } from "kubernetes-types/batch/v1.js";
import { isSameJson } from "../../../kube/api/equal.ts";
import { shortHash } from "../../../kube/api/hash.ts";
import type { NodeView } from "../../../kube/api/node-view.ts";
import { keyOf, timestamp } from "../../../kube/api/objects.ts";
import { compareText } from "../../../kube/api/order.ts";
import { drainsFully, type Outage, type StoredClaim } from "../../api/claim.ts";
import { hasFailedTest, isFinished, testsNewNode, wasStarted } from "../../api/holder.ts";
import {
  NODE_TEST_LABEL,
  RETEST_ANNOTATION,
  TEST_REASONS,
  type TestRecord,
  type TestRun,
} from "../../api/node-test.ts";
import type { BudgetView } from "../budgets.ts";
import type { GateFailure, WaitReason } from "../claims.ts";
import { isLeft } from "../pod-waits.ts";
import { isWorkload, type LivePodView } from "../pods.ts";
import { isJoblessSlurmd } from "../slurm-waits.ts";
import { followRun, type RunProgress, TEMPLATE_CHANGED } from "./started-run.ts";
import { lackedResource, testJob, testJobName, type TestTemplateView } from "./test-job.ts";
import type { TestObjects } from "./views.ts";
import { testsOf, type WantedTest } from "./wanted.ts";

/** After a Job that gave no verdict. It doubles with each one in a row. */
const PAUSE_MS = { first: 30_000, longest: 30 * 60_000 };

export type TestInput = {
  readonly node: NodeView;
  /** The oldest first, which is the order in which they are written. */
  readonly members: readonly StoredClaim[];
  readonly outage: Outage;
  /** Those over the node. */
  readonly budgets: readonly BudgetView[];
  readonly pods: readonly LivePodView[];
  readonly objects: TestObjects;
  readonly ownPod: string;
  readonly nowMs: number;
};

export type TestPlan = {
  /** Absent once the node has passed, and every claim says so. */
  readonly wait?: WaitReason | undefined;
  readonly record?: TestRecord | undefined;
  /** The name of the one Job that may run. */
  readonly running?: string | undefined;
  /** That Job, if it is to be made once the record is stored. */
  readonly create?: Job | undefined;
  /** The plan rests on the node being empty, which a cache's word is not enough for. */
  readonly needsFreshPods?: boolean;
  readonly wakeAtMs?: number | undefined;
};

/** What the tests go by, of all that the claims of an outage know in common. */
export function testFacts(members: readonly StoredClaim[]): Pick<Outage, "needsTest" | "newNode" | "failedTest"> {
  const outages = members.flatMap(({ status }) => status?.outage ?? []);
  const newNode = outages.some((outage) => outage.newNode) || members.some(testsNewNode);
  const hasEmptied = (claim: StoredClaim) => isFinished(claim) && wasStarted(claim) && drainsFully(claim);
  const failed = members.find(hasFailedTest)?.status?.tests?.runs.findLast(({ state }) => state === "Failed");
  return {
    needsTest: newNode || outages.some((outage) => outage.needsTest) || members.some(hasEmptied) || undefined,
    newNode: newNode || undefined,
    failedTest: failed
      ? { podTemplate: failed.podTemplate, job: failed.job }
      : outages.find((outage) => outage.failedTest)?.failedTest,
  };
}

/** `obstacle` is what the other gates have against the node. No try begins while there is one. */
export function planTests(input: TestInput, obstacle: () => WaitReason | undefined): TestPlan {
  const { members, outage } = input;
  const tests = testsOf(input.budgets);
  if (tests.length === 0) return {};
  const stored = storedRecord(members);
  const hazard = hazardOn(input);
  // Work that left the jobs running is not made to wait for them, and a stress test must not run beside them.
  if (hazard && !outage.needsTest && !outage.failedTest && !stored) return {};

  const progress = new Map<string, RunProgress>(stored?.runs.map((run) => [run.podTemplate, { run }]));
  for (const test of tests) {
    const run = progress.get(test.podTemplate)?.run;
    if (run?.state === "Started") progress.set(test.podTemplate, followRun(run, { ...input, test, hazard }));
  }
  const { started, ...step } = nextStep(tests, progress, { ...input, hazard, obstacle });
  if (started) progress.set(started.podTemplate, { run: started });
  const runs = [...progress.values()].map(({ run }) => run);
  const record = runs.length > 0 ? { claims: stored?.claims ?? members.map(workKey), runs } : undefined;
  const isStored = members.every(({ status }) => isSameJson(status?.tests, record));
  return { ...step, record, wait: step.wait ?? (isStored ? undefined : PASSED) };
}

const PASSED = { reason: TEST_REASONS.running, message: "The node has passed its tests" };

/** A claim is bound to one Node, and a restored one has a new UID. */
function workKey({ metadata: { uid, annotations } }: StoredClaim): string {
  const retest = annotations?.[RETEST_ANNOTATION];
  return retest === undefined ? uid : `${uid}/${shortHash(retest)}`;
}

/** It counts while the claims leave one by one, but not once another has joined, whose work came later. */
const storedRecord = (members: readonly StoredClaim[]): TestRecord | undefined =>
  members
    .map(({ status }) => status?.tests)
    .find((record) => record && members.every((claim) => record.claims.includes(workKey(claim))));

/** Why a test could harm somebody's work. Pods that a full drain left have no accelerator at stake, and asked to stay. */
function hazardOn({ node, pods, members, ownPod }: TestInput): string | undefined {
  const drains = members.filter(drainsFully).map(({ spec }) => spec.drain);
  const isUsers = (pod: LivePodView) => {
    if (pod.slurmd) return !isJoblessSlurmd(pod);
    if (pod.resident || ownPod.startsWith(`${pod.namespace}/`)) return false;
    if (pod.accelerators > 0 || pod.protection) return true;
    return isWorkload(pod) && !pod.skipsDrains && !drains.some((drain) => isLeft(drain, [], pod));
  };
  const [pod] = pods.filter(isUsers).map(keyOf).sort(compareText);
  if (pod) return `pod ${pod} is on the node, and no test runs beside a workload`;
  return node.unschedulable ? undefined : "the node is not cordoned";
}

type StepInput = TestInput & { readonly hazard: string | undefined; readonly obstacle: () => WaitReason | undefined };
type Step = Omit<TestPlan, "record"> & { readonly started?: TestRun };

/** One test at a time, since each may want every GPU. */
function nextStep(tests: WantedTest[], progress: ReadonlyMap<string, RunProgress>, input: StepInput): Step {
  const { node } = input;
  const runs = tests.map((test) => ({ test, ...progress.get(test.podTemplate) }));
  const failed = runs.find(({ test, run }) => run?.state === "Failed" && run.failures > test.retries);
  if (failed?.run) return { wait: failure(failed.test, failed.run) };
  const active = runs.find(({ run }) => run?.state === "Started");
  if (active?.run) return whileStarted(active.test, { ...active, run: active.run }, input);
  const due = runs.find(({ run }) => run?.state !== "Passed" || run.bootID !== node.bootId);
  return due ? start(due.test, due.run, input) : {};
}

const title = ({ podTemplate, budget }: WantedTest) => `The test ${podTemplate} of MaintenanceBudget ${budget}`;

function failure(test: WantedTest, { failures, job, cause }: TestRun): WaitReason {
  const times = failures === 1 ? "" : ` ${failures} times`;
  return { reason: TEST_REASONS.failed, message: `${title(test)} has failed${times}. Job ${job} ${cause}` };
}

const blocked = (test: WantedTest, why: string): WaitReason => ({
  reason: TEST_REASONS.blocked,
  message: `${title(test)} cannot run: ${why}`,
});

function testing(test: WantedTest, run: TestRun, hasRun = false): WaitReason {
  // Or a test that can never run would seem to, after each pause, and take its alert back.
  if (run.interruptions > 0 && !hasRun) return blocked(test, `its last Job ${run.cause}. Job ${run.job} is starting`);
  const count = `try ${run.failures + 1} of ${Math.max(test.retries, run.failures) + 1}`;
  return {
    reason: TEST_REASONS.running,
    message: `${title(test)} runs as Job ${run.job}, for at most ${test.timeout} (${count})`,
  };
}

/** The template, or else why no Job can be made from it now. */
function readyTemplate(test: WantedTest, input: StepInput): TestTemplateView | GateFailure {
  const { node, objects, hazard, obstacle } = input;
  const template = objects.templates.get(test.podTemplate);
  const other = obstacle();
  if (other) return other;
  if (!template)
    return blocked(test, `the operator's namespace has no such PodTemplate with the label ${NODE_TEST_LABEL}=true`);
  const lacked = lackedResource(template, node);
  if (lacked) {
    const offered = node.allocatable[lacked] ?? "0";
    const why = blocked(test, `the node offers ${offered} ${lacked}, and it asks for more`);
    return { ...why, isUnreported: offered === "0" };
  }
  return hazard ? blocked(test, hazard) : template;
}

function whileStarted(test: WantedTest, { run, stuck, hasRun, wakeAtMs }: RunProgress, input: StepInput): Step {
  const { node, objects, nowMs } = input;
  const running = run.job;
  if (run.jobUID) {
    const wait = input.obstacle() ?? (stuck ? blocked(test, `Job ${run.job} ${stuck}`) : testing(test, run, hasRun));
    return { wait, running, wakeAtMs };
  }
  const template = readyTemplate(test, input);
  if ("reason" in template) return { wait: template, running };
  const refusal = objects.refusal?.job === run.job ? objects.refusal : undefined;
  const wait = refusal ? blocked(test, `its Job is refused: ${refusal.message}`) : testing(test, run);
  if (refusal && nowMs < refusal.retryAtMs) return { wait, running, wakeAtMs: refusal.retryAtMs };
  return { wait, running, create: testJob(run.job, template, test, node), needsFreshPods: true };
}

function start(test: WantedTest, last: TestRun | undefined, input: StepInput): Step {
  const { node, members, nowMs } = input;
  const template = readyTemplate(test, input);
  if ("reason" in template) return { wait: template };
  const { failures = 0, interruptions = 0, cause } = last ?? {};
  if (last?.state === "Interrupted" && cause !== TEMPLATE_CHANGED) {
    const dueAtMs = Date.parse(last.since) + Math.min(PAUSE_MS.longest, PAUSE_MS.first * 2 ** (interruptions - 1));
    const wait = blocked(test, `Job ${last.job} ${cause}. The next starts at ${timestamp(dueAtMs)}`);
    if (nowMs < dueAtMs) return { wait, wakeAtMs: dueAtMs };
  }
  // No Job that exists can have this name, and pass for the new one.
  const job = testJobName(node, [...members.map(workKey), test.podTemplate, last?.job, nowMs].join());
  const { podTemplate } = test;
  const since = timestamp(nowMs);
  const started: TestRun = {
    podTemplate,
    state: "Started",
    job,
    bootID: node.bootId,
    since,
    failures,
    interruptions,
    cause,
  };
  return { started, wait: testing(test, started), running: job, needsFreshPods: true };
}
