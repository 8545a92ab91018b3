import type { Cache } from "../../kube/api/cache.ts";
import { findCondition } from "../../kube/api/conditions.ts";
import { keyOf, type KubeObject, type Stored } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { hasCode } from "../../kube/errors.ts";
import { Store } from "../../kube/store.ts";
import { isUnserved } from "../../kube/unserved.ts";
import { type JoinedGroups, joinGroups, type PackagePlanSettings } from "../../packages/plan/index.ts";
import { kindsIn, type ViewKind, type ViewKindName, type ViewKinds } from "./kinds.ts";

/** A kind that could not be read. Its cache is empty. */
export type ViewGap = { readonly cause: "notInstalled" | "forbidden"; readonly resource: string };

/** The operator's. */
export type ViewSettings = PackagePlanSettings & {
  /** Its Deployment says so. A Lease of its name is then a leftover. */
  readonly hasNoElection?: boolean;
  /** How far the API server's clock is ahead of this machine's. */
  readonly serverAheadMs?: number | undefined;
  /** When a view that is not live was begun. Its Lease is of that time, however long the rest took to read. */
  readonly readAtMs?: number;
};

/**
 * The cluster as one user may read it: a cache for each entry of `kindsIn`, keyed by `keyOf`. Nothing in insight/
 * writes to a cluster. The caches of a live view change between calls, never during one.
 */
export type ClusterView = {
  readonly [Name in ViewKindName]: ViewKinds[Name] extends ViewKind<infer _T, infer View, infer Index>
    ? Cache<View, Index>
    : never;
} & {
  /** Both API groups as one. Read rollouts, their policies, pods and ConfigMaps from here. */
  readonly packages: JoinedGroups;
  readonly settings: ViewSettings;
  readonly gaps: ReadonlyMap<ViewKindName, ViewGap>;
  /** Only these nodes were read, which include all that these rollouts are at work on. Such a view serves only `why`. */
  readonly excerpt?: { readonly nodes: ReadonlySet<string>; readonly rollouts: ReadonlySet<string> };
};

export type AnyViewKind = ViewKind<KubeObject, object, string>;

export const eachKind = (settings: PackagePlanSettings) =>
  Object.entries(kindsIn(settings.namespace)) as [ViewKindName, unknown][] as [ViewKindName, AnyViewKind][];

/** Nothing, for a failure that is no gap. */
export async function gapOf(client: KubeClient, kind: AnyViewKind, error: unknown): Promise<ViewGap | undefined> {
  if (!hasCode(error, 403, 404)) return undefined;
  const { resource, namespace } = kind;
  return {
    cause: error.code === 404 || (await isUnserved(client, resource)) ? "notInstalled" : "forbidden",
    resource: namespace ? `${resource.plural} in ${namespace}` : resource.plural,
  };
}

/** A cache that is filled by hand. */
export class StaticCache extends Store<object, string> {
  readonly #kind: AnyViewKind;

  constructor(kind: AnyViewKind) {
    super(kind.indexes);
    this.#kind = kind;
  }

  /** Takes in an object that is projected already. */
  keep(key: string, view: object): void {
    this.put(key, view, 0n);
  }

  add(object: Stored<KubeObject>): void {
    this.put(keyOf(object.metadata), this.#kind.project(object), 0n);
  }
}

export function assemble(
  caches: readonly (readonly [ViewKindName, Cache<object, string>])[],
  rest: Pick<ClusterView, "settings" | "gaps">,
): ClusterView {
  const view = { ...Object.fromEntries(caches), ...rest } as ClusterView;
  const packages = joinGroups({
    skyhook: {
      objects: view.skyhooks,
      policies: view.skyhookPolicies,
      pods: view.skyhookPods,
      packageConfigs: view.skyhookConfigs,
    },
    nodewright: {
      objects: view.nodewrights,
      policies: view.nodewrightPolicies,
      pods: view.nodewrightPods,
      packageConfigs: view.nodewrightConfigs,
    },
    jobs: view.nodewrightJobs,
    // The wait runs by the operator's clock, and only its condition tells us of it.
    awaitsRename: ({ metadata, status }) =>
      metadata.deletionTimestamp !== undefined &&
      findCondition(status?.conditions, "DeletionBlocked")?.reason === "AwaitingRename",
  });
  return { ...view, packages };
}

export type ObjectsByKind = Partial<Record<ViewKindName, readonly Stored<KubeObject>[]>>;

/** A view of these objects, as they would come from the API server. */
export function viewOf(settings: PackagePlanSettings, objects: ObjectsByKind): ClusterView {
  const empty = eachKind(settings).map(([name, kind]) => [name, new StaticCache(kind)] as const);
  return withObjects(assemble(empty, { settings, gaps: new Map() }), objects);
}

/** The view as it would be if these objects were stored too. Their views must have a `key` or be cluster-scoped, or their kinds be empty so far. */
export function withObjects(view: ClusterView, objects: ObjectsByKind): ClusterView {
  const caches = eachKind(view.settings).map(([name, kind]) => {
    const before = view[name] as Cache<object, string>;
    if (!objects[name]?.length) return [name, before] as const;
    const cache = new StaticCache(kind);
    for (const old of before.list()) cache.keep(nameOf(old), old);
    for (const object of objects[name]) cache.add(object);
    return [name, cache] as const;
  });
  return assemble(caches, { settings: view.settings, gaps: view.gaps });
}

const nameOf = (view: { key?: string; name?: string; metadata?: { name: string } }): string =>
  view.key ?? view.metadata?.name ?? view.name ?? "";

/** What the user was not allowed to read, in words, of all kinds or only `among` these. Answers may be wrong without it. */
export function forbiddenIn(view: ClusterView, among?: readonly ViewKindName[]): string[] {
  const { gaps, nodewrights, firmwarePolicies, repairPolicies } = view;
  // Only a NodeWright can have Jobs, so a role that was written for Skyhooks misses nothing without them.
  const relevant = [...gaps]
    .filter(([name]) => among?.includes(name) ?? name !== "leases")
    .filter(([name]) => name !== "nodewrightJobs" || nodewrights.size > 0)
    .filter(([name]) => name !== "firmwareComponents" || firmwarePolicies.size > 0)
    .filter(([name]) => (name !== "repairHistories" && name !== "rebootPods") || repairPolicies.size > 0);
  return [...new Set(relevant.flatMap(([, { cause, resource }]) => (cause === "forbidden" ? resource : [])))].sort();
}
