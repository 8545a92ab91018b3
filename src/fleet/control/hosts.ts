import type { Informer } from "../../kube/informer.ts";
import { type BareMetalHost, HOSTS } from "../../metal/api/host.ts";
import { HOST_UID_LABEL } from "../../metal/api/keys.ts";
import { type Binding, bind, crossCheck, type HostRecord, type MachineRecord, viewHost } from "../plan/inventory.ts";
import type { DutyContext } from "./duty.ts";

export const RECORD_INDEXES = {
  name: (record: MachineRecord) => record.dnsNames,
  ip: (record: MachineRecord) => record.ips,
};

export type HostCache = Informer<BareMetalHost, HostRecord, "name" | "ip" | "uid">;

/** None, where the cluster has no such kind. */
export const watchHosts = ({ manager, served, hosts }: DutyContext): HostCache | undefined =>
  served.hosts
    ? manager.informer(HOSTS, {
        project: (host) => viewHost(host, hosts),
        indexes: { ...RECORD_INDEXES, uid: (host: HostRecord) => [host.uid] },
      })
    : undefined;

export function hostOf({ nodes }: DutyContext, hosts: HostCache | undefined, nodeName: string): Binding<HostRecord> {
  const binding = bind(nodeName, hosts?.by("name", nodeName) ?? [], (name) => nodes.get(name) !== undefined);
  const [labelled] = hosts?.by("uid", nodes.get(nodeName)?.labels[HOST_UID_LABEL] ?? "") ?? [];
  return crossCheck(nodeName, binding, labelled);
}
