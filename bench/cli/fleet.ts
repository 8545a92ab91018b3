import { BUDGETS, type BudgetStatus } from "../../src/maintenance/api/budget.ts";
import { CLAIMS } from "../../src/maintenance/api/claim.ts";
import { deployedVariables, deploymentObjects } from "../../src/operator/deployment.ts";
import { readSettings } from "../../src/operator/settings.ts";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import type { ControlPlane } from "../../src/sandbox/control-plane.ts";
import { applyObjects } from "../../src/sandbox/install.ts";
import { StandInFleet } from "../../src/sandbox/nodes/fleet.ts";
import { SimulatedRuntime } from "../../src/sandbox/nodes/simulated-runtime.ts";
import { type Operator, OPERATOR_NAMESPACE, startOperator } from "../../test/support/operator.ts";
import { untilDone } from "../support/meter.ts";
import { benchPackage, gpuNode, nodeName, range, SKYHOOK_NAME } from "../support/objects.ts";

const ENV = { MODULES: "packages,network,metal,discovery,fleet,repair" };
const HOLDS = 2;
const AT_ONCE = 6;

/** A reboot rollout that is under way, and stands still: two nodes are held, a few are working, and the rest wait. */
export async function stillRollout(cluster: ControlPlane, nodes: number): Promise<Operator> {
  const { client } = cluster;
  const fleet = new StandInFleet(cluster.connection, new SimulatedRuntime());
  await fleet.add(...range(nodes).map(gpuNode));
  await fleet.stop();
  const operator = await startOperator(cluster, { env: ENV });
  const images = { repository: "registry.example.com/slipway", tag: "bench" };
  await applyObjects(
    client,
    deploymentObjects(
      readSettings({ ...ENV, NAMESPACE: OPERATOR_NAMESPACE, ...deployedVariables(images, {}) }),
      {},
      images,
    ),
  );
  await client.create(BUDGETS, { metadata: { name: "fleet" }, spec: { maxUnavailable: AT_ONCE } });
  for (const name of range(HOLDS).map(nodeName)) {
    const spec = { nodeName: name, requester: "admin", reason: "replace a fan", impact: "Cordon" } as const;
    await client.create(CLAIMS, { metadata: { name }, spec });
  }
  const packages = {
    driver: benchPackage("driver", { interrupt: { type: "reboot" } }),
    tuning: benchPackage("tuning"),
  };
  await client.create(SKYHOOKS, { metadata: { name: SKYHOOK_NAME }, spec: { packages } });
  // Until the last node has its claim, each command would meet another cluster.
  let status: BudgetStatus | undefined;
  const isUnderWay = async () => {
    ({ status } = await client.get(BUDGETS, { name: "fleet" }));
    return status?.claimed === AT_ONCE && status.waiting === nodes - AT_ONCE;
  };
  await untilDone(operator, isUnderWay, () => status?.waiting);
  return operator;
}
