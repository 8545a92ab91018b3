import fc from "fast-check";
import { expect, test } from "vitest";
import { viewLivePod } from "../../maintenance/plan/index.ts";
import { AGENT_LABELS } from "../../network/api/keys.ts";
import { NetworkWorld } from "../../network/plan/world.fixtures.ts";
import { pkg, REBOOT } from "../../packages/plan/simulation/world.fixtures.ts";
import { agentsOn, enactment, lostClaim, networkPolicy, stored, vlan } from "../network.fixtures.ts";
import { DURATIONS, operatorOn } from "../operator.fixtures.ts";
import { equivalenceKey } from "./node-snapshot.ts";
import { preview } from "./preview.ts";

const DRIVER = { interruptionBudget: { percent: 100 }, packages: { driver: pkg(REBOOT) } };
const NAMES = ["a1", "a2", "b1", "b2"];

const planOf = (operator, more) => preview(operator.view(more), operator.world.nowMs, DURATIONS);
const timetable = ({ batches }) =>
  batches.map(({ rollout, startsAt, nodes }) => `${startsAt.slice(11, 16)} ${rollout.name} ${nodes.join()}`);

test("waits for windows are listed, and counted in the estimate", () => {
  const operator = operatorOn(...NAMES);
  operator.setBudget("nights", {
    maxUnavailable: 1,
    windows: [{ schedule: "0 22 * * *", duration: "20m", timeZone: "UTC" }],
  });
  operator.world.addSkyhook("s", DRIVER);
  expect(planOf(operator)).toMatchObject({
    waits: [
      { budget: "nights", reason: "WindowClosed", from: "2026-03-02T12:00:00Z", until: "2026-03-02T22:00:00Z" },
      { budget: "nights", reason: "WindowClosed", from: "2026-03-02T22:30:00Z", until: "2026-03-03T22:00:00Z" },
    ],
    endsAt: "2026-03-03T22:30:00Z",
    limitedBy: ["nights"],
  });
});

test.for([
  { name: "a paused budget", specs: [{ paused: true }], reason: "Paused" },
  {
    name: "windows that never overlap",
    specs: ["0 2 * * *", "0 14 * * *"].map((schedule) => ({
      windows: [{ schedule, duration: "1h", timeZone: "UTC" }],
    })),
    reason: "WindowClosed",
  },
])("under $name, no node starts, and the plan says why", ({ specs, reason }) => {
  const operator = operatorOn("a1", "a2");
  for (const [at, spec] of specs.entries()) operator.setBudget(`b${at}`, spec);
  operator.world.addSkyhook("s", DRIVER);
  expect(planOf(operator)).toMatchObject({ batches: [], waits: [], stuck: [{ nodes: ["a1", "a2"], reason }] });
});

test("a node that is stuck behind its rack's limit is told of that rack's nodes only", () => {
  const operator = operatorOn(...NAMES);
  for (const name of ["a1", "b1"]) operator.world.patch("nodes", name, { spec: { unschedulable: true } });
  operator.setBudget("racks", { topology: { key: "rack", maxUnavailable: 1 } });
  operator.world.addSkyhook("s", DRIVER);
  expect(planOf(operator).stuck).toMatchObject([
    { nodes: ["a2"], message: expect.stringMatching(/rack=a; still out: a1 \(cordoned\)$/) },
    { nodes: ["b2"], message: expect.stringMatching(/rack=b; still out: b1 \(cordoned\)$/) },
  ]);
});

test.for([
  { name: "waits out the soak", spec: {}, next: "12:39" },
  { name: "does not soak if the claim skips the gates", spec: { skipGates: true }, next: "12:32" },
])("the node of another's claim $name", ({ spec, next }) => {
  const operator = operatorOn("a1", "b1");
  operator.setBudget("one", { maxUnavailable: 1, healthGates: { soak: "7m" } });
  operator.claim("repair", "a1", spec);
  operator.world.addSkyhook("s", { ...DRIVER, nodeSelectors: { matchLabels: { rack: "b" } } });
  expect(timetable(planOf(operator))).toEqual([`${next} s b1`]);
});

test.for([
  { name: "is tested for the whole timeout after a drain", spec: {}, next: "12:52" },
  { name: "is not tested after work that left its jobs running", spec: { impact: "Risk" }, next: "12:30" },
])("the node of another's claim $name", ({ spec, next }) => {
  const operator = operatorOn("a1", "b1");
  operator.setBudget("one", { maxUnavailable: 1, healthGates: { test: { podTemplate: "burn", timeout: "20m" } } });
  operator.claim("repair", "a1", spec);
  operator.world.addSkyhook("s", { ...DRIVER, nodeSelectors: { matchLabels: { rack: "b" } } });
  expect(timetable(planOf(operator))).toEqual([`${next} s b1`]);
});

test("of the claims on a node, the one that is draining goes first", async () => {
  const operator = operatorOn("a1");
  operator.claim("repair", "a1");
  await operator.run(30_000);
  operator.world.addSkyhook("s", DRIVER);
  await operator.run(30_000);
  expect(operator.world.list("claims").map(({ status }) => status.phase)).toEqual(["Draining", "Granted"]);
  // From 12:01: the drain, 30m of repair, and 13m for the driver.
  expect(planOf(operator).endsAt).toBe("2026-03-02T12:46:00Z");
});

test("a node that leaves a batch under way for an earlier Skyhook does not put off the rest of that batch", async () => {
  const operator = operatorOn("a1", "b1");
  operator.world.addSkyhook("second", DRIVER);
  await operator.run(60_000);
  operator.world.edit("second", { packages: { driver: pkg({ ...REBOOT, version: "1.1.0" }) } });
  operator.world.addSkyhook("first", { ...DRIVER, nodeSelectors: { matchLabels: { rack: "a" } } });
  expect(timetable(planOf(operator))).toEqual(["12:01 second b1", "12:01 first a1", "12:16 second a1"]);
});

test("a drain evicts what the claim does not leave, and each thing that would block it is named", () => {
  const operator = operatorOn("a1", "a2");
  operator.setBudget("gated", { healthGates: { pods: [{ namespace: "gpu" }] } });
  operator.world.addSkyhook("s", { ...DRIVER, podNonInterruptLabels: { matchLabels: { app: "job" } } });
  const pod = (name, nodeName, app, metadata = {}, ready = "True") =>
    stored(
      name,
      { spec: { nodeName }, status: { conditions: [{ type: "Ready", status: ready }] } },
      { namespace: "ml", labels: { app }, ...metadata },
    );
  const owned = (kind, apiVersion) => ({
    ownerReferences: [{ controller: true, kind, apiVersion, name: "o", uid: kind }],
  });
  const pdb = (name, app, disruptionsAllowed) =>
    stored(
      name,
      {
        spec: { selector: { matchLabels: { app } } },
        status: { disruptionsAllowed, currentHealthy: 1, desiredHealthy: 1 },
      },
      { namespace: "ml" },
    );
  const [{ evictions, blockers }] = planOf(operator, {
    workloads: [
      pod("plugin", "a1", "x", { namespace: "gpu", ...owned("DaemonSet", "apps/v1") }),
      pod("dns", "a1", "x", { namespace: "kube-system" }),
      pod("job", "a1", "job", owned("Job", "batch/v1")),
      pod("precious", "a1", "x", { annotations: { "karpenter.sh/do-not-disrupt": "true" } }),
      pod("db", "a1", "db"),
      pod("sick-db", "a2", "db", {}, "False"),
      pod("web-1", "a1", "web"),
      pod("web-2", "a2", "web"),
    ],
    disruptionBudgets: [pdb("db", "db", 0), pdb("web", "web", 1)],
  }).batches;
  expect(evictions.map(({ pod }) => pod).sort()).toEqual([
    "kube-system/dns",
    "ml/db",
    "ml/sick-db",
    "ml/web-1",
    "ml/web-2",
  ]);
  expect(blockers.map(({ node, name, reason, owner = "" }) => `${node} ${name} ${reason} ${owner}`.trim())).toEqual([
    "a1 ml/job WaitingForPods Job/o",
    "a1 ml/precious DoNotDisrupt",
    "a1 ml/db NoDisruptionsAllowed",
    "a2 a2 PodNotReady",
    "a2 ml/web TooFewDisruptions",
  ]);
});

test("a drain that has timed out lets a Skyhook drain the node, in the plan as in the operator", async () => {
  const operator = operatorOn("a1");
  operator.refusals.set("a1", { reason: "DisruptionBudget", message: "is protected" });
  operator.claim("repair", "a1", { drain: { timeout: "10s" } });
  await operator.run(30_000);
  operator.refusals.clear();
  operator.world.addSkyhook("s", DRIVER);
  const [batch] = planOf(operator).batches;
  expect(batch.evictions.map(({ pod }) => pod)).toEqual(["default/app-a1"]);

  await operator.run(Date.parse(batch.endsAt) - operator.world.nowMs - 1000);
  expect(operator.world.get("skyhooks", "s").status.status).toBe("in_progress");
  await operator.run(2000);
  expect(operator.world.get("skyhooks", "s").status.status).toBe("complete");
});

test("a Skyhook's claim that deletes pods is not held up by their PodDisruptionBudget", async () => {
  const operator = operatorOn("a1");
  const { world } = operator;
  operator.refusals.set("a1", { reason: "DisruptionBudget", message: "is protected" });
  world.addSkyhook("s", DRIVER);
  await operator.run(30_000);
  const disruptionBudgets = [stored("all", { spec: { selector: {} } }, { namespace: "default" })];
  const blockers = () => planOf(operator, { disruptionBudgets }).batches.flatMap((batch) => batch.blockers);
  expect(blockers()).toMatchObject([{ reason: "NoDisruptionsAllowed" }]);
  world.edit("s", { drainConfig: { disableEviction: true } });
  expect(blockers()).toEqual([]);
});

// Only here may the ledger's planner and the network module's labels meet.
test("includeDaemonSets never covers the network agent", () => {
  const ownerReferences = [{ apiVersion: "apps/v1", kind: "DaemonSet", controller: true }];
  const isCovered = (labels) => viewLivePod({ metadata: { labels, ownerReferences } }).ofForeignDaemonSet;
  expect([isCovered({}), isCovered(AGENT_LABELS)]).toEqual([true, false]);
});

test("with no limit stated, nodes that no budget limits go a tenth at a time, beside those that one does", () => {
  const operator = operatorOn(...NAMES);
  operator.setBudget("a", { nodeSelector: { matchLabels: { rack: "a" } }, maxUnavailable: 2 });
  operator.setBudget("gates", { healthGates: { allocatable: ["cpu"] } });
  operator.world.addSkyhook("s", { packages: DRIVER.packages });
  expect(planOf(operator).batches.map(({ nodes }) => nodes.join())).toEqual(["a1,a2,b1", "b2"]);
});

test("a lost node uses its Skyhook's limit up, and the plan says so of it and of the rest", async () => {
  const operator = operatorOn("a1", "a2");
  const { world } = operator;
  world.addSkyhook("s", { ...DRIVER, interruptionBudget: { count: 1 } });
  await operator.run(5 * 60_000);
  for (const { metadata } of world.list("pods")) world.remove("pods", metadata.name);
  world.remove("nodes", "a1");
  const conditions = [{ type: "Ready", status: "False", reason: "NodeLost" }];
  world.patch("claims", world.list("claims")[0].metadata.name, { status: { phase: "Failed", conditions } });

  const { batches, stuck } = planOf(operator);
  expect(batches).toEqual([]);
  expect(stuck).toMatchObject([
    { nodes: ["a1"], reason: "NodeLost", todo: expect.stringContaining("slipway release a1") },
    { nodes: ["a2"], reason: "WaitingForBatch", message: expect.stringContaining("held up by a1") },
  ]);
});

test("a lost node uses its network policy's limit up too", () => {
  const { batches, stuck } = planOf(operatorOn("a2"), {
    ...agentsOn("a2"),
    networkPolicies: [networkPolicy("net", { maxUnavailable: 1 })],
    claims: [lostClaim("a1", "net")],
  });
  expect(batches).toEqual([]);
  expect(stuck).toMatchObject([{ nodes: ["a2"], message: expect.stringContaining("which a1 would keep") }]);
});

test("a network policy drains only the node whose NIC has SR-IOV functions", () => {
  const withFunctions = (total) => ({
    interfaces: [{ name: "eth1", type: "ethernet", state: "up", ethernet: { "sr-iov": { "total-vfs": total } } }],
  });
  const { batches } = planOf(operatorOn("a1", "a2"), {
    ...agentsOn("a1", "a2"),
    networkStates: [
      stored("a1", { status: { currentState: withFunctions(0) } }),
      stored("a2", { status: { currentState: withFunctions(2) } }),
    ],
    networkPolicies: [networkPolicy("net", { desiredState: { interfaces: [{ name: "eth1", mtu: 9000 }] } })],
  });
  const impacts = batches.flatMap(({ work }) => work.map(({ nodes, impact }) => `${nodes.join()} ${impact}`));
  expect(impacts.sort()).toEqual(["a1 Risk", "a2 Drain"]);
});

test("a network policy is refused on the node whose NetworkManager is too old for it", () => {
  const eth1 = { name: "eth1", type: "ethernet", state: "up" };
  const { batches, stuck } = planOf(operatorOn("a1", "a2"), {
    ...agentsOn("a1", "a2"),
    networkStates: Object.entries({ a1: "1.52.0", a2: "1.42.4" }).map(([name, hostNetworkManagerVersion]) =>
      stored(name, { status: { currentState: { interfaces: [eth1] }, hostNetworkManagerVersion } }),
    ),
    networkPolicies: [
      networkPolicy("net", { desiredState: { interfaces: [{ ...eth1, ethtool: { fec: { mode: "rs" } } }] } }),
    ],
  });
  expect(batches.flatMap(({ nodes }) => nodes)).toEqual(["a1"]);
  expect(stuck).toMatchObject([{ nodes: ["a2"], message: expect.stringContaining("needs NetworkManager 1.52") }]);
});

test("a network policy goes to the nodes in the order in which its own rollout admits them", () => {
  const property = fc.property(
    fc.integer({ min: 1, max: 7 }),
    fc.constantFrom(undefined, 1, 3, "30%"),
    (size, maxUnavailable) => {
      const world = new NetworkWorld(size, maxUnavailable);
      const names = [...world.nodes.keys()];
      const everywhere = (...acts) => names.forEach((name) => acts.forEach((act) => world[act](name)));
      const happened = [];
      everywhere("step", "agent");
      for (;;) {
        everywhere("admit");
        if (world.claims.length === 0) break;
        happened.push(world.claims.map(({ spec }) => spec.nodeName));
        while (world.claims.length > 0) everywhere("ledger", "step", "agent");
      }
      const more = { ...agentsOn(...names), networkPolicies: [networkPolicy("p", { maxUnavailable })] };
      expect(planOf(operatorOn(...names), more).batches.map(({ nodes }) => nodes)).toEqual(happened);
    },
  );
  fc.assert(property, { seed: 11, numRuns: 15 });
});

test("a network policy keeps to the budgets, and takes nodes that need not wait", () => {
  const operator = operatorOn(...NAMES);
  operator.setBudget("racks", { topology: { key: "rack", maxUnavailable: 1 } });
  operator.claim("hold", "a1", { impact: "Cordon" });
  const plan = planOf(operator, {
    ...agentsOn(...NAMES),
    networkPolicies: [networkPolicy("net", { maxUnavailable: 1 })],
  });
  expect(timetable(plan)).toEqual(["12:00 net a1", "12:01 net b1", "12:02 net b2"]);
  expect(plan.batches[0].work).toMatchObject([{ impact: "Risk", changes: [expect.stringContaining("eth1.7")] }]);
  expect(plan.stuck).toMatchObject([
    { nodes: ["a2"], reason: "DomainFull", message: expect.stringContaining("a1 (claimed)") },
  ]);
});

test.for([
  {
    name: "soaks",
    budget: { healthGates: { soak: "7m" } },
    claim: {},
    lengthMs: 1000,
    starts: ["12:03 net b1", "12:10 net a1"],
  },
  {
    name: "is under a paused budget",
    budget: { paused: true },
    claim: { impact: "Cordon", override: true },
    starts: ["12:03 net b1"],
  },
])("a network policy passes over a node that holds a slot and $name", async ({ budget, claim, lengthMs, starts }) => {
  const operator = operatorOn("a1", "b1");
  operator.setBudget("a", { nodeSelector: { matchLabels: { rack: "a" } }, ...budget });
  operator.claim("repair", "a1", claim);
  await operator.run(3 * 60_000);
  if (lengthMs) {
    operator.world.patch("claims", "repair", { spec: { started: true, outcome: "Succeeded" } });
    await operator.run(lengthMs);
  }
  const plan = planOf(operator, {
    ...agentsOn("a1", "b1"),
    networkPolicies: [networkPolicy("net", { maxUnavailable: 1 })],
  });
  expect(timetable(plan)).toEqual(starts);
});

test("network policies build on each other, skip nodes that have their state, and say where they would be refused", () => {
  const bond = {
    interfaces: [
      { name: "bond1", type: "bond", state: "up", "link-aggregation": { mode: "active-backup", port: ["eth1"] } },
    ],
  };
  const plan = planOf(operatorOn("a1", "a2"), {
    ...agentsOn("a1", "a2"),
    networkPolicies: [
      networkPolicy("1-vlan", { desiredState: vlan("bond1", 7) }),
      networkPolicy("2-bond", { desiredState: bond }),
      networkPolicy("present", { desiredState: { interfaces: [{ name: "eth0", mtu: 1500 }] } }),
      networkPolicy("wrong", { desiredState: vlan("eth9", 7) }),
    ],
    enactments: [enactment("a2", "wrong", "configured")],
  });
  expect(timetable(plan)).toEqual(["12:00 2-bond a1", "12:01 1-vlan a1", "12:01 2-bond a2", "12:02 1-vlan a2"]);
  expect(plan.stuck).toMatchObject([
    { rollout: { name: "wrong" }, nodes: ["a1"], message: expect.stringContaining("eth9") },
  ]);
});

test.for([
  ["its own", { interruptionBudget: { count: 4 } }, undefined],
  ["a budget's", {}, { maxUnavailable: 4 }],
])(
  "in a fleet too large to rank for each choice, %s limit still stops each job that fits once",
  ([, limit, budget]) => {
    const names = Array.from({ length: 300 }, (_, index) => `n${index}`);
    const operator = operatorOn(...names);
    // Jobs of four nodes that are far apart, and one of twelve.
    for (const [index, name] of names.entries()) {
      const job = index % 75 < 3 ? "large" : `job${index % 75}`;
      operator.workloads.add(name, `${job}-${name}`, { labels: { "jobset.sigs.k8s.io/jobset-name": job }, gpus: 8 });
    }
    if (budget) operator.setBudget("fleet", budget);
    operator.world.addSkyhook("s", { ...limit, packages: { driver: pkg(REBOOT) } });
    const { jobs, batches } = planOf(operator);
    expect([jobs.length, batches.length]).toEqual([73, 75]);
    expect(jobs.filter(({ stops }) => stops > 1)).toMatchObject([
      { name: "default/large", stops: 3, accelerators: 96 },
    ]);
  },
);

test("nodes that queue alike are planned as one, although each claim names its own Node", async () => {
  const operator = operatorOn("a1", "a2");
  operator.setBudget("fleet", { maxUnavailable: 2, paused: true });
  operator.world.addSkyhook("s", { packages: { driver: pkg(REBOOT) } });
  await operator.run(30_000);
  const view = operator.view();
  const [first, second] = view.nodes
    .list()
    .map((node) => equivalenceKey({ node, pods: [], claims: view.claims.by("node", node.name), coverage: {} }, []));
  expect(view.claims.size).toBe(2);
  expect(first).toBe(second);
});
