import { findCondition } from "../../kube/api/conditions.ts";
import { formatFault } from "../../kube/api/faults.ts";
import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { overdueCondition } from "../../maintenance/api/overdue.ts";
import { otherGroup } from "../../packages/api/groups.ts";
import { SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import {
  claimsOf,
  type CompartmentPlan,
  eachClaim,
  holdsBatchOpen,
  isCandidate,
  isRebooting,
  isUnsettled,
  LEFTOVER_REMEDY,
  needsDrain,
  NOT_READY,
  observeNode,
  planCompartments,
  promotionReason,
  promotionRemedy,
  type RolloutNode,
  type RolloutTracker,
  type SkyhookRollout,
  titleOf,
  UNSELECTED,
} from "../../packages/plan/index.ts";
import { coverageOf, rolloutIndexOf } from "../planner-state.ts";
import type { ClusterView } from "../view/view.ts";
import { needFleet, needRollout, sizeCompartment } from "./excerpt.ts";
import { needNode } from "./excerpt-node.ts";
import { aboutFailure } from "./failures.ts";
import { aboutUnavailability } from "./ledger.ts";
import { aboutOverdueStage } from "./overdue.ts";
import { editCommand, rolloutFlag, stepOf } from "./rollout-words.ts";
import {
  act,
  amongHolders,
  CHECK_OPERATOR,
  type ExplainClaim,
  through,
  wait,
  type WaitChain,
  type WhyQuery,
  worst,
} from "./wait-chain.ts";

/** Why the Skyhook starts nothing anywhere. */
export function aboutHalt(rollout: SkyhookRollout): WaitChain | undefined {
  const { name, spec, faults } = rollout;
  const halted = (reason: string, message: string, todo: string) =>
    act(stepOf(rollout, undefined, reason, message), todo);
  switch (rollout.halt) {
    case "invalid":
      return halted(
        "InvalidSpec",
        `is invalid: ${faults.map(formatFault).join("; ")}`,
        `Correct it: ${editCommand(rollout)}`,
      );
    case "paused":
      return halted("Paused", "is paused", `Resume it: slipway resume ${name}`);
    case "disabled":
      return halted("Disabled", "is disabled", `Enable it: slipway enable ${name}`);
    case "deletionHeld":
      return aboutDeletionHold(rollout);
    case "policyMissing": {
      const message = `follows DeploymentPolicy ${spec.deploymentPolicy}, which does not exist`;
      return halted("DeploymentPolicyNotFound", message, "Create that policy, or name another");
    }
    case "artifact": {
      const { reason = "", message = "" } = rollout.artifacts.obstacle ?? {};
      const todo =
        reason === "PackageArtifactRejected" ? "Correct the artifact or the spec" : "Wait, or check the registry";
      return halted(reason, `starts nothing: ${message}`, todo);
    }
    default:
      return undefined;
  }
}

function aboutDeletionHold(rollout: SkyhookRollout): WaitChain {
  const other = otherGroup(rollout.group);
  if (rollout.deletionHold === "rename") {
    const message = `is deleted, and waits a moment before it uninstalls, in case a ${other.kind} takes its place`;
    const todo = `Wait. To keep its packages, create a ${other.kind} of its name now`;
    return wait(stepOf(rollout, undefined, "AwaitingRename", message), todo);
  }
  return act(
    stepOf(rollout, undefined, "LeftoverSkyhook", `is deleted, and starts nothing until ${LEFTOVER_REMEDY}`),
    `To keep the rollout, make the ${other.kind} match: kubectl edit ${other.singular} ${rollout.name}. To end it: kubectl delete ${other.singular} ${rollout.name}`,
  );
}

/** What, of the node itself, holds the rollout up. */
export function aboutObstacle(
  view: ClusterView,
  rollout: SkyhookRollout,
  rolloutNode: RolloutNode,
): WaitChain | undefined {
  const { name: node, remarks, phase, isIgnored } = rolloutNode;
  const blocked = (reason: string, message: string, todo: string) => act(stepOf(rollout, node, reason, message), todo);
  if (remarks.lost) {
    const todo = `Find out why it did not recover. Bring it back, or give it up: slipway release ${node}`;
    return blocked("NodeLost", `has lost ${node}, which ${remarks.lost}`, todo);
  }
  if (remarks.malformed) {
    const todo = `Repair the annotation, or start the node over: slipway node reset ${node} ${rolloutFlag(rollout)}`;
    return blocked("NodeStateMalformed", `cannot read its state on ${node}: ${remarks.malformed}`, todo);
  }
  if (phase !== "unfinished") return undefined;
  if (isIgnored)
    return blocked(
      "NodeIgnored",
      `leaves ${node} alone, as it has the ignore label`,
      `Take the label off: slipway node unignore ${node}`,
    );
  // A halted rollout makes no more tries, and a halt is then the thing to clear.
  if (remarks.failing && (rolloutNode.isErroring || !rollout.halt)) return aboutFailure(view, rollout, rolloutNode);
  const late = aboutOverdueStage(view, rollout, rolloutNode);
  if (late) return late;
  if (remarks.stranded && !isCandidate(rolloutNode) && !holdsBatchOpen(rolloutNode)) {
    const todo = `Install the dependency again, or uninstall its dependent too: ${editCommand(rollout)}`;
    return blocked("DependencyUninstalled", `cannot go on: ${remarks.stranded}`, todo);
  }
  return undefined;
}

export function aboutTaints(rollout: SkyhookRollout, { name: node, remarks }: RolloutNode): WaitChain | undefined {
  if (!remarks.untolerated) {
    const step = stepOf(rollout, node, "NodeDown", `waits for ${node}, which is ${remarks.down}`);
    return remarks.down ? wait(step, "Wait. If it does not come back, look at the machine's console") : undefined;
  }
  return act(
    stepOf(rollout, node, "TaintNotTolerable", `does not tolerate the taint ${remarks.untolerated} of ${node}`),
    `Remove the taint, or add it to additionalTolerations: ${editCommand(rollout)}`,
  );
}

export function aboutStop(
  rollout: SkyhookRollout,
  { status, compartment, hold }: CompartmentPlan,
): WaitChain | undefined {
  if (hold) {
    const message = `does not start ${compartment.name}: ${hold.message ?? "it goes after other compartments"}`;
    const step = { ...stepOf(rollout, undefined, promotionReason(hold), message), since: hold.bake?.since };
    const remedy = promotionRemedy(rollout.name, hold);
    return remedy ? act(step, remedy) : wait(step, `Wait, or follow it: slipway status`);
  }
  if (!status.batchState?.shouldStop) return undefined;
  return act(
    stepOf(
      rollout,
      undefined,
      "FailureThresholdReached",
      `has stopped: too many batches failed in ${compartment.name}`,
    ),
    `Mend the failing nodes, then: slipway deployment-policy reset ${rollout.name}`,
  );
}

/** What the Skyhook is doing on a node, or what keeps it from doing anything. Nothing, where it is complete. */
export function aboutSkyhook(
  query: WhyQuery,
  tracker: RolloutTracker,
  node: string,
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  const { rollout, nodeIndex } = tracker;
  const rolloutNode = nodeIndex.get(node);
  if (!rolloutNode || rolloutNode.phase === "complete") return undefined;
  return query.follow(`skyhook ${rollout.name} ${node}`, () => {
    needNode(query.view, node, query.nowMs);
    const claims = claimsOf(rollout.name, node, query.view.claims.by("node", node));
    const [claim] = eachClaim(claims).filter((each) => each.status?.phase !== "Ready" || overdueCondition(each));
    const isOpen = rolloutNode.phase === "unfinished";
    const obstacle = aboutObstacle(query.view, rollout, rolloutNode) ?? (isOpen ? aboutHalt(rollout) : undefined);
    if (obstacle) return obstacle;
    const down = aboutDownNode(query, rollout, rolloutNode);
    if (down) return down;
    const held = claim && explainClaim(claim);
    if (held)
      return isOpen && !overdueCondition(claim)
        ? through(stepOf(rollout, node, "Maintenance", `has to take ${node} out of service`), held)
        : held;
    const shared = aboutSharing(query, rollout, node, explainClaim);
    if (shared) return shared;
    if (!isOpen) return wait(stepOf(rollout, node, "Finishing", `has no more to run on ${node}`), CHECK_OPERATOR);
    const hasPods = query.view.packages.pods.on(node).some(({ skyhook }) => skyhook === rollout.name);
    if (claims.otherHolder && !hasPods) {
      const step = stepOf(rollout, node, "OtherHolder", `starts no pod on ${node} while another holder has it`);
      return through(step, explainClaim(claims.otherHolder));
    }
    return aboutWork(query, rollout, rolloutNode) ?? aboutQueue(query, tracker, rolloutNode, explainClaim);
  });
}

/** For a claim of a Skyhook's: what the Skyhook does with the node. */
export function aboutSkyhookClaim(
  query: WhyQuery,
  claim: StoredClaim,
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  const tracker = rolloutIndexOf(query.view).tracker(claim.metadata.labels?.[SKYHOOK_LABEL] ?? "");
  const rolloutNode = tracker?.nodeIndex.get(claim.spec.nodeName);
  if (!tracker || !rolloutNode) return undefined;
  const { rollout } = tracker;
  const cause = aboutObstacle(query.view, rollout, rolloutNode) ?? aboutHalt(rollout);
  if (cause || claim.status?.phase === "Failed") return cause;
  return (
    aboutDownNode(query, rollout, rolloutNode) ??
    aboutWork(query, rollout, rolloutNode) ??
    aboutSharing(query, rollout, rolloutNode.name, explainClaim) ??
    aboutTaints(rollout, rolloutNode) ??
    wait(stepOf(rollout, rolloutNode.name, "BetweenStages", `has the turn on ${rolloutNode.name}`), CHECK_OPERATOR)
  );
}

/** For a node that is NotReady in its turn. */
function aboutDownNode({ view }: WhyQuery, rollout: SkyhookRollout, { name, remarks }: RolloutNode) {
  const node = remarks.standstill === NOT_READY ? view.nodes.get(name) : undefined;
  const step = stepOf(rollout, name, "NodeDown", `cannot go on until ${name} is Ready`);
  return node && through(step, aboutUnavailability(view, node));
}

function aboutWork({ view }: WhyQuery, rollout: SkyhookRollout, rolloutNode: RolloutNode): WaitChain | undefined {
  const { name, state, remarks, admitted } = rolloutNode;
  const running = Object.values(state).find((entry) => entry.state === "in_progress");
  if (!running || !admitted) return undefined;
  const pod = view.packages.pods
    .on(name)
    .find(({ skyhook, mark }) => skyhook === rollout.name && mark?.name === running.name);
  const since = pod?.createdAt ?? admitted.at;
  const node = view.nodes.get(name);
  if (remarks.waiting?.startsWith("rebooting")) {
    if (node?.ready && !isRebooting(node))
      return wait(
        stepOf(rollout, name, "Rebooted", `has yet to see that ${name} is back from its reboot`),
        CHECK_OPERATOR,
      );
    const step = { ...stepOf(rollout, name, "Rebooting", `is rebooting ${name}`), since };
    return wait(step, "Wait for it to come back Ready. If it does not, look at the machine's console");
  }
  const step = {
    ...stepOf(rollout, name, "Running", `runs stage ${running.stage} of ${running.name} on ${name}`),
    since,
  };
  const refusal = findCondition(view.packages.rollouts.get(rollout.name)?.status?.conditions, "Stalled");
  if (!pod && refusal?.reason === "WriteRefused") return aboutRefusal(rollout, refusal.message);
  return wait(
    step,
    `Wait, or watch it: slipway package logs ${running.name} ${rolloutFlag(rollout)} --node ${name} -f`,
  );
}

const aboutRefusal = (rollout: SkyhookRollout, message: string): WaitChain =>
  act(
    stepOf(rollout, undefined, "WriteRefused", `is refused by the API server: ${message}`),
    "Lift the quota, policy or webhook that refuses it. slipway doctor checks the usual ones",
  );

function aboutQueue(
  query: WhyQuery,
  tracker: RolloutTracker,
  rolloutNode: RolloutNode,
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  const { rollout, nodeIndex } = tracker;
  const node = query.view.nodes.get(rolloutNode.name);
  const tainted = aboutTaints(rollout, rolloutNode);
  // Kubernetes taints a node that is not Ready, and tolerating that is no cure.
  if (tainted?.steps[0] && node && !node.ready) return through(tainted.steps[0], aboutUnavailability(query.view, node));
  if (tainted) return tainted;
  if (rolloutNode.remarks.behind) return aboutOrder(query, rollout, rolloutNode.name, explainClaim);

  const status = query.view.packages.rollouts.get(rollout.name)?.status ?? {};
  if (status.observedGeneration !== rollout.generation)
    return wait(
      stepOf(rollout, undefined, "Unobserved", "has an edit that the operator has not seen yet"),
      CHECK_OPERATOR,
    );
  const stalled = findCondition(status.conditions, "Stalled");
  const idle =
    stalled?.reason === "WriteRefused"
      ? aboutRefusal(rollout, stalled.message)
      : wait(
          stepOf(rollout, rolloutNode.name, "Starting", `is about to go on, on ${rolloutNode.name}`),
          CHECK_OPERATOR,
        );
  if (rolloutNode.admitted) return idle;

  needRollout(query.view, rollout);
  const plans = query.once(`compartments ${rollout.name}`, () => planCompartments(rollout, nodeIndex, status));
  const own = plans.find(({ includes }) => includes(rolloutNode));
  const compartmentPlan = own && sizeCompartment(query.view, tracker, own, status);
  if (!compartmentPlan || hasPlaceFor(compartmentPlan, rolloutNode)) return idle;
  const waits = stepOf(
    rollout,
    rolloutNode.name,
    "WaitingForBatch",
    `has not taken ${rolloutNode.name} into a batch yet`,
  );
  const lead = `batch ${rollout.name} ${compartmentPlan.compartment.name}`;
  const ahead = query.once(lead, () => nodesAhead(compartmentPlan));
  return through(
    waits,
    aboutStop(rollout, compartmentPlan) ??
      (ahead.length > 0
        ? query.follow(lead, () => aboutBatch(query, tracker, compartmentPlan, ahead, explainClaim))
        : idle),
  );
}

/** Free places may be kept for a job that needs more of them. */
const hasPlaceFor = ({ room, isStopped, hold, slides, working }: CompartmentPlan, node: RolloutNode): boolean =>
  room > 0 && !isStopped && !hold && !(slides && needsDrain(node) && working(1).length > 0);

function nodesAhead({ inRoles, slides }: CompartmentPlan): string[] {
  const working = inRoles("joining", "working");
  const others = working.length > 0 && !slides ? [] : inRoles("stuck", "engaged", "engagedCandidate");
  return [...working, ...others].map(({ name }) => name).sort();
}

function aboutBatch(
  query: WhyQuery,
  tracker: RolloutTracker,
  compartmentPlan: CompartmentPlan,
  ahead: readonly string[],
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  const { rollout } = tracker;
  const { rest, names } = amongHolders(ahead, compartmentPlan.slides ? ahead.length : 0, (name) =>
    aboutSkyhook(query, tracker, name, explainClaim),
  );
  const where = rollout.spec.deploymentPolicy ? ` in ${compartmentPlan.compartment.name}` : "";
  const limit = compartmentPlan.builtIn
    ? `the built-in limit of ${compartmentPlan.builtIn.ceiling}`
    : `its limit of ${compartmentPlan.status.ceiling}`;
  const full =
    compartmentPlan.room > 0
      ? `keeps what is left of ${limit} for a job's nodes, until there is room for all`
      : `is at ${limit}`;
  const step =
    compartmentPlan.working(1).length > 0 && !compartmentPlan.slides
      ? stepOf(rollout, undefined, "BatchRunning", `starts no batch${where} until the present one ends: ${names}`)
      : stepOf(rollout, undefined, "LimitReached", `${full}${where}, with ${names}`);
  return through(step, rest);
}

function observedOn({ view }: WhyQuery, rollout: SkyhookRollout, name: string) {
  const node = view.nodes.get(name);
  const rollouts = rolloutIndexOf(view).facts();
  const observations =
    node && observeNode(view.settings, rollouts, node, view.claims.by("node", name), coverageOf(view, node));
  return observations?.find(({ facts }) => facts.rollout === rollout);
}

/** The other Skyhook that this one waits for in an outage that they share. */
function aboutSharing(
  query: WhyQuery,
  rollout: SkyhookRollout,
  name: string,
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  // An outage has a claim, and most of a fleet has none.
  if (query.view.claims.by("node", name).length === 0) return undefined;
  const { sharing, finished } = observedOn(query, rollout, name) ?? {};
  const isUnderWay = ({ rollout: other, nodeIndex }: RolloutTracker) =>
    other !== rollout && nodeIndex.get(name)?.admitted;
  const index = rolloutIndexOf(query.view);
  const carrier = sharing?.awaitsReturn ? index.trackers().findLast(isUnderWay)?.rollout.name : undefined;
  const other = index.tracker((finished ? (sharing?.keptFor ?? carrier) : sharing?.rebootWaitsFor) ?? "");
  const hasPods = query.view.packages.pods.on(name).some(({ skyhook }) => skyhook === rollout.name);
  if (!other || other.rollout === rollout || hasPods) return undefined;
  const step = finished
    ? stepOf(rollout, name, "SharedOutage", `is done on ${name}, which stays out for ${titleOf(other.rollout)}`)
    : stepOf(
        rollout,
        name,
        "SharedReboot",
        `shares its reboot of ${name} with ${titleOf(other.rollout)}, and waits for it`,
      );
  return through(step, aboutSkyhook(query, other, name, explainClaim));
}

function aboutOrder(
  query: WhyQuery,
  rollout: SkyhookRollout,
  name: string,
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  const earlier = rolloutIndexOf(query.view).tracker(observedOn(query, rollout, name)?.behind?.name ?? "");
  if (!earlier) return undefined;
  const waits = (how: string) =>
    stepOf(rollout, name, "EarlierSkyhook", `waits on ${name} until ${titleOf(earlier.rollout)} is complete ${how}`);
  if (isUnsettled(earlier.nodeIndex.get(name) ?? UNSELECTED))
    return through(waits("there"), aboutSkyhook(query, earlier, name, explainClaim));
  needFleet(query.view);
  const elsewhere = () =>
    worst(
      Array.from(earlier.nodeIndex.nodes.unsettled, (other) => aboutSkyhook(query, earlier, other.name, explainClaim)),
    );
  return through(waits("on all its nodes"), query.follow(`all ${earlier.rollout.name}`, elsewhere));
}
