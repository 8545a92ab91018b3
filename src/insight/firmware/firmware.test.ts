import { describe, expect, test } from "vitest";
import { budget, node } from "../../maintenance/plan/objects.fixtures.ts";
import {
  anInstalledHost,
  aPolicy,
  claimOf,
  component,
  FirmwareFleet,
  firmwareOf,
} from "../../metal/plan/firmware-policy/fleet.fixtures.ts";
import { NOW_MS } from "../../metal/plan/world.fixtures.ts";
import { pkg, REBOOT, SETTINGS } from "../../packages/plan/simulation/world.fixtures.ts";
import { stored } from "../network.fixtures.ts";
import { nodeSummary } from "../node-summary.ts";
import { operatorOn } from "../operator.fixtures.ts";
import { durationsWith } from "../preview/durations.ts";
import { preview } from "../preview/preview.ts";
import { nodeToAskAbout, rollouts } from "../rollouts.ts";
import { viewOf, withObjects } from "../view/view.ts";
import { why } from "../why/why.ts";
import { standsOut, surveyFirmware } from "./versions.ts";

const HOSTS = ["a", "b", "c", "d"];
const WIDE = { maxUnavailable: 2 };

function viewOn({ caches }, proposed?) {
  const hosts = caches.hosts.list();
  const view = viewOf(SETTINGS, { hosts, firmwarePolicies: proposed ? [aPolicy(proposed)] : [] });
  for (const policy of caches.policies.list()) view.firmwarePolicies.keep(policy.key, policy);
  for (const each of caches.components.list()) view.firmwareComponents.keep(`metal/${each.name}`, each);
  for (const claim of caches.claims.list()) view.claims.keep(claim.metadata.name, claim);
  for (const { status } of hosts) if (status.nodeName) view.nodes.keep(status.nodeName, node(status.nodeName));
  return view;
}

const planOf = (view) => preview(view, NOW_MS, durationsWith());
const batchesOf = (view) => planOf(view).batches.map(({ nodes }) => nodes.join(" "));

describe("plan", () => {
  test("tries the image on one host, and then fills the limit", () => {
    const plan = planOf(viewOn(new FirmwareFleet(...HOSTS, "e").run("e", { bios: "2" }), WIDE));

    expect(plan.rollouts).toEqual([{ kind: "FirmwarePolicy", name: "metal/p", selected: 5, changed: 4, stuck: 0 }]);
    expect(plan.batches.map(({ nodes }) => nodes)).toEqual([["a"], ["b", "c"], ["d"]]);
    expect(plan.batches[0].work).toMatchObject([{ impact: "Drain", changes: ["bios 1 → 2"] }]);
    expect(Date.parse(plan.endsAt) - NOW_MS).toBe(3 * 32 * 60_000);
  });

  test("keeps within a budget, which does not count a host that is no Node", () => {
    const spare = (name) => [
      anInstalledHost(name, { annotations: { "slipway.dev/node": "" }, status: { nodeName: undefined } }),
      firmwareOf(name),
    ];
    const view = viewOn(new FirmwareFleet("x", "y").add(...spare("a")).add(...spare("b")), { maxUnavailable: 3 });
    view.budgets.keep("fleet", budget({ maxUnavailable: 1 }));
    expect(batchesOf(view)).toEqual(["bmh/a", "bmh/b x", "y"]);
  });

  test("after its trial, a policy that leaves the pace to a budget shares every drain of a busy fleet with a Skyhook", () => {
    const names = Array.from({ length: 12 }, (_, at) => `a${10 + at}`);
    const operator = operatorOn(...names);
    operator.setBudget("fleet", { maxUnavailable: 3 });
    operator.world.addSkyhook("s", { packages: { driver: pkg(REBOOT) } });
    const ownerReferences = [{ controller: true, kind: "ReplicaSet", apiVersion: "apps/v1", name: "o", uid: "o" }];
    // Their numbers put the ledger's order at odds with that of the names.
    const workloads = names.flatMap((nodeName, at) =>
      Array.from({ length: 1 + ((at * 7) % 4) }, (_, nth) =>
        stored(`${nodeName}-${nth}`, { spec: { nodeName } }, { namespace: "ml", ownerReferences }),
      ),
    );
    const view = operator.view({
      workloads,
      hosts: names.map((name) => anInstalledHost(name)),
      firmwareComponents: names.map((name) => firmwareOf(name)),
    });
    const tried = new FirmwareFleet("first").apply({ maxUnavailable: "100%" }).succeed("first");
    for (const policy of tried.caches.policies.list()) view.firmwarePolicies.keep(policy.key, policy);

    const { batches } = preview(view, operator.world.nowMs, durationsWith());
    const timetable = (name) =>
      batches.flatMap(({ rollout, startsAt, nodes }) => (rollout.name === name ? `${startsAt} ${nodes.join()}` : []));
    expect(timetable("s")).toHaveLength(4);
    expect(timetable("metal/p")).toEqual(timetable("s"));
  });

  test("goes on from where a rollout stands", () => {
    const fleet = new FirmwareFleet(...HOSTS).apply(WIDE).succeed("a").begin("b");
    expect(batchesOf(viewOn(fleet))).toEqual(["b", "c", "d"]);
  });

  test("gives one cause for all the hosts of a wrong model", () => {
    const { batches, stuck } = planOf(viewOn(new FirmwareFleet(...HOSTS), { model: "X2" }));
    expect([batches, stuck]).toMatchObject([[], [{ nodes: HOSTS, reason: "WrongModel" }]]);
  });

  test("takes a correction to the failed host first, under the claim that keeps its node out", () => {
    const failed = claimOf(
      "b",
      { phase: "Failed", grant: { at: "2030-01-01T00:00:00Z" } },
      { started: true, outcome: "Failed" },
    );
    const fleet = new FirmwareFleet(...HOSTS).apply().succeed("a").setClaim("b", failed).fail("b");
    const corrected = aPolicy({ components: [component("bios", "3")] });
    expect(batchesOf(withObjects(viewOn(fleet), { firmwarePolicies: [corrected] }))).toEqual(["b", "a", "c", "d"]);
  });

  test("starts nothing under a stop", () => {
    const { batches, stuck } = planOf(viewOn(new FirmwareFleet(...HOSTS).apply().fail("a")));
    expect([batches, stuck.map(({ reason }) => reason)]).toEqual([[], ["TaskFailed", "Stopped"]]);
  });
});

test.for([
  [
    "a trial",
    (fleet) => fleet.apply(WIDE).begin("a"),
    "progressing",
    "waiting",
    ["AwaitingTrial", "Flashing"],
    /^Wait/,
  ],
  [
    "a full limit",
    (fleet) => fleet.apply().succeed("a").begin("b"),
    "progressing",
    "waiting",
    ["WaitingForPlace", "Flashing"],
    /^Wait/,
  ],
  ["a stop", (fleet) => fleet.apply().fail("a"), "stopped", "waiting", ["Stopped"], /firmware retry p -n metal$/],
  ["a pause", (fleet) => fleet.apply({ paused: true }), "paused", "waiting", ["Paused"], /firmware resume p -n metal$/],
  [
    "a wrong model",
    (fleet) => fleet.apply({ model: "X2" }),
    "blocked",
    "blocked",
    ["WrongModel"],
    /firmware show d -n metal/,
  ],
])("status and why tell of %s", ([, arrange, state, nodeState, reasons, todo]) => {
  const view = viewOn(arrange(new FirmwareFleet(...HOSTS)));
  const answer = why(view, "d", NOW_MS);

  expect(rollouts(view)).toMatchObject([{ name: "metal/p", state, total: 4 }]);
  expect([answer.state, answer.steps.map(({ reason }) => reason)]).toEqual([nodeState, reasons]);
  expect(answer.todo).toMatch(todo);
});

test("only a host that waits needs the others to be explained", () => {
  const fleet = new FirmwareFleet(...HOSTS).apply({ maxUnavailable: 3 }).succeed("a").begin("b").fail("c");
  const { hosts, ...others } = fleet.caches;
  const alone = (name) => {
    const own = { list: () => hosts.list().filter(({ status }) => status.nodeName === name) };
    const excerpt = { nodes: new Set([name]), rollouts: new Set() };
    return why({ ...viewOn({ caches: { ...others, hosts: own } }), excerpt }, name, NOW_MS);
  };

  const whole = ["b", "c"].map((name) => why(viewOn(fleet), name, NOW_MS));
  expect(whole.map(({ steps }) => steps[0].reason)).toEqual(["Flashing", "TaskFailed"]);
  expect(["b", "c"].map(alone)).toEqual(whole);
  expect(() => alone("d")).toThrow(expect.objectContaining({ need: "fleet" }));
});

test("a failed host is the one to ask about", () => {
  const view = viewOn(new FirmwareFleet(...HOSTS).apply(WIDE).succeed("a").fail("c"));
  expect(nodeToAskAbout(view, rollouts(view)[0])).toBe("c");
  expect(nodeSummary(view, view.nodes.get("c"))).toEqual({ state: "failed", detail: "p: the task failed" });
});

test("who may not read the hosts is told what the status says", () => {
  const view = viewOn(new FirmwareFleet(...HOSTS).apply().succeed("a"));
  view.gaps.set("firmwareComponents", { cause: "forbidden" });
  for (const name of HOSTS) view.firmwareComponents.keep(`metal/${name}`, undefined);
  expect(rollouts(view)).toMatchObject([{ state: "progressing", done: 1, working: 1, waiting: 2 }]);
});

test("a host stands out from its model only in what no policy decides", () => {
  const fleet = new FirmwareFleet();
  const machines = {
    a: [{ bios: "2", GPU0: "9", "nic:1": "20" }],
    b: [{ GPU0: "9", "nic:2": "20" }],
    c: [{ GPU0: "9", "nic:3": "21" }],
    d: [{ "nic:4": "20" }],
    e: [{ bmc: "7" }, { model: "X2" }],
  };
  for (const [name, [versions, more]] of Object.entries(machines))
    fleet.add(anInstalledHost(name), firmwareOf(name, { ...versions, HostBIOS_0: versions.bios ?? "1" }, more));
  const view = viewOn(fleet, { components: [component("bios", "2")] });
  const { models, hosts } = surveyFirmware(view, view.hosts.list());

  expect(models.map(({ model, hosts: count }) => `${model} ${count}`)).toEqual(["X1 4", "X2 1"]);
  expect(hosts.filter(standsOut).map(({ name, policies, unusual }) => [name, policies[0].state, ...unusual])).toEqual([
    ["b", "waiting"],
    ["c", "waiting", { component: "nic:*", version: "21", usual: "20" }],
    ["d", "waiting", { component: "GPU0", version: undefined, usual: "9" }],
    ["e", "blocked"],
  ]);
});
