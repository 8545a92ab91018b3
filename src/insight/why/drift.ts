// What to say of a package that has failed a drift check on a node, or cannot be checked there.
import type { Drift } from "../../packages/api/drift-check.ts";
import { DRIFT_CHECK_MODE } from "../../packages/api/drift-check-mode.ts";
import { areRepairsStopped, describeDrift, observeNode, type RolloutTracker } from "../../packages/plan/index.ts";
import { someOf } from "../name-list.ts";
import { coverageOf, rolloutIndexOf } from "../planner-state.ts";
import type { ClusterView } from "../view/view.ts";
import { needFleet } from "./excerpt.ts";
import { rolloutFlag, stepOf } from "./rollout-words.ts";
import { act, type WaitChain } from "./wait-chain.ts";

const REASONS: Record<Drift["state"], string> = {
  Suspected: "DriftSuspected",
  Confirmed: "Drifted",
  RepairDue: "RepairDue",
  Repairing: "Repairing",
  RepairFailed: "RepairFailed",
};

export function aboutDrift(view: ClusterView, tracker: RolloutTracker, name: string): WaitChain[] {
  const { rollout, nodeIndex } = tracker;
  const { drifted, unchecked } = nodeIndex.get(name)?.remarks ?? {};
  const node = view.nodes.get(name);
  if (!node || !(drifted ?? unchecked)) return [];
  if (drifted && rollout.drift?.repairs) needFleet(view);
  const { progress } =
    observeNode(
      view.settings,
      rolloutIndexOf(view).facts(),
      node,
      view.claims.by("node", name),
      coverageOf(view, node),
    ).find(({ facts }) => facts.rollout === rollout) ?? {};
  return rollout.packages.flatMap((pkg) => {
    const { drift, checkFailure } = progress?.records[pkg.key] ?? {};
    const target = `${pkg.name} ${rolloutFlag(rollout)} --node ${name}`;
    const chains: WaitChain[] = [];
    if (drift) {
      const step = stepOf(
        rollout,
        name,
        REASONS[drift.state],
        `has found drift on ${name}: ${describeDrift(pkg.name, drift)}`,
      );
      const output = {
        node: name,
        rollout: rollout.name,
        package: pkg.name,
        version: pkg.version,
        stage: DRIFT_CHECK_MODE,
      };
      chains.push({ steps: [{ ...step, since: drift.since, output }], ...adviceOn(tracker, drift, name, target) });
    }
    if (checkFailure) {
      const step = stepOf(rollout, name, "CheckCannotRun", `cannot check ${pkg.name} on ${name}: ${checkFailure}`);
      chains.push(
        act(
          step,
          `Remove that cause. If the check got as far as to print anything: slipway package logs ${target} --stage ${DRIFT_CHECK_MODE}`,
        ),
      );
    }
    return chains;
  });
}

function adviceOn(
  { rollout, nodeIndex }: RolloutTracker,
  { state }: Drift,
  node: string,
  target: string,
): Omit<WaitChain, "steps"> {
  const rerun = `slipway package rerun ${target}`;
  const byPerson = (todo: string) => ({ todo, needsPerson: true });
  const byItself = (todo: string) => ({ todo, needsPerson: false });
  if (state === "RepairFailed")
    return byPerson(
      `Find what changes the host, or correct the check. The node counts against maxRepairs until a check passes, or you run: ${rerun}, or: slipway node ignore ${node}`,
    );
  if (rollout.halt) return byPerson("No check runs and no repair begins until the rollout goes on: slipway status");
  if (state === "Suspected") return byItself("Wait for the second check, which follows within ten minutes");
  if (state === "RepairDue") return byItself("Wait, or put the host right: a check that passes calls the repair off");
  if (state === "Repairing")
    return byItself("Wait: a check follows within ten minutes of the node's return to service");
  if (!rollout.drift?.repairs)
    return byPerson(`Put the host right, or apply the package again, with its interrupts: ${rerun}`);
  const { underRepair } = nodeIndex.nodes.byRemark;
  const ahead = someOf(Array.from(underRepair, ({ name }) => name).sort());
  if (areRepairsStopped(rollout, nodeIndex.nodes))
    return byPerson(
      `Repairs have stopped, as they did not help on ${ahead}. Ask why there, or repair this node by hand: ${rerun}`,
    );
  const first = underRepair.size >= rollout.drift.maxRepairs ? `once the repair of ${ahead} has passed a check, ` : "";
  return byItself(`Wait: ${first}its next failing check begins a repair. To begin one now: ${rerun}`);
}
