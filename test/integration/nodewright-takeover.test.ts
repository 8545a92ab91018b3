// Clusters as NodeWright v0.18 to v0.22 leaves them, with the real Job controller.
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { JOBS, PODS } from "../../src/kube/api/objects.ts";
import { NODEWRIGHTS } from "../../src/packages/api/skyhook.ts";
import { useCluster } from "../support/cluster.ts";
import { leaveJob, leaveNode, leavePod, leaveSkyhook } from "../support/nodewright.ts";
import { N, P, pkg, REBOOT, useRollouts } from "../support/rollouts.ts";

const cluster = await useCluster({ controllerManager: true, namespaces: ["skyhook"] });
const s = await useRollouts(cluster, { kind: NODEWRIGHTS });
const { client, fleet } = s;

beforeEach(() => s.operator.stop());

const KERNEL = "kernel|1.0.0";
const DONE = { [KERNEL]: "post-interrupt/complete" };
const SPEC = { interruptionBudget: { count: 10 }, packages: { kernel: pkg({ ...REBOOT, configMap: { a: "1" } }) } };
const CURRENT = { prefix: N };
const MIRRORED = { prefix: N, live: {}, annotations: { [`${N}mirrored-from`]: "s" } };
const RECORDED = { annotations: { [`${N}state-recorded`]: "true" } };
const jobs = () => client.list(JOBS, { namespace: "skyhook" });
const hasEnded = async ({ metadata }, type) =>
  (await client.get(JOBS, metadata)).status.conditions?.some((each) => each.type === type);

/** A Job's pod ends with its last container, which a stand-in node never ends by itself. */
async function complete(job) {
  const podOf = async () =>
    (await s.pods()).find(({ metadata }) => metadata.ownerReferences[0].uid === job.metadata.uid);
  await expect.poll(async () => (await podOf())?.status.phase).toBe("Running");
  await fleet.finishPod((await podOf()).metadata);
  await expect.poll(() => hasEnded(job, "Complete")).toBe(true);
}

test.for([
  ["before the mirror has copied anything", { mirror: true, old: true }],
  ["while both prefixes hold the state", { mirror: true, old: true, current: true }],
  ["after the old keys are gone, with a leftover Skyhook", { mirror: true, current: true }],
  ["with only the Skyhook left", { current: true }],
])("finished nodes run nothing %s", async ([, { mirror, old, current }]) => {
  await fleet.add("a", "b");
  await leaveSkyhook(client, SPEC, { status: { status: "complete" } });
  if (mirror) await leaveSkyhook(client, SPEC, { ...MIRRORED, status: null });
  for (const prefix of [old && P, current && N].filter(Boolean)) {
    await leaveNode(client, "a", "complete", DONE, { prefix });
    // After a config update that owed no interrupt, of which no status tells any more.
    await leaveNode(client, "b", "complete", { [KERNEL]: "config/complete" }, { prefix });
  }
  await s.operator.restart();
  expect(await s.skyhooks.until("s", "complete")).toMatchObject({ completeNodes: "2/2" });
  if (mirror) await s.until("s", "complete");
  // The status can tell of state under the other prefix before the node has it under this one.
  await expect.poll(() => s.skyhooks.entries("a", "s")).toEqual(DONE);
  expect([fleet.runs, s.cordons.most]).toEqual([[], 0]);
});

test("where the two prefixes disagree, what either has finished does not run again", async () => {
  await fleet.add("upgraded", "rolled-back", "updating", "owing");
  await leaveSkyhook(client, SPEC);
  await leaveSkyhook(client, SPEC, MIRRORED);
  const EARLIER = { "kernel|0.9.0": "post-interrupt/complete" };
  await leaveNode(client, "upgraded", "complete", EARLIER);
  await leaveNode(client, "upgraded", "complete", DONE, CURRENT);
  await leaveNode(client, "rolled-back", "complete", DONE);
  await leaveNode(client, "rolled-back", "in_progress", { ...EARLIER, [KERNEL]: "upgrade/in_progress" }, CURRENT);
  await leaveNode(client, "updating", "complete", DONE);
  await leaveNode(client, "updating", "in_progress", { [KERNEL]: "post-interrupt/in_progress" }, CURRENT);
  await leaveNode(
    client,
    "owing",
    "complete",
    { [KERNEL]: "config/complete" },
    { ...CURRENT, more: { interruptPending: true } },
  );
  await s.operator.restart();
  await s.until("s", "complete");
  expect(Object.fromEntries(fleet.names.map((name) => [name, s.steps(name)]))).toEqual({
    upgraded: [],
    "rolled-back": [],
    updating: ["kernel/post-interrupt"],
    owing: ["kernel/interrupt", "kernel/post-interrupt"],
  });
  for (const name of fleet.names) expect(await s.entries(name, "s")).toEqual(DONE);
});

test("a migration that is held in the middle of a reboot goes on without a second one", async () => {
  await fleet.add("with-pod", "pod-lost");
  const skyhook = await leaveSkyhook(client, SPEC, { status: { status: "in_progress" } });
  await leaveSkyhook(client, SPEC, { ...MIRRORED, status: null });
  for (const name of fleet.names) {
    await leaveNode(client, name, "in_progress", { [KERNEL]: "interrupt/in_progress" }, { cordoned: true });
    await leavePod(client, skyhook, name, "kernel", "interrupt");
  }
  await expect.poll(async () => (await s.pods()).map(({ status }) => status.phase)).toEqual(["Running", "Running"]);
  const lost = (await s.pods()).find(({ spec }) => spec.nodeName === "pod-lost");
  await client.delete(PODS, lost.metadata, { gracePeriodSeconds: 0 });
  await client.patch(
    s.skyhooks.kind,
    { name: "s" },
    { status: { nodeBootIds: { "with-pod": "before" } } },
    { subresource: "status" },
  );

  await s.operator.restart();
  await s.until("s", "complete");
  expect([fleet.reboots.length, await s.isCordoned("with-pod"), await s.isCordoned("pod-lost")]).toEqual([
    2,
    false,
    false,
  ]);
});

test("running Jobs finish, finished ones count, and old or suspended ones say nothing", async () => {
  const cases = {
    running: "config",
    rebooting: "interrupt",
    rebooted: "interrupt",
    finished: "apply",
    again: "config",
    suspended: "config",
  };
  await fleet.add(...Object.keys(cases));
  const nodewright = await leaveSkyhook(client, SPEC, { ...CURRENT, status: { nodeBootIds: { rebooted: "before" } } });
  const hanging = ["running", "rebooting"].map((node) => fleet.runtime.script({ node }, "hang"));
  for (const [node, stage] of Object.entries(cases)) {
    await leaveNode(client, node, "in_progress", { [KERNEL]: `${stage}/in_progress` }, { ...CURRENT, cordoned: true });
    const more = { again: RECORDED, suspended: { suspend: true } }[node];
    const job = await leaveJob(client, nodewright, node, stage, more);
    if (["rebooted", "finished", "again"].includes(node)) await complete(job);
  }
  await expect.poll(() => fleet.runs.length).toBe(5);

  await s.operator.restart();
  await expect.poll(async () => (await s.skyhook("s")).status.completeNodes).toBe("4/6");
  expect([s.steps("running").length, s.steps("rebooting").length]).toEqual([1, 1]);
  for (const script of hanging) script.release();
  await s.until("s", "complete");
  const from = (...stages) => [...stages, "interrupt", "post-interrupt"].map((stage) => `kernel/${stage}`);
  expect(Object.fromEntries(fleet.names.map((name) => [name, s.steps(name)]))).toEqual({
    running: from("config"),
    rebooting: from(),
    rebooted: from(),
    finished: from("apply", "config"),
    again: from("config", "config"),
    suspended: from("config"),
  });
  expect(fleet.reboots.map(({ node }) => node).sort()).toEqual(Object.keys(cases).sort());
  expect([(await jobs()).map(({ spec }) => spec.template.spec.nodeName), s.cordons.now.size]).toEqual([["again"], 0]);
});

test("a Job that has failed stays failed until its package is edited", async () => {
  await fleet.add("a");
  const nodewright = await leaveSkyhook(client, SPEC, CURRENT);
  const fault = fleet.runtime.script({}, "fail");
  await leaveNode(client, "a", "erroring", { [KERNEL]: "config/erroring" }, { ...CURRENT, cordoned: true });
  const job = await leaveJob(client, nodewright, "a", "config", { ...RECORDED, backoffLimit: 0 });
  await expect.poll(() => hasEnded(job, "Failed")).toBe(true);
  fault.release();

  await s.operator.restart();
  await expect
    .poll(async () => (await s.condition("s", "NodesErroring"))?.message)
    .toContain("failed: BackoffLimitExceeded");
  await expect.poll(async () => [await jobs(), await s.pods()]).toEqual([[], []]);
  await s.until("s", "erroring");
  expect([s.steps("a"), await s.isCordoned("a")]).toEqual([["kernel/config"], true]);

  await s.edit("s", { packages: { kernel: { env: [{ name: "CURE", value: "1" }] } } });
  await s.until("s", "complete");
  expect(fleet.reboots).toHaveLength(1);
});

test.for([
  [
    "a stage of a later release",
    N,
    JSON.stringify({ [KERNEL]: { name: "kernel", version: "1.0.0", stage: "preflight", state: "complete" } }),
  ],
  ["broken text under the other prefix", P, "{broken"],
])("state with %s stops its node, and is left as it is", async ([, prefix, text]) => {
  await fleet.add("a", "b");
  await leaveSkyhook(client, SPEC, CURRENT);
  await s.editNode("a", { metadata: { annotations: { [`${prefix}nodeState_s`]: text } } });
  await s.operator.restart();
  await expect.poll(() => s.nodeStatus("b", "s")).toBe("complete");
  await expect
    .poll(async () => (await s.condition("s", "NodeStateMalformed"))?.message)
    .toContain(`nodeState annotation cannot be parsed on 1 node(s): a: ${prefix}nodeState_s: `);
  expect([s.steps("a"), await s.annotation("a", `${prefix}nodeState_s`)]).toEqual([[], text]);
});

const AT_TWO = { packages: { kernel: { version: "2.0.0" } } };
const DONE_AT_TWO = { "kernel|2.0.0": "post-interrupt/complete" };

test("a copy that is left from before a rollback of NodeWright does not take the fleet back", async () => {
  await fleet.add("a");
  await leaveSkyhook(client, SPEC, { status: { status: "complete" } });
  await leaveSkyhook(client, SPEC, { ...MIRRORED, status: null });
  await s.skyhooks.edit("s", AT_TWO);
  await leaveNode(client, "a", "complete", DONE, CURRENT);
  await leaveNode(client, "a", "complete", DONE_AT_TWO);
  await s.operator.restart();
  await expect.poll(async () => (await s.condition("s", "Stalled"))?.message).toContain("has moved on since");
  await s.edit("s", AT_TWO);
  await s.until("s", "complete");
  expect([fleet.runs, await s.entries("a", "s")]).toEqual([[], DONE_AT_TWO]);
});

test("a Skyhook that is restored before its NodeWright does not take the fleet back", async () => {
  await fleet.add("a");
  await leaveSkyhook(client, SPEC);
  await leaveNode(client, "a", "complete", DONE_AT_TWO, CURRENT);
  await s.operator.restart();
  await expect
    .poll(async () => (await s.skyhooks.condition("s", "NodeStateMalformed"))?.message)
    .toContain("took kernel past 1.0.0");
  await s.create("s", { ...SPEC, packages: { kernel: { ...SPEC.packages.kernel, version: "2.0.0" } } });
  await s.until("s", "complete");
  expect(fleet.runs).toEqual([]);
});

test("the old copy hides no downgrade", async () => {
  await fleet.add("a");
  await leaveSkyhook(client, SPEC, CURRENT);
  await leaveNode(client, "a", "complete", DONE);
  await leaveNode(client, "a", "waiting", DONE_AT_TWO, CURRENT);
  await s.operator.restart();
  await s.until("s", "complete");
  expect([s.steps("a")[0], fleet.reboots.length]).toEqual(["kernel/apply", 1]);
});

test("what an older operator did while Slipway was away counts, though Slipway's record is still there", async () => {
  await fleet.add("a");
  await s.operator.restart();
  await s.skyhooks.create("s", SPEC);
  await s.create("s", SPEC);
  await s.until("s", "complete");
  await s.operator.stop();
  for (const rollouts of [s.skyhooks, s]) await rollouts.edit("s", AT_TWO);
  await leaveNode(client, "a", "complete", DONE_AT_TWO);
  s.startRecording();
  await s.operator.restart();
  await s.until("s", "complete");
  expect(fleet.runs).toEqual([]);
});

test("a leftover Skyhook's boot ids, and a pause, make nothing run again", async () => {
  await fleet.add("a", "b");
  await leaveSkyhook(client, SPEC, { status: { status: "complete", nodeBootIds: { a: "before-the-migration" } } });
  await leaveSkyhook(client, SPEC, { ...MIRRORED, status: null, annotations: { [`${N}pause`]: "true" } });
  await leaveNode(client, "a", "paused", DONE, CURRENT);
  await leaveNode(client, "b", "paused", { [KERNEL]: "config/complete" }, CURRENT);
  await s.operator.restart({ REAPPLY_ON_REBOOT: "true" });
  onTestFinished(() => s.operator.restart({ REAPPLY_ON_REBOOT: "false" }));
  await s.until("s", "paused");
  await s.annotate("s", "pause", null);
  await s.until("s", "complete");
  expect(fleet.runs).toEqual([]);
});

test("an older operator's cordon is lifted, and one that awaits a validation is not", async () => {
  await fleet.add("rolled-back", "new");
  await leaveSkyhook(client, SPEC, CURRENT);
  const open = { [KERNEL]: "post-interrupt/in_progress" };
  await leaveNode(client, "rolled-back", "complete", { "kernel|0.9.0": "post-interrupt/complete" }, CURRENT);
  await leaveNode(client, "rolled-back", "in_progress", open, { cordoned: true });
  await leaveNode(client, "new", "in_progress", open, { ...CURRENT, cordoned: true });
  await s.editNode("new", { metadata: { annotations: { [`${N}runtimeRequiredCordon`]: "true" } } });
  await s.operator.restart();
  await s.until("s", "complete");
  expect([await s.isCordoned("rolled-back"), await s.isCordoned("new")]).toEqual([false, true]);
});

test("a reboot's Job that succeeds before the host is down keeps the node out until it is back", async () => {
  await fleet.add("early", "other");
  const nodewright = await leaveSkyhook(client, SPEC, CURRENT);
  const shutdown = fleet.runtime.script({ node: "early", stage: "interrupt" }, "succeed-before-reboot");
  // Under somebody else's cordon, which NodeWright does not mark.
  await leaveNode(client, "early", "in_progress", { [KERNEL]: "interrupt/in_progress" }, CURRENT);
  await s.editNode("early", { spec: { unschedulable: true } });
  await complete(await leaveJob(client, nodewright, "early", "interrupt"));
  await s.operator.restart();
  await expect.poll(() => s.nodeStatus("other", "s")).toBe("complete");
  expect(s.steps("early")).toEqual(["kernel/interrupt"]);
  shutdown.release();
  await s.until("s", "complete");
  expect(s.steps("early")).toEqual(["kernel/interrupt", "kernel/post-interrupt"]);
});

test.for(["before", "after"])(
  "a node that is back %s the takeover, from a reboot whose Job failed, goes on",
  async (when) => {
    await fleet.add("a");
    const nodewright = await leaveSkyhook(client, SPEC, CURRENT);
    const down = fleet.runtime.script({ stage: "interrupt" }, "stay-down");
    await leaveNode(client, "a", "erroring", { [KERNEL]: "interrupt/erroring" }, { ...CURRENT, cordoned: true });
    const job = await leaveJob(client, nodewright, "a", "interrupt");
    await expect.poll(() => fleet.reboots).toHaveLength(1);
    await client.patch(JOBS, job.metadata, { spec: { activeDeadlineSeconds: 2 } });
    // Kubernetes 1.30 fails the Job without waiting for its pod.
    await expect.poll(async () => (await hasEnded(job, "FailureTarget")) || hasEnded(job, "Failed")).toBe(true);
    if (when === "before") {
      down.release();
      await expect.poll(() => hasEnded(job, "Failed")).toBe(true);
    }
    await s.operator.restart();
    if (when === "after") await expect.poll(jobs).toEqual([]);
    down.release();
    await s.until("s", "complete");
    expect([fleet.reboots.length, await s.isCordoned("a")]).toEqual([1, false]);
  },
);
