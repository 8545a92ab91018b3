import { expect, onTestFinished, test } from "vitest";
import { findCondition } from "../../src/kube/api/conditions.ts";
import { NODES, PODS } from "../../src/kube/api/objects.ts";
import { BUDGETS } from "../../src/maintenance/api/budget.ts";
import { CLAIMS, readyCondition } from "../../src/maintenance/api/claim.ts";
import { overdueCondition } from "../../src/maintenance/api/overdue.ts";
import { NODEWRIGHTS } from "../../src/packages/api/skyhook.ts";
import { argoHealth } from "../support/argocd.ts";
import { cliFor } from "../support/cli.ts";
import { useCluster } from "../support/cluster.ts";
import { metric, pkg, REBOOT, useRollouts } from "../support/rollouts.ts";

const cluster = await useCluster({ namespaces: ["skyhook"] });
const s = await useRollouts(cluster, { kind: NODEWRIGHTS });
const cli = cliFor(cluster);

const budget = (spec) => s.client.apply(BUDGETS, { metadata: { name: "fleet" }, spec });
const overdueOn = async (name) => findCondition((await s.node(name)).status.conditions, "MaintenanceOverdue")?.message;
const overdueNodes = (reason) => metric(s.operator, `slipway_maintenance_overdue_nodes{reason="${reason}"}`);
const activity = async () => /^nodewright_activity\{.*activity="(\w+)"\} 1$/m.exec(await s.operator.metrics())?.[1];

/** The conditions that Flux goes by, and what Argo CD makes of the object. */
async function health(kind = NODEWRIGHTS, name = "r") {
  const object = await s.client.get(kind, { name });
  const holding = object.status.conditions
    .filter(({ type, status }) => ["Ready", "Reconciling", "Stalled"].includes(type) && status === "True")
    .map(({ type, reason }) => `${type}/${reason}`);
  return `${holding.join(" ")} ${(await argoHealth(object)).status}`;
}

test("a node that never returns from its reboot keeps its slot, and all say that it needs a person until it is back", async () => {
  await s.fleet.add("a", "b");
  const reboot = s.fleet.runtime.script({ node: "a", stage: "interrupt" }, "stay-down");
  await budget({ maxUnavailable: 1 });
  const { metadata } = await s.create("r", { packages: { driver: pkg(REBOOT) }, interruptionBudget: { count: 1 } });
  await expect.poll(async () => (await cli("why a")).stdout).toContain("is rebooting a");
  await expect.poll(health).toBe("Reconciling/Progressing Progressing");
  await expect.poll(activity).toBe("working");
  expect(await overdueOn("a")).toBeUndefined();

  await budget({ maxUnavailable: 1, overdueAfter: { reboot: "2s" } });
  const waited = await cli("wait r --fail-fast");
  expect(waited.code).toBe(2);
  expect(waited.stderr).toMatch(/is blocked.*a person is needed\. a: The node has not come back within 2s\n.*why a/);
  expect(await overdueOn("a")).toBe("A person is needed. The node has not come back within 2s");
  expect((await cli("why a")).stdout).toMatch(/a is overdue, keeps its slot.*is rebooting a.*What to do: Look at/s);
  expect(JSON.parse((await cli("why b -o json")).stdout).needsPerson).toBe(true);
  expect((await cli("status")).stdout).toMatch(/^Needs a person:\n {2}a is overdue.*\n {4}Nodes: a, b\n/);
  expect((await cli("claims")).stdout).toContain("Overdue, and needs a person");
  await expect.poll(health).toBe("Stalled/NodesOverdue Degraded");
  expect([await overdueNodes("RebootOverdue"), await activity()]).toEqual([1, "stuck"]);
  await expect.poll(() => s.events(metadata.uid)).toContainEqual(expect.stringMatching(/^NodesOverdue: /));
  const { uid } = (await s.node("a")).metadata;
  await expect.poll(() => s.events(uid)).toContainEqual(expect.stringMatching(/^RebootOverdue: /));

  const before = await s.claims();
  await s.operator.restart();
  await expect.poll(activity).toBe("stuck");
  expect([await s.claims(), s.steps("b")]).toEqual([before, []]);

  reboot.release();
  await s.until("r", "complete");
  expect([await overdueOn("a"), await overdueNodes("RebootOverdue"), s.cordons.most]).toEqual([undefined, 0, 1]);
  expect([await health(), await activity()]).toEqual(["Ready/NodesConverged Healthy", "complete"]);
});

test("a stage that hangs is overdue with or without a claim, and is left to end", async () => {
  await s.operator.restart({ STAGE_OVERDUE_AFTER: "2s" });
  onTestFinished(() => s.operator.restart({ STAGE_OVERDUE_AFTER: "1h" }));
  await s.fleet.add({ name: "a", labels: { pool: "a" } }, { name: "b", labels: { pool: "b" } });
  const hang = s.fleet.runtime.script({ stage: "apply" }, "hang");
  const on = (pool, tuning) => ({ nodeSelectors: { matchLabels: { pool } }, packages: { tuning } });
  await s.skyhooks.create("plain", on("a", pkg()));
  await s.skyhooks.create("drains", on("b", pkg(REBOOT)));

  await expect.poll(() => overdueOn("a")).toMatch(/Stage apply of tuning, in Skyhook plain, has not ended within 2s/);
  await expect.poll(async () => (await s.claims()).map(overdueCondition)).toMatchObject([{ reason: "StageOverdue" }]);
  expect(await overdueNodes("StageOverdue")).toBe(2);
  for (const name of ["plain", "drains"]) expect((await cli(`wait ${name} --fail-fast`)).code).toBe(2);
  for (const name of ["a", "b"])
    expect((await cli(`why ${name}`)).stdout).toMatch(/needs a person.*What to do: See what it does: .*logs tuning/s);

  hang.release();
  for (const name of ["plain", "drains"]) await s.skyhooks.until(name, "complete");
  await expect.poll(async () => JSON.stringify([await s.node("a"), await s.node("b")])).not.toContain("Overdue");
  expect(s.steps("a")).toEqual(["tuning/apply", "tuning/config"]);
});

test("a window, a pause and a job are no stall, but a gate that fails is", async () => {
  await s.fleet.add("a");
  await s.workload("training", "a", { labels: { job: "training" } });
  const rules = { overdueAfter: { drain: "1s", verification: "1s" }, maxUnavailable: 1 };
  // One second in four years.
  await budget({ ...rules, windows: [{ schedule: "0 0 29 2 *", duration: "1s", timeZone: "UTC" }] });
  const podNonInterruptLabels = { matchLabels: { job: "training" } };
  await s.create("r", { packages: { driver: pkg(REBOOT) }, podNonInterruptLabels });
  await expect.poll(activity).toBe("window");
  await budget({ ...rules, paused: true });
  await expect.poll(activity).toBe("paused");
  await expect.poll(() => health(BUDGETS, "fleet")).toBe("Ready/Valid Suspended");

  await budget({ ...rules, healthGates: { conditions: [{ type: "GpuHealthy", status: "True" }] } });
  await expect.poll(activity).toBe("jobs");
  await s.annotate("r", "pause", "true");
  await expect.poll(health).toBe("Reconciling/Paused Suspended");
  await s.annotate("r", "pause", null);
  await s.client.delete(PODS, { namespace: "default", name: "training" });
  await expect.poll(() => overdueOn("a")).toMatch(/health gates within 1s\. Node condition GpuHealthy is missing/);
  await expect.poll(health).toBe("Stalled/NodesOverdue Degraded");
  expect((await cli("why a")).stdout).toMatch(/overdue.*GpuHealthy.*--skip-gates/s);
  await budget(rules);
  await expect.poll(health).toBe("Ready/NodesConverged Healthy");
});

test("a rollout is queued only while the budget that refuses it has work that will end", async () => {
  const inPool = (name, pool) => ({ name, labels: { pool } });
  await s.fleet.add(inPool("a", "ours"), inPool("broken", "ours"), inPool("b", "theirs"));
  await s.client.patch(NODES, { name: "broken" }, { spec: { unschedulable: true } });
  await budget({ nodeSelector: { matchLabels: { pool: "ours" } }, maxUnavailable: 1 });
  await expect.poll(() => health(BUDGETS, "fleet")).toBe("Ready/Valid Healthy");
  const spec = { nodeName: "b", requester: "admin", reason: "new cable" };
  await s.client.create(CLAIMS, { metadata: { name: "cable" }, spec });
  await s.create("r", {
    nodeSelectors: { matchLabels: { "kubernetes.io/hostname": "a" } },
    packages: { driver: pkg(REBOOT) },
  });
  const states = async () => (await s.claims()).map((each) => readyCondition(each)?.reason ?? "").sort();
  await expect.poll(states).toEqual(["BudgetFull", "YourTurn"]);
  await expect.poll(activity).toBe("stuck");

  await budget({ maxUnavailable: 2 });
  await expect.poll(activity).toBe("queued");
  await s.client.delete(CLAIMS, { name: "cable" });
  await s.until("r", "complete");
});

test("an object is not healthy before the operator has seen it, and a rollout whose nodes fail is stalled", async () => {
  await s.operator.kill();
  await s.fleet.add("a");
  const failure = s.fleet.runtime.script({}, "fail-pull");
  await s.create("r", { packages: { tuning: pkg() } });
  await budget({ maxUnavailable: 1 });
  for (const found of [await health(), await health(BUDGETS, "fleet")])
    expect(found).toBe("Reconciling/Unobserved Progressing");

  await s.operator.restart();
  await expect.poll(health).toBe("Stalled/NodesErroring Degraded");
  expect(await health(BUDGETS, "fleet")).toBe("Ready/Valid Healthy");
  failure.release();
  await expect.poll(health).toBe("Ready/NodesConverged Healthy");
});
