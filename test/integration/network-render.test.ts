import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { SAVED_STATE } from "../../src/network/plan/network.fixtures.ts";
import { failed, run, slipwayCommand } from "../support/cli.ts";

const cwd = await mkdtemp(join(tmpdir(), "slipway-render-"));
afterAll(() => rm(cwd, { recursive: true }));

const BRIDGE = await readFile("examples/network/bridge-on-default-nic.yaml", "utf8");
const FILES = {
  "bridge.yaml": BRIDGE,
  "typo.yaml": BRIDGE.replace(/ +vlan: \{\}\n/, "").replace("dhcp: true", "dchp: true"),
  "state.yaml": `\uFEFF${stringify(SAVED_STATE).replaceAll("\n", "\r\n")}`,
  "nns.json": JSON.stringify({
    apiVersion: "nmstate.io/v1beta1",
    kind: "NodeNetworkState",
    status: { currentState: SAVED_STATE },
  }),
  "partial.yaml": stringify({ routes: { running: SAVED_STATE.routes.running } }),
};
for (const [name, text] of Object.entries(FILES)) await writeFile(join(cwd, name), text);

const network = (line) => run(slipwayCommand(`network ${line}`), { cwd });

test("render resolves captures from a saved state or a NodeNetworkState, and neither checks nor adds anything", async () => {
  const yaml = await network("render -f typo.yaml --state state.yaml");
  const json = await network("render -f typo.yaml --state nns.json -o json");
  expect(JSON.parse(json.stdout)).toEqual(parse(yaml.stdout));
  expect(parse(yaml.stdout).interfaces).toEqual([
    {
      name: "br1",
      type: "linux-bridge",
      state: "up",
      "mac-address": "02:00:00:00:00:10",
      ipv4: { enabled: true, dchp: true },
      bridge: { options: { stp: { enabled: false } }, port: [{ name: "eth0" }] },
    },
  ]);
});

test.for([
  [
    "render -f bridge.yaml --state partial.yaml",
    `bridge.yaml:10: spec.capture.nic: nothing in the node's state has interfaces.name == "eth0"`,
  ],
  [
    "render -f bridge.yaml --state bridge.yaml",
    "bridge.yaml:3: kind: must be NodeNetworkState, not NodeNetworkConfigurationPolicy",
  ],
  ["diff -f typo.yaml", 'typo.yaml:19: spec.desiredState.interfaces[0].ipv4.dchp: unknown key; did you mean "dhcp"?'],
])("%s names the file, the field and the cause", async ([line, message]) => {
  expect(await network(line)).toEqual(failed(message));
});
