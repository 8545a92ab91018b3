import { type ComponentOnHost, componentsOf, hostVersionsOf } from "../../insight/firmware/versions.ts";
import { keyOf } from "../../kube/api/objects.ts";
import { didYouMean } from "../../kube/api/suggest.ts";
import { withClient } from "../connect.ts";
import { isDataFormat, printData } from "../output.ts";
import { type Column, formatTable } from "../table.ts";
import { print } from "../terminal.ts";
import { type FirmwareFlags, readHostFirmware } from "./read.ts";

const COLUMNS: Column<ComponentOnHost>[] = [
  { header: "COMPONENT", cell: (row) => row.component },
  { header: "VERSION", cell: (row) => row.version ?? "-" },
  { header: "UPDATEABLE", cell: ({ updateable }) => (updateable === undefined ? "-" : updateable ? "yes" : "no") },
  { header: "WANTED", cell: (row) => row.wanted ?? "-" },
  { header: "POLICY", cell: (row) => row.policy ?? "-" },
];

export function showHostFirmware(name: string, flags: FirmwareFlags): Promise<void> {
  return withClient(flags, async (client) => {
    const view = await readHostFirmware(client, flags, name);
    const all = view.hosts.list();
    const named = all.filter((each) => each.name === name);
    const [host, other] = named.length > 0 ? named : all.filter(({ firmware }) => firmware.node === name);
    const names = all.map((each) => each.name);
    if (!host) throw new Error(`there is no host "${name}"${didYouMean(name, names)}`);
    if (other) throw new Error(`"${name}" is in ${host.namespace} and in ${other.namespace}; choose one with -n`);
    const { unusual: _, ...facts } = hostVersionsOf(view, host);
    const components = componentsOf(view, host);
    if (isDataFormat(flags.output)) return printData(flags.output, { ...facts, components });
    print(`Host:    ${keyOf(host)}${facts.node ? `, the Node ${facts.node}` : ""}`);
    if (components.length > 0)
      for (const line of [`Vendor:  ${facts.vendor ?? "-"}`, `Model:   ${facts.model ?? "-"}`]) print(line);
    if (facts.unread) print(`Not read: ${facts.unread.message}`);
    for (const { policy, state, message } of facts.policies) print(`Policy:  ${policy}, ${state}: ${message}`);
    if (components.length > 0) for (const line of ["", ...formatTable(COLUMNS, components)]) print(line);
  });
}
