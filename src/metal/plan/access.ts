// Whether the host's BMC may be used, and with which credentials.
import { keyOf } from "../../kube/api/objects.ts";
import { compareText } from "../../kube/api/order.ts";
import { parseBmcAddress } from "../api/address.ts";
import { PROFILES } from "../api/disks.ts";
import type { HostStatus } from "../api/host-status.ts";
import type { BareMetalHost, StoredHost } from "../api/host.ts";
import { isUnregistered, stateOf } from "../api/states.ts";
import { imageFailure } from "./agent-image.ts";
import { backOff, errorWait, idle, stall } from "./status.ts";
import { addressOf } from "./wishes.ts";
import { type HostWorld, type Note, type Step, versionOf } from "./world.ts";

export const hasRegistrationError = ({ errorType }: HostStatus): boolean =>
  errorType === "registration error" || errorType === "provisioned registration error";

export const credentialsOf = ({ host, credentials }: HostWorld): HostStatus["goodCredentials"] => ({
  credentials: { name: host.spec.bmc?.credentialsName, namespace: host.metadata.namespace },
  credentialsVersion: versionOf(credentials),
});

export function isRegistered({
  host,
  status,
  credentials,
}: Pick<HostWorld, "host" | "status" | "credentials">): boolean {
  const good = status.goodCredentials;
  return (
    status.provisioning.ID !== "" &&
    !hasRegistrationError(status) &&
    good?.credentials?.name === host.spec.bmc?.credentialsName &&
    good?.credentialsVersion === versionOf(credentials)
  );
}

/** What comes before any use of the BMC. Nothing, once it has accepted the present credentials. */
export function planAccess(world: HostWorld): Step | undefined {
  const { host, credentials, status } = world;
  // The Secret's arrival in the cache, or word that it is missing, wakes the host.
  if (host.spec.bmc?.credentialsName && !credentials) return { do: "rest", untilMs: Infinity };
  const ofCredentials = credentialsFault(world);
  const fault = specFault(host) ?? ofCredentials ?? world.rivalry ?? imageFailure(world);
  if (fault) {
    const notes: Note[] =
      fault === ofCredentials ? [{ type: "Warning", reason: "BMCCredentialError", message: fault }] : [];
    return stall(world, "registration error", fault, ...notes) ?? idle(world, errorWait(status));
  }
  if (isRegistered(world)) return undefined;
  const wait = hasRegistrationError(status) ? backOff(world) : undefined;
  return wait ? idle(world, wait) : { do: "register" };
}

function specFault({ spec }: BareMetalHost): string | undefined {
  if (!spec.bmc?.address) return "spec.bmc.address is empty";
  const { fault } = parseBmcAddress(spec.bmc.address);
  if (fault) return `spec.bmc.address ${fault}`;
  if (!spec.hardwareProfile || PROFILES.has(spec.hardwareProfile)) return undefined;
  return `spec.hardwareProfile must be one of ${[...PROFILES.keys()].join(", ")}`;
}

function credentialsFault({ host, credentials }: HostWorld): string | undefined {
  const name = host.spec.bmc?.credentialsName;
  if (!name) return "spec.bmc.credentialsName is empty";
  if (typeof credentials !== "object") return `the BMC's Secret ${name} does not exist`;
  return credentials.hasCredentials
    ? undefined
    : `the BMC's Secret ${name} needs the keys username and password, neither empty`;
}

/** What only one host may have. Two hosts for one machine would each erase what the other installed. */
export function identitiesOf(host: StoredHost): string[] {
  if (host.status?.operationalStatus === "detached") return [];
  const address = addressOf(host);
  const system = address?.protocol === "redfish" ? (address.systemPath ?? "").replace(/\/$/, "") : "";
  const mac = host.spec.bootMACAddress?.toLowerCase();
  const bmc = address && address.scheme !== "libvirt" && `BMC ${address.host}:${address.port}${system}`;
  return [mac && `MAC address ${mac}`, bmc].flatMap((identity) => identity || []);
}

/** A host that has been registered keeps what it has, and otherwise the oldest gets it. */
export function rivalryOf(host: StoredHost, holdersOf: (identity: string) => StoredHost[]): string | undefined {
  const isNew = (each: StoredHost) => Number(isUnregistered(stateOf(each)) || !each.status?.provisioning.ID);
  const byRight = (a: StoredHost, b: StoredHost) =>
    isNew(a) - isNew(b) ||
    compareText(a.metadata.creationTimestamp, b.metadata.creationTimestamp) ||
    compareText(keyOf(a.metadata), keyOf(b.metadata));
  for (const identity of identitiesOf(host)) {
    const [first] = holdersOf(identity).sort(byRight);
    if (first && first.metadata.uid !== host.metadata.uid) {
      return `the ${identity} belongs to the host ${keyOf(first.metadata)}`;
    }
  }
  return undefined;
}
