// Sick and broken nodes under a budget, with the real operator and CLI.
import { expect, test } from "vitest";
import { cliFor } from "../support/cli.ts";
import { useCluster } from "../support/cluster.ts";
import { useLedger, useLedgerOperator } from "../support/ledger.ts";

const cluster = await useCluster();
const operator = await useLedgerOperator(cluster);
const { fleet, claim, budget, reaches, start, finish, ...ledger } = useLedger(cluster);
const slipway = cliFor(cluster);

const gpus = (count) => ({ "nvidia.com/gpu": String(count) });
const cordonForRepair = (node) =>
  claim(node, { name: `sick-${node}`, impact: "Cordon", repairs: true, override: true });

test("a node with 7 of 8 GPUs is sick, holds up nobody under repair, and returns only with 8", async () => {
  await fleet.add({ name: "a", allocatable: gpus(7) }, { name: "b", allocatable: gpus(8) });
  await budget({ maxUnavailable: 1, maxBroken: 1, healthGates: { minAllocatable: { "nvidia.com/gpu": 8 } } });
  const cause = "The node offers 7 nvidia.com/gpu, and needs at least 8 (a health gate of MaintenanceBudget fleet)";
  expect((await slipway("why a")).stdout).toContain(`a: sick\n  a is sick, and still takes new pods. ${cause}`);
  expect((await slipway("status")).stdout).toContain(
    `Needs a person:\n  a is sick, and still takes new pods. ${cause}`,
  );

  expect((await slipway("hold a --repairs --drain --reason gpu")).stdout).toContain("a held by");
  await claim("b");
  await reaches("b", "Ready/");
  await expect.poll(ledger.budgetStatus).toMatchObject({ unavailable: 1, broken: 1, brokenNodes: [{ name: "a" }] });
  expect(await operator.metrics()).toContain('slipway_maintenance_budget_broken_nodes{budget="fleet"} 1');
  const [summary] = JSON.parse((await slipway("status -o json")).stdout).budgets;
  expect(summary).toMatchObject({ holders: [{ node: "b" }], broken: { limit: 1, nodes: [{ node: "a" }] } });

  await slipway("release a --no-wait");
  await expect.poll(async () => (await slipway("why a")).stdout).toContain(`not back in service. ${cause}`);
  expect(await ledger.cordoned()).toContain("a");
  await ledger.patchNodeStatus("a", { allocatable: gpus(8) });
  await expect.poll(ledger.cordoned).toEqual(["b"]);
});

test("a node that our work broke stays taken after a repair has taken over and the operator has restarted", async () => {
  await fleet.add("a", "b", "c");
  await budget({ maxUnavailable: 1, maxBroken: 1 });
  await claim("a");
  await start("a");
  await cordonForRepair("a");
  await reaches("sick-a", "Ready/Held");
  await ledger.patchClaim("a", { outcome: "Succeeded" });
  await reaches("a", "gone");
  await operator.restart();

  // The allowance is still free for b. A rollout needs room even there, and a repair does not.
  await cordonForRepair("b");
  await reaches("sick-b", "Ready/Held");
  for (const name of ["b", "c"]) await claim(name);
  for (const name of ["b", "c"]) await reaches(name, "Pending/BudgetFull");
  await expect.poll(ledger.budgetStatus).toMatchObject({
    unavailableNodes: [{ name: "a", cause: "claimed", afterPlannedWork: true }],
    brokenNodes: [{ name: "b", cause: "cordoned for repair" }],
  });
  expect((await slipway("why a")).stdout).toContain("because it broke during or soon after planned work");
  for (const name of ["a", "b"]) {
    await claim(name, { name: `rung-${name}`, repairs: true });
    await finish(`rung-${name}`);
    await reaches(`rung-${name}`, "gone");
  }
  expect(await ledger.state("b")).toBe("Pending/BudgetFull");
});
