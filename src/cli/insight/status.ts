import { attention, type AttentionItem } from "../../insight/attention.ts";
import { type BudgetSummary, budgets } from "../../insight/budgets.ts";
import { NODE_SUMMARY_STATES, nodeSummary, urgencyRank } from "../../insight/node-summary.ts";
import {
  type RolloutCounts,
  nodeToAskAbout,
  type RolloutProgress,
  type RolloutState,
  rollouts,
} from "../../insight/rollouts.ts";
import { repairsOf } from "../../insight/repairs.ts";
import { watchView } from "../../insight/view/live.ts";
import { readView } from "../../insight/view/read.ts";
import type { ClusterView } from "../../insight/view/view.ts";
import { listed } from "../../kube/api/listed.ts";
import { compareText } from "../../kube/api/order.ts";
import type { KubeClient } from "../../kube/client.ts";
import { REPAIR_STATES } from "../../repair/api/policy.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { isDataFormat, printData } from "../output.ts";
import { breakerWords } from "../repair/list.ts";
import { type Column, formatTable } from "../table.ts";
import { outputClosed, printWarning, safeLine } from "../terminal.ts";
import { looks } from "./follow.ts";
import { askWhy, checkGaps, clockTime, shortName } from "./words.ts";

const BAR_WIDTH = 20;
const MAX_LISTED = 10;
const STALLED: readonly RolloutState[] = ["pending", "waiting", "blocked", "failing", "stopped"];
/** Windows open and close, and a Lease runs out, without any object changing. */
const REFRESH_MS = 10_000;

/** Any node at all takes a cell, and only a finished rollout fills the bar. */
export function bar({ total, done, failed, working }: RolloutCounts): string {
  const cells = (count: number) => (count > 0 ? Math.max(1, Math.floor((count * BAR_WIDTH) / total)) : 0);
  const parts = [cells(done), cells(failed), cells(working)];
  const [widest, excess] = [Math.max(...parts), parts.reduce((sum, part) => sum + part, -BAR_WIDTH)];
  if (excess > 0) parts[parts.indexOf(widest)] = widest - excess;
  return parts
    .map((part, at) => "█!▒".charAt(at).repeat(part))
    .join("")
    .padEnd(BAR_WIDTH, "·");
}

const ROLLOUT_COLUMNS: Column<RolloutProgress>[] = [
  { header: "ROLLOUT", cell: shortName },
  { header: "STATE", cell: (row) => row.state },
  { header: "PROGRESS", cell: bar },
  { header: "DONE", cell: (row) => `${row.done}/${row.total}` },
  { header: "WORKING", cell: (row) => row.working },
  { header: "FAILED", cell: (row) => row.failed },
  { header: "WAITING", cell: (row) => (row.blocked ? `${row.waiting} (${row.blocked} blocked)` : row.waiting) },
];

const BROKEN_COLUMN: Column<BudgetSummary> = {
  header: "BROKEN",
  cell: ({ broken }) => broken && `${broken.nodes.length}/${broken.limit}`,
};

const budgetColumns = (rows: readonly BudgetSummary[], nowMs: number): Column<BudgetSummary>[] => [
  { header: "BUDGET", cell: (row) => row.name },
  { header: "STATE", cell: (row) => row.state },
  { header: "OUT", cell: (row) => `${row.holders.length}${row.limit === undefined ? "" : `/${row.limit}`}` },
  ...(rows.some(({ broken }) => broken) ? [BROKEN_COLUMN] : []),
  { header: "QUEUE", cell: (row) => row.queue.length },
  {
    header: "WINDOW",
    cell: ({ window }) =>
      window?.changesAt && `${window.open ? "closes" : "opens"} ${clockTime(window.changesAt, nowMs)}`,
  },
  {
    header: "HOLDERS",
    cell: (row) =>
      listed(
        row.holders.map(({ node }) => node),
        3,
      ),
  },
];

function repairSummary(view: ClusterView, nowMs: number) {
  const { nodes, trippedBreakers } = repairsOf(view, nowMs);
  const count = (state: string) => [...nodes.values()].filter((repair) => repair.state === state).length;
  return { nodes: Object.fromEntries(REPAIR_STATES.map((state) => [state, count(state)])), trippedBreakers };
}

function repairLines({ nodes, trippedBreakers }: ReturnType<typeof repairSummary>): string[] {
  const counts = Object.entries(nodes).flatMap(([state, count]) =>
    count > 0 ? `${count} ${state.toLowerCase()}` : [],
  );
  return [
    `Repairs: ${counts.length > 0 ? `${counts.join(", ")}; slipway repairs lists them` : "none"}`,
    ...trippedBreakers.map((breaker) => safeLine(`  ${breakerWords(breaker)}`)),
  ];
}

function statusOf(view: ClusterView, nowMs: number) {
  const nodes = view.nodes.list().map((node) => ({ name: node.name, ...nodeSummary(view, node, nowMs) }));
  const count = (state: string) => nodes.filter((node) => node.state === state).length;
  return {
    attention: attention(view, nowMs),
    rollouts: rollouts(view, nowMs),
    budgets: budgets(view, nowMs),
    nodes: Object.fromEntries(NODE_SUMMARY_STATES.map((state) => [state, count(state)])),
    ...(view.repairPolicies.size > 0 && { repairs: repairSummary(view, nowMs) }),
    troubled: nodes
      .filter(({ state }) => state === "failed" || state === "blocked")
      .sort((a, b) => urgencyRank(a) - urgencyRank(b) || compareText(a.name, b.name)),
    sick: nodes
      .flatMap(({ name, state, sickness }) => (sickness ? { name, state, ...sickness } : []))
      .sort((a, b) => compareText(a.name, b.name)),
  };
}

function attentionLines(items: readonly AttentionItem[], isWide: boolean): string[] {
  if (items.length === 0) return [];
  const shown = isWide ? items : items.slice(0, MAX_LISTED);
  const lines = shown.flatMap(({ message, node, nodes, advice, command }) => {
    return [
      `  ${message}`,
      ...(nodes.some((name) => name !== node) ? [`    Nodes: ${listed(nodes, isWide ? Infinity : 5)}`] : []),
      `    ${advice}${command ? `: ${command}` : ""}`,
    ];
  });
  const more = shown.length < items.length ? [`  and ${items.length - shown.length} more; -o wide lists them all`] : [];
  return ["Needs a person:", ...lines.map(safeLine), ...more, ""];
}

function linesOf(view: ClusterView, status: ReturnType<typeof statusOf>, nowMs: number, isWide: boolean): string[] {
  const [header = "", ...rows] = formatTable(ROLLOUT_COLUMNS, status.rollouts);
  const progress = rows.flatMap((row, index) => {
    const { message, drift } = status.rollouts[index] ?? {};
    const messages = [message || [], drift?.messages ?? []].flat();
    // A rollout's condition lists up to five nodes, and the first tells enough.
    return [row, ...messages.map((each) => `  ${safeLine(isWide ? each : (each.split("; ")[0] ?? ""))}`)];
  });
  const counts = Object.entries(status.nodes).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const sick = status.sick.map(({ name, message }) => ({ name, state: "sick", detail: message }));
  const told = new Set(isWide ? [] : status.attention.flatMap(({ nodes }) => nodes));
  const troubled = [...status.troubled, ...sick].filter(({ name }) => !told.has(name));
  const shown = isWide ? troubled : troubled.slice(0, MAX_LISTED);
  const stalled = status.rollouts.find(({ state }) => STALLED.includes(state));
  const node = status.troubled[0]?.name ?? (stalled && nodeToAskAbout(view, stalled)) ?? sick[0]?.name;
  return [
    ...attentionLines(status.attention, isWide),
    ...(rows.length > 0 ? [header, ...progress] : ["No rollouts."]),
    ...(status.budgets.length > 0 ? ["", ...formatTable(budgetColumns(status.budgets, nowMs), status.budgets)] : []),
    "",
    ...(status.repairs ? repairLines(status.repairs) : []),
    `Nodes: ${counts.toReversed().join(", ") || "none"}`,
    ...shown.map(({ name, state, detail }) => safeLine(`  ${name} ${state}: ${detail}`)),
    ...(shown.length < troubled.length ? [`  and ${troubled.length - shown.length} more; -o wide lists them all`] : []),
    ...(node ? [safeLine(askWhy(node))] : []),
  ];
}

export function showStatus(flags: Globals & { watch?: boolean }): Promise<void> {
  return withClient(flags, async (client) => {
    if (flags.watch) return watchStatus(client, flags);
    const view = await readView(client, flags);
    checkGaps(view);
    const nowMs = Date.now();
    const status = statusOf(view, nowMs);
    if (isDataFormat(flags.output)) return printData(flags.output, status);
    process.stdout.write(`${linesOf(view, status, nowMs, flags.output === "wide").join("\n")}\n`);
  });
}

/** Redraws on a terminal. Elsewhere it prints each status that differs from the last. */
async function watchStatus(client: KubeClient, { namespace, output }: Globals): Promise<void> {
  const ended = new AbortController();
  const signal = AbortSignal.any([ended.signal, outputClosed]);
  try {
    const live = await watchView(client, { namespace, signal });
    checkGaps(live.view);
    const redraws = process.stdout.isTTY && process.env.TERM !== "dumb" && !isDataFormat(output);
    const redraw = redraws
      ? (await import("log-update")).createLogUpdate(process.stdout, { showCursor: true })
      : undefined;
    let [shown, wasLost] = ["", false];
    for await (const _ of looks(live, signal, REFRESH_MS)) {
      const nowMs = Date.now();
      // A Lease that cannot be followed must not read as one that has run out.
      const status = statusOf(live.view, live.lost?.sinceMs ?? nowMs);
      const lost =
        live.lost &&
        `the connection is lost, and this is the cluster as it was at ${clockTime(new Date(live.lost.sinceMs).toISOString(), nowMs)}: ${live.lost.message}`;
      if (lost && !wasLost && !redraw) printWarning(lost);
      const text = isDataFormat(output)
        ? JSON.stringify(status)
        : linesOf(live.view, status, nowMs, output === "wide").join("\n");
      const isNews = text !== shown || (wasLost && !lost);
      [shown, wasLost] = [text, Boolean(lost)];
      if (redraw) redraw(lost ? `${text}\n\nWarning: ${safeLine(lost)}` : text);
      else if (isNews && isDataFormat(output)) {
        if (output === "yaml") process.stdout.write("---\n");
        await printData(output, status);
      } else if (isNews) process.stdout.write(`${text}\n\n`);
    }
  } finally {
    ended.abort();
  }
}
