import { viewNode } from "../kube/api/node-view.ts";
import { timestamp } from "../kube/api/objects.ts";
import { compareText } from "../kube/api/order.ts";
import { budgetStatus } from "../maintenance/plan/budget-status.ts";
import { limits, viewBudget } from "../maintenance/plan/budgets.ts";
import { planClaimedNode } from "../maintenance/plan/claimed-node.ts";
import { grantKey } from "../maintenance/plan/claims.ts";
import { planGrants } from "../maintenance/plan/grants.ts";
import { workloadsOf } from "../maintenance/plan/jobs/workloads.ts";
import { neighboursOf } from "../maintenance/plan/neighbours.ts";
import { CONDITION_REASON } from "../maintenance/plan/node-marks.ts";
import { chooseNodes } from "../maintenance/plan/order/module-choice.ts";
import { removableAtMs, rulesOn } from "../maintenance/plan/order/node-cost.ts";
import { nodeHealth } from "../maintenance/plan/node-health.ts";
import { isNewNode, viewLivePod } from "../maintenance/plan/pods.ts";
import { nextBakeEndMs, planCompartments } from "../packages/plan/index.ts";
import { watchesHealth } from "../packages/plan/rollout/promotions.ts";
import { Driver } from "../packages/plan/simulation/driver.fixtures.ts";
import { P, SETTINGS, World } from "../packages/plan/simulation/world.fixtures.ts";
import { durationsWith } from "./preview/durations.ts";
import { viewOf } from "./view/view.ts";
import { InMemoryWorkloads } from "./workloads.fixtures.ts";

export const DURATIONS = durationsWith();

/**
 * The whole operator in memory, with none of a preview's short cuts: every node goes through the packages'
 * planner, and every claim through the ledger's. Time passes only when nothing else can happen.
 */
export class InMemoryOperator {
  world = new World();
  driver = new Driver(this.world);
  budgets = new Map();
  workloads = new InMemoryWorkloads(this.world, DURATIONS);
  /** By node: why the eviction of its pod is refused. */
  refusals = new Map();
  /** Each package pod that ended, as `{ skyhook, node, step }`. */
  ran = [];
  /** By Skyhook and node: when it was last admitted, and granted if it had to wait. */
  starts = new Map();
  #plan = { ledgerContents: { slots: [], starts: [] }, grants: new Map(), refusals: new Map(), changesAtMs: Infinity };
  /** By package pod's UID. */
  #dueAtMs = new Map();
  #wakeAtMs = new Map();
  #dirty = new Set();

  constructor() {
    const { world } = this;
    world.nowMs = Date.parse("2026-03-02T12:00:00Z");
    const toDriver = world.onChange;
    world.onChange = (kind, name, object, version) => {
      toDriver(kind, name, object, version);
      if (kind !== "skyhooks") this.#wakeHeld();
      if (kind === "nodes") this.#dirty.add(name);
      if (kind === "claims" && object) this.#dirty.add(object.spec.nodeName);
    };
    this.driver.coverage = (node) => ({
      isLimited: [...this.budgets.values()].some(({ view }) => limits(view, node.labels)),
      isVacant: this.#isNew(node),
    });
    this.driver.healthOf = (name) =>
      nodeHealth({
        node: this.#node(name),
        claims: this.#claimsOn(name),
        pods: [],
        budgets: [...this.budgets.values()].map(({ view }) => view),
      });
    this.driver.forecast = {
      choose: (options) => chooseNodes(this.#plan, options, this.#costInput()),
      announce: (names) => (this.#plan = { ...this.#plan, kept: [...this.#plan.kept, ...names] }),
    };
  }

  setBudget(name, spec) {
    const metadata = { name, uid: name, resourceVersion: "1", generation: 1, creationTimestamp: timestamp(0) };
    this.budgets.set(name, { metadata, spec, view: viewBudget({ metadata, spec }) });
    this.driver.store.invalidate();
  }

  claim = (name, nodeName, spec = {}) =>
    this.world.put("claims", {
      metadata: { name },
      spec: { nodeName, requester: "ops", reason: "repair", impact: "Drain", ...spec },
    });

  view = (more) => viewOf(SETTINGS, this.objects(more));

  /** As the granter reports them, but with the queue in order of name. */
  budgetsWithStatus() {
    const waiting = this.world.list("claims").filter(({ status }) => status?.phase === "Pending");
    const queue = [...new Set(waiting.map(({ spec }) => spec.nodeName))].sort(compareText);
    return Array.from(this.budgets.values(), (budget) => ({
      ...budget,
      status: budgetStatus(this.#plan, budget.view, queue, this.world.nowMs),
    }));
  }

  objects(more = {}) {
    const { list } = this.world;
    return {
      ...Object.fromEntries(["nodes", "claims", "skyhooks"].map((kind) => [kind, list(kind)])),
      skyhookPods: list("pods"),
      skyhookPolicies: list("policies"),
      skyhookConfigs: list("configs"),
      budgets: [...this.budgets.values()],
      ledgers: [{ metadata: { name: "cluster" }, spec: this.#plan.ledgerContents }],
      workloads: this.#workloadObjects(),
      ...more,
    };
  }

  /** A preview cannot know how far a pod, a drain or a soak has got, and gives each its whole time. So does this. */
  startClocksAgain() {
    this.workloads.startClocksAgain();
    this.#dueAtMs.clear();
    for (const { metadata, status } of this.world.list("claims"))
      if (status?.healthySince)
        this.world.patch("claims", metadata.name, { status: { healthySince: timestamp(this.world.nowMs) } });
    this.ran = [];
    this.starts.clear();
  }

  /** Runs for this long, or until no package pod has ended for three days. */
  async run(lengthMs = Infinity) {
    const { world } = this;
    const endMs = world.nowMs + lengthMs;
    for (let busyAtMs = world.nowMs; ; ) {
      const ranBefore = this.ran.length;
      await this.#settle();
      if (this.ran.length > ranBefore) busyAtMs = world.nowMs;
      const bakeEnds = this.driver.store
        .trackers()
        .map(({ rollout }) => nextBakeEndMs(rollout, world.get("skyhooks", rollout.name).status?.promotions))
        .filter(Number.isFinite);
      const moments = [
        ...this.#dueAtMs.values(),
        ...this.#wakeAtMs.values(),
        ...this.workloads.moments(),
        this.#plan.changesAtMs,
        ...bakeEnds,
        ...this.driver.store.trackers().map(({ changesAtMs }) => changesAtMs),
        endMs,
      ];
      const nextMs = Math.min(...moments.filter((atMs) => atMs > world.nowMs));
      const isWaiting = world.list("claims").length + world.list("pods").length + bakeEnds.length > 0;
      if (world.nowMs === endMs || nextMs > busyAtMs + 3 * 86_400_000 || !isWaiting) return;
      world.nowMs = nextMs;
    }
  }

  #wakeHeld() {
    for (const { metadata, status = {} } of this.world.list("skyhooks"))
      if (watchesHealth(status)) this.driver.due.rollout.add(metadata.name);
  }

  async #settle() {
    const { driver, world } = this;
    this.#wakeHeld();
    for (const { metadata } of world.list("nodes")) this.#dirty.add(metadata.name);
    for (let step = 0; step < 20_000; step++) {
      const steps = driver.possibleSteps();
      const isDelivery = steps.length > driver.due.node.size + driver.due.rollout.size;
      if (isDelivery) steps[0]();
      else if (this.#kubelets()) continue;
      else if (driver.due.node.size > 0) await Promise.resolve(steps.at(-1)());
      else if (this.#planClaimedNodes() || this.#grant()) continue;
      else if (this.#swap((tracker) => tracker.finishSwaps())) continue;
      else if (steps.length > 0) await this.#firstRollout(steps);
      else if (
        !this.#swap((tracker, status) =>
          tracker.admit(planCompartments(tracker.rollout, tracker.nodeIndex, status), status, driver.forecast),
        )
      )
        return this.#noteStarts();
    }
    throw new Error("the operator never comes to rest");
  }

  #firstRollout(steps) {
    const due = [...this.driver.due.rollout];
    const first = this.driver.store.trackers().find(({ rollout }) => due.includes(rollout.name));
    return steps[Math.max(0, due.indexOf(first?.rollout.name))]();
  }

  #swap(ask) {
    const { store, due } = this.driver;
    return store.trackers().some((tracker) => {
      const nodes = ask(tracker, this.world.get("skyhooks", tracker.rollout.name).status ?? {});
      for (const node of nodes) store.refreshNode(node);
      for (const node of nodes) due.node.add(node);
      return nodes.length > 0;
    });
  }

  #noteStarts() {
    for (const { rollout, nodeIndex } of this.driver.store.trackers()) {
      for (const { name, admitted } of nodeIndex.nodes.admitted) {
        const claim = this.#claimsOn(name).find(({ metadata }) => metadata.labels?.[`${P}name`] === rollout.name);
        const grantedAt = claim?.status?.grant?.at;
        const key = `${rollout.name} ${name}`;
        const hasWaited = grantedAt > claim?.metadata.creationTimestamp;
        if (claim || !(this.starts.get(key) > admitted.at)) this.starts.set(key, hasWaited ? grantedAt : admitted.at);
      }
    }
  }

  #node = (name) => viewNode(this.world.get("nodes", name));
  #claimsOn = (name) => this.world.list("claims").filter(({ spec }) => spec.nodeName === name);
  #isNew = (node) => isNewNode(node, SETTINGS.runtimeRequiredTaint, () => []);

  #workloadObjects = () => this.workloads.objects((name) => this.#isNew(this.#node(name)));

  #costInput() {
    const { world } = this;
    const budgets = [...this.budgets.values()].map(({ view }) => view);
    return {
      budgets,
      nodes: {
        get: (name) => world.get("nodes", name) && this.#node(name),
        list: () => world.list("nodes").map(viewNode),
      },
      workloads: workloadsOf(this.#workloadObjects().map(viewLivePod), budgets),
      ownPod: "",
      nowMs: world.nowMs,
    };
  }

  #kubelets() {
    const { world } = this;
    for (const name of this.workloads.endDue()) this.#dirty.add(name);
    return world.list("pods").filter((each) => this.#runPod(each)).length > 0;
  }

  #runPod(pod) {
    const { world } = this;
    const { name, uid, deletionTimestamp, annotations } = pod.metadata;
    const node = pod.spec.nodeName;
    if (deletionTimestamp) {
      this.#dueAtMs.delete(uid);
      world.remove("pods", name);
      return true;
    }
    if (pod.status || !this.#node(node).ready) return false;
    const scripted = world.behaviour(pod);
    if (scripted) return scripted !== "hang" && world.put("pods", { ...pod, status: scripted });
    const { args, name: container } = pod.spec.initContainers.at(-1);
    const reboots = args[0] === "interrupt" && atob(args[3]).includes("node_restart");
    const lengthMs = reboots ? DURATIONS.reboot : args[0] === "interrupt" ? DURATIONS.restart : DURATIONS.stage;
    if (!this.#dueAtMs.has(uid)) this.#dueAtMs.set(uid, world.nowMs + lengthMs);
    if (this.#dueAtMs.get(uid) > world.nowMs) return false;
    if (reboots) world.reboot(node);
    const mark = JSON.parse(annotations[`${P}package`]);
    this.ran.push({ skyhook: mark.skyhook, node, step: `${mark.name}/${mark.stage}${reboots ? "!" : ""}` });
    const initContainerStatuses = [{ name: container, restartCount: 0, state: { terminated: { exitCode: 0 } } }];
    return world.put("pods", { ...pod, status: { phase: "Running", initContainerStatuses } });
  }

  #grant() {
    const { world } = this;
    const before = this.#plan;
    this.#plan = planGrants({
      ...this.#costInput(),
      announced: [],
      claims: world.list("claims"),
      ledgerContents: before.ledgerContents,
      grants: before.grants,
      isNew: this.#isNew,
    });
    const answerTo = ({ grants, refusals }, claim) =>
      grants.has(grantKey(claim)) || refusals.get(claim.metadata.uid)?.message;
    for (const claim of world.list("claims"))
      if (answerTo(before, claim) !== answerTo(this.#plan, claim) || this.#plan.givingWay.has(grantKey(claim)))
        this.#dirty.add(claim.spec.nodeName);
    return this.#dirty.size > 0;
  }

  #planClaimedNodes() {
    let hasWritten = false;
    for (const { spec, status } of this.world.list("claims"))
      if (status?.conditions?.[0]?.reason === "WaitingForDomain") this.#dirty.add(spec.nodeName);
    for (const name of this.#dirty) {
      while (this.#planClaimedNodeOnce(name)) hasWritten = true;
      this.#dirty.delete(name);
    }
    return hasWritten;
  }

  #planClaimedNodeOnce(name) {
    const { world } = this;
    const node = world.get("nodes", name) && this.#node(name);
    const refusal = this.refusals.get(name);
    const attempt = { how: "evict", refusal, retryAtMs: Infinity, refusals: 1 };
    const { budgets, workloads } = this.#costInput();
    const { slots } = this.#plan.ledgerContents;
    if (
      node?.unschedulable &&
      this.#claimsOn(name).every(({ spec, status }) => !status?.grant || spec.impact !== "Drain")
    )
      this.workloads.noteIdle(name);
    const step = planClaimedNode({
      givingWay: new Set(),
      ...this.#plan,
      notices: new Map(),
      neighbours: neighboursOf(name, {
        budgets,
        slots,
        jobs: workloads.jobs,
        claimsOn: this.#claimsOn,
        isClosing: () => false,
      }),
      node,
      claims: this.#claimsOn(name),
      budgets,
      pods: node ? this.workloads.toDrain(name, workloads.podsOn(name)) : [],
      listedAtMs: world.nowMs,
      isNew: node && this.#isNew(node),
      attempts: new Map(refusal ? [[`uid-app-${name}`, attempt]] : []),
      ownPod: "",
      reportedAtMs: 0,
      nowMs: world.nowMs,
    });
    if (step.do === "rest") this.#noteWaits(name);
    if (step.do === "rest") return void this.#wakeAtMs.set(name, step.untilMs);
    this.#carryOut(step, node);
    return true;
  }

  #noteWaits(name) {
    for (const claim of this.#claimsOn(name).filter(({ status }) => status?.blockers)) {
      const input = this.#costInput();
      const podOf = (uid) => input.workloads.podsOn(name).find((each) => each.uid === uid);
      const hasDeadline = (uid) =>
        !podOf(uid) || removableAtMs(podOf(uid), claim, rulesOn(name, input), input.nowMs) < Infinity;
      this.workloads.noteWaits(claim.status.blockers, hasDeadline);
    }
  }

  #carryOut(step, { name, unschedulable } = {}) {
    const { world } = this;
    const { metadata } = step.claim ?? {};
    for (const { pod } of step.removals ?? []) this.workloads.evict(pod);
    for (const change of step.changes ?? []) this.workloads.annotate(change);
    if (step.do === "report") world.put("claims", { ...step.claim, status: step.status });
    if (step.do === "addFinalizer")
      world.patch("claims", metadata.name, { metadata: { finalizers: ["slipway.dev/maintenance"] } });
    if (step.do === "delete" || step.do === "removeFinalizer") world.remove("claims", metadata.name);
    if (step.do === "mark")
      world.patch("nodes", name, {
        metadata: { annotations: step.marks.annotations },
        spec: { unschedulable: step.marks.unschedulable ?? unschedulable },
      });
    if (step.do === "publish") {
      const kept = world.get("nodes", name).status.conditions.filter(({ type }) => !(type in step.conditions));
      const set = Object.entries(step.conditions).flatMap(([type, message]) =>
        message ? { type, status: "True", reason: CONDITION_REASON, message } : [],
      );
      world.patch("nodes", name, { status: { conditions: [...kept, ...set] } });
    }
  }
}

/** An operator with nodes whose rack is their name less the digits. */
export function operatorOn(...names) {
  const operator = new InMemoryOperator();
  for (const name of names) operator.world.addNode(name, { metadata: { labels: { rack: name.replace(/\d+$/, "") } } });
  return operator;
}

export const NIGHTS = [{ schedule: "0 22 * * *", duration: "2h", timeZone: "UTC" }];
export const BY_PDB = {
  reason: "DisruptionBudget",
  message:
    "is protected by a PodDisruptionBudget: The disruption budget trainer needs 2 healthy pods and has 2 currently",
};
export const DOWN = {
  status: { conditions: [{ type: "Ready", status: "False", lastTransitionTime: "2026-03-02T11:59:00Z" }] },
};
