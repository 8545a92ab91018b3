import type { Informer } from "../../kube/informer.ts";
import { type BareMetalHost, HOSTS } from "../../metal/api/host.ts";
import { type Binding, bind, type HostRecord, type MachineRecord, viewHost } from "../plan/inventory.ts";
import type { DutyContext } from "./duty.ts";

export const RECORD_INDEXES = {
  name: (record: MachineRecord) => record.dnsNames,
  ip: (record: MachineRecord) => record.ips,
};

export type HostCache = Informer<BareMetalHost, HostRecord, "name" | "ip">;

/** None, where the cluster has no such kind. */
export const watchHosts = ({ manager, served, hosts }: DutyContext): HostCache | undefined =>
  served.hosts
    ? manager.informer(HOSTS, { project: (host) => viewHost(host, hosts), indexes: RECORD_INDEXES })
    : undefined;

export const hostOf = ({ nodes }: DutyContext, hosts: HostCache | undefined, nodeName: string): Binding<HostRecord> =>
  bind(nodeName, hosts?.by("name", nodeName) ?? [], (name) => nodes.get(name) !== undefined);
