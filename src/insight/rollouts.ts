import { findCondition } from "../kube/api/conditions.ts";
import { formatFault } from "../kube/api/faults.ts";
import { planPace } from "../packages/plan/pace.ts";
import { isAllComplete } from "../packages/plan/tally.ts";
import type { Tracker } from "../packages/plan/tracker.ts";
import { trackersOf } from "./survey.ts";
import type { ClusterView } from "./view/view.ts";

/**
 * - `pending`: the operator has not answered the latest edit.
 * - `waiting`: nothing runs, and that will change by itself.
 * - `blocked`: nothing runs on some nodes until a person acts.
 * - `failing`: nodes fail, and are retried.
 * - `stopped`: it is invalid, or has given up.
 */
export type RolloutState =
  "pending" | "progressing" | "waiting" | "paused" | "blocked" | "failing" | "stopped" | "deleting" | "complete";

/** `done`, `working`, `failed` and `waiting` add up to `total`. */
export type Counts = { total: number; done: number; working: number; failed: number; waiting: number };

export type RolloutProgress = Counts & {
  readonly kind: "Skyhook" | "NodeNetworkConfigurationPolicy";
  readonly name: string;
  readonly uid: string;
  readonly state: RolloutState;
  /** What it waits for or fails at, if anything. */
  readonly message: string;
};

/** Counted from the nodes against the present spec, so an edit shows at once, whatever the stored status says. */
export function rollouts(view: ClusterView): RolloutProgress[] {
  return trackersOf(view).map((tracker) => skyhookProgress(view, tracker));
}

function skyhookProgress(view: ClusterView, tracker: Tracker): RolloutProgress {
  const { name, uid } = tracker.rollout;
  const { nodes } = tracker.tally;
  const [total, done, failed] = [nodes.count("selected"), nodes.count("complete"), nodes.count("erroring")];
  const working = nodes.count("working") - nodes.count("queued");
  const counts = { total, done, working, failed, waiting: Math.max(0, total - done - working - failed) };
  const [state, message = ""] = skyhookState(view, tracker, counts);
  return { kind: "Skyhook", name, uid, state, message, ...counts };
}

function skyhookState(view: ClusterView, tracker: Tracker, counts: Counts): [RolloutState, (string | undefined)?] {
  const { rollout, tally } = tracker;
  const status = view.skyhooks.get(rollout.name)?.status ?? {};
  const said = (type: string) => findCondition(status.conditions, type)?.message;
  if (rollout.deleting) return ["deleting", said("DeletionBlocked") ?? said("UninstallFailed")];
  if (rollout.faults.length > 0) return ["stopped", rollout.faults.map(formatFault).join("; ")];
  if (status.observedGeneration !== rollout.generation)
    return ["pending", `The operator has not seen generation ${rollout.generation} yet`];
  if (rollout.policyMissing) return ["blocked", `DeploymentPolicy ${rollout.spec.deploymentPolicy} does not exist`];
  // Both must agree: the status lags a reset of nodes, and the nodes are done before the operator's last events.
  if (isAllComplete(tally) && findCondition(status.conditions, "Ready")?.status === "True")
    return ["complete", counts.total === 0 ? "It selects no node" : ""];
  if (rollout.halt) return ["paused", `To go on: slipway ${rollout.paused ? "resume" : "enable"} ${rollout.name}`];
  return openState(tracker, counts, said, planPace(rollout, tally, status));
}

function openState(
  { tally }: Tracker,
  { working, failed }: Counts,
  said: (type: string) => string | undefined,
  paces: ReturnType<typeof planPace>,
): [RolloutState, (string | undefined)?] {
  const going = paces.filter(({ status }) => status.completed < status.matched && !status.batchState?.shouldStop);
  if (going.length === 0 && working === 0 && !isAllComplete(tally)) return ["stopped", said("Stalled")];
  if (failed > 0) return ["failing", said("Stalled") ?? said("NodesErroring")];
  if (said("Stalled")) return ["blocked", said("Stalled")];
  if (working > 0 || isAllComplete(tally) || paces.some(({ room }) => room > 0))
    return ["progressing", said("NodesWaiting")];
  if (tally.nodes.count("queued") + tally.nodes.count("behind") > 0) return ["waiting", said("NodesWaiting")];
  const cause = (
    [
      ["malformed", "NodeStateMalformed"],
      ["stranded", "Blocked"],
      ["untolerated", "TaintNotTolerable"],
      ["ignored", "NodesIgnored"],
    ] as const
  ).find(([tag]) => tally.nodes.count(tag) > 0);
  return cause ? ["blocked", said(cause[1])] : ["waiting", said("NodesWaiting")];
}
