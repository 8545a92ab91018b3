// Times `slipway firmware`, and the plan of a FirmwarePolicy, on a large fleet: `npm run bench:versions`.
// See docs/development/insight.md.
import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { loadavg } from "node:os";
import { dirname, join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { customResourceDefinition } from "../src/kube/api/custom-kind.ts";
import { NODES } from "../src/kube/api/objects.ts";
import { CLAIMS } from "../src/maintenance/api/claim.ts";
import { FIRMWARE_COMPONENTS } from "../src/metal/api/firmware-components.ts";
import { FIRMWARE_POLICIES } from "../src/metal/api/firmware-policy.ts";
import { HOSTS } from "../src/metal/api/host.ts";
import { NEW_STATUS } from "../src/metal/plan/index.ts";
import { startControlPlane } from "../src/sandbox/control-plane.ts";
import { applyObjects } from "../src/sandbox/install.ts";
import { installedFile } from "../src/system/installed-file.ts";
import { inParallel, parseCount } from "./support/meter.ts";
import { nodeName, range } from "./support/objects.ts";

const MEMBERS = 50;
const TARGET_SECONDS = 15;

const { values } = parseArgs({ options: { hosts: { type: "string", default: "5000" } } });
const hosts = parseCount("--hosts", values.hosts);

const policy = {
  apiVersion: FIRMWARE_POLICIES.apiVersion,
  kind: FIRMWARE_POLICIES.kind,
  metadata: { namespace: "default", name: "bench" },
  spec: {
    hostSelector: { matchLabels: { pool: "gpu" } },
    vendor: "ACME",
    model: "X1",
    components: [{ name: "bios", version: "2.0", url: "https://images.example/bios", checksum: "a".repeat(64) }],
  },
};

/** One host in a hundred has a GPU that differs. */
function inventoryOf(index: number) {
  const members = range(MEMBERS).map((at) => [`HGX_FW_${at}`, at === 0 && index % 100 === 0 ? "95.0" : "96.0"]);
  const all = [["bios", "1.0"], ["bmc", "1.0"], [`nic:SN${index}`, "28.0"], ...members];
  const components = all.map(([component = "", version = ""]) => ({ component, version, updateable: true }));
  return { vendor: "ACME", model: "X1", components };
}

const cluster = await startControlPlane();
try {
  const { client, kubeconfig } = cluster;
  await applyObjects(client, [HOSTS, FIRMWARE_COMPONENTS, FIRMWARE_POLICIES, CLAIMS].map(customResourceDefinition));
  await inParallel(hosts, async (index) => {
    const name = nodeName(index);
    const metadata = { namespace: "default", name, labels: { pool: "gpu" } };
    await client.create(NODES, { metadata: { name }, status: { conditions: [{ type: "Ready", status: "True" }] } });
    const bmc = { address: `redfish://${name}.example`, credentialsName: "bmc" };
    const host = await client.create(HOSTS, {
      metadata,
      spec: { online: true, automatedCleaningMode: "metadata", bmc },
    });
    const provisioning = { state: "provisioned", ID: name };
    await client.replaceStatus(HOSTS, host.metadata, { ...NEW_STATUS, provisioning, nodeName: name });
    const components = await client.create(FIRMWARE_COMPONENTS, { metadata, spec: { updates: [] } });
    await client.replaceStatus(FIRMWARE_COMPONENTS, components.metadata, { inventory: inventoryOf(index) });
  });
  await client.create(FIRMWARE_POLICIES, policy);

  const [usual, single] = ["usual.json", "single.json"].map((name) => join(dirname(kubeconfig), name)) as [
    string,
    string,
  ];
  await writeFile(usual, JSON.stringify(policy));
  await writeFile(single, JSON.stringify({ ...policy, spec: { ...policy.spec, maxUnavailable: 1 } }));
  const commands: [title: string, args: string[], expected: string][] = [
    ["firmware", ["firmware"], `ACME X1: ${hosts} hosts`],
    ["firmware -o json", ["firmware", "-o", "json"], `"hosts": ${hosts}`],
    ["firmware show", ["firmware", "show", nodeName(0)], "95.0"],
    ["firmware pause", ["firmware", "pause", "bench", "--dry-run"], "dry run"],
    ["hosts", ["hosts"], nodeName(hosts - 1)],
    ["hosts HOST", ["hosts", nodeName(0)], nodeName(0)],
    ["plan, a tenth at a time", ["plan", "-f", usual], `${hosts} flashed`],
    ["plan, one at a time", ["plan", "-f", single], `${hosts} flashed`],
  ];
  console.log(`${hosts} hosts with ${MEMBERS + 3} components each, load ${loadavg()[0]?.toFixed(1)}`);
  for (const [title, args, expected] of commands) {
    const startMs = performance.now();
    const options = { env: { KUBECONFIG: kubeconfig }, maxBuffer: 2 ** 28 };
    const { stdout } = await promisify(execFile)(
      process.execPath,
      [installedFile("dist/slipway.js"), ...args],
      options,
    );
    const seconds = (performance.now() - startMs) / 1000;
    if (!stdout.includes(expected)) throw new Error(`${title} did not print ${expected}`);
    console.log(`${title}: ${seconds.toFixed(1)} s`);
    if (seconds > TARGET_SECONDS) process.exitCode = 1;
  }
} finally {
  await cluster.stop();
}
