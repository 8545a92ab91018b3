import { expect, test } from "vitest";
import { host } from "./fleet.fixtures.ts";
import { crossCheck } from "./inventory.ts";

const stating = (name, node) => host(name, { metadata: { annotations: { "slipway.dev/node": node } } });
const DISPUTED = { conflict: expect.stringContaining("annotate its host slipway.dev/node=n") };

test.for([
  ["its own host", host("n"), host("n"), false],
  ["no host that exists", host("n"), undefined, false],
  ["another host than its name does", host("n"), host("other"), true],
  ["a host, where its name fits none", undefined, host("other"), true],
  ["another host than the one annotated as it", stating("mine", "n"), host("other"), false],
  ["a host that is annotated as another node", host("n"), stating("other", "m"), false],
  ["a host of a namespace that is not allowed", undefined, host("other", { metadata: { namespace: "tenant" } }), false],
])("a Node whose label names %s", ([, record, labelled, isDisputed]) => {
  expect(crossCheck("n", { record }, labelled)).toEqual(isDisputed ? DISPUTED : { record });
});
