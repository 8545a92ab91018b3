import type { Module } from "../kube/module.ts";
import { POLICIES } from "./api/policy.ts";
import { RETIREMENT_POLICY } from "./api/retirement.ts";
import { BASE_RULES } from "./api/rights.ts";

/** By itself it may only read. Each duty has rights of its own, and those that hold claims bring the ledger. */
export const fleetModule: Module = {
  name: "fleet",
  requires: [],
  kinds: [POLICIES],
  rules: { cluster: BASE_RULES, namespace: [] },
  manifests: RETIREMENT_POLICY,
};
