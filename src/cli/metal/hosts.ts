import type { KubeClient } from "../../kube/client.ts";
import { hasCode } from "../../kube/errors.ts";
import { waitOf } from "../../metal/api/host-summary.ts";
import { type StoredHost, withSpec } from "../../metal/api/host.ts";
import { age } from "../age.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { isDataFormat, printData, printListing } from "../output.ts";
import type { Column } from "../table.ts";
import { print } from "../terminal.ts";
import { readNamedHosts } from "./named-hosts.ts";

type Options = Globals & {
  names: readonly string[];
  within: string | undefined;
  selector?: string;
  waiting?: boolean;
};

function powerOf({ status }: StoredHost): "on" | "off" | "unknown" {
  const isWatched = status?.provisioning.ID && !status.errorType?.endsWith("registration error");
  if (!isWatched) return "unknown";
  return status.poweredOn ? "on" : "off";
}

function rowOf(host: StoredHost) {
  const { metadata, spec, status } = host;
  return {
    namespace: metadata.namespace ?? "",
    name: metadata.name,
    state: status?.provisioning.state ?? "",
    status: status?.operationalStatus ?? "",
    power: powerOf(host),
    node: status?.nodeName,
    // Admission refuses a password in an address, but it may have been off.
    bmc: spec.bmc?.address.replace(/[^/]*@/, ""),
    image: status?.provisioning.image?.url,
    rootDisk: status?.provisioning.rootDisk,
    waitingFor: waitOf(host),
  };
}

const COLUMNS: Column<ReturnType<typeof rowOf>>[] = [
  { header: "NAMESPACE", cell: (row) => row.namespace },
  { header: "NAME", cell: (row) => row.name },
  { header: "STATE", cell: (row) => row.state || "-" },
  { header: "POWER", cell: (row) => row.power },
  { header: "NODE", cell: (row) => row.node ?? "-" },
  { header: "BMC", cell: (row) => row.bmc ?? "-", wide: true },
  { header: "ROOT DISK", cell: ({ rootDisk }) => rootDisk?.serialNumber ?? rootDisk?.name ?? "-", wide: true },
  { header: "IMAGE", cell: (row) => row.image ?? "-", wide: true },
  { header: "SINCE", cell: ({ waitingFor }) => (waitingFor?.since ? age(waitingFor.since) : "-") },
  { header: "WAITS FOR", cell: ({ waitingFor: wait }) => (wait ? `${wait.reason}: ${wait.message}` : "-") },
];

export function listHosts(options: Options): Promise<void> {
  const { names, within: namespace, selector: labelSelector, waiting, output } = options;
  return withClient(options, async (client) => {
    // A dry run tells what would be erased, so it must not go by a cache.
    const wanted = options.dryRun ? [] : names;
    const hosts = await readNamedHosts(client, wanted, { namespace, labelSelector }).catch((error) => {
      throw hasCode(error, 404) ? new Error("this cluster has no BareMetalHosts; switch on the module metal") : error;
    });
    const isNamed = ({ metadata, status }: StoredHost, name: string) =>
      [metadata.name, status?.nodeName].includes(name);
    const unknown = names.filter((name) => !hosts.some((host) => isNamed(host, name)));
    if (unknown.length > 0) throw new Error(`there is no host ${unknown.join(", ")}`);
    const named = hosts.filter((host) => names.length === 0 || names.some((name) => isNamed(host, name)));
    if (options.dryRun) return showDryRun(client, options, named);
    const rows = named.map((host) => rowOf(withSpec(host))).filter((row) => !waiting || row.waitingFor);
    await printListing(output, { columns: COLUMNS, rows, whenEmpty: waiting ? "No host is waiting." : "No hosts." });
  });
}

async function showDryRun(client: KubeClient, options: Options, hosts: readonly StoredHost[]): Promise<void> {
  const { namespace: operatorNamespace, names, waiting, output } = options;
  const { hostPlanLines, planStoredHosts } = await import("./preview.ts");
  const whole = await planStoredHosts(client, operatorNamespace, hosts);
  const plan = { ...whole, hosts: whole.hosts.filter((row) => !waiting || row.waitsFor) };
  if (isDataFormat(output)) return printData(output, plan);
  for (const line of hostPlanLines(plan, output === "wide" || names.length > 0)) print(line);
}
