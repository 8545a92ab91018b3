import { keyOf } from "../../kube/api/objects.ts";
import { compareText } from "../../kube/api/order.ts";
import type { KubeClient, Scope } from "../../kube/client.ts";
import { ignoring } from "../../kube/errors.ts";
import { HOSTS, type StoredHost } from "../../metal/api/host.ts";
import { areFew } from "../list-by.ts";

/** At least the hosts that have one of these names, or whose Nodes do; all, if none is named. */
export async function readNamedHosts(
  client: KubeClient,
  names: readonly string[],
  scope: Scope,
): Promise<StoredHost[]> {
  // From the server's cache, since it would go through every host in etcd for each selector.
  const select = (fieldSelector: string) => client.listCached(HOSTS, { ...scope, fieldSelector });
  const selectors = names.flatMap((name) => [`metadata.name=${name}`, `status.nodeName=${name}`]);
  // A server before 1.31, or another project's CRD, cannot select by the Node.
  const lists = areFew(names) ? await Promise.all(selectors.map(select)).catch(ignoring(400)) : undefined;
  if (!lists) return client.list(HOSTS, scope);
  const byKey = new Map(lists.flat().map((host) => [keyOf(host.metadata), host]));
  return [...byKey].sort(([a], [b]) => compareText(a, b)).map(([, host]) => host);
}
