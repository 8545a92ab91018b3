import { existsSync } from "node:fs";
import { isSameJson } from "../../kube/api/equal.ts";
import { withoutUndefined } from "../../kube/api/record.ts";
import { type BridgePort, normalPortVlan, tagRanges } from "../api/state/bridge.ts";
import { omit } from "../api/state/documents.ts";
import { StateError } from "../api/state/errors.ts";
import { membersOf } from "../api/state/links.ts";
import type { Link } from "../api/state/schema.ts";
import type { Command, Host } from "./host.ts";

const SOCKET = "/run/openvswitch/db.sock";
const VSCTL = ["ovs-vsctl", `--db=unix:${SOCKET}`, "--timeout=60"];
/** Marks the patch ports that a policy made, since OVN makes its own. */
const OWNER_KEY = "slipway-managed";

type Atom = string | number | boolean;
/** A column that may be empty is a list. */
type Value = Atom | Atom[] | Record<string, string>;
type Row = Record<string, Value>;

type OvsPort = { readonly row: Row; readonly interfaces: Record<string, Row> };
type OvsBridge = { readonly row: Row; readonly ports: Record<string, OvsPort> };
/** Bridges by name, with the columns that we set or would have to restore. */
export type OvsDatabase = Readonly<Record<string, OvsBridge>>;

const COLUMNS = {
  Bridge: [
    "datapath_type",
    "stp_enable",
    "rstp_enable",
    "mcast_snooping_enable",
    "fail_mode",
    "external_ids",
    "other_config",
  ],
  Port: [
    "tag",
    "trunks",
    "vlan_mode",
    "bond_mode",
    "lacp",
    "bond_updelay",
    "bond_downdelay",
    "external_ids",
    "other_config",
  ],
  Interface: ["type", "options", "mtu_request", "mac", "external_ids", "other_config"],
};
const CHILDREN = { Bridge: ["ports"], Port: ["interfaces"], Interface: [] };

function decode(cell: unknown): Value {
  if (!Array.isArray(cell)) return cell as Atom;
  const [kind, content] = cell as [string, unknown];
  if (kind === "set") return (content as unknown[]).map(decode) as Atom[];
  return kind === "map" ? Object.fromEntries(content as [string, string][]) : (content as string);
}

const listOf = (value: Value | undefined): Atom[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value as Atom];
const mapOf = (value: Value | undefined) => (value ?? {}) as Record<string, string>;

export const hasOvs = (host: Host): boolean => existsSync(host.path(SOCKET));

export async function readOvs(host: Host): Promise<OvsDatabase> {
  if (!hasOvs(host)) return {};
  const tables = ["Bridge", "Port", "Interface"] as const;
  const queries = tables.flatMap((table) => [
    "--",
    `--columns=${["_uuid", "name", ...CHILDREN[table], ...COLUMNS[table]].join(",")}`,
    "list",
    table,
  ]);
  const output = await host.read([...VSCTL, "--format=json", ...queries]);
  const [bridges = [], ...others] = output
    .trim()
    .split("\n")
    .map((line) => {
      const { headings, data } = JSON.parse(line) as { headings: string[]; data: unknown[][] };
      return data.map(
        (cells): Row => Object.fromEntries(headings.map((heading, index) => [heading, decode(cells[index])])),
      );
    });
  const byUuid = new Map(others.flat().map((row) => [row._uuid, row]));
  const rowsAt = (value: Value | undefined) => listOf(value).map((uuid): Row => byUuid.get(uuid) ?? {});
  const own = (row: Row) => omit(row, ["_uuid", "name", "ports", "interfaces"]);
  const named = <T>(rows: Row[], describe: (row: Row) => T) =>
    Object.fromEntries(rows.map((row) => [row.name as string, describe(row)]));
  return named(bridges, (bridge) => ({
    row: own(bridge),
    ports: named(rowsAt(bridge.ports), (port) => ({ row: own(port), interfaces: named(rowsAt(port.interfaces), own) })),
  }));
}

/** The state language names a port of one link by that link. The database need not. */
function listedName(name: string, { interfaces }: OvsPort): string {
  const [only = name, ...others] = Object.keys(interfaces);
  return others.length > 0 ? name : only;
}

function describePort(name: string, port: OvsPort): BridgePort {
  const { row, interfaces } = port;
  const members = Object.keys(interfaces).sort();
  const [mode = "active-backup"] = listOf(row.bond_mode) as "balance-slb"[];
  const isLacp = listOf(row.lacp)[0] === "active" && listOf(row.bond_mode).length === 0;
  const trunks = (listOf(row.trunks) as number[]).map((id) => ({ id }));
  return withoutUndefined({
    name: listedName(name, port),
    vlan: normalPortVlan({ tag: listOf(row.tag)[0] as number | undefined, "trunk-tags": trunks }),
    "link-aggregation":
      members.length > 1
        ? {
            mode: isLacp ? "lacp" : mode,
            port: members.map((member) => ({ name: member })),
            "bond-updelay": Number(row.bond_updelay),
            "bond-downdelay": Number(row.bond_downdelay),
          }
        : undefined,
  });
}

export const describeBridge = (name: string, { row, ports }: OvsBridge): Link => ({
  name,
  type: "ovs-bridge",
  state: "up",
  bridge: {
    options: {
      stp: { enabled: row.stp_enable === true },
      rstp: row.rstp_enable === true,
      "mcast-snooping-enable": row.mcast_snooping_enable === true,
      "fail-mode": (listOf(row.fail_mode)[0] ?? "") as "",
      datapath: (row.datapath_type as string) || "system",
    },
    port: Object.entries(ports).map(([port, content]) => describePort(port, content)),
  },
});

/** What the database says of each interface, by name. Only an internal one or a NIC has a link in the kernel too. */
export function describeInterfaces(database: OvsDatabase): Map<string, Link> {
  const described = new Map<string, Link>();
  for (const [controller, { ports }] of Object.entries(database)) {
    for (const [name, row] of Object.values(ports).flatMap(({ interfaces }) => Object.entries(interfaces))) {
      const state = mapOf(row.external_ids)[OWNER_KEY] ? "up" : "ignore";
      const kinds: Record<string, Partial<Link>> = {
        "": {},
        system: {},
        internal: { type: "ovs-interface" },
        patch: { type: "ovs-interface", state, patch: { peer: mapOf(row.options).peer } },
      };
      described.set(name, { name, controller, ...(kinds[row.type as string] ?? { type: "unknown", state: "ignore" }) });
    }
  }
  return described;
}

function portRow(port: BridgePort): Row {
  const vlan = normalPortVlan(port.vlan) ?? {};
  const { mode, "bond-updelay": up = 0, "bond-downdelay": down = 0 } = port["link-aggregation"] ?? {};
  const trunks = tagRanges(vlan).flatMap(([min, max]) =>
    Array.from({ length: max - min + 1 }, (_, offset) => min + offset),
  );
  return {
    vlan_mode: vlan.mode === "trunk" && vlan.tag ? "native-untagged" : (vlan.mode ?? []),
    tag: vlan.tag ?? [],
    trunks,
    bond_mode: mode && mode !== "lacp" ? mode : [],
    lacp: mode === "lacp" || mode === "balance-tcp" ? "active" : [],
    bond_updelay: up,
    bond_downdelay: down,
  };
}

function interfaceRow(old: Row | undefined, link: Link | undefined, wanted: Link | undefined): Row {
  if (link?.type !== "ovs-interface" || !wanted) return old ?? {};
  if (link.patch)
    return {
      ...old,
      type: "patch",
      options: { peer: link.patch.peer ?? "" },
      external_ids: { ...mapOf(old?.external_ids), [OWNER_KEY]: "true" },
    };
  return {
    ...old,
    type: "internal",
    ...(wanted.mtu && { mtu_request: wanted.mtu }),
    ...(wanted["mac-address"] && { mac: wanted["mac-address"].toLowerCase() }),
  };
}

function bridgeRow(old: Row | undefined, { bridge }: Link, localMac: string | undefined): Row {
  const { stp, rstp, "mcast-snooping-enable": snooping, "fail-mode": failMode, datapath } = bridge?.options ?? {};
  const given = {
    stp_enable: stp?.enabled,
    rstp_enable: rstp,
    mcast_snooping_enable: snooping,
    fail_mode: failMode === "" ? [] : failMode,
    datapath_type: datapath === "system" && !old?.datapath_type ? undefined : datapath,
    // The port that is named as its bridge takes its address from here.
    other_config: localMac && { ...mapOf(old?.other_config), hwaddr: localMac.toLowerCase() },
  };
  return { ...old, ...(withoutUndefined(given) as Row) };
}

/** The database once the links are as in `links`. `asked` has what was asked of those that change, by name. */
export function targetDatabase(
  live: OvsDatabase,
  links: readonly Link[],
  asked: ReadonlyMap<string, Link>,
): OvsDatabase {
  const byName = new Map(links.filter(({ type }) => type !== "ovs-bridge").map((link) => [link.name, link]));
  const oldInterfaces = Object.assign(
    {},
    ...Object.values(live).flatMap(({ ports }) => Object.values(ports).map(({ interfaces }) => interfaces)),
  ) as Record<string, Row>;
  const bridges = links
    .filter(({ type }) => type === "ovs-bridge")
    .map((link) => {
      const old = live[link.name];
      const rowNames = new Map(Object.entries(old?.ports ?? {}).map(([name, port]) => [listedName(name, port), name]));
      const ports = (link.bridge?.port ?? []).map((port): [string, OvsPort] => {
        const rowName = rowNames.get(port.name) ?? port.name;
        const had = old?.ports[rowName];
        const row = portRow(port);
        const isSame = had && isSameJson(portRow(describePort(port.name, had)), row);
        const interfaces = membersOf(port).map((name) => [
          name,
          interfaceRow(oldInterfaces[name], byName.get(name), asked.get(name)),
        ]);
        return [
          rowName,
          {
            row: isSame ? had.row : { ...had?.row, ...row },
            interfaces: Object.fromEntries(interfaces) as Record<string, Row>,
          },
        ];
      });
      // Every bridge has a port of its own name, listed or not.
      const local = old?.ports[link.name] && { [link.name]: old.ports[link.name] };
      return [
        link.name,
        {
          row: bridgeRow(old?.row, link, asked.get(link.name)?.["mac-address"]),
          ports: { ...local, ...Object.fromEntries(ports) },
        },
      ];
    });
  const target = Object.fromEntries(bridges) as OvsDatabase;
  requireUndoable(live, target);
  return target;
}

/** `add-port` gives a port and its interface one name, so no undo could bring back a port that has another. */
function requireUndoable(live: OvsDatabase, target: OvsDatabase): void {
  for (const [bridge, { ports }] of Object.entries(live))
    for (const [name, port] of Object.entries(ports))
      if (listedName(name, port) !== name && !samePort(port, target[bridge]?.ports[name]))
        throw new StateError(
          "NotSupportedError",
          `port ${name} of ${bridge} is named unlike its interface ${listedName(name, port)}, and could not be made again after a failure; remove it on the host`,
        );
}

function literal(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(",")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, member]) => `${literal(key)}=${literal(member)}`)
    .join(",")}}`;
}

function setColumns(table: string, name: string, from: Row | undefined, to: Row): Command[] {
  const changed = Object.entries(to).filter(([column, value]) => !isSameJson(listOf(from?.[column]), listOf(value)));
  return changed.length > 0
    ? [["set", table, name, ...changed.map(([column, value]) => `${column}=${literal(value)}`)]]
    : [];
}

const samePort = (a: OvsPort | undefined, b: OvsPort | undefined) =>
  a && b && isSameJson(Object.keys(a.interfaces).sort(), Object.keys(b.interfaces).sort());

const transaction = (steps: readonly Command[]): Command[] =>
  steps.length > 0 ? [[...VSCTL, ...steps.flatMap((step) => ["--", ...step])]] : [];

function addPort(bridge: string, name: string, had: OvsPort | undefined, port: OvsPort): Command[] {
  const members = Object.keys(port.interfaces);
  const add =
    members.length > 1
      ? ["--may-exist", "add-bond", bridge, name, ...members]
      : ["--may-exist", "add-port", bridge, name];
  return [
    ...(had || name === bridge ? [] : [add]),
    ...setColumns("Port", name, had?.row, port.row),
    ...Object.entries(port.interfaces).flatMap(([member, row]) =>
      setColumns("Interface", member, had?.interfaces[member], row),
    ),
  ];
}

/**
 * The way from one database to another, in two transactions: links must be set free before NetworkManager gives them
 * to others, and exist before they are added. Either may be run again, or from any point between the two databases.
 */
export function ovsCommands(from: OvsDatabase, to: OvsDatabase): { removals: Command[]; additions: Command[] } {
  const removals = Object.entries(from).flatMap(([bridge, { ports }]): Command[] => {
    const kept = to[bridge]?.ports;
    if (!kept) return [["--if-exists", "del-br", bridge]];
    return Object.keys(ports)
      .filter((name) => name !== bridge && !samePort(ports[name], kept[name]))
      .map((name) => ["--if-exists", "del-port", name]);
  });
  const additions = Object.entries(to).flatMap(([bridge, { row, ports }]): Command[] => {
    const old = from[bridge];
    return [
      ...(old ? [] : [["--may-exist", "add-br", bridge]]),
      ...setColumns("Bridge", bridge, old?.row, row),
      ...Object.entries(ports).flatMap(([name, port]) =>
        addPort(bridge, name, samePort(old?.ports[name], port) ? old?.ports[name] : undefined, port),
      ),
    ];
  });
  return { removals: transaction(removals), additions: transaction(additions) };
}
