import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import { DISRUPTION_BUDGETS, NODES, PODS, SECRETS } from "../../src/kube/api/objects.ts";
import { BUDGETS } from "../../src/maintenance/api/budget.ts";
import { CLAIMS, readyCondition } from "../../src/maintenance/api/claim.ts";
import { HISTORIES } from "../../src/maintenance/api/history.ts";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { REPAIR_POLICIES } from "../../src/repair/api/policy.ts";
import { cliFor } from "../support/cli.ts";
import { GUARDED_OWNERS, useCluster, useFleet } from "../support/cluster.ts";
import { eventually, useHosts } from "../support/hosts.ts";
import { createWorkload } from "../support/workloads.ts";

const cluster = await useCluster(GUARDED_OWNERS);
const { client } = cluster;
const fleet = useFleet(cluster);
const metal = await useHosts(cluster, { MODULES: "metal,repair,packages", METAL_NODE_NAMESPACES: "default" });
const cli = cliFor(cluster);
let operator;

beforeAll(async () => {
  operator = await metal.addReplica();
  await client.create(BUDGETS, { metadata: { name: "all" }, spec: { maxUnavailable: 10 } });
});

const OUT_OF_SERVICE = "node.kubernetes.io/out-of-service";
const HUNG = { type: "Ready", status: ["Unknown"] };
const BROKEN = { type: "Broken" };

const node = (name) => client.get(NODES, { name });
const podsOn = (name) => client.list(PODS, { namespace: "default", fieldSelector: `spec.nodeName=${name}` });
const claimsOn = async (name) => (await client.list(CLAIMS)).filter(({ spec }) => spec.nodeName === name);
const taintsOf = async (name) =>
  ((await node(name)).spec.taints ?? []).map(({ key }) => key).filter((key) => key === OUT_OF_SERVICE);
const lastRepair = async (name) => (await client.find(HISTORIES, { name }))?.spec.repairs?.at(-1);
const repairIs = (name, wanted) => eventually(async () => expect(await lastRepair(name)).toMatchObject(wanted));
const setBroken = (name, status) =>
  client.patch(
    NODES,
    { name },
    { status: { conditions: [{ ...BROKEN, status }] } },
    { type: "strategic", subresource: "status" },
  );

/** A policy for one node alone. */
const policy = (name, condition, ladder, more = {}) =>
  client.create(REPAIR_POLICIES, {
    metadata: { name },
    spec: {
      nodeSelector: { matchLabels: { "kubernetes.io/hostname": name } },
      mode: "Repair",
      rules: [{ name: "fault", condition, for: "0s", ladder }],
      healthyFor: "0s",
      newNodeGrace: "0s",
      retries: 0,
      ...more,
    },
  });

/** A provisioned host and its busy Node, which goes down and comes up with the machine. `cuts` has each loss of power. */
async function hostAndNode(name, spec = { externallyProvisioned: true, on: true }, podMetadata = {}) {
  const host = await metal.host(name, spec);
  await host.reaches(/provisioned$/);
  await fleet.add(name);
  await host.shows({ nodeName: name });
  const { metadata } = await createWorkload(client, name, `on-${name}`, { labels: { job: name }, ...podMetadata });
  await eventually(async () => expect((await client.get(PODS, metadata)).status.phase).toBe("Running"));
  const cuts = [];
  const up = {};
  host.machine.onPower = async (isOn) => {
    if (isOn) return up.boot?.();
    const cordoned = (await node(name)).spec.unschedulable ?? false;
    cuts.push({ cordoned, pods: (await podsOn(name)).length });
    up.booted ??= new Promise((resolve) => (up.boot = resolve));
    void fleet.reboot(name, up.booted);
  };
  return { ...host, cuts, pod: metadata };
}

describe.concurrent("a rung", () => {
  test("cuts the power of a hung node once its protected job is given up, and only then releases its pods", async () => {
    const host = await hostAndNode("hung", undefined, { annotations: { "karpenter.sh/do-not-disrupt": "true" } });
    await client.create(DISRUPTION_BUDGETS, {
      metadata: { namespace: "default", name: "hung" },
      spec: { selector: { matchLabels: { job: "hung" } }, maxUnavailable: 0 },
    });
    await policy("hung", HUNG, ["Reboot", "PowerCycle"]);
    await fleet.setReady("hung", false);
    await eventually(async () =>
      expect((await claimsOn("hung")).map((claim) => readyCondition(claim)?.reason)).toContain("DoNotDisrupt"),
    );
    expect(host.cuts).toEqual([]);

    // What Kubernetes does after five minutes.
    await client.delete(PODS, host.pod);
    await eventually(async () => expect(await taintsOf("hung")).toEqual([OUT_OF_SERVICE]));
    expect([host.cuts, host.machine.isOn()]).toEqual([[{ cordoned: true, pods: 1 }], false]);

    // The pod garbage collector's part.
    await client.delete(PODS, host.pod, { gracePeriodSeconds: 0 });
    await host.shows({ repair: { phase: "Done" } });
    expect(await taintsOf("hung")).toEqual([]);
    await fleet.setReady("hung", true);
    await repairIs("hung", {
      ending: "Repaired",
      attempts: [
        { rung: "Reboot", result: "Skipped" },
        { rung: "PowerCycle", result: "Done" },
      ],
    });
    expect(host.cuts).toHaveLength(1);
  });

  test("fails if the BMC refuses, and the pods of a machine that may be on stay", async () => {
    const host = await hostAndNode("refused");
    host.bmc.broken.set("POST /ComputerSystem.Reset", 500);
    await policy("refused", HUNG, ["PowerCycle", "Reprovision"], { timeouts: { recovery: "1s" } });
    await fleet.setReady("refused", false);
    await repairIs("refused", {
      held: {},
      attempts: [
        { rung: "PowerCycle", result: "Failed", message: expect.stringContaining("BareMetalHost default/refused") },
        { rung: "Reprovision", result: "Skipped", message: expect.stringContaining("externally provisioned") },
      ],
    });
    expect([host.cuts, await taintsOf("refused")]).toEqual([[], []]);
    expect((await client.get(PODS, host.pod)).metadata.deletionTimestamp).toBeUndefined();
  });
});

test("a reboot comes first, and then the same image is installed again, across a crash and with no edit of the host", async () => {
  await client.create(SECRETS, { metadata: { namespace: "default", name: "join" }, stringData: { userData: "join" } });
  const host = await hostAndNode("rotten", {
    image: metal.image(),
    inspectionMode: "disabled",
    userData: { name: "join" },
  });
  const before = await host.get();
  const nodeSelectors = { matchLabels: { "kubernetes.io/hostname": "rotten" } };
  const packages = { driver: { image: "example.com/driver", version: "1.0.0" } };
  await client.create(SKYHOOKS, { metadata: { name: "driver" }, spec: { nodeSelectors, packages } });
  const applications = () => fleet.runs.filter(({ stage }) => stage === "apply").length;
  await eventually(async () => expect((await client.get(SKYHOOKS, { name: "driver" })).status.status).toBe("complete"));
  const timeouts = { recovery: "2s" };
  await policy("rotten", BROKEN, ["Reboot", "Reprovision"], { timeouts });
  host.machine.holds.add("erase");
  await setBroken("rotten", "True");
  await eventually(() => expect(host.machine.heldAt).toBe("erase"));
  expect(fleet.reboots.filter(({ node, by }) => node === "rotten" && by)).toMatchObject([
    { cordoned: true, workloads: [] },
  ]);
  expect(applications()).toBe(1);
  expect((await cli("why rotten")).stdout).toMatch(/Reboot did not help.*\n.*default\/rotten is being installed again/);
  await operator.kill();
  const pause = (value) =>
    client.patch(SKYHOOKS, { name: "driver" }, { metadata: { annotations: { "skyhook.nvidia.com/pause": value } } });
  await pause("true");
  host.machine.holds.clear();
  await setBroken("rotten", "False");
  operator = await metal.addReplica();

  await eventually(async () =>
    expect((await claimsOn("rotten")).map((claim) => readyCondition(claim)?.reason)).toContain("AwaitingPackages"),
  );
  expect((await cli("why rotten")).stdout).toContain("stays out until its packages have been applied again");
  await pause(null);
  await repairIs("rotten", {
    ending: "Repaired",
    attempts: [
      { rung: "Reboot", result: "FaultRemained" },
      { rung: "Reprovision", result: "Done" },
    ],
  });
  expect(applications()).toBe(2);
  expect(host.cuts[0]).toEqual({ cordoned: true, pods: 0 });
  expect(host.boots().filter((device) => device === "cd")).toHaveLength(3);
  expect(host.machine.contents().system).toBe("new system");
  expect((await host.get()).metadata.generation).toBe(before.metadata.generation);
  expect((await node("rotten")).spec.unschedulable).toBeUndefined();
  expect((await cli("history rotten")).stdout).toMatch(
    /^rotten .* Repaired +rotten\/fault +Reboot:FaultRemained,Reprovision:Done$/m,
  );
});

test("a node that is held says why, and how to return it", async () => {
  await fleet.add("lemon");
  await policy("lemon", BROKEN, []);
  await setBroken("lemon", "True");
  await repairIs("lemon", { held: {} });
  expect((await cli("repairs lemon")).stdout).toMatch(/^NODE .*\nlemon +Held +lemon\/fault +\w+ +- +- +NeedsPerson\n$/);
  const { stdout } = await cli("why lemon");
  expect(stdout).toMatch(/^lemon: failed\n +lemon is sick by the rule lemon\/fault. Broken is True/);
  expect(stdout).toContain("\nWhat to do: When the node is mended, run: slipway release lemon\n");
  expect((await cli("status -o wide")).stdout).toContain("lemon failed: held by lemon/fault");
});

test("a shipped policy is previewed, and then reports what it would do without doing it", async () => {
  const labels = { "nvidia.com/gpu.present": "true" };
  await fleet.add({ name: "gpu", labels });
  const message = "ErrorCode:79 PCI:0000:3b:00 GPU has fallen\u001b[2J off the bus. Recommended Action=RESTART_BM;";
  const conditions = [{ type: "SysLogsXIDError", status: "True", message, lastTransitionTime: "2020-01-01T00:00:00Z" }];
  await client.patch(NODES, { name: "gpu" }, { status: { conditions } }, { type: "strategic", subresource: "status" });
  const file = "examples/repair/nvsentinel.yaml";
  const plan = (await cli(`plan -f ${file}`)).stdout;
  expect(plan).toContain("RepairPolicy nvsentinel (new) matches a fault on 1 node now, and only reports.");
  expect(plan).toMatch(/gpu +nvsentinel\/xid-needs-a-restart +Reboot +NewNode/);

  const shipped = parse(readFileSync(file, "utf8"));
  await client.create(REPAIR_POLICIES, { ...shipped, spec: { ...shipped.spec, newNodeGrace: "0s" } });
  expect(JSON.parse((await cli("repairs gpu -o json")).stdout)).toMatchObject({
    nodes: [{ node: "gpu", state: "Reported", next: "Reboot", isCordoned: false }],
    trippedBreakers: [],
  });
  const wide = (await cli("repairs gpu -o wide")).stdout;
  expect([wide.includes("off the bus"), wide.includes("\u001b")]).toEqual([true, false]);
  expect((await cli("why gpu")).stdout).toMatch(/^gpu: sick\n(.*\n)+.*only reports. The next step is Reboot\n/);
  expect(await cli("repairs gpi")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('there is no node "gpi"'),
  });
});
