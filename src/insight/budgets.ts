import { groupedBy } from "../kube/api/grouped-by.ts";
import { timestamp } from "../kube/api/objects.ts";
import { compareText } from "../kube/api/order.ts";
import { didYouMean } from "../kube/api/suggest.ts";
import { readyCondition, type StoredClaim } from "../maintenance/api/claim.ts";
import { outNodesOf, purposeOf, selects } from "../maintenance/plan/index.ts";
import { currentGrants, queueOf } from "./planner-state.ts";
import { type ClusterView, forbiddenIn } from "./view/view.ts";
import { someOf } from "./name-list.ts";

type ClaimLine = {
  readonly name: string;
  readonly node: string;
  readonly requester: string;
  readonly reason: string;
  readonly phase: string;
  /** What it waits for, as a stable CamelCase cause and in words. */
  readonly waitReason: string;
  readonly message: string;
  readonly since: string;
};

/** A node that is out. `cause` is `claimed` for those that hold a slot. */
type Holder = {
  readonly node: string;
  readonly cause: string;
  readonly domain: string | undefined;
  /** It broke during or soon after planned work, so `maxBroken` does not cover it. */
  readonly afterPlannedWork?: boolean | undefined;
  readonly claims: readonly ClaimLine[];
};

/** The claims of a budget's queue that wait for one cause. */
export type QueueGroup = {
  readonly reason: string;
  /** The cause, which names none of the nodes that wait. */
  readonly message: string;
  readonly claims: readonly ClaimLine[];
};

export type BudgetSummary = {
  readonly name: string;
  readonly selected: number;
  /** `maxUnavailable` as a count. */
  readonly limit: number | undefined;
  readonly topology: { key: string; maxUnavailable?: number | string; maxDomains?: number } | undefined;
  /** `Open`, or why no further node could be granted, or `Unknown` to a user who may not list what fills it. */
  readonly state: string;
  readonly message: string;
  /** The user may not list nodes or claims, so its counts and lists may lack some. */
  readonly isPartial?: true;
  /** The nodes that count toward its limits. */
  readonly holders: readonly Holder[];
  /** `maxBroken` as a count, and the nodes within it. Absent without `maxBroken`. */
  readonly broken: { readonly limit: number; readonly nodes: readonly Holder[] } | undefined;
  /** The claims on its nodes that wait for a grant, in the order of their grants, but for those that another budget refuses. */
  readonly queue: readonly ClaimLine[];
  /** Absent without windows. `changesAt` is when the open one closes, or the next opens. */
  readonly window: { readonly open: boolean; readonly changesAt: string | undefined } | undefined;
  /** When `maxStarts` allows another start, if it does not now. */
  readonly nextStartAt: string | undefined;
};

const claimLine = (claim: StoredClaim): ClaimLine => ({
  name: claim.metadata.name,
  node: claim.spec.nodeName,
  requester: claim.spec.requester,
  reason: claim.spec.reason,
  phase: claim.status?.phase ?? "Pending",
  waitReason: readyCondition(claim)?.reason ?? "Unanswered",
  message: readyCondition(claim)?.message ?? "No operator has answered yet",
  since: claim.status?.since ?? claim.metadata.creationTimestamp,
});

const timeOf = (atMs = Infinity) => (Number.isFinite(atMs) ? timestamp(atMs) : undefined);

/** In the order of their first claims. */
export const groupQueue = (queue: readonly ClaimLine[]): QueueGroup[] =>
  groupedBy(queue, ({ message }) => message).map((claims) => ({
    reason: claims[0].waitReason,
    message: claims[0].message,
    claims,
  }));

const CLOSED_BY_SPEC = ["InvalidBudget", "Paused", "WindowClosed"];

/** In order of name. */
export function budgets(view: ClusterView, nowMs: number): BudgetSummary[] {
  const { allocator } = currentGrants(view, nowMs);
  const holdersOf = (nodes: ReturnType<typeof outNodesOf>["counting"]): Holder[] =>
    nodes
      .toSorted((a, b) => compareText(a.name, b.name))
      .map(({ name: node, cause, domain, afterPlannedWork }) => ({
        node,
        cause,
        domain,
        afterPlannedWork,
        claims: view.claims
          .by("node", node)
          .filter((claim) => claim.status?.grant)
          .map(claimLine),
      }));
  const refusingBudget = ({ spec }: StoredClaim) => {
    const counted = allocator.countedNode(spec.nodeName);
    return counted && allocator.refusal(counted, purposeOf(spec))?.budget;
  };
  const unread = forbiddenIn(view, ["nodes", "claims"]).join(", ");
  const unknown = unread && { reason: "Unknown", message: `What fills it is unknown, as you may not list ${unread}` };
  return allocator.usages.map((usage, index) => {
    const { name, spec } = usage.budget;
    const { counting, inAllowance } = outNodesOf(allocator, index);
    const counted = usage.generalRefusal();
    const refusal = unknown && !CLOSED_BY_SPEC.includes(counted?.reason ?? "") ? unknown : counted;
    return {
      name,
      selected: usage.total.nodes,
      limit: Number.isFinite(usage.limit) ? usage.limit : undefined,
      topology: spec.topology,
      state: refusal?.reason ?? "Open",
      message: refusal?.message ?? "A further node could be granted",
      ...(unknown && { isPartial: true as const }),
      holders: holdersOf(counting),
      broken: spec.maxBroken === undefined ? undefined : { limit: usage.brokenLimit, nodes: holdersOf(inAllowance) },
      queue: queueOf(view, allocator, name)
        .filter((claim) => (refusingBudget(claim) ?? name) === name)
        .map(claimLine),
      window: spec.windows?.length
        ? { open: usage.window.open, changesAt: timeOf(usage.window.changesAtMs) }
        : undefined,
      nextStartAt: timeOf(usage.nextStartAtMs),
    };
  });
}

/** For those of the named budgets that cover nodes without their topology key, which is most often a slip. */
export function topologyWarnings(view: ClusterView, names: readonly string[]): string[] {
  return [...new Set(names)].flatMap((name) => {
    const budget = view.budgets.get(name);
    const key = budget?.spec.topology?.key;
    if (!budget || key === undefined) return [];
    const covered = view.nodes.list().filter(({ labels }) => selects(budget, labels));
    const lacking = covered.flatMap((node) => (Object.hasOwn(node.labels, key) ? [] : node.name));
    if (lacking.length === 0) return [];
    const isAll = lacking.length === covered.length;
    const who = isAll ? "all of its nodes" : someOf(lacking);
    const hint = isAll ? suggestKey(key, Object.keys(covered[0]?.labels ?? {})) : "";
    return `MaintenanceBudget ${name}: the label ${key} is missing on ${who}, and nodes without it count as one domain${hint}`;
  });
}

function suggestKey(key: string, labels: readonly string[]): string {
  const namesake = labels.find((label) => label.split("/").at(-1) === key.split("/").at(-1));
  return namesake ? `; did you mean "${namesake}"?` : didYouMean(key, labels);
}
