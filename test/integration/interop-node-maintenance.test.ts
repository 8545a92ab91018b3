import { afterAll, afterEach, beforeEach, expect, onTestFinished, test } from "vitest";
import { findCondition } from "../../src/kube/api/conditions.ts";
import { DEPLOYMENTS, PODS } from "../../src/kube/api/objects.ts";
import { KubeClient } from "../../src/kube/client.ts";
import { ignoring } from "../../src/kube/errors.ts";
import { CLAIMS } from "../../src/maintenance/api/claim.ts";
import { configurationsOf, webhooksOf } from "../../src/operator/install.ts";
import { readSettings } from "../../src/operator/settings.ts";
import { applyObjects } from "../../src/sandbox/install.ts";
import { cliFor } from "../support/cli.ts";
import { GUARDED_OWNERS, kubectl, minorVersionOf, useCluster } from "../support/cluster.ts";
import { dashboardOn } from "../support/dashboard.ts";
import {
  configureNic,
  drainForSriov,
  MAINTENANCES,
  SHARED_PREFIX,
  upgradeDriver,
} from "../support/interop/node-maintenance-clients.ts";
import { PDBS, useLedger, useLedgerOperator, watchMostCordoned } from "../support/ledger.ts";
import { OPERATOR_NAMESPACE } from "../support/operator.ts";
import { userWho } from "../support/users.ts";
import { routeWebhookService } from "../support/webhook-service.ts";

const ENV = { MODULES: "maintenance", INTEROP_ADAPTERS: "node-maintenance", ENABLE_WEBHOOKS: "true" };
const GROUP = "maintenance.nvidia.com";
const FINALIZER = `${GROUP}/finalizer`;
const INITIAL_STATE = `${GROUP}/node-initial-state.unschedulable`;
const RBAC = "rbac.authorization.k8s.io";

const cluster = await useCluster({ ...GUARDED_OWNERS, controllerManager: true, namespaces: ["nic"] });
const { client } = cluster;
const cli = cliFor(cluster);
const operator = await useLedgerOperator(cluster, { env: ENV });
const service = await routeWebhookService(client, configurationsOf(webhooksOf(readSettings(ENV).modules)));
afterAll(() => service.close());
const { fleet, pod, pods, cordoned, ...ledger } = useLedger(cluster);

const WRITE = ["get", "list", "watch", "create", "patch", "delete"];
const netop = new KubeClient(
  (
    await userWho(
      cluster,
      "netop",
      { apiGroups: [GROUP], resources: ["nodemaintenances", "nodemaintenances/status"], verbs: WRITE },
      { apiGroups: [""], resources: ["nodes"], verbs: ["patch"] },
    )
  ).connection,
);

const keyFor = (name) => ({ namespace: "default", name });
const get = (name) => client.get(MAINTENANCES, keyFor(name));
const remove = (name) => client.delete(MAINTENANCES, keyFor(name));
const edit = (name, spec) => client.patch(MAINTENANCES, keyFor(name), { spec });
const ask = (nodeName, spec = {}, { name = nodeName, by = netop, dryRun = false, ...metadata } = {}) =>
  by.create(
    MAINTENANCES,
    { metadata: { ...keyFor(name), ...metadata }, spec: { requestorID: "test.example", nodeName, ...spec } },
    { dryRun },
  );

/** `Reason: message`, or `gone`. */
async function state(name) {
  const object = await client.find(MAINTENANCES, keyFor(name));
  const ready = findCondition(object?.status?.conditions, "Ready");
  return object ? `${ready?.reason}: ${ready?.message}` : "gone";
}
const reaches = (name, wanted) => expect.poll(() => state(name), { message: name }).toMatch(wanted);
const claims = async () => (await client.list(CLAIMS)).map(({ spec }) => spec);
const allReturn = async () => {
  await expect.poll(claims).toEqual([]);
  expect(await cordoned()).toEqual([]);
};

function setCondition(name, type, status, reason, by = client) {
  const condition = { type, status, reason, message: "", lastTransitionTime: "2026-01-01T00:00:00Z" };
  const write = async () => {
    const { metadata, status: stored } = await get(name);
    const conditions = [...(stored?.conditions ?? []).filter((each) => each.type !== type), condition];
    return by.replaceStatus(MAINTENANCES, metadata, { ...stored, conditions }).catch(ignoring(409));
  };
  return write().then((written) => written ?? setCondition(name, type, status, reason, by));
}

async function connectWebhooks() {
  service.ports.splice(0, Infinity, await operator.port("WEBHOOK_PORT"));
  await expect.poll(() => ask("nowhere", {}, { dryRun: true }).catch(String)).toContain("there is no Node nowhere");
}
beforeEach(connectWebhooks);

/** Work that has begun once `begun` resolves, and lasts until `end` is called. */
function heldWork() {
  const gates = {};
  const [begun, ended] = ["begin", "end"].map((name) => new Promise((resolve) => (gates[name] = resolve)));
  return { begun, end: gates.end, work: () => (gates.begin(), ended) };
}

afterEach(async () => {
  for (const { metadata } of await client.list(MAINTENANCES))
    await client.delete(MAINTENANCES, metadata).catch(ignoring(404));
  await expect.poll(() => client.list(MAINTENANCES)).toEqual([]);
});

test("the three clients ask for every node at once, and each works alone on a drained node, within the budget", async () => {
  const names = ["a", "b", "c", "d"];
  await fleet.add(...names);
  await ledger.budget({ maxUnavailable: 2 });
  await Promise.all(names.map((name) => pod(name, `web-${name}`)));
  const mostCordoned = await watchMostCordoned(cluster);
  const seen = [];
  const work = async (node) => {
    const atWork = (await claims()).filter(
      ({ nodeName, started, outcome }) => nodeName === node && started && !outcome,
    );
    seen.push([await pods(node), (await cordoned()).includes(node), atWork.length]);
  };
  const first = heldWork();
  const upgrade = upgradeDriver(netop, "a", { work: first.work });
  await first.begun;
  const others = names.flatMap((name) => [
    drainForSriov(netop, name, { work }),
    configureNic(netop, name, { work, namespace: "nic" }),
  ]);
  await reaches("nvidia-operator-a", /^Cordon: .*has the turn/);
  await operator.restart();
  await connectWebhooks();
  first.end();

  expect(await upgrade).toBe("upgrade-done");
  await Promise.all(others);
  expect(seen).toEqual(Array(8).fill([[], true, 1]));
  await allReturn();
  expect(mostCordoned()).toBeLessThanOrEqual(2);
  await expect.poll(() => client.list(MAINTENANCES)).toEqual([]);
  expect((await cli("history a")).stdout).toMatch(/netop .*NodeMaintenance default\/network-operator-a of nvidia.doca/);
});

test("an object passes every reason, evicts only what it names, and leaves a full drain to do the rest", async () => {
  await fleet.add("a");
  const resources = { limits: { "nvidia.com/rdma_shared": "1" } };
  const rdma = { spec: { containers: [{ name: "main", image: "example.invalid/main", resources }] } };
  await Promise.all([
    pod("a", "rdma", rdma),
    pod("a", "skipped", { ...rdma, labels: { skip: "true" } }),
    pod("a", "job", { labels: { job: "x" } }),
  ]);
  const made = await ask("a", {
    waitForPodCompletion: { podSelector: "job in (x, y)" },
    drainSpec: { podSelector: "skip!=true", podEvictionFilters: [{ byResourceNameRegex: "nvidia.com/rdma*" }] },
  });
  expect(made.spec).toMatchObject({
    cordon: true,
    waitForPodCompletion: { timeoutSeconds: 0 },
    drainSpec: { force: false, deleteEmptyDir: false, timeoutSeconds: 300 },
  });
  await reaches("a", /^WaitForPodCompletion: .*default\/job/);
  expect((await get("a")).status.waitForCompletion).toEqual(["default/job"]);
  expect(await pods("a")).toEqual(["job", "rdma", "skipped"]);
  expect((await cli("why a")).stdout).toContain(`kubectl -n default delete nodemaintenances.${GROUP} a`);

  await client.delete(PODS, keyFor("job"));
  await reaches("a", /^Ready/);
  const { metadata, status } = await get("a");
  expect(status.drain).toEqual({ totalPods: 3, evictionPods: 1, drainProgress: 100 });
  expect(metadata).toMatchObject({
    finalizers: [FINALIZER],
    ownerReferences: [{ kind: "Node", uid: (await ledger.node("a")).metadata.uid }],
    annotations: {
      [INITIAL_STATE]: "false",
      [`${GROUP}/wait-pod-completion-start-time`]: expect.stringMatching(/Z$/),
      [`${GROUP}/ready-time`]: expect.stringMatching(/Z$/),
    },
  });
  const reasons = ["Cordon", "Draining", "Pending", "Ready", "Scheduled", "WaitForPodCompletion"];
  await expect
    .poll(async () => [...new Set(await ledger.events(made))].sort())
    .toEqual(reasons.map((reason) => `ConditionChanged: ${reason}`));
  expect(await ledger.conditions("a")).toEqual(["MaintenanceInProgress", "Ready"]);
  const selecting = (await minorVersionOf(cluster)) >= 31 ? ["--field-selector=spec.nodeName=a"] : [];
  const listed = await kubectl(cluster, "get", `nodemaintenances.${GROUP}`, ...selecting);
  expect(JSON.stringify(listed)).toMatch(/a +a +test.example +True +Ready/);
  expect((await cli("claims")).stdout).toMatch(/netop +NodeMaintenance default\/a of test.example/);
  const shown = await dashboardOn(client, "a");
  expect(shown.why).toContain("a is in the hands of netop");
  expect(shown.requesters).toEqual(["netop"]);

  await ledger.claim("a");
  await ledger.reaches("a", "Granted/WaitingForTurn");
  expect(await pods("a")).toEqual(["skipped"]);
  await remove("a");
  await ledger.reaches("a", "Ready/");
  expect(await pods("a")).toEqual([]);
});

test("neither force nor a timeout overrides a protection, and an edit restarts the drain under the same cordon", async () => {
  await fleet.add("p", "q");
  await ledger.budget({ maxUnavailable: 2, protectedPods: [{ selector: { matchLabels: { job: "training" } } }] });
  await Promise.all([
    pod("p", "training", { labels: { job: "training" } }),
    pod("q", "marked", { annotations: { "karpenter.sh/do-not-disrupt": "true" } }),
    pod("q", "guarded", { labels: { app: "db" } }),
    pod("q", "bare", { ownerReferences: [] }),
  ]);
  const selector = { matchLabels: { app: "db" } };
  await client.create(PDBS, { metadata: keyFor("db"), spec: { minAvailable: 1, selector } });
  await expect.poll(async () => (await client.get(PDBS, keyFor("db"))).status.currentHealthy).toBe(1);
  const waitForPodCompletion = { timeoutSeconds: 1 };
  await ask("p", { waitForPodCompletion, drainSpec: { force: true } });
  await ask("q", { waitForPodCompletion, drainSpec: {} });
  await reaches("p", /^Draining: .*training is protected/);
  await reaches("q", /^Draining: .*bare has no controller/);

  await edit("q", { drainSpec: { force: true } });
  await reaches("q", /^Draining: .*guarded .*disruption budget/);
  await expect.poll(() => pods("q")).toEqual(["guarded", "marked"]);
  await expect
    .poll(async () => (await get("q")).status.drain)
    .toMatchObject({ drainProgress: 33, waitForEviction: ["default/guarded", "default/marked"] });
  expect(await pods("p")).toEqual(["training"]);
  const { outages } = JSON.parse((await cli("history q -o json")).stdout);
  expect(outages).toEqual([expect.not.objectContaining({ ending: expect.anything() })]);

  await Promise.all(["p", "q"].map(remove));
  await allReturn();
});

test("a shared object outlasts its deletion until the sharer has finished", async () => {
  await fleet.add("a");
  const [owner, sharer] = [heldWork(), heldWork()];
  const upgrade = upgradeDriver(netop, "a", { prefix: SHARED_PREFIX, work: owner.work });
  await owner.begun;
  const sriov = drainForSriov(netop, "a", { work: sharer.work });
  await sharer.begun;
  owner.end();
  await upgrade;

  await expect
    .poll(async () => (await cli("why a")).stdout)
    .toContain("It is deleted, so wait for nvidia.network-operator-drain-controller");
  expect(await state("nvidia-operator-a")).toMatch(/^Ready/);
  expect(await claims()).toEqual([expect.not.objectContaining({ outcome: expect.anything() })]);
  sharer.end();
  await sriov;
  await reaches("nvidia-operator-a", "gone");
  await allReturn();
});

test("with no budget nodes go one at a time, and a failed or vanished request keeps the place", async () => {
  await fleet.add("a", "b");
  const mostCordoned = await watchMostCordoned(cluster);
  const outcome = async () => (await claims()).find(({ nodeName }) => nodeName === "a")?.outcome;
  await ask("a");
  await reaches("a", /^Ready/);
  await ask("b");
  await reaches("b", /^Pending: .*one at a time/);
  expect((await cli("why b")).stdout).toMatch(/one at a time[^]*a is in the hands of netop/);

  await setCondition("a", "RequestorFailed", "True", "FailedMaintenance");
  await reaches("a", /^RequestorFailed/);
  await expect.poll(outcome).toBe("Failed");
  await setCondition("a", "RequestorFailed", "False", "Recovered");
  await reaches("a", /^Ready/);

  await operator.kill();
  await client.patch(MAINTENANCES, keyFor("a"), { metadata: { finalizers: null } });
  await remove("a");
  await operator.restart();
  await connectWebhooks();
  await expect.poll(outcome).toBe("Failed");
  expect((await cli("release a")).code).toBe(0);
  await reaches("b", /^Ready/);
  expect(mostCordoned()).toBe(1);

  await fleet.remove("b");
  await expect.poll(async () => (await client.find(MAINTENANCES, keyFor("b")))?.metadata.finalizers).toBeUndefined();
});

test("nothing is served beside the real operator, and what it left half-way is taken over", async () => {
  await fleet.add("working", "draining", "deleted", "theirs");
  await ledger.budget({ maxUnavailable: 1 });
  const labels = { app: "rival" };
  const containers = [{ name: "manager", image: "example.invalid/mellanox/maintenance-operator:v0.3.0" }];
  const template = { metadata: { labels }, spec: { containers } };
  const rival = keyFor("rival");
  await client.create(DEPLOYMENTS, { metadata: rival, spec: { selector: { matchLabels: labels }, template } });
  onTestFinished(() => client.delete(DEPLOYMENTS, rival).then(() => {}));
  await operator.logged("serving no NodeMaintenance while NVIDIA's operator runs");
  const env = [{ name: "INTEROP_ADAPTERS", value: "node-maintenance" }];
  const ours = { metadata: { labels }, spec: { containers: [{ name: "manager", image: "example.invalid/x", env }] } };
  await client.create(DEPLOYMENTS, {
    metadata: { namespace: OPERATOR_NAMESPACE, name: "slipway-operator" },
    spec: { replicas: 0, selector: { matchLabels: labels }, template: ours },
  });

  await Promise.all([pod("working", "spared"), pod("draining", "web"), pod("deleted", "kept")]);
  for (const [name, reason] of Object.entries({
    working: "Ready",
    draining: "Draining",
    deleted: "Draining",
    theirs: "Ready",
  })) {
    await ledger.patchNode(name, { spec: { unschedulable: true } });
    const annotations = { [INITIAL_STATE]: String(name === "theirs") };
    await ask(name, { drainSpec: {} }, { annotations, finalizers: [FINALIZER] });
    await setCondition(name, "Ready", reason === "Ready" ? "True" : "False", reason);
  }
  await remove("deleted");
  expect((await cli(`doctor -n ${OPERATOR_NAMESPACE}`)).stdout).toContain("default/rival runs a rival");
  expect(await claims()).toEqual([]);
  expect(await state("working")).toBe("Ready: ");

  await client.patch(DEPLOYMENTS, rival, { spec: { replicas: 0 } });
  await reaches("deleted", "gone");
  await expect.poll(async () => (await claims()).filter(({ started }) => started).length).toBe(2);
  await reaches("draining", /^Pending: Slipway/);
  await expect.poll(cordoned).toEqual(["draining", "theirs", "working"]);
  expect([await pods("working"), await pods("deleted")]).toEqual([["spared"], ["kept"]]);

  await Promise.all(["working", "theirs"].map(remove));
  await expect.poll(async () => (await claims()).length).toBe(1);
  expect(await cordoned()).toEqual(["draining", "theirs"]);
  await ledger.patchNode("theirs", { spec: { unschedulable: false } });
  await reaches("draining", /^Ready/);
  expect(await pods("draining")).toEqual([]);
  await remove("draining");
  await allReturn();
});

test("only a right across the cluster makes a request, and bad input is refused by its field", async () => {
  await fleet.add("a");
  await ledger.budget({ maxUnavailable: 0 });
  const refusal = (...request) => ask(...request).then(() => "allowed", String);
  const inDefault = { apiVersion: `${RBAC}/v1`, metadata: keyFor("tenant") };
  await applyObjects(client, [
    { ...inDefault, kind: "Role", rules: [{ apiGroups: ["*"], resources: ["*"], verbs: ["*"] }] },
    {
      ...inDefault,
      kind: "RoleBinding",
      roleRef: { apiGroup: RBAC, kind: "Role", name: "tenant" },
      subjects: [{ apiGroup: RBAC, kind: "User", name: "tenant" }],
    },
  ]);
  const tenant = new KubeClient((await cluster.asUser("tenant")).connection);
  await expect.poll(() => refusal("a", {}, { by: tenant, dryRun: true })).toContain("in all namespaces");

  const creator = { "slipway.dev/created-by": "somebody-else" };
  const made = await ask("a", {}, { annotations: creator });
  expect(made.metadata.annotations).toEqual({ "slipway.dev/created-by": "netop" });
  await expect(netop.patch(MAINTENANCES, keyFor("a"), { metadata: { annotations: creator } })).rejects.toThrow(
    "cannot be changed",
  );
  await expect(tenant.delete(MAINTENANCES, keyFor("a"))).rejects.toThrow("in all namespaces");
  await expect(tenant.patch(MAINTENANCES, keyFor("a"), { spec: { drainSpec: {} } })).rejects.toThrow(
    "in all namespaces",
  );
  await expect(edit("a", { nodeName: "b" })).rejects.toThrow("spec.nodeName");
  await expect(edit("a", { drainSpec: { podSelector: "a>1" } })).rejects.toThrow("spec.drainSpec.podSelector");
  expect(await refusal("a", { requestorID: "no_way" }, { name: "bad" })).toContain("spec.requestorID");

  const { connection } = await userWho(
    cluster,
    "requestor",
    { apiGroups: [GROUP], resources: ["nodemaintenances", "nodemaintenances/status"], verbs: WRITE },
    { apiGroups: ["slipway.dev"], resources: ["maintenanceclaims"], verbs: WRITE },
  );
  const requestor = new KubeClient(connection);
  await reaches("a", /^Pending/);
  await expect
    .poll(() => setCondition("a", "RequestorFailed", "False", "Fine", requestor).catch(String))
    .toHaveProperty("status");
  await expect(setCondition("a", "Ready", "True", "Ready", requestor)).rejects.toThrow("only the operator sets");
  const metadata = { name: "mine", labels: { "slipway.dev/node-maintenance": made.metadata.uid } };
  await expect(requestor.create(CLAIMS, { metadata, spec: { nodeName: "a", requester: "requestor" } })).rejects.toThrow(
    "only the operator sets the label",
  );
});

test("switching the adapter off withdraws the claims that wait, and keeps the node that is worked on", async () => {
  await fleet.add("a", "b");
  await ledger.budget({ maxUnavailable: 1 });
  await ask("a");
  await reaches("a", /^Ready/);
  await ask("b");
  await reaches("b", /^Pending/);
  await operator.restart({ INTEROP_ADAPTERS: "" });
  service.ports.splice(0, Infinity, await operator.port("WEBHOOK_PORT"));
  await expect.poll(claims).toMatchObject([{ nodeName: "a", started: true }]);
  expect(await cordoned()).toEqual(["a"]);
  await client.delete(DEPLOYMENTS, { namespace: OPERATOR_NAMESPACE, name: "slipway-operator" }).catch(ignoring(404));
  expect((await cli(`doctor -n ${OPERATOR_NAMESPACE}`)).stdout).toContain("has left 1 claim");
  await client.patch(MAINTENANCES, keyFor("a"), { metadata: { finalizers: null } });
});
