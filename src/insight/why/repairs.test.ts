import { expect, test } from "vitest";
import { nodeDetailsOf } from "../../dashboard/node-details.ts";
import { takeSnapshot } from "../../dashboard/snapshot.ts";
import { timestamp } from "../../kube/api/objects.ts";
import { claim, condition, granted, node, NOW_MS } from "../../maintenance/plan/objects.fixtures.ts";
import { SETTINGS } from "../../packages/plan/simulation/world.fixtures.ts";
import { viewPolicy } from "../../repair/plan/policies.ts";
import { newCordon, newRungClaim } from "../../repair/plan/repair-claims.ts";
import { attention } from "../attention.ts";
import { stored } from "../network.fixtures.ts";
import { viewOf } from "../view/view.ts";
import { why } from "./why.ts";

const RULES = [{ name: "xid", condition: { type: "Xid" }, for: "1m", ladder: ["Reboot", "PowerCycle"] }];
const POLICY = stored("gpus", { spec: { mode: "Repair", rules: RULES, maxCordoned: 2, maxRepairing: 2 } });
const { rulesHash } = viewPolicy(POLICY);
const FAULT = { policy: "gpus", rule: "xid", rulesHash, subject: "Xid", status: "True", message: "Xid is True" };
const RECORD = { number: 1, cordon: 1, beganAt: timestamp(NOW_MS), nodeUID: "uid-a1", fault: FAULT, attempts: [] };

const sick = (name, more = {}) =>
  node(name, { conditions: [condition("Ready", "True"), condition("Xid", "True")], ...more });
const storedClaim = ({ claim: { metadata, spec } }, report, status = {}) => {
  const plain = claim("a1", spec);
  return granted({ ...plain, metadata: { ...plain.metadata, ...metadata } }, report, status);
};
const CORDON = storedClaim(newCordon(node("a1"), RECORD, "operator"), "Ready/Ready");
const rung = (report, status?) => {
  const order = { rung: "Reboot", fault: FAULT, skipped: [], requiresLimit: false };
  return storedClaim(newRungClaim(node("a1"), RECORD, order, "operator"), report, status);
};

/** a1 is out for repair. */
function viewWith({ record = {}, claims = [], others = [] }) {
  const view = viewOf(SETTINGS, {
    repairPolicies: [POLICY],
    repairHistories: [stored("a1", { spec: { outages: [], repairs: [{ ...RECORD, ...record }] } })],
    claims: [CORDON, ...claims],
  });
  const cordoned = { unschedulable: true, annotations: { "slipway.dev/cordon": "" } };
  for (const each of [sick("a1", cordoned), ...others]) view.nodes.keep(each.name, each);
  return view;
}

const PROTECTED = { blockers: [{ pod: "default/llm", reason: "DoNotDisrupt", message: "is marked" }] };
const HELD = {
  attempts: [
    { rung: "Reboot", result: "FaultRemained", message: "Xid is True" },
    { rung: "PowerCycle", result: "Skipped", message: "No host" },
  ],
  held: { at: timestamp(NOW_MS), reason: "LadderExhausted", message: "No rung is left" },
};

test.for([
  [
    "waits for a job",
    { claims: [rung("Draining/DoNotDisrupt", PROTECTED)] },
    "Sick DoNotDisrupt",
    /^Wait for the pod/,
    false,
  ],
  [
    "waits for the power to be cut",
    { claims: [rung("Draining/NodeUnreachable")] },
    "Sick NodeUnreachable",
    /^Wait$/,
    false,
  ],
  ["is behind a tripped breaker", { others: [sick("a2"), sick("a3")] }, "Sick BreakerTripped", /share/, true],
  ["is held", { record: HELD }, "Sick FaultRemained Skipped LadderExhausted", /^When .* slipway release a1$/, true],
])("a repair that %s", ([, given, chain, todo, needsPerson]) => {
  const answer = why(viewWith(given), "a1", NOW_MS);
  expect(answer.steps.map(({ reason }) => reason).join(" ")).toBe(chain);
  expect(answer).toMatchObject({ todo: expect.stringMatching(todo), needsPerson, also: [] });
});

test("the dashboard has the breaker, each node's state and the machine's repairs, and follows a change at once", () => {
  const view = viewWith({ record: HELD, others: [sick("a2"), sick("a3")] });
  const look = () => {
    const { cells, overview } = takeSnapshot({ view, lost: undefined }, { cluster: "c" }, NOW_MS);
    return [[...cells.values()].map(({ state }) => state), overview.trippedBreakers.map(({ reason }) => reason)];
  };
  expect(look()).toEqual([["failed", "sick", "sick"], ["TooManySick"]]);
  view.nodes.keep("a3", node("a3"));
  expect(look()).toEqual([["failed", "sick", "ready"], []]);
  expect(attention(view, NOW_MS).find(({ node }) => node === "a1")).toMatchObject({
    message: expect.stringMatching(/Xid is True.*held for a person/),
    command: "slipway release a1",
  });
  expect(nodeDetailsOf(view, "a1", NOW_MS).repairs.rows).toEqual([
    [RECORD.beganAt, "gpus/xid", "Reboot:FaultRemained,PowerCycle:Skipped", "Held", "Xid is True"],
  ]);
});
