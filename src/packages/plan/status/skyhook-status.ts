import { stampConditions } from "../../../kube/api/conditions.ts";
import type { RolloutStatus } from "../../api/node-state.ts";
import { haltsRollout, type SkyhookStatus } from "../../api/skyhook-status.ts";
import { storedBytes } from "../../api/stored-size.ts";
import { batchStatus, repinnedPackages } from "../rollout/compartment-plan.ts";
import { isAllComplete } from "../rollout/node-index.ts";
import { provenPackages } from "../rollout/promotions.ts";
import { storedArtifacts } from "../spec/artifacts.ts";
import { gatesLaterRollouts, type RolloutFacts } from "../spec/skyhook-rollout.ts";
import { type ConditionInput, skyhookConditions } from "./conditions.ts";
import { mirrorNodes } from "./node-mirrors.ts";
import { skyhookProgress } from "./progress.ts";

/** The rollout in one word. `earlier` are the Skyhooks that run before it. */
function rollUp({ rollout, nodeIndex, compartmentPlans, earlier, promotions = {} }: StatusInput): RolloutStatus {
  const { nodes } = nodeIndex;
  if (rollout.paused) return "paused";
  if (rollout.faults.length > 0) return "blocked";
  if (isAllComplete(nodeIndex)) return rollout.policyMissing ? "blocked" : "complete";
  if (rollout.disabled) return "disabled";
  if (rollout.halt) return "blocked";
  if (!rollout.deleting && earlier.some(holdsBackEveryNode)) return "waiting";

  // A node whose assignment is on its way to it is about to start.
  const isStarting = compartmentPlans.some(({ room }) => room > 0) || nodes.joining.size > 0;
  if (nodes.incomplete.in_progress.size > 0 || isStarting) return "in_progress";
  if (nodes.incomplete.erroring.size > 0) return "erroring";
  if (Object.values(promotions).some(haltsRollout)) return "blocked";
  const incomplete = nodes.selected.size - nodes.complete.size;
  return (["blocked", "waiting"] as const).find((status) => nodes.incomplete[status].size === incomplete) ?? "unknown";
}

const holdsBackEveryNode = ({ rollout, finishedEverywhere }: RolloutFacts) =>
  rollout.spec.sequencing === "all" && !finishedEverywhere && gatesLaterRollouts(rollout);

export type StatusInput = ConditionInput & {
  readonly earlier: readonly RolloutFacts[];
  /** Since the stored status: the nodes that left their batch, and by package the keys of config updates. */
  readonly departures: number;
  readonly configUpdates: ReadonlyMap<string, readonly string[]>;
  /** What the Skyhook takes in etcd without its status. */
  readonly writtenBytes: number;
  readonly nowMs: number;
};

export function skyhookStatus(input: StatusInput): SkyhookStatus {
  const { rollout, nodeIndex, compartmentPlans, stored } = input;
  const status = rollUp(input);
  const { nodes } = nodeIndex;
  const configUpdates = configUpdatesOf(input);
  const { mirrors, shown } = mirrorNodes(nodes, input.writtenBytes + storedBytes("configUpdates", configUpdates));
  const conditions = stampConditions(stored.conditions, skyhookConditions(input, status, shown), input.nowMs);
  return {
    status,
    progress: skyhookProgress({ rollout, nodeIndex, compartmentPlans, conditions }),
    ...batchStatus(rollout, compartmentPlans, stored),
    promotions: input.promotions,
    provenPackages: provenPackages(rollout, nodeIndex, compartmentPlans, stored),
    conditions,
    completeNodes: `${nodes.complete.size}/${nodes.selected.size}`,
    nodesInProgress: nodes.byStatus.in_progress.size + nodes.byStatus.erroring.size,
    nodeOrderOffset: (stored.nodeOrderOffset ?? 0) + input.departures || stored.nodeOrderOffset,
    configUpdates,
    // A spec that cannot be read has no packages, and must not cost them their pins.
    packageArtifacts: rollout.faults.length > 0 ? stored.packageArtifacts : storedArtifacts(rollout.artifacts),
    ...mirrors,
  };
}

function configUpdatesOf({ rollout, stored, configUpdates }: StatusInput): SkyhookStatus["configUpdates"] {
  // Nodes that we have no record for yet are judged by this map, so an invalid spec must not empty it.
  if (rollout.faults.length > 0) return stored.configUpdates;
  const repinned = repinnedPackages(rollout, stored);
  const kept = Object.entries(stored.configUpdates ?? {}).filter(([name]) => !repinned.includes(name));
  const current = [...new Map<string, readonly string[]>([...kept, ...configUpdates])]
    .filter(([name, keys]) => keys.length > 0 && rollout.packages.some((pkg) => pkg.name === name))
    .map(([name, keys]) => [name, [...keys]]);
  return current.length > 0 ? Object.fromEntries(current) : undefined;
}
