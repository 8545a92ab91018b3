import {
  describeChanges,
  describeOutcome,
  endMsOf,
  type NodeOutage,
  outagesIn,
  type Period,
  truncatedIn,
} from "../insight/history/outages.ts";
import { machinesOutSince, readHistoriesOf } from "../insight/history/read.ts";
import type { ClusterView } from "../insight/view/view.ts";
import { groupedBy } from "../kube/api/grouped-by.ts";
import { compareText } from "../kube/api/order.ts";
import type { KubeClient } from "../kube/client.ts";
import { hasCode } from "../kube/errors.ts";
import { keepsNodeOut } from "../maintenance/plan/index.ts";
import type { OutageBar, OutageTimeline } from "./messages.ts";
import { forbidden, problemOf } from "./problems.ts";

const MAX_ROWS = 50;

/** Of one node, or of those that are out now or were out last. It reads only the histories that it shows. */
export async function readTimeline(
  client: KubeClient,
  view: Pick<ClusterView, "claims" | "gaps">,
  period: Period,
  node?: string,
): Promise<OutageTimeline> {
  const claims = view.claims.list().filter(keepsNodeOut);
  try {
    const outNow = claims.map(({ spec }) => spec.nodeName).sort(compareText);
    const machines = node ? [node] : [...new Set([...outNow, ...(await machinesOutSince(client, period.sinceMs))])];
    const shown = machines.slice(0, MAX_ROWS);
    const histories = await readHistoriesOf(client, shown);
    const outages = outagesIn(
      histories,
      claims.filter(({ spec }) => shown.includes(spec.nodeName)),
      period,
    );
    const rows = groupedBy(outages, (outage) => outage.node)
      .map((own) => ({ node: own[0].node, bars: own.map((outage) => barOf(outage, period)) }))
      .sort((a, b) => compareText(a.node, b.node));
    // An outage that is under way is in no history yet.
    if (rows.length === 0 && view.gaps.get("claims")?.cause === "forbidden")
      return forbidden("list and watch maintenanceclaims");
    return {
      ...period,
      rows,
      moreNodes: machines.length - shown.length,
      isTruncated: truncatedIn(histories, period).length > 0,
    };
  } catch (error) {
    if (hasCode(error, 404)) return { problem: "This cluster keeps no history." };
    return problemOf(error, "get and list maintenancehistories");
  }
}

const barOf = (outage: NodeOutage, { nowMs }: Period): OutageBar => ({
  beganMs: Date.parse(outage.beganAt),
  endedMs: endMsOf(outage, nowMs),
  state: stateOf(outage),
  podsEvicted: outage.podsEvicted,
  claims: outage.claims.map((claim) => ({
    requester: claim.requester,
    reason: claim.reason,
    versions: describeChanges(claim),
    outcome: describeOutcome(outage, claim),
  })),
});

function stateOf({ claims, ending }: NodeOutage): OutageBar["state"] {
  if (claims.some(({ outcome }) => outcome === "Failed" || outcome === "Interrupted")) return "failed";
  if (!ending) return "under way";
  if (claims.some(({ outcome, failedAt }) => failedAt && outcome !== "Succeeded")) return "failed";
  return claims.some(({ outcome }) => outcome === "Succeeded") ? "succeeded" : "called off";
}
