import { expect, test } from "vitest";
import { crashLooping, P, pkg, REBOOT, SETTINGS } from "../../packages/plan/simulation/world.fixtures.ts";
import { operatorOn } from "../operator.fixtures.ts";
import { viewOf } from "../view/view.ts";
import { whyFromExcerpt } from "./from-excerpt.ts";
import { why } from "./why.ts";

const NAMES = ["a", "b", "c"].flatMap((rack) => [1, 2, 3, 4].map((at) => `${rack}${at}`));
const DRIVER = { packages: { driver: pkg(REBOOT) } };
const DOWN = {
  status: { conditions: [{ type: "Ready", status: "False", lastTransitionTime: "2026-03-02T11:00:00Z" }] },
};
const ramp = (count) => ({
  metadata: { name: "paced" },
  spec: { default: { budget: { count }, strategy: { fixed: { initialBatch: count, failureThreshold: 1 } } } },
});

/** `whole` is how many of the twelve answers take the whole fleet. */
const CASES = [
  {
    name: "a budget that is a share of the fleet, with a hold, a dead node and a foreign cordon in it",
    arrange: (o) => {
      o.setBudget("fleet", { maxUnavailable: "34%" });
      o.claim("0-hold", "a1", { impact: "Cordon" });
      o.world.patch("nodes", "b1", DOWN);
      o.world.patch("nodes", "c1", { spec: { unschedulable: true } });
      o.world.addSkyhook("s", DRIVER);
    },
  },
  {
    name: "a budget for each rack, with an allowance for broken nodes",
    arrange: (o) => {
      o.setBudget("racks", { maxBroken: 1, topology: { key: "rack", maxUnavailable: 1 } });
      o.world.patch("nodes", "b1", DOWN);
      o.world.addSkyhook("s", DRIVER);
    },
  },
  {
    name: "a share of each rack",
    arrange: (o) => {
      o.setBudget("racks", { topology: { key: "rack", maxUnavailable: "50%" } });
      o.world.addSkyhook("s", DRIVER);
    },
    whole: 6,
  },
  {
    name: "a rollout's own limit, with another rollout behind it",
    arrange: (o) => {
      o.world.addSkyhook("s", { ...DRIVER, interruptionBudget: { percent: 25 } });
      o.world.addSkyhook("t", { packages: { tuning: pkg() } });
    },
  },
  {
    name: "a policy's batch",
    arrange: (o) => {
      o.world.put("policies", ramp(2));
      o.world.addSkyhook("s", { ...DRIVER, deploymentPolicy: "paced" });
    },
  },
  {
    name: "a policy that failures have stopped",
    arrange: (o) => {
      o.world.behaviour = crashLooping;
      o.world.put("policies", ramp(2));
      o.world.addSkyhook("s", { packages: { tuning: pkg() }, deploymentPolicy: "paced" });
    },
  },
  {
    name: "a paused rollout",
    arrange: (o) => o.world.addSkyhook("s", DRIVER, { metadata: { annotations: { [`${P}pause`]: "true" } } }),
  },
  { name: "the built-in limit", arrange: (o) => o.world.addSkyhook("s", DRIVER), whole: 11 },
  {
    name: "a rollout that must first finish everywhere",
    arrange: (o) => {
      o.world.addSkyhook("s", { ...DRIVER, sequencing: "all", nodeSelectors: { matchLabels: { rack: "a" } } });
      o.world.addSkyhook("t", DRIVER);
    },
    whole: 12,
  },
];

/** Without what an excerpt may leave out. */
const lessCounts = (answer) =>
  JSON.parse(
    JSON.stringify({ ...answer, also: answer.also.filter(({ reason }) => reason !== "OthersWentFirst") }).replaceAll(
      /(number \d+|first \d+) of \d+/g,
      "$1",
    ),
  );

test.for(CASES)("under $name, part of the fleet gives the answer of the whole", async ({ arrange, whole = 0 }) => {
  const operator = operatorOn(...NAMES);
  arrange(operator);
  await operator.run(3 * 60_000);
  const { nowMs } = operator.world;
  const objects = operator.objects({ budgets: operator.budgetsWithStatus(), workloads: [] });
  const { nodes, claims, skyhookPods, ...rest } = objects;
  const on = (node) => (object) => object.spec.nodeName === node;
  const source = {
    base: viewOf(SETTINGS, rest),
    maxNodes: 7,
    objectsOn: async (node) => ({
      nodes: nodes.filter(({ metadata }) => metadata.name === node),
      claims: claims.filter(on(node)),
      skyhookPods: skyhookPods.filter(on(node)),
    }),
    nodesAtWork: async ({ name, keys }) => [
      ...nodes.flatMap(({ metadata }) =>
        /in_progress|erroring/.test(metadata.labels[keys.status]) ? metadata.name : [],
      ),
      ...claims.flatMap(({ metadata, spec }) => (metadata.labels?.[`${P}name`] === name ? spec.nodeName : [])),
    ],
  };
  const view = viewOf(SETTINGS, objects);
  const found = await Promise.all(NAMES.map((name) => whyFromExcerpt(source, name, nowMs)));
  for (const { answer } of found.filter(Boolean)) {
    const full = why(view, answer.node, nowMs);
    expect(lessCounts(answer)).toEqual(lessCounts(full));
    expect(full.also).toEqual(expect.arrayContaining(answer.also.filter(({ reason }) => reason === "OthersWentFirst")));
  }
  expect(found.filter((each) => !each)).toHaveLength(whole);
});
