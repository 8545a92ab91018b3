import { formatPath } from "../../kube/api/faults.ts";
import { compareText } from "../../kube/api/order.ts";
import type { StateDocument } from "../api/fields.ts";
import type { PolicySpec } from "../api/policy.ts";
import { linkKey, parentOf, portsOf } from "../api/state/links.ts";
import { type Link, type NetworkState, stateSchema } from "../api/state/schema.ts";
import { differences } from "./state/changes.ts";

/** One policy's wishes for a node. */
export type Wish = { readonly name: string; readonly state: NetworkState };

/** As much of a document as can be read without a node: entries with a reference or a mistake are left out. */
export function readableState(document: StateDocument | undefined): NetworkState {
  const read = (part: object) => stateSchema.safeParse(part).data ?? {};
  const { interfaces, ...sections } = document ?? {};
  const links = (Array.isArray(interfaces) ? interfaces : []).flatMap(
    (link: unknown) => read({ interfaces: [link] }).interfaces ?? [],
  );
  return Object.assign(
    { interfaces: links },
    ...Object.entries(sections).map(([key, value]) => read({ [key]: value })),
  );
}

const keptLinks = ({ interfaces = [] }: NetworkState): Link[] =>
  interfaces.filter(({ state }) => state !== "absent" && state !== "ignore");

/** The links that a state makes or sets up. */
export const linksSupplied = (state: NetworkState): string[] =>
  keptLinks(state).flatMap(({ name, type, veth }) => (type ? [name, veth?.peer ?? []].flat() : []));

/** The links that it builds on, and does not supply itself. */
export function linksNeeded(state: NetworkState): string[] {
  const own = new Set(linksSupplied(state));
  return [
    ...keptLinks(state).flatMap((link) => [link.name, parentOf(link), link.controller, ...(portsOf(link) ?? [])]),
    ...(state.routes?.config ?? []).map((route) => (route.state ? undefined : route["next-hop-interface"])),
  ].filter((name): name is string => name !== undefined && name !== "" && !own.has(name));
}

/** By name, except that a policy goes after those that supply the links it builds on. Names break a circle. */
export function orderPolicies<T extends Wish>(wishes: readonly T[]): T[] {
  const byName = wishes.toSorted((a, b) => compareText(a.name, b.name));
  const supplied = new Map(byName.map((wish) => [wish, new Set(linksSupplied(wish.state))]));
  const needed = new Map(byName.map((wish) => [wish, linksNeeded(wish.state)]));
  const left = new Set(byName);
  const waitsFor = (wish: T, other: T) => needed.get(wish)?.some((link) => supplied.get(other)?.has(link));
  const ordered: T[] = [];
  for (let rest = byName; rest[0]; rest = [...left]) {
    const next = rest.find((wish) => !rest.some((other) => waitsFor(wish, other))) ?? rest[0];
    ordered.push(next);
    left.delete(next);
  }
  return ordered;
}

/** The fields that two states cannot both have their way with, in words. */
export function clashesBetween(a: NetworkState, b: NetworkState): string[] {
  const fields = differences([], settingsOf(a), settingsOf(b))
    .filter(({ from, to }) => from !== undefined && to !== undefined)
    .map(({ path }) => formatPath(path));
  return [...fields, ...removedFrom(a, b), ...removedFrom(b, a)];
}

function settingsOf(state: NetworkState) {
  const links = new Map<string, object>();
  for (const link of state.interfaces ?? []) {
    // `type: ethernet` also addresses a veth.
    const type = link.type === "veth" ? "ethernet" : link.type;
    if (link.state !== "ignore") links.set(linkKey(link), { ...link, type, state: link.state ?? "up" });
  }
  for (const controller of keptLinks(state))
    for (const port of portsOf(controller) ?? []) links.set(port, { ...links.get(port), controller: controller.name });
  return {
    interfaces: Object.fromEntries(links),
    "dns-resolver": { config: state["dns-resolver"]?.config },
    hostname: state.hostname,
  };
}

/** The routes and rules that one state adds and the other removes. */
function removedFrom(adding: NetworkState, removing: NetworkState): string[] {
  return (["routes", "route-rules"] as const).flatMap((section) => {
    const entries = (state: NetworkState): Record<string, unknown>[] => state[section]?.config ?? [];
    const isAddedBy = (state: NetworkState, matches: (entry: Record<string, unknown>) => boolean) =>
      entries(state).some((entry) => entry.state !== "absent" && matches(entry));
    const covers = (pattern: Record<string, unknown>, entry: Record<string, unknown>) =>
      Object.keys(pattern).every((key) => key === "state" || key === "metric" || pattern[key] === entry[key]);
    const isRemoved = (entry: Record<string, unknown>) =>
      entries(removing).some((pattern) => pattern.state === "absent" && covers(pattern, entry)) &&
      !isAddedBy(removing, (again) => covers(entry, again));
    return isAddedBy(adding, isRemoved) ? [`${section}.config`] : [];
  });
}

const MAX_NAMED = 3;

/** What `wish` and the others disagree on, or nothing. */
export function describeClashes(wish: Wish, others: readonly Wish[]): string | undefined {
  const found = others.flatMap((other) => {
    const fields = other.name === wish.name ? [] : [...new Set(clashesBetween(wish.state, other.state))];
    const more = fields.length > MAX_NAMED ? ` and ${fields.length - MAX_NAMED} more` : "";
    return fields.length > 0
      ? [`policy ${other.name} sets ${fields.slice(0, MAX_NAMED).join(", ")}${more} differently`]
      : [];
  });
  return found.slice(0, MAX_NAMED).join("; ") || undefined;
}

/** Whether some node could have the labels of both. */
export const mayShareNodes = (a: PolicySpec | undefined, b: PolicySpec | undefined): boolean =>
  Object.entries(a?.nodeSelector ?? {}).every(([key, value]) => (b?.nodeSelector?.[key] ?? value) === value);
