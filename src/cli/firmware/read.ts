import type { FirmwareView } from "../../insight/firmware/rollouts.ts";
import { HOST_KINDS, type ViewKindName } from "../../insight/view/kinds.ts";
import { hasFirmwarePolicy, readView } from "../../insight/view/read.ts";
import { type ClusterView, withObjects } from "../../insight/view/view.ts";
import { NODES } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { ignoring } from "../../kube/errors.ts";
import { CLAIMS } from "../../maintenance/api/claim.ts";
import { HOST_UID } from "../../metal/plan/index.ts";
import type { Globals } from "../globals.ts";
import { listBy } from "../list-by.ts";
import { readClaims } from "../maintenance/claims.ts";
import { readNamedHosts } from "../metal/named-hosts.ts";
import { printWarning } from "../terminal.ts";

/** `within` is the hosts' namespace, if one was named. */
export type FirmwareFlags = Globals & { within: string | undefined };

export const NO_METAL = "this cluster has no FirmwarePolicies or firmware versions; switch on the module metal";

export async function readFirmware(client: KubeClient, flags: FirmwareFlags): Promise<FirmwareView> {
  // Only a policy cares how a host's node is.
  const needsNodes = await hasFirmwarePolicy(client, { namespace: flags.within });
  return readKinds(client, flags, needsNodes ? [...HOST_KINDS, "claims", "nodes"] : HOST_KINDS);
}

/** At least the host of this name, or of the Node of this name. */
export async function readHostFirmware(client: KubeClient, flags: FirmwareFlags, name: string): Promise<FirmwareView> {
  // The reading of them all explains a slip, and what the user may not list.
  return (await readOneHost(client, flags, name).catch(ignoring(403, 404))) ?? readFirmware(client, flags);
}

async function readOneHost(client: KubeClient, flags: FirmwareFlags, name: string): Promise<FirmwareView | undefined> {
  const hosts = await readNamedHosts(client, [name], { namespace: flags.within });
  const [host, other] = hosts.filter(({ metadata, status }) => [metadata.name, status?.nodeName].includes(name));
  if (!host || other) return undefined;
  const { metadata, status } = host;
  const view = await readKinds(client, { ...flags, within: metadata.namespace }, HOST_KINDS, metadata.name);
  if (view.firmwarePolicies.size === 0) return view;
  const node = status?.nodeName ? [status.nodeName] : [];
  const [nodes, onNode, madeForHost] = await Promise.all([
    listBy(client, NODES, "metadata.name", node),
    node.length > 0 ? readClaims(client, node) : [],
    // One can outlast the host's Node.
    client.listCached(CLAIMS, { labelSelector: `${HOST_UID}=${metadata.uid}` }),
  ]);
  return withObjects(view, { nodes, claims: [...onNode, ...madeForHost] });
}

async function readKinds(
  client: KubeClient,
  { namespace, within }: FirmwareFlags,
  kinds: readonly ViewKindName[],
  hostName?: string,
): Promise<ClusterView> {
  const view = await readView(client, { namespace, kinds, needsFirmware: true, hostNamespace: within, hostName });
  for (const name of kinds) {
    const gap = view.gaps.get(name);
    if (gap?.cause === "notInstalled") throw new Error(NO_METAL);
    if (gap && (name === "hosts" || name === "firmwareComponents"))
      throw new Error(`you may not list ${gap.resource}${within ? ` in ${within}` : "; name a namespace with -n"}`);
    if (gap) printWarning(`you may not list ${gap.resource}, so this may be incomplete`);
  }
  return view;
}
