import { compareText } from "../../kube/api/order.ts";
import type { KubeClient } from "../../kube/client.ts";
import { ignoring } from "../../kube/errors.ts";
import { BUDGETS } from "../../maintenance/api/budget.ts";
import { readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { isWorking } from "../../maintenance/api/holder.ts";
import { overdueCondition } from "../../maintenance/api/overdue.ts";
import { oldestFirst } from "../../maintenance/plan/index.ts";
import { age } from "../age.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { isDataFormat, printListing } from "../output.ts";
import type { Column } from "../table.ts";
import { printNote } from "../terminal.ts";
import { readClaims, requireNodes } from "./claims.ts";

function rowOf(claim: StoredClaim) {
  const { metadata, spec, status } = claim;
  const ready = readyCondition(claim);
  const overdue = overdueCondition(claim);
  return {
    node: spec.nodeName,
    claim: metadata.name,
    impact: spec.impact,
    phase: status?.phase ?? "Pending",
    granted: status?.grant !== undefined,
    since: status?.since ?? metadata.creationTimestamp,
    requester: spec.requester,
    reason: spec.reason,
    status: overdue
      ? `Overdue, and needs a person. ${overdue.message}`
      : ready?.reason === "YourTurn" && isWorking(claim)
        ? "The holder is working"
        : (ready?.message ?? "No operator has answered yet"),
    blockers: status?.blockers,
  };
}

const COLUMNS: Column<ReturnType<typeof rowOf>>[] = [
  { header: "NODE", cell: (row) => row.node },
  { header: "CLAIM", cell: (row) => row.claim, wide: true },
  { header: "IMPACT", cell: (row) => row.impact },
  { header: "PHASE", cell: (row) => row.phase },
  { header: "SINCE", cell: (row) => age(row.since) },
  { header: "REQUESTER", cell: (row) => row.requester },
  { header: "REASON", cell: (row) => row.reason },
  { header: "STATUS", cell: (row) => row.status },
];

/** Holders by node, then waiters, the oldest first. */
export function listClaims(names: readonly string[], globals: Globals): Promise<void> {
  return withClient(globals, async (client) => {
    const claims = await readClaims(client, names);
    const unclaimed = names.filter((name) => !claims.some(({ spec }) => spec.nodeName === name));
    if (unclaimed.length > 0) await requireNodes(client, unclaimed);
    const all = claims.sort(oldestFirst).map(rowOf);
    const waiters = all.filter((row) => !row.granted);
    const rows = [...all.filter((row) => row.granted).sort((a, b) => compareText(a.node, b.node)), ...waiters];
    await printListing(globals.output, { columns: COLUMNS, rows, whenEmpty: "No claims." });
    if (waiters.length > 0 && !isDataFormat(globals.output)) await noteOtherAbsences(client);
  });
}

/** A budget can be full with no holder in the table. */
async function noteOtherAbsences(client: KubeClient): Promise<void> {
  for (const { metadata, status } of (await client.list(BUDGETS).catch(ignoring(403))) ?? []) {
    const others = status?.unavailableNodes?.filter(({ cause }) => cause !== "claimed") ?? [];
    if (!status?.waiting || others.length === 0) continue;
    printNote(
      `Also out under MaintenanceBudget ${metadata.name}: ${others.map(({ name, cause }) => `${name} (${cause})`).join(", ")}`,
    );
  }
}
