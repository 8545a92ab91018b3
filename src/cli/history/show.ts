import { type NodeOutage, outagesIn, type Period, truncatedIn } from "../../insight/history/outages.ts";
import { readHistories, readHistoriesOf, type StoredHistory } from "../../insight/history/read.ts";
import { type OutageShare, sharesOf, totalsOf } from "../../insight/history/totals.ts";
import { describeRepair } from "../../insight/repairs.ts";
import { isUnserved } from "../../kube/unserved.ts";
import { listed } from "../../kube/api/listed.ts";
import { isDnsSubdomain } from "../../kube/api/names.ts";
import { NODES, timestamp } from "../../kube/api/objects.ts";
import { compareText } from "../../kube/api/order.ts";
import type { KubeClient } from "../../kube/client.ts";
import { hasCode } from "../../kube/errors.ts";
import { HISTORIES, MAX_HISTORY_BYTES, MAX_OUTAGES, RETENTION_DAYS } from "../../maintenance/api/history.ts";
import { withClient } from "../connect.ts";
import { formatCsv } from "../csv.ts";
import type { Globals, OutputFormat } from "../globals.ts";
import { readClaims } from "../maintenance/claims.ts";
import { isDataFormat, printData } from "../output.ts";
import { formatTable } from "../table.ts";
import { counted, printNote, printWarning } from "../terminal.ts";
import {
  OUTAGE_CSV,
  outageColumns,
  REPAIR_COLUMNS,
  REQUESTER_COLUMNS,
  SUBJECT_COLUMNS,
  TOTALS_CSV,
} from "./columns.ts";

type Flags = Omit<Globals, "output"> & { output: OutputFormat | "csv"; totals?: boolean };

const BOUNDS = { outagesPerMachine: MAX_OUTAGES, bytesPerMachine: MAX_HISTORY_BYTES, daysWithoutNode: RETENTION_DAYS };
const BOUNDS_NOTE =
  `Each machine keeps its latest ${MAX_OUTAGES} outages, in at most ${MAX_HISTORY_BYTES / 1024} KiB. ` +
  `One without a Node is forgotten ${RETENTION_DAYS} days after its last outage.`;

export async function showHistory(node: string | undefined, period: Period, flags: Flags): Promise<void> {
  if (node !== undefined && !isDnsSubdomain(node)) throw new Error(`"${node}" is not the name of a node`);
  const { output, ...connection } = flags;
  const { histories, claims } = await withClient(connection, (client) => read(client, node, period));
  const outages = outagesIn(histories, claims, period);
  const shares = outages.flatMap((outage) => sharesOf(outage, period));
  const truncated = truncatedIn(histories, period);
  const repairs = repairsIn(histories, period);

  if (output === "csv")
    printLines(
      flags.totals ? formatCsv(TOTALS_CSV, totalsOf(shares).byRequester) : formatCsv(OUTAGE_CSV, shares),
      "\r\n",
    );
  else if (isDataFormat(output)) {
    const [since, until] = [period.sinceMs, period.nowMs].map(timestamp);
    const listing = flags.totals ? {} : { outages, ...(repairs.length > 0 && { repairs }) };
    await printData(output, { since, until, bounds: BOUNDS, truncated, totals: totalsOf(shares), ...listing });
  } else printTables(shares, repairs, period, flags);

  for (const warning of warningsAbout(outages, truncated)) printWarning(warning);
  if (output === "table" || output === "wide") printNote(BOUNDS_NOTE);
}

/** The claims come first, so that an outage which ends meanwhile is in one of the two. */
async function read(client: KubeClient, node: string | undefined, { sinceMs }: Period) {
  const claims = await readClaims(client, node === undefined ? [] : [node]);
  const reading = node === undefined ? readHistories(client, sinceMs) : readHistoriesOf(client, [node]);
  const histories = await reading.catch(async (error: unknown): Promise<StoredHistory[]> => {
    if (hasCode(error, 403, 404)) await requireHistories(client);
    throw error;
  });
  if (node !== undefined && histories.length === 0) {
    await requireHistories(client);
    if (claims.length === 0 && !(await client.find(NODES, { name: node })))
      throw new Error(`there is no node "${node}", and no history of one`);
  }
  return { histories, claims };
}

async function requireHistories(client: KubeClient): Promise<void> {
  if (await isUnserved(client, HISTORIES))
    throw new Error("this cluster keeps no history; upgrade the Slipway operator and its CRDs");
}

/** Those that have ended, oldest first. `slipway repairs` has the others. */
const repairsIn = (histories: readonly StoredHistory[], { sinceMs }: Period) =>
  histories
    .flatMap(({ metadata, spec }) => (spec?.repairs ?? []).map((repair) => ({ node: metadata.name, ...repair })))
    .filter(({ endedAt = "" }) => Date.parse(endedAt) >= sinceMs)
    .sort((a, b) => compareText(a.beganAt, b.beganAt));

function printTables(
  shares: readonly OutageShare[],
  repairs: ReturnType<typeof repairsIn>,
  { sinceMs, nowMs }: Period,
  flags: Flags,
): void {
  if (shares.length === 0) return printNote(`No outages since ${timestamp(sinceMs)}.`);
  const { byRequester, bySubject } = totalsOf(shares);
  const rows = repairs.map((repair) => ({ node: repair.node, ...describeRepair(repair) }));
  const tables = [
    !flags.totals && formatTable(outageColumns(nowMs), shares, flags.output === "wide"),
    !flags.totals && rows.length > 0 && formatTable(REPAIR_COLUMNS, rows, flags.output === "wide"),
    formatTable(REQUESTER_COLUMNS, byRequester),
    bySubject.length > 0 && formatTable(SUBJECT_COLUMNS, bySubject),
  ].filter((lines) => lines !== false);
  printLines(
    tables.flatMap((lines, at) => (at > 0 ? ["", ...lines] : lines)),
    "\n",
  );
}

/** In one write, since there can be a hundred thousand. Both formatters have made the cells safe. */
const printLines = (lines: readonly string[], end: string): void => void process.stdout.write(lines.join(end) + end);

function warningsAbout(outages: readonly NodeOutage[], truncated: readonly { node: string }[]): string[] {
  const names = truncated.map(({ node }) => node);
  const crowded = outages.filter(({ moreClaims }) => moreClaims).length;
  return [
    names.length > 0 &&
      `the totals are too low: ${counted(names.length, "machine")} had more outages in this period than a history holds (${listed(names, 5)})`,
    crowded > 0 &&
      `${counted(crowded, "outage")} had more claims than are kept, and the hours of the others go to those that are listed`,
  ].filter((warning) => warning !== false);
}
