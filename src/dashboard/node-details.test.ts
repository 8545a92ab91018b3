import { expect, test } from "vitest";
import { viewOf } from "../insight/view/view.ts";
import { claim, granted, node, NOW_MS } from "../maintenance/plan/objects.fixtures.ts";
import { SETTINGS } from "../packages/plan/simulation/world.fixtures.ts";
import { nodeDetailsOf } from "./node-details.ts";

test.each([
  ["Draining/ProtectedPod", "draining"],
  ["Draining/SlurmNotDrained", "draining"],
  ["Draining/EvictionNotice", "draining"],
  ["Draining/WaitingForDomain", "draining"],
  ["Pending/GaveWay", "waiting"],
  ["Pending/WaitingForRoom", "waiting"],
  ["Pending/DomainTooLarge", "blocked"],
])("a node whose claim is %s is %s", (report, state) => {
  const view = viewOf(SETTINGS, {
    claims: [granted(claim("a1"), report, report.startsWith("Pending") ? { grant: undefined } : {})],
  });
  view.nodes.keep("a1", node("a1"));

  expect(nodeDetailsOf(view, "a1", NOW_MS).why.state).toBe(state);
});
