import { expect, test } from "vitest";
import { previewerOf, previewPolicy } from "./preview.ts";

const host = (...links) => ({
  interfaces: links.map(([name, mtu]) => ({ name, type: "ethernet", state: "up", mtu })),
});
const HOSTS = [host(["eth1", 1500]), host(["eth1", 1500], ["eth2", 1500]), host(["eth0", 1500]), host(["eth1", 9000])];
const bridge = (mtu) => ({
  interfaces: [{ name: "br1", type: "linux-bridge", state: "up", mtu, bridge: { port: [{ name: "eth1" }] } }],
});

test.for([
  { name: "a fixed state", spec: { desiredState: bridge(1500) }, outcomes: 2 },
  {
    name: "a captured value",
    spec: { capture: { nic: 'interfaces.name=="eth1"' }, desiredState: bridge("{{ capture.nic.interfaces.0.mtu }}") },
    outcomes: 3,
  },
  { name: "an invalid state", spec: { desiredState: bridge("large") }, outcomes: 1 },
])("with $name, one previewer says of each node what a fresh one would", ({ spec, outcomes }) => {
  const preview = previewerOf(spec);
  const nodes = [...HOSTS, ...HOSTS];
  const shared = nodes.map((live) => preview(live));
  expect(shared).toEqual(nodes.map((live) => previewPolicy(spec, live)));
  expect(new Set(shared.map(({ changes, error }) => JSON.stringify([changes, error]))).size).toBe(outcomes);
});
