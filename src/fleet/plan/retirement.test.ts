import { expect, test } from "vitest";
import { PROGRESS_ANNOTATION, RETIRE_LABEL } from "../api/retirement.ts";
import { claim, host, minutesAgo, node, OFF } from "./fleet.fixtures.ts";
import { planRetirement } from "./retirement.ts";

const saying = (phase, reason) => ({ phase, conditions: [{ type: "Ready", reason, message: "why" }] });
const STARTED = { spec: { started: true }, progress: { host: "hosts/n" } };
const UNREACHABLE = { status: saying("Draining", "NodeUnreachable") };
const OPTED_OUT = { present: node({ labels: { "spotinst.io/restrict-scale-down": "true" } }) };
const FORCED = { spec: { drain: { force: true } } };
const SWITCHED_OFF = { record: host("n", { spec: { online: false }, status: OFF }) };
const ABANDONED = { metadata: { deletionTimestamp: minutesAgo(1) }, status: saying("Failed", "Abandoned") };
const refusal = (words) => ({ do: "note", progress: { refusal: expect.stringContaining(words) } });
const waiting = (words) => ({ do: "note", progress: { waitingFor: expect.stringContaining(words) } });

test.for([
  ["touches nothing while the drain goes on", { status: saying("Draining", "DoNotDisrupt") }, { do: "rest" }],
  ["fixes the host as it takes its turn", {}, { do: "start", progress: { host: "hosts/n" } }],
  ["fixes none when told to leave it", { action: "Leave" }, { do: "start", progress: { host: undefined } }],
  ["is not a claim that does not remove", { spec: { removes: false } }, { do: "rest" }],
  ["refuses a node that opted out", OPTED_OUT, refusal("restrict-scale-down")],
  ["takes it by force", { ...OPTED_OUT, ...FORCED }, { do: "start" }],
  ["cancels itself once the refusal is stored", { progress: { refusal: "no" } }, { do: "deleteClaim" }],
  [
    "refuses a paused host",
    { record: host("n", { metadata: { annotations: { "baremetalhost.metal3.io/paused": "" } } }) },
    refusal("paused"),
  ],
  [
    "refuses to erase what it did not install",
    { action: "Deprovision", record: host("n", { spec: { externallyProvisioned: true } }) },
    refusal("externally"),
  ],
  ["leaves an unreachable node on", UNREACHABLE, waiting("--force")],
  ["powers it off by force", { ...UNREACHABLE, ...FORCED }, { do: "changeHost", spec: { online: false } }],
  [
    "does not power off a node that was refilled",
    { ...STARTED, status: saying("Ready", "Refilled") },
    waiting("empty node"),
  ],
  ["that is deleted leaves a running host alone", { ...STARTED, ...ABANDONED }, { do: "rollBack" }],
  ["that is deleted leaves a Node with no host alone", { ...STARTED, ...ABANDONED, progress: {} }, { do: "rollBack" }],
  ["that is deleted too late is finished", { ...STARTED, ...ABANDONED, ...SWITCHED_OFF }, { do: "deleteNode" }],
  [
    "that says it has started still waits for its turn",
    { ...STARTED, status: saying("Pending", "Budget") },
    { do: "rest" },
  ],
  ["waits for the BMC", { ...STARTED, record: host("n", { spec: { online: false } }) }, waiting("to power off")],
  ["waits for the disks", { ...STARTED, ...SWITCHED_OFF, action: "Deprovision" }, waiting("deprovisioned")],
  ["never touches another node's host", { ...STARTED, record: host("other") }, waiting("this node's host")],
  ["deletes the Node once the host is off", { ...STARTED, ...SWITCHED_OFF }, { do: "deleteNode" }],
  [
    "spares a successor of the same name",
    { ...STARTED, ...SWITCHED_OFF, present: node({ uid: "new" }) },
    { do: "finish" },
  ],
  ["does not power a successor's machine off", { ...STARTED, present: node({ uid: "new" }) }, { do: "finish" }],
  ["frees the slot at the end", { spec: { outcome: "Succeeded" }, present: null }, { do: "deleteClaim" }],
  ["stops when a person ends it", { spec: { started: true, outcome: "Succeeded" } }, { do: "rest" }],
])("a retirement %s", ([, given, expected]) => {
  const {
    action = "PowerOff",
    metadata,
    spec,
    status = saying("Ready", "YourTurn"),
    progress,
    record = host("n"),
    present = node(),
  } = given;
  const annotations = progress && { [PROGRESS_ANNOTATION]: JSON.stringify({ version: 1, ...progress }) };
  const made = claim({
    metadata: { labels: { [RETIRE_LABEL]: action }, annotations, ...metadata },
    spec: { removes: true, ...spec },
    status,
  });
  const hostAt = (key) => (key ? record : undefined);
  expect(planRetirement({ claim: made, node: present ?? undefined, binding: { record }, hostAt })).toMatchObject(
    expected,
  );
});
