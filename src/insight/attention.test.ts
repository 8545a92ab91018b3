import { expect, test } from "vitest";
import { crashLooping, pkg, REBOOT } from "../packages/plan/simulation/world.fixtures.ts";
import { attention } from "./attention.ts";
import { budgets } from "./budgets.ts";
import { doubtAboutLeader } from "./leader.ts";
import { operatorOn } from "./operator.fixtures.ts";
import { why } from "./why/why.ts";

const leaseOf = (renewedMs) => ({
  metadata: { name: "lease" },
  spec: { holderIdentity: "one", leaseDurationSeconds: 15, renewTime: new Date(renewedMs).toISOString() },
});
const hiding = (operator, kind) => ({
  ...operator.view({ [kind]: [] }),
  gaps: new Map([[kind, { cause: "forbidden", resource: kind }]]),
});

test("a failure stays in the list when the operator dies, after that", async () => {
  const operator = operatorOn("a1", "a2");
  operator.world.behaviour = crashLooping;
  operator.world.addSkyhook("s", { packages: { tuning: pkg() } });
  await operator.run(5 * 60_000);
  const { nowMs } = operator.world;
  const view = operator.view({ leases: [leaseOf(nowMs - 60_000)] });

  expect(attention(view, nowMs)).toMatchObject([{ reason: "NoLeader" }, { reason: "PodFailing", nodes: ["a1", "a2"] }]);
  expect(why(view, "a1", nowMs).also).toMatchObject([{ reason: "NoLeader" }]);
});

test("a view that could not notice a dead operator says why", () => {
  const operator = operatorOn("a1");
  const leading = operator.view({ leases: [leaseOf(operator.world.nowMs)] });
  const unelected = { ...leading, settings: { ...leading.settings, hasNoElection: true } };

  expect([leading, unelected, hiding(operator, "leases"), operator.view()].map(doubtAboutLeader)).toEqual([
    undefined,
    "it runs without leader election",
    expect.stringContaining("you may not list"),
    expect.stringContaining("no Lease"),
  ]);
});

test("advice with a choice of commands offers none of them to copy", async () => {
  const operator = operatorOn("a1");
  operator.setBudget("fleet", { maxUnavailable: 1, healthGates: { conditions: [{ type: "Xid", status: "False" }] } });
  const since = { lastTransitionTime: "2026-03-02T11:00:00Z" };
  const conditions = ["Ready", "Xid"].map((type) => ({ type, status: "True", ...since }));
  operator.world.patch("nodes", "a1", { status: { conditions } });
  await operator.run(1000);

  expect(attention(operator.view(), operator.world.nowMs)).toMatchObject([
    { advice: expect.stringMatching(/kubectl describe.*slipway hold/), command: undefined },
  ]);
});

test.for(["nodes", "claims"])("a budget is not called open or full to who may not list %s", async (kind) => {
  const operator = operatorOn("a1", "a2");
  operator.setBudget("fleet", { maxUnavailable: 2 });
  operator.setBudget("frozen", { maxUnavailable: 2, paused: true });
  operator.world.addSkyhook("s", { packages: { driver: pkg(REBOOT) } });
  await operator.run(1000);

  expect(budgets(hiding(operator, kind), operator.world.nowMs)).toMatchObject([
    { state: "Unknown", message: expect.stringContaining(kind), isPartial: true },
    { state: "Paused", isPartial: true },
  ]);
});
