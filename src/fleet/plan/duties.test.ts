import { expect, test } from "vitest";
import { readSettings } from "../../operator/settings.ts";
import { endpointOf, isEnabled, obstacleOf } from "./duties.ts";

const fleet = (env = {}) => readSettings({ MODULES: "fleet", ...env }).fleet;

test("Spot's variables count where the policy is silent", () => {
  const settings = fleet({
    ENABLE_CSR_APPROVAL: "True",
    CLUSTER_IDENTIFIER: "a",
    BASE_SPOTINST_URL: "https://a.example",
  });
  expect(isEnabled("csrApproval", {}, fleet())).toBe(false);
  expect(isEnabled("csrApproval", {}, settings)).toBe(true);
  expect(isEnabled("csrApproval", { csrApproval: { enabled: false } }, settings)).toBe(false);
  expect(isEnabled("report", {}, settings)).toBe(false);
  expect(endpointOf({ endpoint: { clusterIdentifier: "b" } }, settings)).toMatchObject({
    url: "https://a.example",
    clusterIdentifier: "b",
  });
});

test.for([
  ["csrApproval", {}, "allowedIPRanges[0]"],
  ["draining", {}, undefined],
  ["report", {}, "spec.endpoint.url: is required"],
  ["report", { BASE_SPOTINST_URL: "http://a.example" }, "must be an https:// URL"],
  ["apply", { BASE_SPOTINST_URL: "https://a.example" }, "publicKeys: is required"],
])("a fault stops only the duty that it concerns: %s", ([duty, env, says]) => {
  const policy = { spec: { csrApproval: { allowedIPRanges: ["10.0.0.0/40"] } } };
  expect(obstacleOf(duty, policy, fleet(env))?.message).toEqual(says && expect.stringContaining(says));
});

test.for([
  [undefined, ["maintenance", "fleet"], true],
  ["cleanup", ["maintenance", "fleet"], true],
  ["csrApproval", ["fleet"], true],
  ["report", ["fleet"], false],
])("FLEET_DUTIES=%s runs %j", ([FLEET_DUTIES, names, isElected]) => {
  const { modules, election } = readSettings({ MODULES: "fleet", LEADER_ELECTION: "true", FLEET_DUTIES });
  expect([modules.map(({ name }) => name), election !== undefined]).toEqual([names, isElected]);
});
