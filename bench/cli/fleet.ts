import { POLICIES as FLEET_POLICIES, POLICY_NAME } from "../../src/fleet/api/policy.ts";
import { PODS } from "../../src/kube/api/objects.ts";
import type { KubeClient } from "../../src/kube/client.ts";
import { BUDGETS, type BudgetStatus } from "../../src/maintenance/api/budget.ts";
import { CLAIMS } from "../../src/maintenance/api/claim.ts";
import { NODE_STATES } from "../../src/network/api/node-state.ts";
import { SAVED_STATE } from "../../src/network/plan/network.fixtures.ts";
import { deployedVariables, deploymentObjects } from "../../src/operator/deployment.ts";
import { readSettings } from "../../src/operator/settings.ts";
import { SKYHOOK_GROUP } from "../../src/packages/api/groups.ts";
import { REVISIONS } from "../../src/packages/api/revision.ts";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { REPAIR_POLICIES } from "../../src/repair/api/policy.ts";
import { specSchema } from "../../src/repair/api/policy-spec.ts";
import type { ControlPlane } from "../../src/sandbox/control-plane.ts";
import { applyObjects } from "../../src/sandbox/install.ts";
import { StandInFleet } from "../../src/sandbox/nodes/fleet.ts";
import { SimulatedRuntime } from "../../src/sandbox/nodes/simulated-runtime.ts";
import { type Operator, OPERATOR_NAMESPACE, startOperator } from "../../test/support/operator.ts";
import { inParallel, untilDone } from "../support/meter.ts";
import { benchPackage, gpuNode, nodeName, range, SKYHOOK_NAME } from "../support/objects.ts";

const ENV = { MODULES: "packages,network,metal,discovery,fleet,repair", FLEET_DUTIES: "draining" };
const HOLDS = 2;
const AT_ONCE = 6;

/** A reboot rollout that is under way, and stands still: two nodes are held, a few are working, and the rest wait. */
export async function stillRollout(cluster: ControlPlane, nodes: number): Promise<Operator> {
  const { client } = cluster;
  const fleet = new StandInFleet(cluster.connection, new SimulatedRuntime());
  await inParallel(nodes, (index) => fleet.add(gpuNode(index)));
  await fleet.stop();
  const operator = await startOperator(cluster, { env: ENV });
  await inParallel(nodes, async (index) => {
    const { metadata } = await client.create(NODE_STATES, { metadata: { name: nodeName(index) } });
    await client.replaceStatus(NODE_STATES, metadata, { currentState: SAVED_STATE });
  });
  await configure(client);
  await beginRollout(client, operator, nodes);
  return operator;
}

async function configure(client: KubeClient): Promise<void> {
  const images = { repository: "registry.example.com/slipway", tag: "bench" };
  const settings = readSettings({ ...ENV, NAMESPACE: OPERATOR_NAMESPACE, ...deployedVariables(images, {}) });
  await applyObjects(client, deploymentObjects(settings, {}, images));
  await client.create(BUDGETS, { metadata: { name: "fleet" }, spec: { maxUnavailable: AT_ONCE } });
  await client.create(FLEET_POLICIES, { metadata: { name: POLICY_NAME }, spec: { draining: { enabled: true } } });
  const rules = [{ name: "deadlock", condition: { type: "KernelDeadlock" }, ladder: ["Reboot"] }];
  const repairs = specSchema.parse({ mode: "Report", rules });
  await client.create(REPAIR_POLICIES, { metadata: { name: "fleet" }, spec: repairs });
  for (const name of range(HOLDS).map(nodeName)) {
    const spec = { nodeName: name, requester: "admin", reason: "replace a fan", impact: "Cordon" } as const;
    await client.create(CLAIMS, { metadata: { name }, spec });
  }
}

async function beginRollout(client: KubeClient, operator: Operator, nodes: number): Promise<void> {
  const specWith = (version: string) => ({
    packages: {
      driver: benchPackage("driver", { version, interrupt: { type: "reboot" } }),
      tuning: benchPackage("tuning"),
    },
  });
  // An earlier revision, for `rollback`, which never runs.
  const [name, { pause }] = [SKYHOOK_NAME, SKYHOOK_GROUP.keys];
  await client.create(SKYHOOKS, { metadata: { name, annotations: { [pause]: "true" } }, spec: specWith("0.9.0") });
  const isRecorded = async () => (await client.list(REVISIONS)).length > 0;
  await untilDone(operator, isRecorded, () => 0);
  await client.patch(SKYHOOKS, { name }, { metadata: { annotations: { [pause]: null } }, spec: specWith("1.0.0") });

  // Until the last node has its claim, each command would meet another cluster.
  let status: BudgetStatus | undefined;
  const isUnderWay = async () => {
    ({ status } = await client.get(BUDGETS, { name: "fleet" }));
    if (status?.claimed !== AT_ONCE || status.waiting !== nodes - AT_ONCE) return false;
    return (await client.list(PODS, { onlyMetadata: true })).length >= nodes + AT_ONCE;
  };
  await untilDone(operator, isUnderWay, () => status?.waiting);
}
