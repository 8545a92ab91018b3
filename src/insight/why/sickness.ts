// What is wrong with a node apart from any work, and what that costs its budgets.
import type { NodeView } from "../../kube/api/node-view.ts";
import type { WaitReason } from "../../maintenance/plan/index.ts";
import { currentGrants } from "../planner-state.ts";
import { act, type WaitChain, type WaitStep, type WhyQuery } from "./wait-chain.ts";

/** For a node that is Ready. One that is not has a chain of its own, which may lead to its host. */
export function aboutSickness(node: NodeView, sickness: WaitReason | undefined): WaitChain | undefined {
  if (!sickness || !node.ready) return undefined;
  const { name } = node;
  const message = `${name} is sick${node.unschedulable ? "" : ", and still takes new pods"}. ${sickness.message}`;
  const keepOff = node.unschedulable
    ? ""
    : `. To keep new pods off it meanwhile: slipway hold ${name} --repairs --reason sick`;
  return act(
    { subject: { kind: "Node", name }, node: name, reason: sickness.reason, message },
    `Repair the node, or correct the gate: kubectl describe node ${name}${keepOff}`,
  );
}

/** How each budget with `maxBroken` counts the node, if it is broken. */
export function aboutAllowances(query: WhyQuery, name: string): WaitStep[] {
  if (!query.view.budgets.list().some(({ spec }) => spec.maxBroken !== undefined)) return [];
  // Whether it is broken can be told without the other nodes.
  if (query.view.excerpt && !currentGrants(query.view, query.nowMs).allocator.countedNode(name)?.breakage.isBroken)
    return [];
  const { breakage, budgetDomains = [] } = query.allocator.countedNode(name) ?? {};
  return budgetDomains.flatMap(({ budgetIndex, inAllowance, isAgain }) => {
    const usage = query.allocator.usages[budgetIndex];
    if (!breakage?.isBroken || isAgain || usage?.budget.spec.maxBroken === undefined) return [];
    const budget = `MaintenanceBudget ${usage.budget.name}`;
    const step = (reason: string, message: string) => ({
      subject: { kind: "MaintenanceBudget", name: usage.budget.name },
      node: name,
      reason,
      message,
    });
    const counts = `${name} counts against the limits of ${budget}`;
    if (inAllowance)
      return step(
        "WithinMaxBroken",
        `${name} is within the maxBroken of ${budget}, so it holds up no other node there`,
      );
    if (breakage.wasWorkedOn)
      return step("BrokeAfterPlannedWork", `${counts}, because it broke during or soon after planned work`);
    if (breakage.isInPlannedWork) return step("InPlannedWork", `${counts} while a claim that is no repair has it`);
    return step("MaxBrokenFull", `${counts}, whose maxBroken of ${usage.brokenLimit} is used up`);
  });
}
