import { randomUUID } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { customResourceDefinition, DEFINITIONS } from "../../src/kube/api/custom-kind.ts";
import { DEPLOYMENTS, NODES, SECRETS } from "../../src/kube/api/objects.ts";
import { toYamlDocuments } from "../../src/kube/yaml.ts";
import { FIRMWARE_COMPONENTS } from "../../src/metal/api/firmware-components.ts";
import { HOSTS } from "../../src/metal/api/host.ts";
import { FINALIZERS } from "../../src/metal/api/keys.ts";
import { UPDATE_POLICIES } from "../../src/metal/api/update-policy.ts";
import { metalModule } from "../../src/metal/module.ts";
import { metal3Status } from "../../src/metal/plan/world.fixtures.ts";
import { configurationsOf, OPERATOR_NAME, webhooksOf } from "../../src/operator/install.ts";
import { selectModules } from "../../src/operator/modules.ts";
import { startEmulator } from "../redfish/emulator.ts";
import { cliFor } from "../support/cli.ts";
import { GUARDED_OWNERS, kubectl, useCluster, useFleet } from "../support/cluster.ts";
import { createAsAnother, followGuide, shellBlocksOf } from "../support/guide.ts";
import { REPOSITORY } from "../support/helm.ts";
import { eventually, watchHosts } from "../support/hosts.ts";
import { launchOperator, OPERATOR_NAMESPACE } from "../support/operator.ts";
import { ScriptedMachine } from "../support/scripted-machine.ts";
import { routeWebhookService } from "../support/webhook-service.ts";

const [OLD, namespace] = ["baremetal-operator-system", "metal3"];
const cluster = await useCluster({ ...GUARDED_OWNERS, namespaces: [OLD, namespace] });
const { client } = cluster;
const fleet = useFleet(cluster);
const cli = cliFor(cluster);
const [preview, ...takeover] = await shellBlocksOf("docs/how-to/migrate-from-metal3.md");

const imageOf = (version) => ({ url: `https://images.example.com/${version}.raw`, checksum: "a".repeat(64) });
const storage = [
  { name: "/dev/sda", serialNumber: "S1", sizeBytes: 480 * 2 ** 30 },
  { name: "/dev/sdb", serialNumber: "S2", sizeBytes: 960 * 2 ** 30 },
];
const bmcs = {};
const files = {};
let operator, route;
afterAll(() => Promise.all([operator?.stop(), route?.close(), ...Object.values(bmcs).map((bmc) => bmc.stop())]));

/** A running machine that Metal3 installed. */
async function addHost(name, more = {}) {
  const machine = new ScriptedMachine(cluster.folder, "", true);
  const bmc = await startEmulator({ systems: [{ machine, macs: [machine.mac] }] });
  bmcs[name] = bmc;
  bmc.system.uuid = randomUUID();
  const { username, password } = bmc;
  await client.create(SECRETS, { metadata: { namespace, name }, stringData: { username, password } });
  const spec = { online: true, image: imageOf(1), bmc: { address: bmc.address(), credentialsName: name }, ...more };
  files[name] = { apiVersion: HOSTS.apiVersion, kind: HOSTS.kind, metadata: { namespace, name }, spec };
  const { metadata } = await client.create(HOSTS, {
    metadata: { namespace, name, finalizers: [FINALIZERS.host] },
    spec,
  });
  const recorded = { hardware: { storage }, lastUpdated: metadata.creationTimestamp };
  await client.replaceStatus(HOSTS, metadata, metal3Status("provisioned", recorded, { image: imageOf(1) }));
}

function metal3Crds() {
  const definitions = structuredClone(metalModule.kinds.map(customResourceDefinition));
  for (const { spec } of definitions) {
    spec.versions[0].schema.openAPIV3Schema = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
    delete spec.versions[0].selectableFields;
  }
  return definitions;
}

await createAsAnother(cluster, metal3Crds());
await kubectl(cluster, "wait", "--for=condition=Established", "--all", "crd");
const handle = await watchHosts(cluster);

beforeAll(async () => {
  await addHost("gpu-07");
  await addHost("gpu-08", { online: false });
  await addHost("gpu-09", { image: imageOf(2) });
  // An image that Metal3 would have flashed at the next reboot.
  const metadata = { namespace, name: "gpu-07" };
  await client.create(UPDATE_POLICIES, { metadata, spec: { firmwareUpdates: "onReboot" } });
  const updates = [{ component: "bios", url: "https://images.example.com/bios.bin" }];
  const components = await client.create(FIRMWARE_COMPONENTS, { metadata, spec: { updates } });
  await client.replaceStatus(FIRMWARE_COMPONENTS, components.metadata, {
    components: [{ component: "bios", initialVersion: "1.0" }],
  });
  await fleet.add("gpu-07");
  await fleet.add("gpu-08");
  const labels = { app: "old" };
  // It answers nobody, so while it is there no host can be written.
  const webhook = {
    name: "baremetalhost.metal3.io",
    rules: [{ apiGroups: ["metal3.io"], apiVersions: ["*"], resources: [HOSTS.plural], operations: ["*"] }],
    clientConfig: { service: { namespace: OLD, name: "baremetal-operator-webhook-service" } },
    sideEffects: "None",
    admissionReviewVersions: ["v1"],
  };
  await createAsAnother(cluster, [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { namespace: OLD, name: "baremetal-operator-controller-manager" },
      spec: {
        selector: { matchLabels: labels },
        template: { metadata: { labels }, spec: { containers: [{ name: "manager", image: "example.invalid/old" }] } },
      },
    },
    {
      apiVersion: "admissionregistration.k8s.io/v1",
      kind: "ValidatingWebhookConfiguration",
      metadata: { name: "baremetal-operator-validating-webhook-configuration" },
      webhooks: [webhook],
    },
  ]);
  await mkdir(join(cluster.folder, "hosts"));
});

async function fileOf(path, ...objects) {
  await writeFile(join(cluster.folder, path), toYamlDocuments(objects));
  return join(cluster.folder, path);
}

const deeds = (actions) =>
  actions.map(({ does, disks = [] }) => [does, ...disks.map((disk) => disk.serialNumber)].join(" "));

test("before the takeover, the guide's preview prints what the guide shows, and changes nothing", async () => {
  await fileOf("hosts/gpu-07.yaml", { ...files["gpu-07"], spec: { ...files["gpu-07"].spec, image: imageOf(2) } });
  const stored = () => Promise.all([client.list(HOSTS), client.list(SECRETS, { namespace })]);
  const before = await stored();
  const printed = await followGuide(cluster, [preview]);
  const [, shown] = /^```\n(metal3\/.*?)^```$/ms.exec(await readFile("docs/how-to/migrate-from-metal3.md", "utf8"));
  expect(printed.replace(/(with work to do\.) .*/, "$1 …")).toContain(shown);
  expect(printed).toContain("is installed with metal.nodeNamespaces={metal3}");
  expect(printed).toContain("1 host: 1 powered, 0 inspected, 1 erased, 1 written; 0 untouched, 0 waiting");
  const { hosts } = JSON.parse((await cli(`plan -f ${join(cluster.folder, "hosts")} -o json`)).stdout);
  expect(deeds(hosts[0].actions)).toEqual(["drain", "power", "erase S1 S2", "power", "write S1"]);
  expect([await stored(), Object.values(bmcs).flatMap(({ requests }) => requests)]).toEqual([before, []]);
});

test("a plan takes new hosts with their Secrets, finds a duplicate, and guesses no namespace", async () => {
  const named = (name, more) => ({ ...files["gpu-07"], metadata: { namespace, name }, ...more });
  const file = await fileOf("more.yaml", named("twin"), named("bare", { spec: undefined }));
  const { stdout, stderr } = await cli(`plan -f ${file} examples/metal/host.yaml -o json`);
  expect(stdout, stderr).not.toBe("");
  const rows = JSON.parse(stdout).hosts.map(({ name, actions, waitsFor }) => [name, deeds(actions), waitsFor?.reason]);
  expect(rows).toEqual([
    ["twin", [], "RegistrationError"],
    ["bare", [], "NoBmc"],
    // The example has the name of a Node of this cluster.
    ["gpu-07", [], "NodeInService"],
  ]);
  const refusal = await cli(`plan -f ${await fileOf("lost.yaml", named("", { metadata: { name: "gpu-07" } }))}`);
  expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining("metadata.namespace: is required") });
});

test("the guide takes over from Metal3, and the operator does what the preview said", async () => {
  await followGuide(cluster, takeover, { OLD, HOSTS: namespace, REPO: REPOSITORY });
  expect(await readFile(join(cluster.folder, "metal3-backup.yaml"), "utf8")).toContain("gpu-09");
  expect((await client.list(DEPLOYMENTS, { namespace: OLD })).map(({ spec }) => spec.replicas)).toEqual([0]);

  // What a kubelet and kube-proxy would do for the release, whose rights the operator runs with.
  const { spec } = await client.get(DEPLOYMENTS, { namespace: OPERATOR_NAMESPACE, name: OPERATOR_NAME });
  const deployed = spec.template.spec.containers[0].env.filter(({ name }) => /^(METAL_|MODULES$)/.test(name));
  const env = Object.fromEntries(deployed.map(({ name, value }) => [name, value]));
  route = await routeWebhookService(client, configurationsOf(webhooksOf(selectModules(env.MODULES))));
  operator = await launchOperator(cluster, { env: { ...env, ENABLE_WEBHOOKS: "true", METAL_STEP_INTERVAL: "200ms" } });
  route.ports.push(await operator.port("WEBHOOK_PORT"));

  await handle({ namespace, name: "gpu-07" }).shows({ nodeName: "gpu-07", systemUUID: bmcs["gpu-07"].system.uuid });
  await handle({ namespace, name: "gpu-08" }).shows({ poweredOffSince: expect.any(String) });
  await handle({ namespace, name: "gpu-09" }).reaches("provisioned/TakenOver");
  const changes = Object.values(bmcs).map(({ requests }) => requests.filter(({ method }) => method !== "GET").length);
  expect(changes).toEqual([0, 1, 0]);
  expect((await client.list(NODES)).map((node) => node.spec.unschedulable)).toEqual([undefined, true]);
  expect((await cli("hosts --dry-run")).stdout).toContain("3 hosts: 0 powered, 0 inspected, 0 erased, 0 written");
});

test("an image that Metal3 had yet to flash waits for a person, and doctor says so", async () => {
  await eventually(async () =>
    expect((await client.get(FIRMWARE_COMPONENTS, { namespace, name: "gpu-07" })).status).toMatchObject({
      inheritedUpdates: [{ component: "bios" }],
      components: expect.arrayContaining([{ component: "bios", initialVersion: "1.0", currentVersion: "2.4.1" }]),
    }),
  );
  expect((await cli("doctor")).stdout).toContain("metal3/gpu-07 came with a takeover, restore or move");
});

test("doctor reports hosts whose namespace the settings leave out", async () => {
  const findings = async () => (await cli("doctor")).stdout;
  expect(await findings()).toContain("every BareMetalHost is in a namespace that is served");
  await client.create(HOSTS, { metadata: { namespace: "default", name: "stray" } });
  await operator.restart({ METAL_HOST_NAMESPACES: namespace, METAL_NODE_NAMESPACES: OPERATOR_NAMESPACE });
  route.ports.splice(0, 1, await operator.port("WEBHOOK_PORT"));
  await eventually(async () => expect(await findings()).toMatch(/metal3 has 2 hosts \(gpu-07, gpu-08\) whose Node/));
  expect(await findings()).toContain("the namespace default is not served, and has 1 host (stray)");
});

test("the Cluster API guide labels the CRDs for a move", async () => {
  await followGuide(cluster, await shellBlocksOf("docs/how-to/use-cluster-api.md"));
  const { output } = await kubectl(
    cluster,
    "get",
    "crd",
    "-l",
    "clusterctl.cluster.x-k8s.io/move-hierarchy",
    "-o",
    "name",
  );
  expect(output).toContain("baremetalhosts.metal3.io");
});

test("under a CRD that would drop its safeguards, a restored host is not even given a status", async () => {
  const [crd, key] = [{ name: "baremetalhosts.metal3.io" }, { namespace, name: "restored" }];
  const path = "/spec/versions/0/schema/openAPIV3Schema/properties/status/properties/hostUID";
  const keepsField = (wanted) =>
    eventually(async () => {
      const tried = await client.patch(
        HOSTS,
        { namespace, name: "gpu-07" },
        {},
        { subresource: "status", dryRun: true },
      );
      expect("hostUID" in tried.status).toBe(wanted);
    });
  await client.patch(DEFINITIONS, crd, [{ op: "remove", path }], { type: "json" });
  await keepsField(false);
  await client.create(HOSTS, { metadata: { ...key, labels: { "velero.io/restore-name": "monday" } } });
  const host = handle(key);
  await eventually(async () => expect(await host.events()).toContain("CrdOutOfDate"));
  expect(await host.status()).toBeUndefined();

  await client.patch(DEFINITIONS, crd, [{ op: "add", path, value: { type: "string" } }], { type: "json" });
  await keepsField(true);
  await host.shows({ safeguards: [{ reason: "EarlierLife" }] });
});
