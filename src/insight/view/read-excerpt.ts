// Reads a large fleet node by node, for a question about one of them.
import { isDnsSubdomain } from "../../kube/api/names.ts";
import { type KubeObject, NODES, type Stored } from "../../kube/api/objects.ts";
import type { KubeClient, Scope } from "../../kube/client.ts";
import { ignoring } from "../../kube/errors.ts";
import { CLAIMS, type StoredClaim } from "../../maintenance/api/claim.ts";
import type { StoredHost } from "../../metal/api/host.ts";
import { enactmentName } from "../../network/api/keys.ts";
import { SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import type { ExcerptSource } from "../why/from-excerpt.ts";
import { USUAL_KINDS, type ViewKindName } from "./kinds.ts";
import { readView, readWorkloads } from "./read.ts";
import { type AnyViewKind, eachKind, forbiddenIn, type ObjectsByKind } from "./view.ts";

/** Up to here, one list of each kind costs less than the rounds of an excerpt. */
const SMALL_FLEET = 200;
/** A node takes several requests, which cost as much as this many nodes in a list. */
const LISTED_PER_READ = 20;

const GROWING_KINDS: readonly ViewKindName[] = [
  "nodes",
  "claims",
  "skyhookPods",
  "nodewrightPods",
  "enactments",
  "networkAgents",
  "hosts",
  "firmwareComponents",
  "machines",
];

type Objects = Stored<KubeObject>[];

/** Nothing, for a small fleet, or a user who may not see all of it. */
export async function excerptSource(
  client: KubeClient,
  { namespace, aboutNode, smallFleet = SMALL_FLEET }: { namespace: string; aboutNode: string; smallFleet?: number },
): Promise<ExcerptSource | undefined> {
  const first = await client.pages(NODES, { pageSize: 1, onlyMetadata: true }).next().catch(ignoring(403));
  const size: number = 1 + (first?.value?.metadata.remainingItemCount ?? 0);
  if (size <= smallFleet || !isDnsSubdomain(aboutNode)) return undefined;
  const base = await readView(client, {
    namespace,
    kinds: USUAL_KINDS.filter((kind) => !GROWING_KINDS.includes(kind)),
  });
  if (forbiddenIn(base).length > 0 || base.gaps.has("budgets")) return undefined;

  const kinds = Object.fromEntries(eachKind(base.settings)) as Record<ViewKindName, AnyViewKind>;
  // From the server's cache, since a server before 1.31 would go through the whole kind in etcd for each selector.
  async function list(name: ViewKindName, scope: Scope): Promise<Objects> {
    const { resource, namespace: own, labelSelector } = kinds[name];
    return (await client.listCached(resource, { namespace: own, labelSelector, ...scope }).catch(ignoring(404))) ?? [];
  }
  const wholeKinds = new Map<ViewKindName, Promise<Objects>>();
  /** A server before 1.31, or an older CRD, cannot select by the field. */
  async function selected<T>(name: ViewKindName, fieldSelector: string, matches: (object: T) => boolean) {
    const found = wholeKinds.has(name) ? undefined : await list(name, { fieldSelector }).catch(ignoring(400));
    if (found) return found;
    if (!wholeKinds.has(name)) wholeKinds.set(name, list(name, {}));
    return ((await wholeKinds.get(name)) ?? []).filter((object) => matches(object as T));
  }
  const named = async (name: ViewKindName, keys: readonly { name: string; namespace?: string | undefined }[]) => {
    const lists = keys.map((key) =>
      list(name, { namespace: key.namespace, fieldSelector: `metadata.name=${key.name}` }),
    );
    return (await Promise.all(lists)).flat();
  };

  async function objectsOn(node: string): Promise<ObjectsByKind> {
    const fieldSelector = `spec.nodeName=${node}`;
    const policies = base.networkPolicies.list().map(({ metadata }) => ({ name: enactmentName(node, metadata.name) }));
    const hosts = selected<StoredHost>("hosts", `status.nodeName=${node}`, ({ status }) => status?.nodeName === node);
    const reading = {
      nodes: named("nodes", [{ name: node }]),
      claims: selected<StoredClaim>("claims", fieldSelector, ({ spec }) => spec.nodeName === node),
      skyhookPods: base.skyhooks.size + base.nodewrights.size > 0 ? list("skyhookPods", { fieldSelector }) : [],
      nodewrightPods: base.skyhooks.size + base.nodewrights.size > 0 ? list("nodewrightPods", { fieldSelector }) : [],
      enactments: named("enactments", policies),
      networkAgents: policies.length > 0 ? list("networkAgents", { fieldSelector }) : [],
      hosts,
      firmwareComponents: hosts.then((found) =>
        named("firmwareComponents", base.firmwarePolicies.size > 0 ? found.map(({ metadata }) => metadata) : []),
      ),
      workloads: node === aboutNode ? readWorkloads(client, node) : [],
    };
    return Object.fromEntries(
      await Promise.all(Object.entries(reading).map(async ([kind, items]) => [kind, await items])),
    );
  }

  return {
    base,
    maxNodes: Math.max(size, SMALL_FLEET) / LISTED_PER_READ,
    objectsOn,
    async nodesAtWork({ name, keys }) {
      const [nodes, claims] = await Promise.all([
        list("nodes", { labelSelector: `${keys.status} in (in_progress,erroring,blocked)`, onlyMetadata: true }),
        client.listCached(CLAIMS, { labelSelector: `${SKYHOOK_LABEL}=${name}` }),
      ]);
      return [...nodes.map(({ metadata }) => metadata.name), ...claims.map(({ spec }) => spec.nodeName)];
    },
  };
}
