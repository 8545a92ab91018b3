// What needs a person, by cause. `status` and the dashboard's overview both open with this list.
import { compareText } from "../kube/api/order.ts";
import { nodeSummary } from "./node-summary.ts";
import type { ClusterView } from "./view/view.ts";
import type { ObjectRef } from "./why/wait-chain.ts";
import { why } from "./why/why.ts";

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

/** The most pressing first. */
export function attention(view: ClusterView, nowMs: number): AttentionItem[] {
  const items = new Map<string, AttentionItem & { nodes: string[] }>();
  for (const each of view.nodes.list().sort((a, b) => compareText(a.name, b.name))) {
    const chain = nodeSummary(view, each, nowMs).state === "ready" ? undefined : why(view, each.name, nowMs);
    const root = chain?.needsPerson ? chain.steps.at(-1) : undefined;
    if (!chain || !root) continue;
    const { reason, subject, node, message, since } = root;
    const key = `${reason} ${subject.kind}/${subject.name} ${node ?? ""}`;
    const [, advice = chain.todo, command] = /^(.*): ((?:kubectl|slipway) .*)$/.exec(chain.todo) ?? [];
    const item = items.get(key) ?? { key, reason, subject, node, message, since, advice, command, nodes: [] };
    item.nodes[each.name === node ? "unshift" : "push"](each.name);
    items.set(key, item);
  }
  return [...items.values()];
}
