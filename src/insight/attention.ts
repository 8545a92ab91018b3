// What needs a person, by cause. `status` and the dashboard's overview both open with this list.
import { compareText } from "../kube/api/order.ts";
import type { StoredClaim } from "../maintenance/api/claim.ts";
import { OVERDUE_REASONS } from "../maintenance/api/overdue.ts";
import { aboutNoLeader, NO_LEADER } from "./leader.ts";
import { trackersOf } from "./planner-state.ts";
import type { ClusterView } from "./view/view.ts";
import { aboutClosedBudget } from "./why/ledger.ts";
import { aboutHalt } from "./why/packages.ts";
import type { ObjectRef, WaitChain, WaitStep, WhyQuery } from "./why/wait-chain.ts";
import { chainsOn, queryOf } from "./why/why.ts";

/** One cause that does not pass by itself: the root at which `why` ends for each of `nodes`. */
export type AttentionItem = {
  /** Unique in the list, and the same for as long as the cause lasts. */
  readonly key: string;
  /** A stable CamelCase cause, as in a step of `why`. */
  readonly reason: string;
  /** The object to link to. A rollout or a budget has the kind and name that its own summary has. */
  readonly subject: ObjectRef;
  /** The node that the cause is on, if it is on one. */
  readonly node: string | undefined;
  readonly message: string;
  readonly since: string | undefined;
  /** What to do, in words, without `command`. */
  readonly advice: string;
  /** What follows the advice, ready to be copied. */
  readonly command: string | undefined;
  /** Every node that has the cause or waits for it: `node` first, and then by name. It can be a whole fleet, or none. */
  readonly nodes: readonly string[];
};

/** What many nodes wait for comes first, and a pause or a hold that a person chose comes after the faults. */
export function attention(view: ClusterView, nowMs: number): AttentionItem[] {
  const causes = new Map<string, { chain: WaitChain; root: WaitStep; nodes: Set<string> }>();
  const note = (chain: WaitChain | undefined, node?: string) => {
    const root = chain?.needsPerson ? causeIn(chain) : undefined;
    if (!chain || !root) return;
    const key = keyOfCause(root);
    const cause = causes.get(key) ?? { chain, root, nodes: new Set() };
    if (node !== undefined) cause.nodes.add(node);
    causes.set(key, cause);
  };

  note(aboutNoLeader(view, nowMs));
  const query = queryOf(view, nowMs);
  const names = new Set([...view.nodes.list().map(({ name }) => name), ...view.claims.list().map(nodeNameOf)]);
  for (const name of [...names].sort(compareText)) for (const chain of chainsOn(query, name)) note(chain, name);
  for (const chain of withoutNodes(query)) note(chain);

  const items = Array.from(causes, ([key, { chain, root, nodes }]): AttentionItem => {
    const { reason, subject, node, since } = root;
    const message = node && !root.message.includes(node) ? `${node}: ${root.message}` : root.message;
    const ordered = [...nodes].sort((a, b) => Number(b === node) - Number(a === node));
    return { key, reason, subject, node, message, since, ...splitAdvice(chain.todo), nodes: ordered };
  });
  return items.sort((a, b) => rankOf(a) - rankOf(b) || b.nodes.length - a.nodes.length || compareText(a.key, b.key));
}

const nodeNameOf = ({ spec }: StoredClaim) => spec.nodeName;

const OVERDUE: readonly string[] = Object.values(OVERDUE_REASONS);

/**
 * Some roots do not say what is wrong, so they are told after the step that does. That of an overdue wait is routine,
 * such as a reboot, and that of a repair which has given a node up says only so.
 */
function causeIn({ steps, todo }: WaitChain): WaitStep | undefined {
  const root = steps.at(-1);
  const isGivenUp = root?.subject.kind === "RepairPolicy" && todo.includes("slipway release");
  const trouble = steps.findLast(({ reason }) => OVERDUE.includes(reason) || (isGivenUp && reason === "Sick"));
  if (!root || !trouble || trouble === root || trouble.node !== root.node) return root;
  // Each such node has a command of its own, and so a line of its own.
  const subject = isGivenUp && root.node ? { kind: "Node", name: root.node } : trouble.subject;
  return { ...trouble, subject, message: `${trouble.message}. ${root.message}` };
}

/** One object that does the same on many nodes is one cause, as is a PodDisruptionBudget that blocks many drains. */
function keyOfCause({ reason, subject, node, message }: WaitStep): string {
  const isWhole = !node || subject.name === node || ["PodDisruptionBudget", "MaintenanceClaim"].includes(subject.kind);
  return `${reason} ${subject.kind}/${subject.name}${isWhole ? "" : ` ${message.replaceAll(node, "")}`}`;
}

const CHOSEN = ["Held", "Paused", "Disabled", "NodeIgnored", "Cordoned"];

function rankOf({ reason, nodes }: AttentionItem): number {
  if (reason === NO_LEADER) return 0;
  return CHOSEN.includes(reason) && nodes.length <= 1 ? 2 : 1;
}

/** What needs a person although no node may be waiting for it yet. */
function withoutNodes({ view, allocator }: WhyQuery): (WaitChain | undefined)[] {
  const halted = trackersOf(view).filter(({ rollout }) => rollout.halt === "invalid" || rollout.deletionHold);
  const closed = allocator.usages.filter(
    ({ budget }) => !budget.lingersUntilMs && (budget.problem ?? budget.spec.paused),
  );
  return [
    ...halted.map(({ rollout }) => aboutHalt(rollout)),
    ...closed.flatMap((usage) => usage.generalRefusal() ?? []).map(aboutClosedBudget),
  ];
}

/** Advice that ends with its only command gives it apart. A choice is left whole, since its last may be to delete. */
function splitAdvice(todo: string): Pick<AttentionItem, "advice" | "command"> {
  const [, advice, command] = /^(.*?): ((?:kubectl|slipway) .*)$/s.exec(todo) ?? [];
  const isPlain = advice !== undefined && !/[.,] /.test(command ?? "");
  return isPlain ? { advice, command } : { advice: todo, command: undefined };
}
