import { expect, test } from "vitest";
import { rollbackSpec } from "../../packages/plan/revisions/rollback-spec.ts";
import { crashLooping, P, pkg, REBOOT, SETTINGS } from "../../packages/plan/simulation/world.fixtures.ts";
import { budgets, topologyWarnings } from "../budgets.ts";
import { agentsOn, enactment, lostClaim, networkPolicy, stored } from "../network.fixtures.ts";
import { BY_PDB, DOWN, NIGHTS, operatorOn } from "../operator.fixtures.ts";
import { nodeToAskAbout, rollouts } from "../rollouts.ts";
import { why } from "./why.ts";

const DRIVER = { packages: { driver: pkg(REBOOT) } };
const ONE = { ...DRIVER, interruptionBudget: { count: 1 } };

const host = (name, status) =>
  stored(
    name,
    { spec: {}, status: { lastUpdated: "then", provisioning: { state: "provisioned" }, ...status } },
    { namespace: "metal" },
  );
const network = (...enactments) => ({
  ...agentsOn("a1", "a2", "b1"),
  networkPolicies: [networkPolicy("net", { maxUnavailable: 1 })],
  enactments,
});

test("a node that waits for a place is told why the others went first, and what it runs itself", async () => {
  const operator = operatorOn("a1", "a2");
  operator.workloads.add("a1", "trainer", { labels: { "jobset.sigs.k8s.io/jobset-name": "llm" }, gpus: 8 });
  operator.workloads.leaveEmpty("a2");
  operator.world.addSkyhook("s", ONE);
  await operator.run(30_000);
  expect(why(operator.view(), "a1", operator.world.nowMs).also).toMatchObject([
    { message: "a2 went first for having no pod to evict. a1 runs job default/llm, which a drain would stop" },
  ]);
});

test("a busy node that is only cordoned is not said to have gone first for being empty", async () => {
  const operator = operatorOn("a1", "a2");
  operator.setBudget("fleet", { maxUnavailable: 1 });
  operator.claim("hold", "a2", { impact: "Cordon" });
  await operator.run(1000);
  operator.claim("work", "a1");
  await operator.run(30_000);
  expect(why(operator.view(), "a1", operator.world.nowMs)).toMatchObject({ state: "waiting", also: [] });
});

/** `ask` is asked about after 30 seconds. `chain` has the reason and the node of each step. */
const CASES = [
  { name: "an idle node", arrange: () => {}, state: "ready", chain: "Idle@a2", todo: /^Nothing/ },
  {
    name: "a new node that no Skyhook would untaint",
    arrange: (o) => o.world.patch("nodes", "a2", { spec: { taints: [SETTINGS.runtimeRequiredTaint] } }),
    chain: "RuntimeRequired@a2",
    todo: /has runtimeRequired, or: kubectl taint node a2 \S+-$/,
  },
  {
    name: "a rack's slot, held by a drain that a PDB blocks",
    arrange: (o) => {
      o.setBudget("racks", { topology: { key: "rack", maxUnavailable: 1 } });
      o.refusals.set("a1", BY_PDB);
      o.world.addSkyhook("s", DRIVER);
    },
    state: "waiting",
    chain: "Maintenance@a2 DomainFull@a2 DomainFull DisruptionBudget@a1",
    todo: /kubectl edit pdb trainer -n default/,
  },
  {
    name: "a drain that has timed out, which relaxing the PDB would not help",
    arrange: (o) => {
      o.refusals.set("a2", BY_PDB);
      o.claim("repair", "a2", { drain: { timeout: "10s" } });
    },
    state: "blocked",
    chain: "DrainTimeout@a2",
    todo: /slipway release a2 --claim repair, or remove the pods that are left: kubectl describe pod app-a2 -n default/,
  },
  {
    name: "a package without an interrupt, behind another holder's drain",
    arrange: async (o) => {
      o.refusals.set("a2", BY_PDB);
      o.claim("repair", "a2");
      await o.run(30_000);
      o.world.addSkyhook("s", { packages: { tuning: pkg() } });
    },
    chain: "OtherHolder@a2 DisruptionBudget@a2",
    todo: /kubectl edit pdb trainer -n default/,
  },
  {
    name: "a retirement that fleet has yet to accept",
    arrange: (o) => {
      o.claim("retire", "a2", { removes: true });
      o.world.patch("claims", "retire", { metadata: { labels: { "slipway.dev/retire": "PowerOff" } } });
    },
    state: "waiting",
    chain: "NotAccepted@a2",
    says: "The fleet module has yet to check this retirement",
    todo: /see the duty draining: kubectl describe fleetpolicy$/,
  },
  {
    name: "a batch that waits for a window",
    arrange: (o) => {
      o.setBudget("nights", { windows: NIGHTS });
      o.world.addSkyhook("s", ONE);
    },
    chain: "WaitingForBatch@a2 LimitReached Maintenance@a1 WindowClosed@a1 WindowClosed",
    todo: /^Wait until 2026-03-02T22:00:00Z/,
  },
  {
    name: "a limit that a failing node uses up",
    arrange: (o) => {
      o.world.behaviour = crashLooping;
      o.world.addSkyhook("s", { ...ONE, packages: { tuning: pkg() } });
    },
    chain: "WaitingForBatch@a2 LimitReached PodFailing@a1",
    todo: /slipway package logs tuning --skyhook s --node a1/,
    rollout: "failing",
  },
  {
    name: "an earlier Skyhook that is paused",
    arrange: (o) => {
      o.world.addSkyhook("a", DRIVER, { metadata: { annotations: { [`${P}pause`]: "true" } } });
      o.world.addSkyhook("s", DRIVER);
    },
    chain: "Paused",
    also: ["EarlierSkyhook"],
    todo: /slipway resume a$/,
    rollout: "paused",
  },
  {
    name: "an earlier Skyhook that must finish everywhere, and is kept off another node",
    arrange: (o) => {
      o.world.patch("nodes", "b1", { spec: { taints: [{ key: "repair", effect: "NoSchedule" }] } });
      o.world.addSkyhook("a", { ...DRIVER, sequencing: "all", nodeSelectors: { matchLabels: { rack: "b" } } });
      o.world.addSkyhook("s", DRIVER);
    },
    chain: "EarlierSkyhook@a2 TaintNotTolerable@b1",
    todo: /additionalTolerations/,
    rollout: "blocked",
  },
  {
    name: "a hold that fills the budget",
    arrange: (o) => {
      o.setBudget("fleet", { maxUnavailable: 1 });
      o.claim("1-hold", "b1", { impact: "Cordon" });
      o.claim("2-work", "a2");
    },
    chain: "BudgetFull@a2 BudgetFull Held@b1",
    todo: /^Ask ops to end the hold: slipway release b1 --claim 1-hold/,
  },
  {
    name: "a hold beside a slot that turns over",
    arrange: (o) => {
      o.setBudget("fleet", { maxUnavailable: 2 });
      o.claim("1-hold", "b1", { impact: "Cordon" });
      o.claim("2-work", "a1");
      o.claim("3-work", "a2");
    },
    chain: "BudgetFull@a2 BudgetFull Terminating@a1",
    todo: /^Wait/,
    says: "held by a1, b1, of which b1 will not come back unaided",
  },
  {
    name: "a slot that a health gate keeps",
    arrange: (o) => {
      o.setBudget("fleet", {
        maxUnavailable: 1,
        healthGates: { conditions: [{ type: "GpuHealthy", status: "True" }] },
      });
      o.world.addSkyhook("s", DRIVER);
    },
    minutes: 28,
    chain: "Maintenance@a2 BudgetFull@a2 BudgetFull ConditionNotMet@a1",
    todo: /--skip-gates/,
  },
  {
    name: "a slot that a powered-off host takes",
    arrange: (o) => {
      o.setBudget("fleet", { maxUnavailable: 1 });
      o.world.patch("nodes", "b1", DOWN);
      o.claim("work", "a2");
    },
    more: { hosts: [host("r9-u4", { nodeName: "b1", poweredOn: false })] },
    chain: "BudgetFull@a2 BudgetFull NodeNotReady@b1 PoweredOff@b1",
    todo: /kubectl edit bmh r9-u4 -n metal/,
  },
  {
    name: "a network policy that a failed node has stopped",
    arrange: () => {},
    more: network(enactment("a1", "net", "failed", { outcome: "RolledBack" }), enactment("a2", "net", "aborted")),
    state: "blocked",
    chain: "WaitingForSlot@a2 Stopped FailedToConfigure@a1",
    todo: /kubectl describe nnce a1.net/,
  },
  {
    name: "a network policy whose slot a lost node keeps",
    arrange: () => {},
    more: { ...network(enactment("a2", "net", "waiting")), claims: [lostClaim("a9", "net")] },
    chain: "WaitingForSlot@a2 LimitReached NodeLost@a9",
    todo: /slipway release a9$/,
  },
  {
    name: "a Skyhook behind a network change",
    arrange: (o) => {
      o.setBudget("fleet", { maxUnavailable: 1 });
      o.world.put("claims", {
        metadata: { name: "net", labels: { "nmstate.io/policy": "net" } },
        spec: { nodeName: "b1", requester: "operator", reason: "r", impact: "Risk" },
      });
      o.world.addSkyhook("s", DRIVER);
    },
    more: network(enactment("b1", "net", "applying")),
    chain: "Maintenance@a2 BudgetFull@a2 BudgetFull Applying@b1",
    also: ["Unobserved"],
    todo: /probes/,
  },
  {
    name: "a host that is not a node yet",
    arrange: () => {},
    ask: "new1",
    more: {
      hosts: [host("new1", { provisioning: { state: "registering" }, errorMessage: "the BMC refuses the password" })],
    },
    state: "absent",
    chain: "HostError@new1",
    todo: /kubectl describe bmh new1/,
  },
  {
    name: "a discovered machine that is not approved",
    arrange: () => {},
    ask: "new2",
    more: { machines: [stored("uuid", { spec: { hostname: "new2" } }, { namespace: "lab" })] },
    chain: "NotApproved@new2",
    todo: /kubectl patch agent uuid -n lab/,
  },
];

const chainOf = ({ steps }) => steps.map(({ reason, node }) => (node ? `${reason}@${node}` : reason)).join(" ");

test.for(CASES)(
  "$name",
  async ({ arrange, more, ask = "a2", minutes = 0.5, state, chain, todo, also = [], says = "", rollout }) => {
    const operator = operatorOn("a1", "a2", "b1");
    await arrange(operator);
    await operator.run(minutes * 60_000);
    const view = operator.view(more);
    const answer = why(view, ask, operator.world.nowMs);
    expect(chainOf(answer)).toBe(chain);
    expect(answer.todo).toMatch(todo);
    expect(answer.also.map(({ reason }) => reason).filter((reason) => reason !== "OthersWentFirst")).toEqual(also);
    expect(answer.steps.map(({ message }) => message).join()).toContain(says);
    if (state) expect(answer.state).toBe(state);
    if (rollout) expect(rollouts(view)[0].state).toBe(rollout);
  },
);

test("a network policy that has lost a node is stopped, though the rest are configured", () => {
  const conditions = [{ type: "Degraded", status: "True" }];
  const view = operatorOn("a2").view({
    ...agentsOn("a2"),
    networkPolicies: [networkPolicy("net", {}, { status: { observedGeneration: 1, conditions } })],
    enactments: [enactment("a2", "net", "configured")],
    claims: [lostClaim("a1", "net")],
  });
  expect(rollouts(view)).toMatchObject([{ state: "stopped", message: "1/2 nodes failed to configure" }]);
});

test("a chain that leads back to itself ends", () => {
  const policies = ["p", "q"];
  const view = operatorOn("a1").view({
    ...agentsOn("a1"),
    networkPolicies: policies.map((name) => networkPolicy(name)),
    enactments: policies.map((name) => enactment("a1", name, "blocked")),
  });
  expect(chainOf(why(view, "a1", 0))).toBe("WaitingForPolicy@a1 WaitingForPolicy@a1");
  expect(why(view, "nobody", 0)).toBeUndefined();
});

test("what else needs a person on the node comes with its own advice", async () => {
  const operator = operatorOn("a1");
  operator.world.patch("nodes", "a1", { spec: { unschedulable: true } });
  operator.setBudget("nights", { windows: NIGHTS });
  operator.world.addSkyhook("s", DRIVER);
  await operator.run(30_000);
  expect(why(operator.view(), "a1", operator.world.nowMs)).toMatchObject({
    todo: expect.stringMatching(/^Wait until/),
    also: [{ reason: "Cordoned", todo: expect.stringContaining("kubectl uncordon a1") }],
  });
});

test("the node to ask about is the one in most trouble", async () => {
  const operator = operatorOn("a1", "a2");
  operator.refusals.set("a2", BY_PDB);
  operator.world.addSkyhook("s", { ...DRIVER, interruptionBudget: { count: 2 } });
  await operator.run(30_000);
  const view = operator.view();
  expect(nodeToAskAbout(view, rollouts(view)[0])).toBe("a2");
});

test("a policy that the user may not list does not keep a rollout from being complete", async () => {
  const operator = operatorOn("a1");
  operator.world.put("policies", { metadata: { name: "paced" }, spec: { default: { budget: { count: 1 } } } });
  operator.world.addSkyhook("s", { ...DRIVER, deploymentPolicy: "paced" });
  const stateUnder = (...gaps) => rollouts({ ...operator.view({ skyhookPolicies: [] }), gaps: new Map(gaps) })[0].state;
  const forbidden = ["skyhookPolicies", { cause: "forbidden", resource: "deploymentpolicies" }];
  await operator.run(30_000);
  expect([stateUnder(), stateUnder(forbidden)]).toEqual(["blocked", "progressing"]);
  await operator.run();
  expect(stateUnder(forbidden)).toBe("complete");
});

test.for([
  { key: "rack", nodeSelector: { matchLabels: { rack: "a" } }, says: undefined },
  { key: "rack", says: /rack is missing on bare, and nodes without it count as one domain$/ },
  { key: "rakc", says: /rakc is missing on all of its nodes.*did you mean "rack"\?$/ },
  { key: "topology.kubernetes.io/rack", says: /did you mean "rack"\?$/ },
])("the warning for a budget by $key", ({ key, nodeSelector, says }) => {
  const operator = operatorOn("a1", "b1");
  operator.world.addNode("bare");
  operator.setBudget("racks", { nodeSelector, topology: { key, maxUnavailable: 1 } });
  expect(topologyWarnings(operator.view(), ["racks", "racks"])).toEqual(says ? [expect.stringMatching(says)] : []);
});

test("a budget shows its holders, its queue in order, and its window", async () => {
  const operator = operatorOn("a1", "a2", "b1", "b2");
  operator.world.patch("nodes", "b2", { spec: { unschedulable: true } });
  operator.setBudget("fleet", {
    maxUnavailable: "50%",
    windows: [{ schedule: "0 12 * * *", duration: "1h", timeZone: "UTC" }],
  });
  operator.world.addSkyhook("s", { ...DRIVER, nodeSelectors: { matchLabels: { rack: "a" } } });
  await operator.run(30_000);
  expect(budgets(operator.view(), operator.world.nowMs)).toMatchObject([
    {
      limit: 2,
      state: "BudgetFull",
      holders: [
        { node: "a1", cause: "claimed", claims: [{ phase: "Draining" }] },
        { node: "b2", cause: "cordoned", claims: [] },
      ],
      queue: [{ node: "a2" }],
      window: { open: true, changesAt: "2026-03-02T13:00:00Z" },
    },
  ]);
});

test("a rollout whose nodes are all done repeats no wait from a status that lags", async () => {
  const operator = operatorOn("a1");
  operator.world.addSkyhook("s", DRIVER);
  await operator.run();
  const conditions = [{ type: "NodesWaiting", status: "True", message: "a1: rebooting" }];
  operator.world.patch("skyhooks", "s", { status: { conditions } });
  expect(rollouts(operator.view())).toMatchObject([{ state: "progressing", done: 1, total: 1, message: "" }]);
});

test("a rollout is not complete after an edit, or a reset of a node, that the operator has not seen", async () => {
  const operator = operatorOn("a1", "a2");
  const { world } = operator;
  const progress = () => rollouts(operator.view())[0];
  world.addSkyhook("s", DRIVER);
  await operator.run();
  expect(progress()).toMatchObject({ state: "complete", done: 2, total: 2 });
  world.patch("nodes", "a1", { metadata: { annotations: { [`${P}nodeState_s`]: null } } });
  expect(progress()).toMatchObject({ state: "progressing", done: 1 });
  const gaps = new Map([["claims", { cause: "forbidden", resource: "maintenanceclaims" }]]);
  expect(rollouts({ ...operator.view(), gaps })).toMatchObject([{ state: "progressing", done: 1 }]);
  await operator.run();
  world.edit("s", { priority: 5 });
  expect(world.get("skyhooks", "s").status.status).toBe("complete");
  expect(progress()).toMatchObject({ state: "pending" });
});

test.for([
  { phases: ["configured", "configured"], observedGeneration: 1, state: "complete" },
  { phases: ["configured", "configured"], observedGeneration: 0, state: "pending" },
  { phases: ["configured", "waiting"], observedGeneration: 1, state: "progressing" },
  { phases: ["failed", "applying"], observedGeneration: 1, state: "failing" },
  { phases: ["failed", "aborted"], observedGeneration: 1, state: "stopped" },
])("a network policy that says Available, with nodes $phases, is $state", ({ phases, observedGeneration, state }) => {
  const status = { observedGeneration, conditions: [{ type: "Available", status: "True" }] };
  const view = operatorOn("a1", "a2").view({
    ...agentsOn("a1", "a2"),
    networkPolicies: [networkPolicy("net", {}, { status })],
    enactments: phases.map((phase, at) => enactment(`a${at + 1}`, "net", phase)),
  });
  expect(rollouts(view)).toMatchObject([{ state, total: 2 }]);
});

test("the uninstall that a rollback fails at names its output", async () => {
  const operator = operatorOn("a");
  const { world } = operator;
  const [good, bad] = [{ driver: pkg() }, { version: "2.0.0", uninstall: { enabled: true, apply: false } }];
  world.addSkyhook("s", { packages: { driver: pkg(bad) } });
  await operator.run();
  const live = world.get("skyhooks", "s");
  world.behaviour = crashLooping;
  world.edit("s", rollbackSpec({ live, target: { rolloutSpec: { packages: good } }, since: [], isHeld: () => true }));
  await operator.run(60 * 60_000);
  expect(why(operator.view(), "a", world.nowMs).steps.at(-1)).toMatchObject({
    message: expect.stringContaining("cannot go back on a"),
    output: { node: "a", package: "driver", version: "2.0.0", stage: "uninstall" },
  });
});
