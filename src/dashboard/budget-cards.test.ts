import { expect, test } from "vitest";
import { budgetCardOf } from "./budget-cards.ts";

const line = (node, requester, reason) => ({ node, requester, reason, waitReason: "BudgetFull", message: "is full" });
const cardOf = (parts) => budgetCardOf({ name: "fleet", holders: [], broken: undefined, queue: [], ...parts });

test("one person's hold shows behind a rollout's thousands of claims, which are one short line", () => {
  const rollout = Array.from({ length: 5000 }, (_, at) => line(`gpu-${at}`, "operator", "driver"));
  const { queue } = cardOf({ queue: [...rollout, line("gpu-7", "site-ops", "a cable")] });

  expect(queue.count).toBe(5001);
  expect(queue.causes.first).toMatchObject([
    {
      message: "is full",
      requests: {
        first: [
          { requester: "operator", nodes: { count: 5000 } },
          { requester: "site-ops", reason: "a cable", nodes: { first: ["gpu-7"] } },
        ],
      },
    },
  ]);
  expect(JSON.stringify(queue).length).toBeLessThan(1000);
});

test("a node that is out is under each of its claims, or else under its cause, and counts once", () => {
  const { out } = cardOf({
    holders: [
      {
        node: "a",
        cause: "claimed",
        claims: [
          { ...line("a", "operator", "driver"), waitReason: "WaitingForTurn" },
          line("a", "site-ops", "a cable"),
        ],
      },
      { node: "b", cause: "NotReady", claims: [], afterPlannedWork: true },
    ],
  });

  expect(out.count).toBe(2);
  expect(out.requests.first.map(({ requester, reason, nodes }) => [requester, reason, ...nodes.first])).toEqual([
    ["operator", "driver; waits for its turn on the node", "a"],
    ["site-ops", "a cable", "a"],
    [undefined, "NotReady; it broke during or soon after planned work", "b"],
  ]);
});
