import { expect } from "vitest";
import { NODES } from "../../../../src/kube/api/objects.ts";
import { BUDGETS } from "../../../../src/maintenance/api/budget.ts";
import { CLAIMS } from "../../../../src/maintenance/api/claim.ts";
import { HISTORIES } from "../../../../src/maintenance/api/history.ts";
import { FIRMWARE_COMPONENTS } from "../../../../src/metal/api/firmware-components.ts";
import { FIRMWARE_POLICIES } from "../../../../src/metal/api/firmware-policy.ts";
import { SKYHOOKS } from "../../../../src/packages/api/skyhook.ts";
import { REPAIR_POLICIES } from "../../../../src/repair/api/policy.ts";
import { waitUntil } from "../../../../src/sandbox/wait.ts";
import { launch, slipwayCommand } from "../../../support/cli.ts";
import { useCluster, useFleet } from "../../../support/cluster.ts";
import { useHosts } from "../../../support/hosts.ts";
import { pkg, REBOOT } from "../../../support/rollouts.ts";
import { createWorkload } from "../../../support/workloads.ts";

export const TECHNICIAN = "oidc:weekendhardware.technicianteam@datacenter-operations.example.com";
export const DRIVER = "nvidia-driver-580-open-kernel-modules";
const RACK = "topology.kubernetes.io/rack";
const XID = "ErrorCode:79 PCI:0000:9b:00 GPU_UUID:GPU-8f2e6d4c-0b9a-7f5e-3d1c-8b6a4f2e0d9c GPU has fallen off the bus";

export const pool = (name) => ({ matchLabels: { [RACK]: name } });
const named = (rack, slot) => `dgx-h100-hall2-${rack}-slot${slot}.prod.example.internal`;
/** Each pool is a rack, with trouble of its own. */
export const NAMES = {
  rebooted: named("driver", 1),
  failed: named("driver", 2),
  dead: named("kernel", 1),
  held: named("cabling", 1),
  queuedHold: named("cabling", 2),
  frozen: [1, 2, 3, 4, 5].map((slot) => named("frozen", slot)),
  inRepair: named("repair", 1),
  sick: named("gated", 1),
  flashed: named("firmware", 1),
  spare: [1, 2, 3].map((slot) => named("spare", slot)),
};

/** A bad day, as the real operator lives it, with names and messages as long as real ones. Resolves once it is at rest. */
export async function useIncident() {
  const cluster = await useCluster();
  const { client } = cluster;
  const fleet = useFleet(cluster);
  const metal = await useHosts(cluster, { MODULES: "metal,packages,repair", METAL_NODE_NAMESPACES: "default" });
  const operator = await metal.addReplica();
  const budget = (name, spec) =>
    client.create(BUDGETS, { metadata: { name: `hall2-${name}` }, spec: { nodeSelector: pool(name), ...spec } });
  const skyhook = (name, rack, packages) =>
    client.create(SKYHOOKS, {
      metadata: { name },
      spec: { nodeSelectors: pool(rack), interruptionBudget: { percent: 100 }, packages },
    });
  const report = (name, condition) =>
    client.patch(
      NODES,
      { name },
      { status: { conditions: [condition] } },
      { type: "strategic", subresource: "status" },
    );
  const technician = await cluster.asUser(TECHNICIAN, ["system:masters"]);
  async function hold(name, reason, ...flags) {
    const command = [...slipwayCommand(`hold ${name} --drain --reason`), reason, ...flags];
    expect(await launch(command, { env: { KUBECONFIG: technician.kubeconfig } }).ended).toMatchObject({ code: 0 });
  }

  const names = Object.values(NAMES).flat();
  const allocatable = { "nvidia.com/gpu": "8", "rdma/rdma_shared_device_a": "63" };
  await fleet.add(...names.map((name) => ({ name, labels: { [RACK]: name.split("-")[3] }, allocatable })));
  await budget("driver", { maxUnavailable: 2, topology: { key: RACK, maxUnavailable: 2 } });
  await budget("cabling", { maxUnavailable: 1 });
  await budget("frozen", { maxUnavailable: 2, paused: true });
  await budget("gated", {
    maxUnavailable: 1,
    healthGates: { conditions: [{ type: "NVLinkDegraded", status: "False" }] },
  });
  await waitUntil("the budgets", async () => (await client.list(BUDGETS)).every(({ status }) => status));

  fleet.runtime.script({ node: NAMES.failed, stage: "config" }, "fail");
  await fleet.setReady(NAMES.dead, false);
  await skyhook(DRIVER, "driver", { "nvidia-open-gpu-kernel-modules": pkg({ ...REBOOT, version: "580.105.8" }) });
  await skyhook("kernel-6-8-hugepages", "kernel", { hugepages: pkg(REBOOT) });
  await skyhook("mellanox-ofed", "frozen", { ofed: pkg(REBOOT) });
  await report(NAMES.sick, { type: "NVLinkDegraded", status: "True", message: "NVLink 11 of GPU 3 is down" });
  await report(NAMES.inRepair, { type: "SysLogsXIDError", status: "True", message: XID });
  const rule = { name: "gpu-fell-off-the-bus", condition: { type: "SysLogsXIDError" }, for: "0s" };
  await client.create(REPAIR_POLICIES, {
    metadata: { name: "nvsentinel-gpu-faults" },
    spec: {
      mode: "Repair",
      nodeSelector: pool("repair"),
      newNodeGrace: "0s",
      rules: [{ ...rule, ladder: ["PowerCycle"] }],
    },
  });
  await hold(
    NAMES.held,
    "Replacing the InfiniBand cable of port 3, see https://tickets.example.com/browse/DCOPS-48213",
  );
  await hold(NAMES.queuedHold, "Reseating GPU 5", "--no-wait");

  const host = await metal.host(NAMES.flashed, { externallyProvisioned: true, on: true });
  await waitUntil("the inventory", async () => (await client.find(FIRMWARE_COMPONENTS, host.key))?.status?.inventory);
  const { url } = metal.image();
  await client.create(FIRMWARE_POLICIES, {
    metadata: { namespace: "default", name: "h100-baseboard-2026-q4" },
    spec: {
      hostSelector: {},
      vendor: "slipway",
      model: "Emulated Server",
      components: [{ name: "bios", version: "96.00.BC.00.01", url, checksum: "0".repeat(64) }],
    },
  });

  const history = async (name) => (await client.find(HISTORIES, { name }))?.spec;
  const claimsOn = async (name) => (await client.list(CLAIMS)).filter(({ spec }) => spec.nodeName === name);
  await waitUntil("the reboot", async () => (await history(NAMES.rebooted))?.outages?.[0]?.endedAt);
  await waitUntil("the repair", async () => (await client.list(REPAIR_POLICIES))[0].status?.held === 1);
  await waitUntil("the flash", async () => (await client.list(FIRMWARE_POLICIES))[0].status?.failed === 1);
  for (const name of [...NAMES.frozen, NAMES.queuedHold])
    await waitUntil("the queue", async () => (await claimsOn(name))[0]?.status);
  await createWorkload(client, NAMES.rebooted, "pretraining-worker-0", {
    annotations: { "scheduling.k8s.io/group-name": "llama-405b-pretraining-stage2-long-context-ablation-7f5e3d1c" },
  });
  return { cluster, fleet, operator };
}
