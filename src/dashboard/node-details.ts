import { componentsOf } from "../insight/firmware/versions.ts";
import { trackersOf } from "../insight/planner-state.ts";
import { describeRepair, repairsOf } from "../insight/repairs.ts";
import type { ClusterView } from "../insight/view/view.ts";
import { why } from "../insight/why/why.ts";
import { entryKey } from "../packages/api/node-state.ts";
import type { RolloutTracker } from "../packages/plan/index.ts";
import type { NodeDetails, NodeRecord, TextTable } from "./messages.ts";
import { forbidden } from "./problems.ts";

export function nodeDetailsOf(view: ClusterView, name: string, nowMs: number): NodeDetails | undefined {
  const explanation = why(view, name, nowMs);
  return (
    explanation && {
      why: explanation,
      packages: packagesOf(view, name),
      firmware: firmwareOf(view, name),
      repairs: { columns: ["When", "Rule", "Tried", "State", "Seen"], rows: repairRows(view, name, nowMs) },
    }
  );
}

function packagesOf(view: ClusterView, node: string): NodeRecord {
  const rows = trackersOf(view).flatMap((tracker) => packageRows(tracker, node));
  const hidden = (["nodes", "nodewrights", "skyhooks"] as const).filter(
    (kind) => view.gaps.get(kind)?.cause === "forbidden",
  );
  if (rows.length === 0 && hidden.length > 0) return forbidden(`list and watch ${hidden.join(" or ")}`);
  return { columns: ["Rollout", "Package", "Version", "Stage", "State"], rows };
}

function firmwareOf(view: ClusterView, node: string): TextTable | undefined {
  const host = view.hosts.by("node", node).find(({ isBound }) => isBound);
  const rows = (host ? componentsOf(view, host) : []).map(({ component, version = "", wanted = "", policy = "" }) => [
    component,
    version,
    wanted,
    policy,
  ]);
  return rows.length > 0 ? { columns: ["Component", "Version", "Wanted", "Policy"], rows } : undefined;
}

/** The latest first. One that is open has the planner's state, since its record does not tell of every hold. */
const repairRows = (view: ClusterView, node: string, nowMs: number): string[][] =>
  (view.repairHistories.get(node)?.spec.repairs ?? [])
    .map(describeRepair)
    .map(({ beganAt, endedAt, rule, tried, ending, seen }) => {
      const state = endedAt ? undefined : repairsOf(view, nowMs).nodes.get(node)?.state;
      return [beganAt, rule, tried, state ?? ending, seen];
    })
    .toReversed();

function packageRows({ rollout, nodeIndex }: RolloutTracker, node: string): string[][] {
  const rolloutNode = nodeIndex.get(node);
  if (!rolloutNode) return [];
  const ahead =
    rolloutNode.phase === "unfinished" ? rollout.packages.filter((pkg) => !rolloutNode.state[entryKey(pkg)]) : [];
  return [
    ...Object.values(rolloutNode.state).map(({ name, version, stage, state }) => [name, version, stage, state]),
    ...ahead.map(({ name, version }) => [name, version, "", "not started"]),
  ].map((row) => [rollout.name, ...row]);
}
