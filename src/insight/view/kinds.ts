import type { Pod } from "kubernetes-types/core/v1.js";
import type { PodDisruptionBudget } from "kubernetes-types/policy/v1.js";
import { type Agent, AGENTS } from "../../discovery/api/agent.ts";
import { viewMachine } from "../../discovery/api/machine.ts";
import { POLICIES as FLEET_POLICIES } from "../../fleet/api/policy.ts";
import { viewNode } from "../../kube/api/node-view.ts";
import {
  CONFIG_MAPS,
  DISRUPTION_BUDGETS,
  JOBS,
  type KubeObject,
  NODES,
  PODS,
  type Resource,
  type Stored,
  withoutManagedFields,
} from "../../kube/api/objects.ts";
import { LEASES } from "../../kube/election.ts";
import type { InformerOptions } from "../../kube/informer.ts";
import { BUDGETS } from "../../maintenance/api/budget.ts";
import { CLAIMS, type StoredClaim } from "../../maintenance/api/claim.ts";
import { HISTORIES } from "../../maintenance/api/history.ts";
import { LEDGERS } from "../../maintenance/api/ledger.ts";
import { LIVE_PODS, viewBudget, viewLivePod } from "../../maintenance/plan/index.ts";
import { FIRMWARE_COMPONENTS } from "../../metal/api/firmware-components.ts";
import { FIRMWARE_POLICIES } from "../../metal/api/firmware-policy.ts";
import { HOSTS, type StoredHost, withSpec } from "../../metal/api/host.ts";
import { waitOf } from "../../metal/api/host-summary.ts";
import { nodeNamesOf } from "../../metal/api/node-evidence.ts";
import { stateOf } from "../../metal/api/states.ts";
import { viewComponents, viewFirmwareHost, viewFirmwarePolicy } from "../../metal/plan/index.ts";
import { ENACTMENTS } from "../../network/api/enactment.ts";
import { AGENT_LABELS } from "../../network/api/keys.ts";
import { NODE_STATES } from "../../network/api/node-state.ts";
import type { Policy } from "../../network/api/policy.ts";
import { POLICY_RESOURCE } from "../../network/api/policy-resource.ts";
import { viewAgent, viewEnactment } from "../../network/plan/index.ts";
import { LEASE_NAME } from "../../operator/names.ts";
import { DEPLOYMENT_POLICIES, NODEWRIGHT_POLICIES } from "../../packages/api/deployment-policy.ts";
import { NODEWRIGHT_GROUP, type RolloutGroup, SKYHOOK_GROUP } from "../../packages/api/groups.ts";
import { packagePodSelector } from "../../packages/api/keys.ts";
import { NODEWRIGHTS, SKYHOOKS } from "../../packages/api/skyhook.ts";
import { viewJob, viewPackageConfig, viewPod } from "../../packages/plan/index.ts";
import { REPAIR_POLICIES } from "../../repair/api/policy.ts";
import { REBOOT_POD_LABEL } from "../../repair/api/rung.ts";
import { REPAIRS_LABEL, viewRebootPod } from "../../repair/plan/index.ts";

export type ViewKind<T extends KubeObject, View, Index extends string> = InformerOptions<T, View, Index> & {
  readonly resource: Resource<T>;
};

const kind = <T extends KubeObject, View extends object, Index extends string = never>(
  resource: Resource<T>,
  options: InformerOptions<T, View, Index>,
): ViewKind<T, View, Index> => ({ resource, ...options });

function viewWorkload(pod: Stored<Pod>) {
  const owner = pod.metadata.ownerReferences?.find((reference) => reference.controller);
  return Object.assign(viewLivePod(pod), {
    owner: owner && `${owner.kind}/${owner.name}`,
    pending: pod.status?.phase === "Pending",
  });
}

const viewDisruptionBudget = ({ metadata, spec, status }: Stored<PodDisruptionBudget>) => ({
  namespace: metadata.namespace ?? "",
  name: metadata.name,
  selector: spec?.selector,
  allowed: status?.disruptionsAllowed ?? 0,
  /** Whether pods that are not Ready may go although `allowed` is 0. */
  freesUnready:
    spec?.unhealthyPodEvictionPolicy === "AlwaysAllow" ||
    (status !== undefined && status.desiredHealthy > 0 && status.currentHealthy >= status.desiredHealthy),
});

const viewHost = (host: StoredHost) => ({
  namespace: host.metadata.namespace ?? "",
  name: host.metadata.name,
  /** Its Node or, until it has one, the name that it is likeliest to join under. */
  node: host.status?.nodeName ?? nodeNamesOf(host, [host.metadata.namespace ?? ""])[0],
  isBound: host.status?.nodeName !== undefined,
  state: stateOf(host),
  isOff: host.status?.poweredOn === false,
  error: host.status?.errorMessage || undefined,
  wait: waitOf(host),
  firmware: viewFirmwareHost(withSpec(host)),
  /** For the repair's planner, without what is large. */
  stored: {
    metadata: { ...host.metadata, managedFields: undefined, resourceVersion: "" },
    spec: withSpec(host).spec,
    status: host.status && { ...host.status, hardware: undefined, lastUpdated: undefined },
  },
});

const viewAgentRecord = (agent: Agent) => ({ ...viewMachine(agent), stateInfo: agent.status?.debugInfo?.stateInfo });

export type MachineView = ReturnType<typeof viewAgentRecord>;
export type HostView = ReturnType<typeof viewHost>;
export type WorkloadView = ReturnType<typeof viewWorkload>;
export type PdbView = ReturnType<typeof viewDisruptionBudget>;

const packagePodsIn = (namespace: string, group: RolloutGroup) =>
  kind(PODS, {
    namespace,
    labelSelector: packagePodSelector(group),
    project: viewPod,
    indexes: { node: (pod) => pod.node },
  });

const packageConfigsIn = (namespace: string, { keys }: RolloutGroup) =>
  kind(CONFIG_MAPS, {
    namespace,
    labelSelector: keys.name,
    project: viewPackageConfig,
    indexes: { skyhook: (config) => config.skyhook },
  });

/** Every kind that a view holds, cut down as the operator cuts it. `namespace` is the operator's. */
export const kindsIn = (namespace: string) => ({
  nodes: kind(NODES, { project: viewNode }),
  claims: kind(CLAIMS, {
    project: (claim): StoredClaim => withoutManagedFields(claim),
    indexes: { node: (claim) => claim.spec.nodeName },
  }),
  budgets: kind(BUDGETS, { project: viewBudget }),
  ledgers: kind(LEDGERS, { project: ({ spec }) => spec }),
  /** The one that the operator's replicas compete for. It changes every few seconds. */
  leases: kind(LEASES, {
    namespace,
    fieldSelector: `metadata.name=${LEASE_NAME}`,
    project: ({ spec }) => ({ renewedAt: spec?.renewTime, durationMs: (spec?.leaseDurationSeconds ?? 0) * 1000 }),
  }),
  skyhooks: kind(SKYHOOKS, { project: withoutManagedFields }),
  skyhookPolicies: kind(DEPLOYMENT_POLICIES, { project: withoutManagedFields }),
  skyhookPods: packagePodsIn(namespace, SKYHOOK_GROUP),
  skyhookConfigs: packageConfigsIn(namespace, SKYHOOK_GROUP),
  nodewrights: kind(NODEWRIGHTS, { project: withoutManagedFields }),
  nodewrightPolicies: kind(NODEWRIGHT_POLICIES, { project: withoutManagedFields }),
  nodewrightPods: packagePodsIn(namespace, NODEWRIGHT_GROUP),
  nodewrightConfigs: packageConfigsIn(namespace, NODEWRIGHT_GROUP),
  nodewrightJobs: kind(JOBS, {
    namespace,
    labelSelector: packagePodSelector(NODEWRIGHT_GROUP),
    project: viewJob,
    indexes: { node: (job) => job.node },
  }),
  networkPolicies: kind(POLICY_RESOURCE as Resource<Policy>, { project: withoutManagedFields }),
  enactments: kind(ENACTMENTS, {
    project: (enactment) => ({
      ...viewEnactment(enactment),
      captured: enactment.status?.capturedStates,
      changes: enactment.status?.changes,
    }),
    indexes: { node: (enactment) => enactment.node },
  }),
  networkAgents: kind(PODS, {
    namespace,
    labelSelector: Object.entries(AGENT_LABELS)
      .map(([key, value]) => `${key}=${value}`)
      .join(),
    project: viewAgent,
    indexes: { node: (agent) => agent.node },
  }),
  networkStates: kind(NODE_STATES, {
    project: ({ status }) => ({ state: status?.currentState, nmVersion: status?.hostNetworkManagerVersion }),
  }),
  hosts: kind(HOSTS, { project: viewHost, indexes: { node: (host) => host.node } }),
  firmwarePolicies: kind(FIRMWARE_POLICIES, { project: viewFirmwarePolicy }),
  firmwareComponents: kind(FIRMWARE_COMPONENTS, { project: viewComponents }),
  repairPolicies: kind(REPAIR_POLICIES, { project: withoutManagedFields }),
  /** Only of machines that have been repaired, and without their outages. */
  repairHistories: kind(HISTORIES, {
    labelSelector: REPAIRS_LABEL,
    project: (history) => ({ ...withoutManagedFields(history), spec: { outages: [], repairs: history.spec?.repairs } }),
  }),
  rebootPods: kind(PODS, {
    namespace,
    labelSelector: REBOOT_POD_LABEL,
    project: viewRebootPod,
    indexes: { claim: (pod) => pod.claimUID },
  }),
  /** Discovery's Agents. */
  machines: kind(AGENTS, {
    project: viewAgentRecord,
    indexes: { node: (machine) => machine.hostname },
  }),
  fleetPolicies: kind(FLEET_POLICIES, { project: ({ spec }) => ({ waitsForSpark: spec?.spark?.enabled === true }) }),
  workloads: kind(PODS, {
    fieldSelector: `spec.nodeName!=,${LIVE_PODS}`,
    project: viewWorkload,
    indexes: { node: (pod) => pod.nodeName },
  }),
  disruptionBudgets: kind(DISRUPTION_BUDGETS, { project: viewDisruptionBudget }),
});

export type ViewKinds = ReturnType<typeof kindsIn>;
export type ViewKindName = keyof ViewKinds;

/** All that a view's `packages` is made of. */
export const PACKAGE_KINDS = [
  "skyhooks",
  "skyhookPolicies",
  "skyhookPods",
  "skyhookConfigs",
  "nodewrights",
  "nodewrightPolicies",
  "nodewrightPods",
  "nodewrightConfigs",
  "nodewrightJobs",
] as const satisfies readonly ViewKindName[];

export const HOST_KINDS: readonly ViewKindName[] = ["hosts", "firmwarePolicies", "firmwareComponents"];

/** All that the repair's planner goes by. */
export const REPAIR_KINDS = [
  "nodes",
  "claims",
  "budgets",
  "hosts",
  "repairPolicies",
  "repairHistories",
  "rebootPods",
] as const satisfies readonly ViewKindName[];

/** Only a preview needs these, and in a large cluster the pods and states are far more than all the rest. */
const BULKY: readonly ViewKindName[] = ["workloads", "disruptionBudgets", "fleetPolicies", "networkStates"];

/** What a view reads unless it is told otherwise. The caches of the others stay empty. */
export const USUAL_KINDS = (Object.keys(kindsIn("")) as ViewKindName[]).filter((name) => !BULKY.includes(name));
