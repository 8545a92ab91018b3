import { AGE_COLUMN, type CustomKind } from "../../kube/api/custom-kind.ts";
import type { KubeObject, Stored } from "../../kube/api/objects.ts";
import { hostFaults } from "./host-rules.ts";
import { type HostSpec, hostSpecSchema } from "./host-spec.ts";
import { type HostStatus, hostStatusSchema } from "./host-status.ts";
import { API_VERSION } from "./keys.ts";

export type BareMetalHost = KubeObject & { spec: HostSpec; status?: HostStatus };
export type StoredHost = Stored<BareMetalHost>;

/** A host may have no spec, and is then unmanaged. Whatever reads one from the API server begins with this. */
export const withSpec = <Host extends BareMetalHost>(host: Host): Host =>
  host.spec ? host : { ...host, spec: { online: false } };

export const HOSTS: CustomKind<BareMetalHost> = {
  apiVersion: API_VERSION,
  kind: "BareMetalHost",
  plural: "baremetalhosts",
  shortNames: ["bmh", "bmhost"],
  scope: "Namespaced",
  description: "A physical machine: how to reach its BMC, and what to install on it.",
  spec: hostSpecSchema.describe("What the machine should be."),
  status: hostStatusSchema.describe("What it is, and what it waits for."),
  mayLackSpec: true,
  selectableFields: [".status.nodeName"],
  columns: [
    { name: "Status", type: "string", jsonPath: ".status.operationalStatus", priority: 1 },
    { name: "State", type: "string", jsonPath: ".status.provisioning.state" },
    { name: "Consumer", type: "string", jsonPath: ".spec.consumerRef.name" },
    { name: "BMC", type: "string", jsonPath: ".spec.bmc.address", priority: 1 },
    { name: "Online", type: "string", jsonPath: ".spec.online" },
    { name: "Error", type: "string", jsonPath: ".status.errorType" },
    AGE_COLUMN,
    { name: "Waiting", type: "string", jsonPath: ".status.waitingFor.reason", priority: 1 },
  ],
  faults: (host) => hostFaults(withSpec(host)),
};
