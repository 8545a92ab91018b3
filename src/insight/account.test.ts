// The Skyhook's status, the rollout's line, the node's state, `why` and what needs a person all tell one story.
import { expect, test } from "vitest";
import { OVERDUE_REASONS } from "../maintenance/api/overdue.ts";
import { crashLooping, P, pkg, REBOOT } from "../packages/plan/simulation/world.fixtures.ts";
import { attention } from "./attention.ts";
import { budgets, groupQueue } from "./budgets.ts";
import { nodeSummary } from "./node-summary.ts";
import { BY_PDB, DOWN, NIGHTS, operatorOn } from "./operator.fixtures.ts";
import { rollouts } from "./rollouts.ts";
import { why } from "./why/why.ts";

const DRIVER = { packages: { driver: pkg(REBOOT) } };
const TAINTED = { spec: { taints: [{ key: "node.kubernetes.io/not-ready", effect: "NoSchedule" }] } };
const PAUSE = { metadata: { annotations: { [`${P}pause`]: "true" } } };

const hold = (operator, nodeName, impact) =>
  operator.world.put("claims", {
    metadata: { name: `hold-${nodeName}`, labels: { "slipway.dev/command": "hold" } },
    spec: { nodeName, requester: "ana", reason: "replace a fan", impact },
  });

function oneAtATime(operator, spec = DRIVER) {
  operator.setBudget("fleet", { maxUnavailable: 1 });
  operator.world.addSkyhook("s", spec);
}

/** After five minutes. `needs` has each cause with its nodes. */
const CASES = [
  {
    name: "a node that is NotReady when its turn comes",
    arrange: (o) => {
      o.workloads.leaveEmpty("a1");
      o.world.patch("nodes", "a1", DOWN);
      oneAtATime(o);
    },
    rollout: { state: "blocked", message: "a1: is NotReady", working: 0, blocked: 1 },
    states: "blocked waiting waiting",
    needs: ["NodeNotReady a1,a2,a3"],
    command: "kubectl describe node a1",
  },
  {
    name: "one that Kubernetes has tainted for it",
    arrange: (o) => {
      o.world.patch("nodes", "a1", { ...DOWN, ...TAINTED });
      oneAtATime(o);
    },
    rollout: { state: "blocked", message: "a1: is NotReady", working: 0, blocked: 1 },
    states: "blocked waiting waiting",
    needs: ["NodeNotReady a1,a2,a3"],
  },
  {
    name: "one that is NotReady under a package that needs no drain",
    arrange: (o) => {
      o.world.patch("nodes", "a1", DOWN);
      oneAtATime(o, { packages: { tuning: pkg() } });
    },
    rollout: { state: "blocked", done: 2, working: 0, blocked: 1 },
    states: "blocked ready ready",
    needs: ["NodeNotReady a1"],
  },
  {
    name: "one that is NotReady in its reboot, which needs nobody",
    arrange: async (o) => {
      oneAtATime(o);
      await o.run(5 * 60_000);
      o.world.patch("nodes", "a1", { ...DOWN, ...TAINTED });
    },
    rollout: { state: "progressing", working: 1, blocked: 0 },
    states: "working waiting waiting",
    needs: [],
  },
  {
    name: "a hold with a drain",
    arrange: async (o) => {
      hold(o, "a1", "Drain");
      await o.run(5 * 60_000);
      o.world.patch("claims", "hold-a1", { spec: { started: true } });
      oneAtATime(o);
    },
    rollout: { state: "blocked", message: "a1: is held by ana (replace a fan)", working: 0, blocked: 1 },
    states: "held waiting waiting",
    needs: ["Held a1,a2,a3"],
    command: "slipway release a1 --claim hold-a1",
  },
  {
    name: "a closed window",
    arrange: (o) => {
      o.setBudget("nights", { maxUnavailable: 3, windows: NIGHTS });
      o.world.addSkyhook("s", DRIVER);
    },
    rollout: { state: "waiting", message: expect.stringMatching(/^a1, a2, a3: [^;]+; the next opens at \S+$/) },
    states: "waiting waiting waiting",
    needs: [],
  },
  {
    name: "a pause while nodes queue",
    arrange: async (o) => {
      o.setBudget("nights", { maxUnavailable: 3, windows: NIGHTS });
      o.world.addSkyhook("s", DRIVER);
      await o.run(60_000);
      o.world.patch("skyhooks", "s", PAUSE);
    },
    rollout: { state: "paused", working: 0, waiting: 3 },
    states: "waiting waiting waiting",
    needs: ["Paused a1,a2,a3"],
    command: "slipway resume s",
  },
  {
    name: "a drain that a PodDisruptionBudget blocks",
    arrange: (o) => {
      o.refusals.set("a1", BY_PDB);
      oneAtATime(o);
    },
    rollout: { state: "blocked", reason: "NodesStandStill", working: 0, blocked: 1 },
    states: "blocked waiting waiting",
    needs: ["DisruptionBudget a1,a2,a3"],
    command: "kubectl edit pdb trainer -n default",
  },
  {
    name: "a queue whose nodes have a stage to run that needs no drain",
    arrange: (o) => {
      o.world.behaviour = () => "hang";
      oneAtATime(o, { packages: { driver: pkg(REBOOT), tuning: pkg() } });
    },
    rollout: { state: "progressing", working: 1, waiting: 2 },
    states: "working waiting waiting",
    needs: [],
  },
  {
    name: "a paused budget",
    arrange: (o) => {
      o.setBudget("fleet", { maxUnavailable: 3, paused: true });
      o.world.addSkyhook("s", DRIVER);
    },
    rollout: { state: "waiting", message: "a1, a2, a3: MaintenanceBudget fleet is paused" },
    states: "waiting waiting waiting",
    needs: ["Paused a1,a2,a3"],
  },
  {
    name: "a package that fails alike everywhere",
    arrange: (o) => {
      o.world.behaviour = crashLooping;
      o.world.addSkyhook("s", { packages: { tuning: pkg() } });
    },
    rollout: { state: "failing", failed: 3 },
    states: "failed failed failed",
    needs: ["PodFailing a1,a2,a3"],
  },
];

const needsOf = (items) => items.map(({ reason, nodes }) => `${reason} ${nodes}`);

test.for(CASES)("one account of $name", async ({ arrange, rollout, states, needs, command }) => {
  const operator = operatorOn("a1", "a2", "a3");
  await arrange(operator);
  await operator.run(5 * 60_000);
  const [view, { nowMs }] = [operator.view(), operator.world];
  const [progress] = rollouts(view, nowMs);
  expect(progress).toMatchObject(rollout);
  expect(progress).toMatchObject(operator.world.get("skyhooks", "s").status.progress);
  const answers = ["a1", "a2", "a3"].map((name) => why(view, name, nowMs));
  expect(answers.map(({ state }) => state).join(" ")).toBe(states);
  const items = attention(view, nowMs);
  expect(needsOf(items)).toEqual(needs);
  expect(items.flatMap(({ nodes }) => nodes)).toEqual(answers.flatMap((each) => (each.needsPerson ? each.node : [])));
  if (command) expect(items[0].command).toBe(command);
});

const GPU_HEALTHY = { conditions: [{ type: "GpuHealthy", status: "True" }] };

test.for([
  { gates: GPU_HEALTHY, reported: [], atFirst: "verifying" },
  { gates: GPU_HEALTHY, reported: [{ type: "GpuHealthy", status: "False" }], atFirst: "blocked" },
  { gates: { minAllocatable: { "nvidia.com/gpu": "8" } }, allocatable: "0", atFirst: "verifying" },
  { gates: { minAllocatable: { "nvidia.com/gpu": "8" } }, allocatable: "7", atFirst: "blocked" },
  { gates: { ...GPU_HEALTHY, minAllocatable: { "nvidia.com/gpu": "8" } }, allocatable: "7", atFirst: "blocked" },
  { gates: { pods: [{ namespace: "gpu-operator", selector: {} }] }, atFirst: "verifying" },
])("only silence at a gate gets ten minutes before it needs a person: %j", async (given) => {
  const { gates, reported = [], allocatable = "8", atFirst } = given;
  const operator = operatorOn("a1");
  operator.world.addSkyhook("s", DRIVER);
  await operator.run(60_000);
  operator.setBudget("fleet", { maxUnavailable: 1, healthGates: gates });
  const isVerifying = () => operator.world.list("claims")[0].status.phase === "Verifying";
  while (!isVerifying()) {
    const { conditions } = operator.world.get("nodes", "a1").status;
    const others = conditions.filter(({ type }) => type !== "GpuHealthy");
    const status = { conditions: [...others, ...reported], allocatable: { "nvidia.com/gpu": allocatable } };
    operator.world.patch("nodes", "a1", { status });
    await operator.run(30_000);
  }
  const account = () => {
    const [view, { nowMs }] = [operator.view(), operator.world];
    const { state } = operator.world.get("skyhooks", "s").status.progress;
    return [why(view, "a1", nowMs).state, state, attention(view, nowMs).length];
  };
  await operator.run(9 * 60_000);
  expect(account()).toEqual(atFirst === "verifying" ? ["verifying", "progressing", 0] : ["blocked", "blocked", 1]);
  await operator.run(2 * 60_000);
  expect(account()).toEqual(["blocked", "blocked", 1]);
});

test("an overdue reboot is listed as that, and not as the wait that it began as", async () => {
  const operator = operatorOn("a1", "a2");
  oneAtATime(operator);
  await operator.run(5 * 60_000);
  const { metadata, status } = operator.world.list("claims").find(({ spec }) => spec.nodeName === "a1");
  const late = { type: "Overdue", status: "True", reason: OVERDUE_REASONS.reboot, message: "It has not come back" };
  operator.world.patch("claims", metadata.name, { status: { conditions: [...status.conditions, late] } });
  expect(attention(operator.view(), operator.world.nowMs)).toMatchObject([
    { message: expect.stringContaining("a1 is overdue"), nodes: ["a1", "a2"] },
  ]);
});

test("an operator that dies during a reboot is blamed, and not the machine", async () => {
  const operator = operatorOn("a1", "a2");
  oneAtATime(operator);
  await operator.run(6 * 60_000);
  const { nowMs } = operator.world;
  operator.world.reboot("a1");
  const lease = {
    metadata: { name: "lease" },
    spec: { holderIdentity: "one", leaseDurationSeconds: 15, renewTime: new Date(nowMs).toISOString() },
  };
  const view = operator.view({ leases: [lease] });
  const later = nowMs + 60_000;
  expect(why(view, "a1", later)).toMatchObject({
    state: "blocked",
    steps: [{ reason: "Rebooted" }, { reason: "NoLeader" }],
    todo: expect.stringContaining("slipway doctor"),
  });
  expect(rollouts(view, later)).toMatchObject([{ state: "blocked", reason: "NoLeader", working: 0, waiting: 2 }]);
  expect(needsOf(attention(view, later))).toEqual(["NoLeader a1,a2"]);

  const under = (settings) => attention({ ...view, settings: { ...view.settings, ...settings } }, later);
  expect([attention(view, nowMs + 5000), under({ hasNoElection: true }), under({ serverAheadMs: -55_000 })]).toEqual([
    [],
    [],
    [],
  ]);
  // A large fleet may take longer to read than the Lease lasts.
  expect(under({ readAtMs: nowMs + 1000 })).toEqual([]);
  // Who may not read the Lease is not sent to the console either.
  expect(why(operator.view(), "a1", later).todo).toContain("check that an operator is leading");
});

test.for([
  { node: "held", hidden: ["claims"] },
  { node: "down", hidden: ["claims"] },
  { node: "idle", hidden: ["skyhooks"] },
  { node: "queued", hidden: ["budgets"] },
  { node: "queued", hidden: ["claims"] },
  { node: "working", hidden: ["skyhooks"] },
])("the $node node draws no advice from who may not list $hidden", async ({ node, hidden }) => {
  const operator = operatorOn("held", "down", "idle", "working", "queued");
  operator.world.patch("nodes", "down", DOWN);
  operator.setBudget("fleet", { maxUnavailable: 3 });
  operator.workloads.leaveEmpty("working");
  hold(operator, "held", "Cordon");
  await operator.run(1000);
  const matchExpressions = [{ key: "rack", operator: "In", values: ["working", "queued"] }];
  operator.world.addSkyhook("s", { ...DRIVER, nodeSelectors: { matchExpressions } });
  await operator.run(5 * 60_000);
  const gaps = new Map(hidden.map((kind) => [kind, { cause: "forbidden", resource: kind }]));
  const view = { ...operator.view(Object.fromEntries(hidden.map((kind) => [kind, []]))), gaps };
  const answer = why(view, node, operator.world.nowMs);
  expect(answer).toMatchObject({ todo: expect.stringMatching(/^No advice/), needsPerson: false, unread: hidden });
  expect(answer.steps.at(-1).message).toContain(`is unknown, as you may not list ${hidden.join()}`);
  expect(attention(view, operator.world.nowMs).flatMap(({ nodes }) => nodes)).not.toContain(node);
});

test("who holds a node or waits for it is named with the reason, and a queue is under the budget that refuses it", async () => {
  const operator = operatorOn("a1", "a2", "a3");
  operator.setBudget("fleet", { maxUnavailable: 1 });
  operator.setBudget("roomy", { maxUnavailable: 3 });
  for (const name of ["a1", "a2", "a3"]) hold(operator, name, "Cordon");
  await operator.run(30_000);
  const [view, { nowMs }] = [operator.view(), operator.world];
  for (const node of view.nodes.list()) {
    expect(nodeSummary(view, node, nowMs).detail).toContain("by ana (replace a fan)");
    expect(why(view, node.name, nowMs).steps[0].message).toContain("ana (replace a fan)");
  }
  expect(budgets(view, nowMs).map(({ queue }) => groupQueue(queue))).toMatchObject([
    [{ reason: "BudgetFull", claims: [{ node: "a2", requester: "ana" }, { node: "a3" }] }],
    [],
  ]);
});
