import type { Fault } from "../../kube/api/faults.ts";

export const SELECTOR_KEYS_MESSAGE = "nodeSelector keys must be valid qualified names";
export const SELECTOR_VALUES_MESSAGE = "nodeSelector values must be valid label values";

export const policyFaults = (): Fault[] => [];
export const policyWarnings = (): Fault[] => [];

/** Nothing for a value that is neither a count nor a percentage. */
export function parseMaxUnavailable(value: number | string | undefined) {
  if (typeof value === "number") return { amount: value, isPercent: false };
  const percent = /^(\d{1,9})%$/.exec(value ?? "")?.[1];
  return percent === undefined ? undefined : { amount: Number(percent), isPercent: true };
}
