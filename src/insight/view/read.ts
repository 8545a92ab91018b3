import type { Deployment } from "kubernetes-types/apps/v1.js";
import type { Pod } from "kubernetes-types/core/v1.js";
import { z } from "zod";
import { isDnsSubdomain } from "../../kube/api/names.ts";
import { DEPLOYMENTS, PODS, type Stored, timestamp } from "../../kube/api/objects.ts";
import { flag, sharedVariables } from "../../kube/api/variables.ts";
import type { KubeClient } from "../../kube/client.ts";
import { ignoring } from "../../kube/errors.ts";
import { LIVE_PODS } from "../../maintenance/plan/index.ts";
import { FIRMWARE_POLICIES } from "../../metal/api/firmware-policy.ts";
import { OPERATOR_NAME } from "../../operator/names.ts";
import { readVariables, variablesIn } from "../../operator/variables.ts";
import { SKYHOOK_GROUP } from "../../packages/api/groups.ts";
import { taintFor } from "../../packages/api/runtime-taint.ts";
import { arrangePackages, packageVariables } from "../../packages/api/settings.ts";
import type { PackagePlanSettings } from "../../packages/plan/index.ts";
import { HOST_KINDS, USUAL_KINDS, type ViewKindName } from "./kinds.ts";
import { assemble, type ClusterView, eachKind, gapOf, StaticCache, type ViewGap, type ViewSettings } from "./view.ts";

/** Those of the operator in `namespace`, or the defaults if there is none that the user may see. */
export async function readPlanSettings(
  client: KubeClient,
  namespace: string,
  signal?: AbortSignal,
): Promise<ViewSettings> {
  const key = { namespace, name: OPERATOR_NAME };
  const deployment = await client.find(DEPLOYMENTS, key, { signal }).catch(ignoring(403));
  const hasNoElection = deployment !== undefined && !flag.safeParse(variablesIn(deployment).LEADER_ELECTION).data;
  return { ...planSettingsOf(deployment, namespace), hasNoElection, serverAheadMs: client.transport.serverAheadMs };
}

export function planSettingsOf(deployment: Deployment | undefined, namespace: string): PackagePlanSettings {
  const variables = z.object({ ...sharedVariables, ...packageVariables });
  const packages = arrangePackages(readVariables(variables, { ...variablesIn(deployment), NAMESPACE: namespace }));
  const runtimeRequiredTaint = taintFor(packages, SKYHOOK_GROUP);
  return { ...packages, namespace, runtimeRequiredTaint, username: OPERATOR_NAME, startedAt: timestamp(0) };
}

type ReadOptions = {
  readonly namespace: string;
  readonly kinds?: readonly ViewKindName[];
  /** Also read this node's workloads, if the user may. */
  readonly aboutNode?: string;
  /** Read the hosts' firmware even if no FirmwarePolicy asks for any. */
  readonly needsFirmware?: boolean;
  /** Read only this namespace's hosts, with their firmware and its policies. */
  readonly hostNamespace?: string | undefined;
  /** Of those, only the hosts of this name. */
  readonly hostName?: string | undefined;
};

/** Without one, the versions of a whole fleet would be read for nothing. */
export async function hasFirmwarePolicy(
  client: KubeClient,
  options: { namespace?: string | undefined; signal?: AbortSignal } = {},
): Promise<boolean> {
  const pages = client.pages(FIRMWARE_POLICIES, { pageSize: 1, onlyMetadata: true, ...options });
  const first = await pages.next().catch(ignoring(403, 404));
  return Boolean(first?.value?.items.length);
}

/** None, if the user may not list them. */
export async function readWorkloads(client: KubeClient, node: string): Promise<Stored<Pod>[]> {
  if (!isDnsSubdomain(node)) return [];
  return (await client.list(PODS, { fieldSelector: `spec.nodeName=${node},${LIVE_PODS}` }).catch(ignoring(403))) ?? [];
}

/** Lists each kind once. Throws if the cluster does not answer. */
export async function readView(
  client: KubeClient,
  { namespace, kinds = USUAL_KINDS, aboutNode, needsFirmware, hostNamespace, hostName }: ReadOptions,
): Promise<ClusterView> {
  const settings = { ...(await readPlanSettings(client, namespace)), readAtMs: Date.now() };
  const gaps = new Map<ViewKindName, ViewGap>();
  const reading = eachKind(settings).map(async ([name, kind]) => {
    const cache = new StaticCache(kind);
    if (name === "workloads" && aboutNode) for (const pod of await readWorkloads(client, aboutNode)) cache.add(pod);
    if (!kinds.includes(name)) return [name, cache] as const;
    if (name === "firmwareComponents" && !needsFirmware && !(await hasFirmwarePolicy(client)))
      return [name, cache] as const;
    try {
      const fieldSelector = hostName && name !== "firmwarePolicies" ? `metadata.name=${hostName}` : undefined;
      const scope = HOST_KINDS.includes(name) ? { ...kind, namespace: hostNamespace, fieldSelector } : kind;
      for await (const { items } of client.pages(kind.resource, scope)) for (const item of items) cache.add(item);
    } catch (error) {
      const gap = await gapOf(client, kind, error);
      if (!gap) throw error;
      gaps.set(name, gap);
    }
    return [name, cache] as const;
  });
  return assemble(await Promise.all(reading), { settings, gaps });
}
