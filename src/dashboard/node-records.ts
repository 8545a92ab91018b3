import type { Event } from "kubernetes-types/core/v1.js";
import type { ClusterView } from "../insight/view/view.ts";
import { EVENTS, NODES } from "../kube/api/objects.ts";
import { compareText } from "../kube/api/order.ts";
import { parseQuantity } from "../kube/api/quantity.ts";
import type { KubeClient } from "../kube/client.ts";
import { ignoring } from "../kube/errors.ts";
import type { HardwareDetails } from "../metal/api/hardware.ts";
import { HOSTS } from "../metal/api/host.ts";
import { NODE_STATES } from "../network/api/node-state.ts";
import { cidr, parentOf, portsOf } from "../network/api/state/links.ts";
import type { NetworkState } from "../network/api/state/schema.ts";
import type { NodeRecords, TextTable } from "./messages.ts";
import { problemOf } from "./problems.ts";

const MAX_EVENTS = 30;

/** What is too large to cache for a whole fleet is read when a node's page asks for it. */
export async function readRecords(client: KubeClient, view: ClusterView, name: string): Promise<NodeRecords> {
  const [network, hardware, events] = await Promise.all([
    readNetwork(client, name).catch((error) => problemOf(error, "get nodes")),
    readHardware(client, view, name).catch((error) => problemOf(error, "get nodes")),
    readEvents(client, name).catch((error) => problemOf(error, "list events in the namespace default")),
  ]);
  return { network, hardware, events };
}

async function readNetwork(client: KubeClient, name: string): Promise<TextTable> {
  const reported = await client.find(NODE_STATES, { name }).catch(ignoring(403));
  const links = (reported?.status?.currentState as NetworkState | undefined)?.interfaces;
  if (!links) {
    const { status } = await client.get(NODES, { name });
    return { columns: ["Address", "Type"], rows: status?.addresses?.map(({ address, type }) => [address, type]) ?? [] };
  }
  return {
    columns: ["Link", "Type", "State", "MTU", "Built on", "Addresses"],
    rows: links.map((link) =>
      [
        link.name,
        link.type,
        link.state,
        link.mtu,
        parentOf(link) ?? portsOf(link)?.join(", "),
        [...(link.ipv4?.address ?? []), ...(link.ipv6?.address ?? [])].map(cidr).join(", "),
      ].map((value) => String(value ?? "")),
    ),
  };
}

async function readHardware(client: KubeClient, view: ClusterView, name: string): Promise<TextTable> {
  const { capacity = {}, allocatable = {}, nodeInfo } = (await client.get(NODES, { name })).status ?? {};
  const bound = view.hosts.by("node", name).find(({ isBound }) => isBound);
  const host = bound && (await client.find(HOSTS, bound).catch(ignoring(403)));
  const amount = (resource: string, quantity = "0") =>
    /memory|storage|hugepages/.test(resource) ? gibibytes(Number(parseQuantity(quantity) ?? 0) / 1e9) : quantity;
  const facts = [
    ...hostFacts(host?.status?.hardware),
    ...Object.entries(capacity)
      .filter(([, quantity]) => quantity !== "0")
      .map(([resource, quantity]) => [
        resource,
        `${amount(resource, quantity)}, of which ${amount(resource, allocatable[resource])} allocatable`,
      ]),
    ["Architecture", nodeInfo?.architecture],
    ["System", nodeInfo?.osImage],
    ["Kernel", nodeInfo?.kernelVersion],
    ["Kubelet", nodeInfo?.kubeletVersion],
  ];
  return { columns: ["What", "Value"], rows: facts.flatMap(([what = "", value]) => (value ? [[what, value]] : [])) };
}

const gibibytes = (bytes: number): string => `${Number((bytes / 2 ** 30).toFixed(1))} GiB`;

const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(" · ");

function hostFacts({
  systemVendor: system,
  firmware,
  cpu,
  storage = [],
}: HardwareDetails = {}): (string | undefined)[][] {
  return [
    ["Machine", joined(system?.manufacturer, system?.productName, system?.serialNumber)],
    ["Firmware", joined(firmware?.bios?.vendor, firmware?.bios?.version)],
    ["Processor", cpu?.model],
    ...storage.map((disk) => [
      `Disk ${disk.name ?? ""}`,
      joined(gibibytes(disk.sizeBytes ?? 0), disk.type, disk.model, disk.serialNumber),
    ]),
  ];
}

const timeOf = (event: Event): string =>
  event.series?.lastObservedTime ?? event.lastTimestamp ?? event.eventTime ?? event.metadata.creationTimestamp ?? "";

async function readEvents(client: KubeClient, name: string): Promise<TextTable> {
  const fieldSelector = `involvedObject.kind=Node,involvedObject.name=${name}`;
  const events = await client.list(EVENTS, { namespace: "default", fieldSelector });
  return {
    columns: ["When", "Type", "Reason", "Message"],
    rows: events
      .toSorted((a, b) => compareText(timeOf(b), timeOf(a)))
      .slice(0, MAX_EVENTS)
      .map((event) => [timeOf(event), event.type ?? "", event.reason ?? "", event.message ?? ""]),
  };
}
