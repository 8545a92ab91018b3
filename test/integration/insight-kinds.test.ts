// plan, why, status and wait on NodeWrights and on pairs of one name, beside the real operator.
import { expect, test } from "vitest";
import { PODS } from "../../src/kube/api/objects.ts";
import { DEPLOYMENT_POLICIES, NODEWRIGHT_POLICIES } from "../../src/packages/api/deployment-policy.ts";
import { NODEWRIGHTS, SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { cliFor, slipwayCommand, start } from "../support/cli.ts";
import { useCluster } from "../support/cluster.ts";
import { pkg, REBOOT, REMOVABLE, useRollouts } from "../support/rollouts.ts";
import { userWho } from "../support/users.ts";

const cluster = await useCluster({ namespaces: ["skyhook"] });
const s = await useRollouts(cluster, { env: { UNINSTALL_DELAY: "1h" } });
const { client, fleet, skyhooks, nodewrights } = s;
const cli = cliFor(cluster);

const ONE = { interruptionBudget: { count: 1 } };
const KERNEL = { ...ONE, packages: { kernel: pkg(REBOOT) } };
const manifest = ({ apiVersion, kind }, spec, name = "s") =>
  JSON.stringify({ apiVersion, kind, metadata: { name }, spec });
const plan = (...objects) => cli("plan -f -", { input: objects.join("\n") });
const why = async (node) => JSON.parse((await cli(`why ${node} -o json`)).stdout);
const rootOf = async (node) => (await why(node)).steps.at(-1);
/** Runs the command that `why` ends its advice with, or has in it. */
const follow = (todo, more = "") => cli(`${/slipway ([^,]+)/.exec(todo)[1]}${more}`);

test("plan takes a NodeWright with the policy of either group, and holds it to its own rules", async () => {
  await fleet.add("a", "b");
  const paced = (count) => ({ default: { budget: { count }, strategy: { fixed: { initialBatch: count } } } });
  const rollout = manifest(NODEWRIGHTS, { deploymentPolicy: "p", packages: KERNEL.packages });
  const [old, current] = [manifest(DEPLOYMENT_POLICIES, paced(1), "p"), manifest(NODEWRIGHT_POLICIES, paced(2), "p")];

  expect((await plan(old, rollout)).stdout).toMatch(
    /NodeWright s \(new\): selects 2.*Batch 2: nodewright\/s on 1 node/s,
  );
  expect(await plan(old, current, rollout)).toMatchObject({
    stdout: expect.stringContaining("2 nodes in 1 batch"),
    stderr: "",
  });
  const tagged = await plan(manifest(NODEWRIGHTS, { packages: { kernel: pkg({ image: "x/y:1.0.0" }) } }));
  expect(tagged).toMatchObject({ code: 1, stderr: expect.stringContaining("must not hold the tag") });
});

test("a rename plans no work, a follower has no effect, and a dropped package is warned of", async () => {
  await fleet.add("a", "b");
  const spec = { ...ONE, packages: { ...KERNEL.packages, tuning: pkg({ configMap: { a: "1" } }) } };
  await skyhooks.create("s", spec);
  await skyhooks.until("s", "complete");

  const converted = (await cli("convert -f -", { input: manifest(SKYHOOKS, spec) })).stdout;
  expect((await plan(converted)).stdout).toBe(
    "NodeWright s (new): selects 2 nodes, and changes 0\n\nNo node would change.\n",
  );
  const stays = "spec.packages.tuning: is removed without an uninstall, so what it changed stays on 2 node(s)";
  for (const kind of [SKYHOOKS, NODEWRIGHTS]) expect((await plan(manifest(kind, KERNEL))).stderr).toContain(stays);

  await nodewrights.create("s", spec);
  await nodewrights.until("s", "complete");
  const upgrade = { ...spec, packages: { ...spec.packages, kernel: pkg({ ...REBOOT, version: "2.0.0" }) } };
  expect((await plan(manifest(SKYHOOKS, upgrade))).stdout).toBe(
    "Skyhook s (changed): has no effect, as the rollout follows NodeWright s\n\nNo node would change.\n",
  );
  expect((await plan(manifest(NODEWRIGHTS, upgrade))).stdout).toContain("2 drained, 2 rebooted");
  expect((await cli("status")).stdout.match(/^\S+\/s +\w+/gm)).toEqual(["nodewright/s   complete"]);

  s.startRecording();
  await cli("package rerun tuning --skyhook s --node a -y");
  await expect.poll(() => s.steps("a")).toEqual(["tuning/apply", "tuning/config"]);
  expect((await cli("wait skyhook.skyhook.nvidia.com/s")).code).toBe(0);
  await skyhooks.edit("s", upgrade);
  expect(await cli("wait skyhook/s")).toMatchObject({ code: 2, stderr: expect.stringContaining("has no effect") });
  expect((await cli("wait nodewright.nodewright.nvidia.com/s")).code).toBe(0);
  // A pipeline that may read only the kind that follows goes by that object's status.
  const pipeline = await userWho(cluster, "pipeline", { apiGroups: ["skyhook.nvidia.com"], resources: ["skyhooks"] });
  expect(await cliFor(pipeline)("wait s")).toMatchObject({ code: 2, stderr: expect.stringContaining("Edit that one") });
});

test("a wait goes on when the rollout changes kind", async () => {
  await fleet.add("a");
  const hanging = fleet.runtime.script({ stage: "apply" }, "hang");
  await skyhooks.create("s", KERNEL);
  const waiting = start(slipwayCommand("wait skyhook/s"), { env: { KUBECONFIG: cluster.kubeconfig } });
  await expect.poll(() => waiting.seen.stderr).toContain("skyhook/s is");

  await nodewrights.create("s", KERNEL);
  await skyhooks.remove("s");
  await skyhooks.gone("s");
  hanging.release();
  expect(await waiting.ended).toMatchObject({ code: 0, stdout: "nodewright/s is complete: 1/1 nodes done\n" });
});

test("why tells a stage that has tries left from one that has none, and its command gives new ones", async () => {
  await fleet.add("a");
  const hanging = fleet.runtime.script({ stage: "config" }, "hang");
  await s.operator.restart({ UNINSTALL_DELAY: "1h", JOB_BACKOFF_LIMIT: "999" });
  await nodewrights.create("s", { ...ONE, packages: { kernel: pkg({ stageTimeout: "1s" }) } });
  await expect
    .poll(() => why("a"))
    .toMatchObject({ state: "working", needsPerson: false, steps: [{ reason: "StageRetrying" }] });

  await s.operator.restart({ UNINSTALL_DELAY: "1h", JOB_BACKOFF_LIMIT: "3" });
  await nodewrights.until("s", "erroring");
  const { state, steps, todo } = await why("a");
  expect({ state, steps }).toMatchObject({
    state: "failed",
    steps: [
      { reason: "StageGivenUp", subject: { kind: "NodeWright" }, message: expect.stringMatching(/^NodeWright s /) },
    ],
  });
  expect((await cli("wait s --fail-fast")).code).toBe(2);

  hanging.release();
  expect((await follow(todo, " -y")).code).toBe(0);
  await nodewrights.until("s", "complete");
  expect(s.steps("a").filter((step) => step === "kernel/apply")).toHaveLength(1);
});

test("why explains a drain that has timed out", async () => {
  await fleet.add("a");
  await s.workload("bare", "a");
  await nodewrights.create("s", { ...KERNEL, drainConfig: { force: false, timeout: "1s" } });
  await nodewrights.until("s", "erroring");
  const { state, steps, todo } = await why("a");
  expect([state, steps.at(-1).reason]).toEqual(["failed", "DrainTimeout"]);
  expect(todo).toMatch(/^Have the rollout drain it again with slipway release a .* pod bare -n default$/);

  await client.delete(PODS, { namespace: "default", name: "bare" });
  await nodewrights.until("s", "complete");
});

test("why and status explain both holds on a deletion", async () => {
  await fleet.add("a");
  const hanging = fleet.runtime.script({ stage: "config" }, "hang");
  await skyhooks.create("s", { ...ONE, packages: { kernel: pkg() } });
  await nodewrights.create("s", { ...ONE, packages: { kernel: pkg({ ...REMOVABLE, version: "2.0.0" }) } });
  await nodewrights.until("s", "in_progress");

  await nodewrights.remove("s");
  await expect.poll(() => rootOf("a")).toMatchObject({ reason: "LeftoverSkyhook" });
  expect((await why("a")).todo).toContain("kubectl delete skyhook s");
  await expect
    .poll(async () => (await cli("status")).stdout)
    .toMatch(/nodewright\/s +deleting.*\n.*the Skyhook of its name/);

  await skyhooks.remove("s");
  await expect.poll(() => rootOf("a")).toMatchObject({ reason: "AwaitingRename" });
  hanging.release();
  await nodewrights.edit("s", { packages: { kernel: { uninstall: null } } });
});
