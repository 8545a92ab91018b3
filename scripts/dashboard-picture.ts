// Takes docs/dashboard.png, in the middle of a real rollout over simulated nodes: `npm run picture`.
import { BUDGETS } from "../src/maintenance/api/budget.ts";
import { SKYHOOKS } from "../src/packages/api/skyhook.ts";
import { runChild, startChild } from "../src/sandbox/child.ts";
import { startControlPlane } from "../src/sandbox/control-plane.ts";
import { StandInFleet } from "../src/sandbox/nodes/fleet.ts";
import { SimulatedRuntime } from "../src/sandbox/nodes/simulated-runtime.ts";
import { waitUntil } from "../src/sandbox/wait.ts";
import { installedFile } from "../src/system/installed-file.ts";
import { launchChromium } from "../test/lab/rigs/dashboard/chromium.ts";
import { startOperator } from "../test/support/operator.ts";

const NODES = 480;
const RACK_SIZE = 20;
const REBOOTS = 130;
const OUT_AT_ONCE = 10;
const RACK = "topology.kubernetes.io/rack";

const slipway = (...args: string[]) => [process.execPath, installedFile("dist/slipway.js"), ...args];

const cluster = await startControlPlane({ roomyHeap: true });
const fleet = new StandInFleet(cluster.connection, new SimulatedRuntime(), { lean: true });
const cleanUps: (() => Promise<unknown>)[] = [() => cluster.stop(), () => fleet.stop()];
try {
  const { client, kubeconfig } = cluster;
  const operator = await startOperator(cluster, { env: { LEADER_ELECTION: "true" } });
  cleanUps.push(() => operator.stop());
  await fleet.add(
    ...Array.from({ length: NODES }, (_, index) => ({
      name: `gpu-${String(index + 1).padStart(3, "0")}`,
      labels: { [RACK]: `r${Math.floor(index / RACK_SIZE) + 1}` },
    })),
  );
  await client.create(BUDGETS, {
    metadata: { name: "racks" },
    spec: { maxUnavailable: OUT_AT_ONCE, topology: { key: RACK, maxUnavailable: 4 } },
  });
  const technician = await cluster.asUser("site-ops", ["system:masters"]);
  const held = await runChild(slipway("hold", "gpu-323", "--drain", "--reason", "Replacing a cable"), {
    env: { KUBECONFIG: technician.kubeconfig },
  });
  if (held.exitCode !== 0) throw new Error(held.output);

  fleet.runtime.script({ node: "gpu-066", stage: "config" }, "fail");
  const driver = { version: "580.105.8", image: "example.invalid/driver", interrupt: { type: "reboot" } } as const;
  await client.create(SKYHOOKS, {
    metadata: { name: "gpu-driver" },
    spec: { interruptionBudget: { percent: 100 }, packages: { driver } },
  });
  await waitUntil("the reboots", () => fleet.reboots.length >= REBOOTS);
  // The next nodes stay in their reboots, so the rollout holds still for the picture.
  fleet.runtime.script({ stage: "interrupt" }, "stay-down");

  const dashboard = startChild(slipway("dashboard"), { env: { KUBECONFIG: kubeconfig } });
  cleanUps.push(() => dashboard.kill());
  const url = await waitUntil("the dashboard", () => /^http\S+/m.exec(dashboard.output())?.[0]);
  const browser = await launchChromium();
  cleanUps.push(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1320, height: 808 } });
  await page.goto(url);
  const count = (selector: string) => page.locator(selector).count();
  await waitUntil("the map", async () => (await count(".map .is-working")) === OUT_AT_ONCE - 2);
  await waitUntil("the timeline", () => count(".track"));
  await page.locator('[data-node="gpu-323"]').hover();
  await page.screenshot({ path: "docs/dashboard.png" });
} finally {
  for (const cleanUp of cleanUps.toReversed()) await cleanUp();
}
