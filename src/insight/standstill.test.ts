import { expect, test } from "vitest";
import { claimOf, FirmwareFleet } from "../metal/plan/firmware-policy/fleet.fixtures.ts";
import { firmwareProgressOf } from "./firmware/rollouts.ts";
import { agentsOn, enactment, networkPolicy, stored } from "./network.fixtures.ts";
import { operatorOn } from "./operator.fixtures.ts";
import { rollouts } from "./rollouts.ts";

const inPhase = (phase, reason, more = {}) => ({
  phase,
  grant: { at: "2026-03-02T12:00:00Z", basis: "NoBudget" },
  conditions: [{ type: "Ready", status: phase === "Ready" ? "True" : "False", reason, message: `says ${reason}` }],
  ...more,
});
const drainBehind = (reason) => inPhase("Draining", reason, { blockers: [{ pod: "ml/trainer", reason, message: "" }] });
const BY_PDB = drainBehind("DisruptionBudget");
const STANDS_STILL = { state: "blocked", reason: "NodesStandStill", working: 0, blocked: 1 };

const claim = (nodeName, status, labels = { "nmstate.io/policy": "net" }) =>
  stored(
    `${nodeName}-${status.phase}`,
    { spec: { nodeName, requester: "ana", reason: "a fan", impact: "Drain" }, status },
    { labels },
  );
const HOLD = claim("a1", inPhase("Ready", "Drained"), { "slipway.dev/command": "hold" });

test.for([
  {
    name: "a blocked drain",
    claims: [claim("a1", BY_PDB)],
    is: { ...STANDS_STILL, message: "a1: says DisruptionBudget" },
  },
  {
    name: "a drain that waits for a job",
    claims: [claim("a1", drainBehind("ProtectedPod"))],
    is: { state: "progressing" },
  },
  {
    name: "a hold",
    claims: [HOLD, claim("a1", inPhase("Granted", "WaitingForTurn"))],
    is: { ...STANDS_STILL, message: "a1: is held by ana (a fan)" },
  },
  {
    name: "a node that is NotReady in its turn",
    claims: [claim("down", inPhase("Ready", "Drained"))],
    is: { ...STANDS_STILL, message: "down: is NotReady" },
  },
  {
    name: "a blocked drain beside one that goes on",
    claims: [claim("a1", BY_PDB), claim("a2", drainBehind("Terminating"))],
    is: { state: "progressing", message: "a1: says DisruptionBudget", blocked: 1 },
  },
])("a network policy with $name is $is.state", ({ claims, is }) => {
  const operator = operatorOn("a1", "a2", "down");
  operator.world.patch("nodes", "down", { status: { conditions: [{ type: "Ready", status: "False" }] } });
  const view = operator.view({
    ...agentsOn("a1", "a2", "down"),
    networkPolicies: [networkPolicy("net", {}, { status: { observedGeneration: 1, conditions: [] } })],
    enactments: ["a1", "a2", "down"].map((name) => enactment(name, "net", "claiming")),
    claims,
  });
  expect(rollouts(view)).toMatchObject([is]);
});

test.for([
  { status: BY_PDB, is: { ...STANDS_STILL, message: "a: says DisruptionBudget" } },
  { status: drainBehind("Terminating"), is: { state: "progressing", working: 1 } },
])("a FirmwarePolicy whose drain meets $status.blockers.0.reason is $is.state", ({ status, is }) => {
  const fleet = new FirmwareFleet("a", "b").apply();
  const { policies, hosts, components, claims, nodes } = fleet.caches;
  claims.set("claim-a", claimOf("a", status));
  const view = { firmwarePolicies: policies, hosts, firmwareComponents: components, claims, nodes, gaps: new Map() };
  expect(firmwareProgressOf(view, fleet.store.get("metal/p"))).toMatchObject(is);
});
