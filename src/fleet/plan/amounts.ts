import type { PodSpec, ResourceRequirements } from "kubernetes-types/core/v1.js";
import { parseQuantity } from "../../kube/api/quantity.ts";
import type { Amounts } from "../api/report.ts";

export const isGpu = (resource: string): boolean =>
  /\/gpu(\.shared)?$|^nvidia\.com\/mig-|^gpu\.intel\.com\/(i915|xe)$/.test(resource);

const isReported = (resource: string) => ["cpu", "memory", "pods"].includes(resource) || isGpu(resource);

export const amountOf = (quantity: string | undefined): number => Number(parseQuantity(quantity ?? 0) ?? 0n) / 1e9;

/** To a thousandth, since sums of tenths of a core are not exact. */
export const rounded = (amount: number): number => Number(amount.toFixed(3));

export const amountsOf = (quantities: Record<string, string> = {}): Amounts =>
  Object.fromEntries(
    Object.entries(quantities).flatMap(([name, text]) => (isReported(name) ? [[name, amountOf(text)]] : [])),
  );

const combining = (combine: (a: number, b: number) => number) => (a: Amounts, b: Amounts) =>
  Object.fromEntries(Object.keys({ ...a, ...b }).map((name) => [name, rounded(combine(a[name] ?? 0, b[name] ?? 0))]));
const [sum, greatest] = [combining((a, b) => a + b), combining(Math.max)];

/** In a template, a limit with no request stands for both. */
const asked = (resources: ResourceRequirements = {}) => amountsOf({ ...resources.limits, ...resources.requests });

/** What the scheduler sets aside for a pod. */
export function requestsOf(spec: (PodSpec & { resources?: ResourceRequirements }) | undefined): Amounts {
  let [sidecars, starting]: [Amounts, Amounts] = [{}, {}];
  for (const { resources, restartPolicy } of spec?.initContainers ?? []) {
    const together = sum(sidecars, asked(resources));
    starting = greatest(starting, together);
    if (restartPolicy === "Always") sidecars = together;
  }
  const running = (spec?.containers ?? []).reduce((total, { resources }) => sum(total, asked(resources)), sidecars);
  return sum({ ...greatest(starting, running), ...amountsOf(spec?.resources?.requests) }, amountsOf(spec?.overhead));
}
