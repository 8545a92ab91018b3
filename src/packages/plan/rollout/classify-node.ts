import { failsHealthGate, isOver, onlyWaitsForPods, wasUsed } from "../../../maintenance/api/holder.ts";
import { isUninstallStage, type PackageEntry, parseStatus, type RolloutStatus } from "../../api/node-state.ts";
import type { BatchAssignment } from "../node/decide/batch-place.ts";
import {
  canGetOn,
  hasFailed,
  hasForeignMark,
  hasMarks,
  isLeaving,
  mayBegin,
  type ObservedNode,
} from "../node/gather/observed-node.ts";
import { lastBootId } from "../node/gather/reboots.ts";
import { awaitsDrain, canGiveUp, eachClaim, isOutOfOurHands, isUngranted } from "../node/gather/skyhook-claims.ts";
import { isMidway, positionOf } from "../node/stages/package-progress.ts";
import { type RemainingWork, remainingWorkOf } from "../node/stages/remaining-work.ts";
import { isOpen } from "../node/stages/stage-table.ts";
import { isLeftMidway } from "../node/stages/withdrawn-versions.ts";
import { matchingCompartments } from "../spec/compartments.ts";
import { deletedRolloutNode } from "./deleted-nodes.ts";
import { progressOn } from "./node-progress.ts";
import { remarksOf } from "./node-remarks.ts";
import {
  type BatchRole,
  newRolloutNode,
  type NodeClassification,
  type NodePhase,
  type RolloutNode,
  UNSELECTED,
} from "./rollout-node.ts";

export type RolloutNodeInput = {
  readonly observed: ObservedNode;
  readonly hasPods: boolean;
  readonly assignment: BatchAssignment | undefined;
  /** The API server refuses our writes to this Node. */
  readonly unwritable: boolean;
};

/** None for a node that the Skyhook has nothing to do with. */
export function rolloutNodeOf(input: RolloutNodeInput): RolloutNode | undefined {
  const { observed } = input;
  const { facts, node, selected, stored, claims } = observed;
  if (claims.ofDeletedNode) return deletedRolloutNode(facts.rollout, claims.ofDeletedNode, hasMarks(observed));
  const isMarked = hasMarks(observed) || !eachClaim(claims).every(isOutOfOurHands);
  if (!selected && !isMarked && !claims.drain) return undefined;

  const remaining = stored.problem ? undefined : remainingWorkOf(observed, observed.progress);
  const { name, createdAt, labels } = node;
  // Until the node has our record, the status is the only evidence of the boot in which NodeWright last saw it.
  const bootId = (!stored.record && lastBootId(facts, node, stored)) || node.bootId;
  const matches = matchingCompartments(facts.rollout.compartments, labels);
  const identity = { name, createdAt, bootId, matches, state: stored.state };
  if (!selected) return newRolloutNode({ ...identity, remarks: {} }, classifyUnselected(observed, isMarked));
  const remarks = remarksOf(observed, remaining);
  const classification = classifySelected(input, remaining, isMarked);
  const { progress, standstill } = progressOn(observed, classification, remarks, input.hasPods);
  if (standstill) remarks.standstill = standstill;
  return newRolloutNode({ ...identity, remarks }, Object.assign(classification, { progress }));
}

/** `remaining` is absent if the node's state cannot be read. */
function classifySelected(
  input: RolloutNodeInput,
  remaining: RemainingWork | undefined,
  isMarked: boolean,
): Omit<NodeClassification, "progress"> {
  const { observed } = input;
  const { packages, stored } = observed;
  const complete = isComplete(observed, isMarked);
  const { role, drain, swap } = batchUseOf(input, remaining);
  return {
    phase: complete ? "complete" : openPhaseOf(observed),
    status: statusOf(observed, complete),
    role,
    admitted: observed.admitted,
    drain,
    swap,
    isDrainPending: isDrainPending(observed, remaining),
    isOffered: observed.sharing.isOffered === true,
    isUrgent: role === "engagedCandidate" && isUrgent(observed),
    uninstall: uninstallOf(observed),
    isUnlimited: observed.limit === "builtIn",
    usesBuiltInLimit: usesBuiltInLimit(input, drain),
    isErroring: isErroring(observed),
    isIgnored: observed.ignored,
    isSilent: isSilent(observed),
    isUnrecorded: packages.some(({ key }) => key in stored.state && !stored.record?.packages[key]),
    isBehindConfig: isBehindConfig(observed),
    isMarked,
  };
}

const classifyUnselected = (observed: ObservedNode, isMarked: boolean): NodeClassification => ({
  ...UNSELECTED,
  status: statusOf(observed, isComplete(observed, isMarked)),
  // A broken node may well lose the label that selected it, and that must not make room for the next.
  role: isUngranted(observed.claims.drain) ? "none" : "stuck",
  admitted: observed.admitted,
  usesBuiltInLimit: !observed.facts.rollout.statesLimit,
  isMarked,
});

function isDrainPending(observed: ObservedNode, remaining: RemainingWork | undefined): boolean {
  const { facts, ignored, untolerated, claims } = observed;
  if (facts.rollout.halt || observed.isSpared || ignored || untolerated.length > 0 || wasUsed(claims.drain))
    return false;
  return remaining?.unfinished.some(({ gated }) => gated) ?? false;
}

function openPhaseOf({ finished, settled }: ObservedNode): NodePhase {
  if (settled) return "settled";
  return finished ? "finished" : "unfinished";
}

type BatchUse = Pick<NodeClassification, "role" | "drain" | "swap">;

function batchUseOf(input: RolloutNodeInput, remaining: RemainingWork | undefined): BatchUse {
  const { observed, assignment, unwritable } = input;
  if (!remaining) return { role: observed.claims.drain ? "stuck" : "none", drain: "none", swap: "fixed" };
  if (observed.admitted) return useInBatch(input);
  if (assignment?.do === "join") return { role: unwritable ? "stuck" : "joining", drain: "none", swap: "fixed" };
  const drain = remaining.unfinished.some((task) => task.gated) ? "needed" : "none";
  return { role: roleOutsideBatch(input, remaining), drain, swap: "fixed" };
}

function useInBatch({ observed, hasPods, unwritable }: RolloutNodeInput): BatchUse {
  const { drain, hasPredecessor, inherited, otherHolder } = observed.claims;
  // Another holder's drain may take days.
  const isHeldUp = otherHolder !== undefined && observed.node.ready && !hasPods && !drain;
  const isSwappable = !hasPods && !inherited && !hasPredecessor && !observed.finished && canGiveUp(drain);
  const swap =
    drain?.status?.phase === "Pending" ? "queued" : drain && onlyWaitsForPods(drain) ? "parked" : "swappable";
  return {
    role: observed.ignored || unwritable || isHeldUp || isErroring(observed) ? "stuck" : "working",
    drain: drain && awaitsDrain(drain) ? "awaited" : "none",
    swap: isSwappable ? swap : "fixed",
  };
}

function roleOutsideBatch({ observed, hasPods }: RolloutNodeInput, remaining: RemainingWork): BatchRole {
  const isEngaged =
    isClaimedOrMarked(observed) ||
    (!observed.ignored &&
      !observed.finished &&
      (hasPods || isErroring(observed) || isLeftMidway(observed.facts.rollout, observed.progress)));
  if (mayBegin(observed) && canGetOn(observed, remaining)) return isEngaged ? "engagedCandidate" : "candidate";
  return isEngaged ? "engaged" : "none";
}

/** A claim that only waits or drains is given up, and one that soaks ends by itself. Neither needs any work. */
function isUrgent(observed: ObservedNode): boolean {
  const { facts, claims, progress } = observed;
  const { drain, inherited } = claims;
  if (inherited || hasForeignMark(observed)) return true;
  if (drain && (isOver(drain) ? failsHealthGate(drain) : wasUsed(drain))) return true;
  return facts.rollout.isRollback && Object.values(progress.state).some(isOpen);
}

const isClaimedOrMarked = (observed: ObservedNode) => eachClaim(observed.claims).length > 0 || hasForeignMark(observed);

function usesBuiltInLimit({ observed, assignment }: RolloutNodeInput, drain: BatchUse["drain"]): boolean {
  const { admitted, limit } = observed;
  if (admitted ? admitted.builtIn : assignment?.do === "join" && assignment.builtIn) return true;
  return limit === "builtIn" && (drain === "needed" || isClaimedOrMarked(observed));
}

/** Only once the Node itself says so, so that whoever waits on the Skyhook finds the nodes done. */
function isComplete(observed: ObservedNode, marked: boolean): boolean {
  const { facts, node, finished, stored, claims } = observed;
  if (!finished || isLeaving(observed)) return finished && !marked;
  const { keys } = facts.rollout;
  const isShownFinished = ["complete", "paused", "disabled"].includes(node.annotations[keys.status] ?? "");
  return (
    isShownFinished && !stored.record?.admitted && eachClaim(claims).length === 0 && !(keys.cordon in node.annotations)
  );
}

function statusOf({ stored, node, finished }: ObservedNode, complete: boolean): RolloutStatus {
  const written = parseStatus(node.annotations[stored.keys.status]);
  if (written === "complete" && !complete) return finished ? "in_progress" : "unknown";
  return written ?? (complete ? "complete" : "unknown");
}

const entriesOf = ({ packages, progress }: ObservedNode): PackageEntry[] =>
  packages.map(({ key }) => progress.state[key]).filter((entry) => entry !== undefined);

const isErroring = (observed: ObservedNode) => hasFailed(observed, observed.progress);

/** A new node is spared, as the ledger spares it. To ignore a node is to give it up already. */
const isSilent = ({ facts, node, packages, progress, claims, admitted, ignored, isNew }: ObservedNode): boolean =>
  !node.ready &&
  admitted !== undefined &&
  !isNew &&
  !ignored &&
  !wasUsed(claims.drain) &&
  packages.some((pkg) => isMidway(positionOf(facts, progress, pkg)));

function uninstallOf(observed: ObservedNode): NodeClassification["uninstall"] {
  const uninstalls = entriesOf(observed).filter(({ stage }) => isUninstallStage(stage));
  if (uninstalls.length === 0) return "none";
  return uninstalls.some(({ state }) => state === "erroring") ? "failing" : "running";
}

const isBehindConfig = ({ facts, packages, progress }: ObservedNode): boolean =>
  packages.some((pkg) => {
    const position = positionOf(facts, progress, pkg);
    const live = facts.liveConfigs.get(pkg.key)?.digest ?? "";
    return isMidway(position) || (position.record !== undefined && position.record.config !== live);
  });
