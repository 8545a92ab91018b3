import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { watchView } from "../../src/insight/view/live.ts";
import { excerptSource } from "../../src/insight/view/read-excerpt.ts";
import { whyFromExcerpt } from "../../src/insight/why/from-excerpt.ts";
import { customResourceDefinition } from "../../src/kube/api/custom-kind.ts";
import { NODES, PODS } from "../../src/kube/api/objects.ts";
import { KubeClient } from "../../src/kube/client.ts";
import { systemClock } from "../../src/kube/clock.ts";
import { LEASES } from "../../src/kube/election.ts";
import { BUDGETS } from "../../src/maintenance/api/budget.ts";
import { CLAIMS } from "../../src/maintenance/api/claim.ts";
import { LEASE_NAME } from "../../src/operator/names.ts";
import { DEPLOYMENT_POLICIES } from "../../src/packages/api/deployment-policy.ts";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { PACKAGE_SETS } from "../../src/insight/preview/cases.fixtures.ts";
import { applyObjects } from "../../src/sandbox/install.ts";
import { cliFor, slipwayCommand, start } from "../support/cli.ts";
import { useCluster, useFleet } from "../support/cluster.ts";
import { gate, startFaultProxy } from "../support/fault-proxy.ts";
import { PDBS } from "../support/ledger.ts";
import { startOperator } from "../support/operator.ts";
import { pkg, REBOOT } from "../support/rollouts.ts";
import { userWho } from "../support/users.ts";

const cluster = await useCluster({ namespaces: ["skyhook", "ml"] });
const { client } = cluster;
const fleet = useFleet(cluster);

const reader = (name, apiGroups, resources) => userWho(cluster, name, { apiGroups, resources });

const viewer = await reader("viewer", ["*"], ["*"]);
const cli = cliFor(viewer);

const manifest = ({ apiVersion, kind }, name, spec) => ({ apiVersion, kind, metadata: { name }, spec });
const file = (...objects) => ({ input: objects.map((object) => JSON.stringify(object)).join("\n---\n") });
const inGroup = (group) => ({ matchLabels: { group } });
const skyhook = (group, spec) => manifest(SKYHOOKS, group, { nodeSelectors: inGroup(group), ...spec });
const racks = (group) =>
  manifest(BUDGETS, group, { nodeSelector: inGroup(group), topology: { key: "rack", maxUnavailable: 1 } });
const addNodes = (group, racks) =>
  fleet.add(...racks.map((rack, at) => ({ name: `${group}-${at}`, labels: { group, rack: `r${rack}` } })));
const startedIn = (group) =>
  [...new Set(fleet.runs.filter((run) => run.stage && run.node.startsWith(group)).map(({ node }) => node))].sort();

async function planned(...objects) {
  const { code, stdout, stderr } = await cli("plan -f - -o json", file(...objects));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  return JSON.parse(stdout);
}

const TRAINING = [
  skyhook("gpu", { packages: { driver: pkg(REBOOT) }, podNonInterruptLabels: { matchLabels: { job: "training" } } }),
  racks("gpu"),
];

test("before Slipway is installed, a plan shows batches, stages, evictions and blockers", async () => {
  await addNodes("gpu", [7, 7]);
  for (const [name, nodeName, labels] of [
    ["trainer-0", "gpu-0", { app: "trainer" }],
    ["run-1", "gpu-1", { job: "training" }],
  ]) {
    const containers = [{ name: "main", image: "example.invalid/main" }];
    await client.create(PODS, { metadata: { name, namespace: "ml", labels }, spec: { nodeName, containers } });
    await expect.poll(async () => (await client.get(PODS, { name, namespace: "ml" })).status.phase).toBe("Running");
  }
  const spec = { minAvailable: 1, selector: { matchLabels: { app: "trainer" } } };
  const { metadata } = await client.create(PDBS, { metadata: { name: "trainer", namespace: "ml" }, spec });
  const status = {
    observedGeneration: 1,
    disruptionsAllowed: 0,
    currentHealthy: 1,
    desiredHealthy: 1,
    expectedPods: 1,
  };
  await client.replaceStatus(PDBS, metadata, status);

  const { code, stdout, stderr } = await cli("plan -f - --assume reboot=20m", file(...TRAINING));
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toContain(`Skyhook gpu (new): selects 2 nodes, and changes 2
MaintenanceBudget gpu (new): covers 2 nodes, has 0 out now

Batch 1: skyhook/gpu on 1 node, at once, for 25m
  gpu-0
    cordon and drain
    driver 1.0.0: apply, config, interrupt (reboot), post-interrupt
  evicts ml/trainer-0 (no controller)
  blocked by PDB ml/trainer

Batch 2: skyhook/gpu on 1 node, after 25m, for 1h23m
`);
  expect(stdout).toContain("pod ml/run-1 is left to finish before any pod is evicted; on gpu-1");
  expect(stdout).toMatch(/About 1h48m, until .*Slipway is installed first/s);

  const misspelt = manifest(BUDGETS, "gpu", { topology: { key: "rak", maxUnavailable: 1 } });
  expect((await cli("plan -f -", file(misspelt))).stderr).toMatch(/^Warning: .* rak is missing .*did you mean "rack"/);

  // The API server forbids this user Slipway's kinds, although it has none of them.
  const { stderr: warnings } = await cliFor(await reader("core", [""], ["*"]))("status");
  expect(warnings).toBe("Warning: Slipway is not installed in this cluster; is it the right context?\n");
});

test("a live view notices a kind that is installed later, and a connection that is lost and comes back", async () => {
  const proxy = await startFaultProxy(cluster.connection);
  const through = new KubeClient(proxy.connection);
  const stop = new AbortController();
  onTestFinished(async () => {
    stop.abort();
    await Promise.all([through.close(), proxy.close()]);
  });
  let sleptMs = 0;
  const live = await watchView(through, {
    clock: { ...systemClock, nowMs: () => Date.now() + sleptMs },
    namespace: "skyhook",
    kinds: ["nodes", "skyhooks"],
    signal: stop.signal,
    gapRetryMs: 200,
    probeMs: 500,
  });
  const heard = new Set();
  live.onChange((kind, key) => heard.add(`${kind} ${key}`));
  expect(live.view.gaps.get("skyhooks")).toEqual({ cause: "notInstalled", resource: "skyhooks" });
  await applyObjects(client, [customResourceDefinition(SKYHOOKS)]);
  await expect.poll(() => live.view.gaps.size).toBe(0);

  const mend = proxy.inject(() => true, { cut: "request" });
  proxy.cutWatches();
  await expect.poll(() => live.lost?.message).toMatch(/GET/);
  await client.patch(NODES, { name: "gpu-1" }, { metadata: { labels: { seen: "late" } } });
  mend();
  await expect.poll(() => [live.lost, live.view.nodes.get("gpu-1").labels.seen]).toEqual([undefined, "late"]);
  expect(heard).toContain("nodes gpu-1");

  // As when a role that was granted for an hour runs out.
  const grantAgain = proxy.inject(({ path }) => path.endsWith("/nodes"), { status: 403 });
  proxy.cutWatches();
  await expect.poll(() => live.lost?.message).toMatch(/403|forbidden/i);
  grantAgain();
  await expect.poll(() => live.lost).toBeUndefined();

  // As when a kind was uninstalled while nothing watched it.
  const reinstall = proxy.inject(({ path }) => path.endsWith("/nodes"), { status: 404 });
  proxy.cutWatches();
  await expect
    .poll(() => [live.view.gaps.get("nodes")?.cause, live.view.nodes.list(), live.lost])
    .toEqual(["notInstalled", [], undefined]);
  reinstall();
  await expect.poll(() => [live.view.gaps.size, live.view.nodes.get("gpu-1")?.name]).toEqual([0, "gpu-1"]);

  // As when etcd stops: the watches stay open, and a read gets no answer.
  const { until, open } = gate();
  let unansweredAtMs;
  const onStrike = () => (unansweredAtMs ??= Date.now());
  proxy.inject(({ query }) => query.has("fieldSelector"), { hold: "request", until, onStrike });
  await expect.poll(() => unansweredAtMs && live.lost?.message).toMatch(/etcd/);
  expect(live.lost.sinceMs).toBeLessThanOrEqual(unansweredAtMs);
  open();
  await expect.poll(() => live.lost).toBeUndefined();

  // A laptop wakes, and cannot trust its watches.
  const lists = () =>
    proxy.requests.filter(
      ({ path, query }) => path.endsWith("/nodes") && !query.has("watch") && !query.has("fieldSelector"),
    ).length;
  const listsBefore = lists();
  sleptMs = 3_600_000;
  expect(live.lost.sinceMs).toBeLessThanOrEqual(Date.now());
  await expect.poll(lists).toBeGreaterThan(listsBefore);
  await expect.poll(() => live.lost).toBeUndefined();
});

describe("with the operator", () => {
  let operator;
  beforeAll(async () => {
    operator = await startOperator(cluster);
  });
  afterAll(() => operator.stop());

  const cases = fc.sample(
    fc.record({
      packages: fc.constantFrom(...PACKAGE_SETS.slice(1, 3)),
      racks: fc.shuffledSubarray([0, 0, 1, 1], { minLength: 4 }),
    }),
    { seed: 11, numRuns: 3 },
  );
  const policy = manifest(DEPLOYMENT_POLICIES, "growing", {
    default: { budget: { count: 3 }, strategy: { linear: { initialBatch: 1, delta: 1 } } },
  });
  const PACES = {
    counted: (spec) => [skyhook("counted", { ...spec, interruptionBudget: { count: 3 } })],
    racked: (spec) => [racks("racked"), skyhook("racked", { ...spec, interruptionBudget: { percent: 50 } })],
    grown: (spec) => [policy, skyhook("grown", { ...spec, deploymentPolicy: "growing" })],
  };

  test("the operator does what was planned, batch for batch and stage for stage", async () => {
    const groups = Object.keys(PACES);
    for (const [at, group] of groups.entries()) await addNodes(group, cases[at].racks);
    const objects = groups.flatMap((group, at) => PACES[group]({ packages: cases[at].packages }));
    const { batches } = await planned(...objects);
    const holds = new Map(
      batches
        .flatMap(({ nodes }) => nodes)
        .map((node) => [node, fleet.runtime.script({ node, stage: "config" }, "hang")]),
    );
    await applyObjects(
      client,
      objects.filter(({ kind }) => kind !== "Skyhook"),
    );
    await expect.poll(async () => (await client.get(BUDGETS, { name: "racked" })).status?.selected).toBe(4);
    await applyObjects(
      client,
      objects.filter(({ kind }) => kind === "Skyhook"),
    );

    const follow = async (group) => {
      const own = batches.filter(({ rollout }) => rollout.name === group);
      expect(own.length).toBeGreaterThan(1);
      for (const [at, { nodes }] of own.entries()) {
        await expect
          .poll(() => startedIn(group))
          .toEqual(
            own
              .slice(0, at + 1)
              .flatMap((batch) => batch.nodes)
              .sort(),
          );
        for (const node of nodes) holds.get(node).release();
      }
      await expect.poll(async () => (await client.get(SKYHOOKS, { name: group })).status.status).toBe("complete");
    };
    await Promise.all(groups.map(follow));
    const words = (steps) => steps.map((step) => `${step.package}/${step.stage}`).sort();
    for (const { nodes, steps } of batches.flatMap(({ work }) => work))
      for (const node of nodes) expect(words(fleet.runs.filter((run) => run.node === node))).toEqual(words(steps));

    const again = await planned(...objects);
    expect(again).toMatchObject({ batches: [], stuck: [], objects: objects.map(() => ({ change: "unchanged" })) });
  });

  test("files are refused as admission would refuse them, with their lines", async () => {
    const orphan = await cli(
      "plan -f -",
      file(skyhook("orphan", { deploymentPolicy: "absent", packages: { tuning: pkg() } })),
    );
    expect(orphan).toMatchObject({ code: 1, stdout: "" });
    expect(orphan.stderr).toContain(
      '<stdin>:1: error: spec.deploymentPolicy: DeploymentPolicy "absent" does not exist',
    );
  });

  test("a plan warns of a changed file that will not fire its package's interrupt", async () => {
    const withArgs = (args) => skyhook("args", { packages: { kernel: pkg({ ...REBOOT, configMap: { args } }) } });
    await applyObjects(client, [withArgs("a")]);
    const { stdout, stderr } = await cli("plan -f - -o json", file(withArgs("a b")));
    const warning = expect.stringContaining("the changed args, so the reboot interrupt will not follow");
    expect([stderr, JSON.parse(stdout).warnings]).toEqual([warning, [warning]]);
    await client.delete(SKYHOOKS, { name: "args" });
  });

  test("wait takes no stale complete for an edit that the operator has not seen", async () => {
    const pipeline = cliFor(await reader("pipeline", ["skyhook.nvidia.com"], ["skyhooks"]));
    expect(await pipeline("wait counted")).toMatchObject({
      code: 0,
      stdout: "skyhook/counted is complete: 4/4 nodes done\n",
    });
    await operator.stop();
    await client.patch(SKYHOOKS, { name: "counted" }, { spec: { packages: { extra: pkg() } } });
    const waiting = start(slipwayCommand("wait counted -o json"), { env: { KUBECONFIG: viewer.kubeconfig } });
    await expect
      .poll(() => waiting.seen.stderr)
      .toContain("is pending: 0/4 nodes done. The operator has not seen generation 2");
    expect((await pipeline("wait skyhook/counted --timeout 1s")).code).toBe(3);
    expect((await pipeline("wait grown")).code).toBe(0);

    await operator.restart();
    const { code, stdout } = await waiting.ended;
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, result: "complete", done: 4 });
    expect(fleet.runs.filter((run) => run.package === "extra" && run.stage === "config")).toHaveLength(4);
  });

  test("why leads from a waiting node to the PDB, and status --watch follows along", async () => {
    const watching = start(slipwayCommand("status --watch"), { env: { KUBECONFIG: viewer.kubeconfig } });
    await applyObjects(client, [TRAINING[1]]);
    await applyObjects(client, [skyhook("gpu", { ...TRAINING[0].spec, interruptionBudget: { count: 1 } })]);
    await expect
      .poll(() => watching.seen.stdout)
      .toMatch(/^Needs a person:\n {2}The drain of gpu-0 is blocked by PDB ml\/trainer.*\n {4}Nodes: gpu-0, gpu-1\n/m);
    const spec = { nodeName: "gpu-1", requester: "admin", reason: "firmware" };
    await client.create(CLAIMS, { metadata: { name: "firmware" }, spec });
    await expect.poll(() => watching.seen.stdout).toMatch(/^gpu +DomainFull +1 +1 +<none> +gpu-0$/m);
    expect(watching.seen.stdout).toMatch(/^skyhook\/racked +complete +█{20} +4\/4 /m);

    const { stdout } = await cli("why gpu-1");
    expect(stdout).toMatch(/its limit of 1, with gpu-0\n.*\n.*blocked by PDB ml\/trainer, which needs 1 .*\(since \d/);
    expect(stdout).toMatch(/\nWhat to do: .*kubectl edit pdb trainer -n ml\n$/);
    expect(await cli("why skyhook/gpu")).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^skyhook\/gpu is blocked: 0\/2 .*\n\ngpu-0: blocked\n.*kubectl edit pdb trainer/s),
    });
    await expect
      .poll(async () => (await client.get(SKYHOOKS, { name: "gpu" })).status.progress)
      .toMatchObject({ state: "blocked", working: 0, blocked: 1 });

    // As it is read in a large fleet.
    const { steps, todo } = JSON.parse((await cli("why gpu-1 -o json")).stdout);
    await expect
      .poll(async () => {
        const source = await excerptSource(client, { namespace: "skyhook", aboutNode: "gpu-1", smallFleet: 0 });
        const { view, answer } = (await whyFromExcerpt(source, "gpu-1", Date.now())) ?? {};
        return { read: view?.nodes.size, steps: answer?.steps, todo: answer?.todo };
      })
      .toEqual({ read: 2, steps, todo });

    const nodesOnly = await cliFor(await reader("nodes-only", [""], ["nodes"]))("why gpu-0");
    expect(nodesOnly.stdout).toMatch(/Who holds it, and why, is unknown.*\n\nWhat to do: No advice/);

    const renewTime = "2020-01-01T00:00:00.000000Z";
    const lease = { namespace: "skyhook", name: LEASE_NAME };
    await client.create(LEASES, {
      metadata: lease,
      spec: { holderIdentity: "gone", leaseDurationSeconds: 15, renewTime },
    });
    expect((await cli("status")).stdout).toMatch(/^Needs a person:\n {2}No operator is leading/);
    // The timeout grows until it leaves the time to read the cluster.
    let seconds = 0;
    await expect
      .poll(() => cli(`wait gpu --fail-fast --timeout ${++seconds}s`))
      .toMatchObject({ code: 3, stderr: expect.stringMatching(/timed out.*No operator is leading/) });
    await client.delete(LEASES, lease);

    // A blocked drain may free itself, so it does not end the wait.
    const waiting = start(slipwayCommand("wait gpu --fail-fast -o json"), { env: { KUBECONFIG: viewer.kubeconfig } });
    await expect.poll(() => waiting.seen.stderr).toContain("skyhook/gpu is");
    await client.delete(SKYHOOKS, { name: "gpu" });
    const ended = await waiting.ended;
    expect([ended.code, JSON.parse(ended.stdout).result]).toEqual([2, "deleted"]);
  });
});
