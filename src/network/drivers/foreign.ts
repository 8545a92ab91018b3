// What others put on the host, and NetworkManager drops when it restarts a link: ports, addresses and routes.
import { isSameJson } from "../../kube/api/equal.ts";
import { FAMILIES, isLinkLocal } from "../api/state/addresses.ts";
import { cidr, isLeased } from "../api/state/links.ts";
import type { Link, Route, RouteRule } from "../api/state/schema.ts";
import { type Command, shellLine } from "./host.ts";
import type { KernelLink, KernelVlan } from "./kernel/links.ts";
import { isConfigured, type KernelRoute } from "./kernel/routing.ts";
import { holdsRoute, rulesIn } from "./nm/ip.ts";
import { activeSettings, type Snapshot } from "./snapshot.ts";

const vlanCommand = (port: string, { vlan, vlanEnd, flags = [] }: KernelVlan): Command => [
  ..."bridge vlan add dev".split(" "),
  port,
  "vid",
  vlanEnd ? `${vlan}-${vlanEnd}` : String(vlan),
  ...(flags.includes("PVID") ? ["pvid"] : []),
  ...(flags.includes("Egress Untagged") ? ["untagged"] : []),
];

/** A script line that attaches the port again as it is now, if it exists and has no controller. */
export function reattachLine(
  { ifname, master = "", linkinfo, vlans }: KernelLink,
  controller: KernelLink | undefined,
): string {
  const { hairpin, isolated } = linkinfo?.info_slave_data ?? {};
  const { vlan_filtering: isFiltering, vlan_default_pvid: defaultTag } = controller?.linkinfo?.info_data ?? {};
  const commands: Command[] = [
    ["ip", "link", "set", "dev", ifname, "master", master],
    ...(hairpin ? [["bridge", "link", "set", "dev", ifname, "hairpin", "on"]] : []),
    ...(isolated ? [["bridge", "link", "set", "dev", ifname, "isolated", "on"]] : []),
    ...(isFiltering && typeof defaultTag === "number" && defaultTag > 0
      ? [["bridge", "vlan", "del", "dev", ifname, "vid", String(defaultTag)]]
      : []),
    ...(isFiltering ? (vlans ?? []).map((vlan) => vlanCommand(ifname, vlan)) : []),
  ];
  return `${shellLine(["test", "-e", `/sys/class/net/${ifname}/master`])} || { ${commands.map(shellLine).join(" && ")}; }`;
}

/** All that an unmanaged link has, and what others added to a managed one. */
export const foreignAddresses = (link: Link): string[] =>
  FAMILIES.flatMap((family) => link[family]?.address ?? [])
    .filter(
      (address) =>
        !isLinkLocal(address.ip) && (link.state === "ignore" ? !isLeased(address) : address.protocol !== undefined),
    )
    .map(cidr);

export const addressCommand = (verb: "add" | "delete", link: string, address: string): Command => [
  "ip",
  "address",
  verb,
  address,
  "dev",
  link,
];

/** Those of `routes` that no profile makes. */
export function foreignRoutes(snapshot: Snapshot, routes: readonly Route[]): KernelRoute[] {
  const active = activeSettings(snapshot);
  const wanted = new Set(routes.map((route) => JSON.stringify(route)));
  return snapshot.routes.filter((raw) => {
    if (!isConfigured(raw) || !wanted.has(JSON.stringify(raw.route))) return false;
    const link = raw.route["next-hop-interface"];
    return ![...active].some(([name, settings]) => (link ?? name) === name && holdsRoute(settings, raw.route));
  });
}

export function foreignRules(snapshot: Snapshot, rules: readonly RouteRule[]): RouteRule[] {
  const held = [...activeSettings(snapshot).values()].flatMap(rulesIn);
  return rules.filter((rule) => !held.some((other) => isSameJson(other, rule)));
}
