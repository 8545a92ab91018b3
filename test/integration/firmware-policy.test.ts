import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { findCondition } from "../../src/kube/api/conditions.ts";
import { NODES, PODS } from "../../src/kube/api/objects.ts";
import { KubeClient } from "../../src/kube/client.ts";
import { BUDGETS } from "../../src/maintenance/api/budget.ts";
import { CLAIMS } from "../../src/maintenance/api/claim.ts";
import { HISTORIES } from "../../src/maintenance/api/history.ts";
import { FIRMWARE_COMPONENTS } from "../../src/metal/api/firmware-components.ts";
import { FIRMWARE_POLICIES, RETRY_ANNOTATION } from "../../src/metal/api/firmware-policy.ts";
import { FIRMWARE_REQUEST } from "../../src/metal/api/servicing.ts";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { firmwareImage } from "../redfish/firmware-image.ts";
import { launch, slipwayCommand } from "../support/cli.ts";
import { useCluster, useFleet } from "../support/cluster.ts";
import { eventually, useHosts } from "../support/hosts.ts";
import { metric, pkg, REBOOT } from "../support/rollouts.ts";
import { userWho } from "../support/users.ts";
import { createWorkload } from "../support/workloads.ts";
import { flashingCases } from "./metal/flashing.cases.ts";

const cluster = await useCluster();
const { client } = cluster;
const fleet = useFleet(cluster);
/** Unlike `cliFor`, it works in tests that run side by side. */
function cli(line, { input = "" } = {}) {
  const { child, ended } = launch(slipwayCommand(line), { env: { KUBECONFIG: cluster.kubeconfig } });
  child.stdin.end(input);
  return ended;
}
const metal = await useHosts(cluster, {
  MODULES: "metal,packages",
  METAL_NODE_NAMESPACES: "default",
  METAL_STEP_INTERVAL: "20ms",
});

const images = new Map();
const origin = createServer(({ url }, response) => response.end(images.get(url)));
await once(origin.listen(0, "127.0.0.1"), "listening");
afterAll(() => void origin.close());

let operator;
beforeAll(async () => {
  operator = await metal.addReplica();
});

/** The components of one image. */
function bundle(versions) {
  const [path, image] = [`/${images.size}.bin?signature=hunter2`, firmwareImage(versions)];
  images.set(path, image);
  const url = `http://127.0.0.1:${origin.address().port}${path}`;
  const checksum = createHash("sha256").update(image).digest("hex");
  return Object.entries(versions).map(([name, version]) => ({ name, version, url, checksum }));
}

/** It selects the hosts of the pool of its name. */
const policyOf = (name, components, more = {}) => ({
  apiVersion: FIRMWARE_POLICIES.apiVersion,
  kind: FIRMWARE_POLICIES.kind,
  metadata: { namespace: "default", name },
  spec: {
    hostSelector: { matchLabels: { pool: name } },
    vendor: "slipway",
    model: "Emulated Server",
    components,
    ...more,
  },
});

const statusOf = async (name) => (await client.get(FIRMWARE_POLICIES, { namespace: "default", name })).status;
const reaches = (name, reason, counts = {}) =>
  eventually(async () => {
    const status = await statusOf(name);
    const ready = findCondition(status.conditions, "Ready");
    expect({ reason: ready?.reason, ...status }, ready?.message).toMatchObject({ reason, ...counts });
  });
const claimsOn = async (name) => (await client.list(CLAIMS)).filter(({ spec }) => spec.nodeName === name);
const outagesOf = async (name) => (await client.find(HISTORIES, { name }))?.spec.outages ?? [];
const isCordoned = async (name) => (await client.get(NODES, { name })).spec.unschedulable ?? false;

const labelsOf = (name) => ({ pool: name.split("-")[0] });

/** By name, what to do to each one's firmware first. Nodes are made in this order, since the oldest goes first. */
async function servingHosts(machines) {
  for (const name of Object.keys(machines)) await fleet.add({ name, labels: labelsOf(name) });
  return Promise.all(Object.entries(machines).map(([name, before]) => servingHost(name, before)));
}

/** A running machine of the pool that its name begins with. Its Node has a pod, and goes down and comes up with it. */
async function servingHost(name, before) {
  await createWorkload(client, name, `on-${name}`);
  const host = await metal.host(name, {
    externallyProvisioned: true,
    on: true,
    metadata: { labels: labelsOf(name) },
    before: ({ bmc }) => before(bmc.firmware),
  });
  await host.shows({ nodeName: name, provisioning: { state: "externally provisioned" } });
  await eventually(async () =>
    expect((await client.get(FIRMWARE_COMPONENTS, host.key)).status.inventory).toBeDefined(),
  );
  let boot;
  host.machine.onPower = (isOn) => (isOn ? boot?.() : void fleet.reboot(name, new Promise((up) => (boot = up))));
  const { firmware } = host.bmc;
  return {
    ...host,
    name,
    firmware,
    flashed: () => firmware.uploads.map(({ versions }) => Object.keys(versions).join("+")),
    isFlashing: () => eventually(() => expect(firmware.state).toBe("flashing")),
    isAsked: async () => FIRMWARE_REQUEST in ((await host.get()).metadata.annotations ?? {}),
  };
}

test("a mistyped checksum costs one node, and stops the policy through a restart, until it is corrected", async () => {
  const [first, second] = await servingHosts({ "typo-1": () => {}, "typo-2": () => {} });
  const [bios] = bundle({ bios: "2.5.0" });
  await client.apply(
    FIRMWARE_POLICIES,
    policyOf("typo", [{ ...bios, checksum: "0".repeat(64) }], { maxUnavailable: 2 }),
  );
  await reaches("typo", "Stopped", { failures: [{ host: "typo-1", reason: "ChecksumMismatch" }] });

  await operator.restart();
  await client.patch(FIRMWARE_POLICIES, { namespace: "default", name: "typo" }, { spec: { maxUnavailable: 3 } });
  await reaches("typo", "Stopped", { observedGeneration: 2, failed: 1, waiting: 1 });
  const [waited, asked] = await Promise.all([cli("wait typo --timeout 2m"), cli("why typo-2")]);
  expect([waited.code, waited.stderr]).toEqual([2, expect.stringContaining("slipway why typo-1")]);
  expect(asked.stdout).toMatch(/has stopped, since it failed on typo-1[^]*slipway firmware retry typo -n default/);
  expect(await metric(operator, 'slipway_firmware_policy_stopped{policy="default/typo"}')).toBe(1);
  expect([await second.isAsked(), await claimsOn("typo-2"), first.flashed()]).toEqual([false, [], []]);
  expect([await first.isAsked(), JSON.stringify(await first.get())]).toEqual([
    true,
    expect.not.stringContaining("hunter2"),
  ]);

  await client.patch(FIRMWARE_POLICIES, { namespace: "default", name: "typo" }, { spec: { components: [bios] } });
  await reaches("typo", "Complete", { current: 2 });
  expect([first.flashed(), second.flashed(), await isCordoned("typo-1")]).toEqual([["bios"], ["bios"], false]);
});

describe.concurrent("each beside the others", () => {
  test("who may not edit the hosts may not write or retry a policy", async () => {
    const writes = { apiGroups: ["slipway.dev"], resources: ["firmwarepolicies"], verbs: ["create", "patch"] };
    const edits = { apiGroups: ["metal3.io"], resources: ["baremetalhosts"], verbs: ["patch"] };
    const users = await Promise.all([
      userWho(cluster, "tenant", writes),
      userWho(cluster, "host-admin", writes, edits),
    ]);
    const [tenant, admin] = users.map(({ connection }) => new KubeClient(connection));
    const policy = policyOf("guarded", bundle({ bios: "2.5.0" }));
    const refusal = 'needs the verb "patch" on baremetalhosts.metal3.io';
    await eventually(() => expect(tenant.create(FIRMWARE_POLICIES, policy, { dryRun: true })).rejects.toThrow(refusal));

    const { metadata } = await eventually(() => admin.create(FIRMWARE_POLICIES, policy));
    const annotate = (annotations) => tenant.patch(FIRMWARE_POLICIES, metadata, { metadata: { annotations } });
    await expect(annotate({ [RETRY_ANNOTATION]: "1" })).rejects.toThrow(refusal);
    expect((await annotate({ note: "harmless" })).metadata.annotations).toEqual({ note: "harmless" });
    await Promise.all([tenant.close(), admin.close()]);
  });

  test("images go in order and in one outage, as planned; a host that matches, or is of another model, is untouched", async () => {
    const versions = { bmc: "2.0", bios: "2.5.0", GPU0: "97" };
    const [old, current, other] = await servingHosts({
      "order-old": () => {},
      "order-current": (firmware) => {
        for (const [name, version] of Object.entries(versions)) firmware.part(name).version = version;
      },
      "order-other": (firmware) => {
        firmware.profile = { ...firmware.profile, model: "Other\u001b[2J" };
      },
    });
    const policy = policyOf("order", [...bundle({ bmc: "2.0" }), ...bundle({ bios: "2.5.0", GPU0: "97" })]);
    const plan = await cli("plan -f -", { input: JSON.stringify(policy) });
    expect(plan.stdout).toContain("FirmwarePolicy default/order (new): selects 3 hosts, and changes 1");
    expect(plan.stdout).toMatch(/order-old\n +cordon and drain\n +bmc 1.0 → 2.0\n[^]*evicts default\/on-order-old/);
    expect(plan.stdout).toContain("would not finish on order-other");

    await client.apply(FIRMWARE_POLICIES, policy);
    await reaches("order", "HostsBlocked", {
      current: 2,
      blockedHosts: [{ host: "order-other", reason: "WrongModel" }],
    });
    expect([old.flashed(), old.firmware.powerCuts]).toEqual([["bmc", "bios+GPU0"], []]);
    await eventually(async () => expect(await outagesOf("order-old")).toHaveLength(1));
    for (const host of [current, other]) {
      expect([host.flashed(), await outagesOf(host.name), await claimsOn(host.name)]).toEqual([[], [], []]);
      expect((await host.get()).metadata.annotations).toBeUndefined();
      expect(await client.list(PODS, { fieldSelector: `spec.nodeName=${host.name}` })).toHaveLength(1);
    }

    const [all, one, history, tab, hosts] = await Promise.all(
      [
        "firmware -l pool=order",
        "firmware show order-old -o json",
        "history order-old",
        "__complete firmware retry or",
        "hosts order-other order-old -o json",
      ].map((line) => cli(line)),
    );
    expect(all.stdout).toMatch(/Slipway Emulated Server: 2 hosts\n.*\n +bios +2.5.0 \(2\)/);
    expect(all.stdout).toMatch(/order-other +order +blocked +its BMC reports/);
    expect(all.stdout).not.toContain("\u001b");
    expect(JSON.parse(one.stdout).components).toContainEqual(expect.objectContaining({ version: "97", wanted: "97" }));
    expect(history.stdout).toMatch(/bios 2.4.1.*2.5.0/);
    expect(tab.stdout).toBe("order\n:4\n");
    expect(JSON.parse(hosts.stdout).map(({ name }) => name)).toEqual(["order-old", "order-other"]);
  });

  test("a failed flash keeps its node out until a retry, and a flash outlives its policy", async () => {
    const [first, second] = await servingHosts({
      "retry-1": (firmware) => firmware.behaviours.add("taskFails"),
      "retry-2": (firmware) => firmware.hold("flashing"),
    });
    const policy = policyOf("retry", bundle({ bios: "2.5.0" }));
    await client.apply(FIRMWARE_POLICIES, policy);
    await reaches("retry", "Stopped", { failures: [{ host: "retry-1", reason: "TaskFailed" }] });
    expect([await isCordoned("retry-1"), await second.isAsked()]).toEqual([true, false]);

    first.firmware.behaviours.delete("taskFails");
    expect((await cli("firmware pause retry -y")).stdout).toBe("firmwarepolicy/retry paused\n");
    expect((await cli("firmware retry retry -y")).stdout).toContain("will be retried once it is resumed");
    await reaches("retry", "Paused");
    expect((await cli("firmware resume retry -y")).stdout).toBe("firmwarepolicy/retry resumed\n");
    await second.isFlashing();
    expect([first.flashed(), await isCordoned("retry-1")]).toEqual([["bios", "bios"], false]);

    await client.delete(FIRMWARE_POLICIES, policy.metadata);
    second.firmware.resume();
    await eventually(async () => expect([await second.isAsked(), await claimsOn("retry-2")]).toEqual([false, []]));
    expect([second.firmware.part("bios").version, second.firmware.powerCuts]).toEqual(["2.5.0", []]);
  });

  test("a policy follows a Skyhook from node to node, so each is drained once", async () => {
    const names = ["share-1", "share-2"];
    const holding = (firmware) => firmware.hold("flashing");
    const hosts = await servingHosts(Object.fromEntries(names.map((name) => [name, holding])));
    const pool = { matchLabels: { pool: "share" } };
    await client.apply(BUDGETS, { metadata: { name: "share" }, spec: { nodeSelector: pool, maxUnavailable: 1 } });
    // Real work takes minutes, so neither may end here before the other has had time to join it.
    const steps = names.map((node) => fleet.runtime.script({ node, stage: "post-interrupt" }, "hang"));
    const spec = { nodeSelectors: pool, interruptionBudget: { count: 1 }, packages: { kernel: pkg(REBOOT) } };
    await Promise.all([
      client.create(SKYHOOKS, { metadata: { name: "kernel" }, spec }),
      client.apply(FIRMWARE_POLICIES, policyOf("share", bundle({ bios: "2.5.0" }))),
    ]);

    for (const left = new Set(names); left.size > 0; ) {
      const shared = await eventually(async () => {
        const granted = (await client.list(CLAIMS)).filter(
          ({ spec, status }) => left.has(spec.nodeName) && status?.grant,
        );
        expect(granted).toHaveLength(2);
        return granted[0].spec.nodeName;
      });
      left.delete(shared);
      steps[names.indexOf(shared)].release();
      hosts[names.indexOf(shared)].firmware.resume();
    }
    expect((await cli("wait fwp/share --timeout 2m")).code).toBe(0);
    for (const host of hosts) {
      await eventually(async () => expect(await outagesOf(host.name)).toHaveLength(1));
      const [{ claims }] = await outagesOf(host.name);
      expect(claims.map(({ subject, outcome }) => `${subject} ${outcome}`).sort()).toEqual([
        "FirmwarePolicy default/share Succeeded",
        "Skyhook kernel Succeeded",
      ]);
      expect(host.flashed()).toEqual(["bios"]);
    }
  });
});

flashingCases(cluster, metal, () => operator);
