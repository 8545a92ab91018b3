import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { AGENT_SERVICE_CONFIGS } from "../../src/discovery/api/service-config.ts";
import { DUTY_NAMES } from "../../src/fleet/api/duties.ts";
import { DAEMON_SETS, DEPLOYMENTS, PODS, STATEFUL_SETS, VOLUME_CLAIMS } from "../../src/kube/api/objects.ts";
import { LEASES } from "../../src/kube/election.ts";
import { toYamlDocuments } from "../../src/kube/yaml.ts";
import { NMSTATES } from "../../src/network/api/nmstate.ts";
import { configurationsOf, LEASE_NAME, webhooksOf } from "../../src/operator/install.ts";
import { MODULES } from "../../src/operator/modules.ts";
import { REPAIR_POLICIES } from "../../src/repair/api/policy.ts";
import { findPrograms } from "../../src/sandbox/programs.ts";
import { cliFor, run } from "../support/cli.ts";
import { GUARDED_OWNERS, kubectl, minorVersionOf, useCluster, useFleet } from "../support/cluster.ts";
import { chartWith, helm, REPOSITORY, renderWith } from "../support/helm.ts";
import { NETWORK_ENV } from "../support/network.ts";
import { launchOperator } from "../support/operator.ts";
import { routeWebhookService } from "../support/webhook-service.ts";

// The tests follow one installation with every module through its life, in order.
const namespace = "skyhook";
const cluster = await useCluster({ ...GUARDED_OWNERS, controllerManager: true, namespaces: [namespace, "web"] });
const { client } = cluster;
await useFleet(cluster, { scheduler: true }).add("a");

const EVERYTHING = [
  ...MODULES.map(({ name }) => `modules.${name}=true`),
  ...DUTY_NAMES.map((name) => `fleet.${name}=true`),
  "fleet.applyNamespaces={web}",
  "metrics.secure=true",
  "metal.address=192.0.2.5",
];

async function release(...args) {
  const { code, stderr } = await helm(`--kubeconfig=${cluster.kubeconfig}`, ...args);
  expect(code, stderr).toBe(0);
}
async function control(...args) {
  const { exitCode, output } = await kubectl(cluster, `--namespace=${namespace}`, ...args);
  expect(exitCode, output).toBe(0);
  return output;
}
const doctor = async () => JSON.parse((await cliFor(cluster)("doctor -o json")).stdout);
const names = async (resource) => (await client.list(resource, { namespace })).map(({ metadata }) => metadata.name);
const workloads = async () => (await Promise.all([DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS].map(names))).flat();
const ALL_WORKLOADS = ["slipway-network-agent", "assisted-service", "slipway-operator", "assisted-image-service"];

let operator;
afterAll(() => operator?.stop());

test("the cluster stores all that the chart says, so a second apply changes nothing", async () => {
  await release("install", "slipway", ...chartWith(...EVERYTHING));
  const modules = MODULES.map(({ name }) => name).join();
  const env = {
    ...NETWORK_ENV,
    MODULES: modules,
    ENABLE_WEBHOOKS: "true",
    OPERATOR_IMAGE: `${REPOSITORY}/operator:v1`,
  };
  operator = await launchOperator(cluster, { env });
  await operator.ready();
  const objects = await renderWith([`--kube-version=1.${await minorVersionOf(cluster)}.0`], EVERYTHING);
  const file = join(cluster.folder, "rendered.yaml");
  writeFileSync(file, toYamlDocuments(objects));
  const { kubectl: program } = await findPrograms(["kubectl"]);
  const storedObjects = async () => {
    const { stdout } = await run([
      program,
      `--kubeconfig=${cluster.kubeconfig}`,
      `--cache-dir=${cluster.folder}/cache`,
      "get",
      "-f",
      file,
      "-o=json",
    ]);
    // The controllers move these on by themselves.
    const moving = { resourceVersion: undefined, managedFields: undefined };
    return JSON.parse(stdout).items.map((each) => ({ ...each, metadata: { ...each.metadata, ...moving }, status: {} }));
  };
  const stored = await storedObjects();
  expect(stored).toMatchObject(objects);

  await release("upgrade", "slipway", ...chartWith(...EVERYTHING));
  expect(await storedObjects()).toEqual(stored);
  const diff = await kubectl(cluster, "diff", "--server-side", "--field-manager=gitops", "-f", file);
  expect(diff).toMatchObject({ exitCode: 0, output: "" });
});

test("doctor finds nothing wrong while every module runs its pods", async () => {
  const service = await routeWebhookService(client, configurationsOf(webhooksOf(MODULES)));
  service.ports.push(await operator.port("WEBHOOK_PORT"));
  onTestFinished(() => service.close());
  await client.create(NMSTATES, { metadata: { name: "nmstate" }, spec: {} });
  await client.create(AGENT_SERVICE_CONFIGS, parse(readFileSync("examples/discovery/service-config.yaml", "utf8")));
  await expect.poll(workloads).toEqual(ALL_WORKLOADS);
  // The replicas' pods are stand-ins, which take no Lease.
  const replica = async () => (await names(PODS)).find((name) => name.startsWith("slipway-operator"));
  await expect.poll(replica).toBeDefined();
  const holderIdentity = `${await replica()}_1`;
  await client.apply(LEASES, { metadata: { namespace, name: LEASE_NAME }, spec: { holderIdentity } });

  await expect.poll(async () => (await doctor()).filter(({ result }) => result !== "ok")).toEqual([]);

  const rules = [{ name: "gpu", condition: { type: "Gpu.*Watch" }, ladder: [] }];
  const policy = { metadata: { name: "gpus" }, spec: { rules } };
  await expect
    .poll(() => client.create(REPAIR_POLICIES, policy, { dryRun: true }).catch(({ message }) => message))
    .toContain("is no regular expression");
});

test("doctor names the account that lacks a right", async () => {
  await control("delete", "clusterrolebinding", "slipway-network-agent");
  await control("delete", "rolebinding", "slipway-fleet-apply", "--namespace=web");

  expect((await doctor()).filter(({ check }) => check === "RBAC").map(({ message }) => message)).toEqual([
    expect.stringMatching(/:slipway-operator may not .* in web/),
    expect.stringMatching(/:slipway-network-agent may not .*nodenetworkstates/),
  ]);
});

test("the agents come back when their ServiceAccount is made anew", async () => {
  const agents = () => client.find(DAEMON_SETS, { namespace, name: "slipway-network-agent" });
  await control("delete", "serviceaccount", "slipway-network-agent");
  await expect.poll(agents).toBeUndefined();
  await control("create", "serviceaccount", "slipway-network-agent");
  await expect.poll(agents).toBeDefined();
});

test("agents that an earlier release left under the NMState pass to their ServiceAccount, with no restart", async () => {
  const key = { namespace, name: "slipway-network-agent" };
  await operator.stop();
  const { metadata, spec } = await client.get(DAEMON_SETS, key);
  const { name, uid } = (await client.get(NMSTATES, { name: "nmstate" })).metadata;
  const ownerReferences = [{ apiVersion: NMSTATES.apiVersion, kind: NMSTATES.kind, name, uid, controller: true }];
  await client.apply(DAEMON_SETS, { metadata: { ...key, labels: metadata.labels, ownerReferences }, spec });
  await operator.restart();

  await expect
    .poll(async () => (await client.get(DAEMON_SETS, key)).metadata)
    .toMatchObject({
      uid: metadata.uid,
      generation: metadata.generation,
      ownerReferences: [{ kind: "ServiceAccount" }],
    });
});

test("with no operator running, a module's pods go when it is switched off, and all go with helm uninstall", async () => {
  await operator.stop();
  const volumes = await names(VOLUME_CLAIMS);
  expect(volumes).toContain("postgres");

  await release("upgrade", "slipway", ...chartWith("modules.network=true"), "--force-conflicts", "--take-ownership");
  await expect.poll(workloads).toEqual(["slipway-network-agent", "slipway-operator"]);
  await release("uninstall", "slipway");
  await expect.poll(async () => [await workloads(), await names(PODS)]).toEqual([[], []]);

  expect(await names(VOLUME_CLAIMS)).toEqual(expect.arrayContaining(volumes));
  expect(await client.list(NMSTATES)).toHaveLength(1);
});
