import type { Webhook } from "../kube/admission/webhook.ts";
import type { Labels } from "../kube/api/selectors.ts";
import type { Informer } from "../kube/informer.ts";
import type { Module, ModuleContext } from "../kube/module.ts";
import { BUDGETS, budgetFaults, type MaintenanceBudget } from "./api/budget.ts";
import { CLAIMS, type MaintenanceClaim, type StoredClaim } from "./api/claim.ts";
import { GROUP } from "./api/group.ts";
import { LEDGERS } from "./api/ledger.ts";
import type { LedgerForecast } from "./api/ledger-port.ts";
import { CLAIM_POLICY } from "./api/policy.ts";
import { startBudgetReporter } from "./control/budget-reporter.ts";
import { startCaches } from "./control/caches.ts";
import { Granter } from "./control/granter.ts";
import { registerMetrics } from "./control/metrics.ts";
import { NodeSteward } from "./control/node-steward.ts";

const READ = ["get", "list", "watch"];

const budgetWebhook: Webhook<MaintenanceBudget> = {
  name: `budgets.${GROUP}`,
  type: "validating",
  resource: BUDGETS,
  operations: ["CREATE", "UPDATE"],
  review: ({ object }) => ({ faults: budgetFaults(object) }),
};

export const maintenanceModule: Module = {
  name: "maintenance",
  requires: [],
  kinds: [CLAIMS, BUDGETS, LEDGERS],
  rules: {
    cluster: [
      {
        apiGroups: [GROUP],
        resources: [CLAIMS.plural],
        verbs: [...READ, "create", "patch", "delete", "manage", "override"],
      },
      { apiGroups: [GROUP], resources: [BUDGETS.plural], verbs: READ },
      { apiGroups: [GROUP], resources: [`${CLAIMS.plural}/status`, `${BUDGETS.plural}/status`], verbs: ["patch"] },
      { apiGroups: [GROUP], resources: [LEDGERS.plural], verbs: [...READ, "create", "patch"] },
      { apiGroups: [""], resources: ["nodes"], verbs: [...READ, "patch"] },
      { apiGroups: [""], resources: ["nodes/status"], verbs: ["patch"] },
      { apiGroups: [""], resources: ["pods"], verbs: [...READ, "delete"] },
      { apiGroups: [""], resources: ["pods/eviction"], verbs: ["create"] },
    ],
    namespace: [],
  },
  // Claims have none: a hold must be possible while the operator is down.
  webhooks: [budgetWebhook],
  manifests: CLAIM_POLICY,
};

/** What a module that holds claims needs of the ledger. */
export type Maintenance = {
  /** The one cache of claims, indexed by `spec.nodeName`. A holder passes the answers to its writes to `observe`. */
  claims: Informer<MaintenanceClaim, StoredClaim, "node">;
  forecast: LedgerForecast;
  /**
   * Makes drains treat a pod as marked do-not-disrupt whenever `markOf` names a mark for its labels. Returns the
   * function to call when its answers have changed.
   */
  protectPods(markOf: (labels: Labels) => string | undefined): () => void;
};

export function startMaintenance(context: ModuleContext): Maintenance {
  const { manager, metrics } = context;
  const caches = startCaches(context);
  const granter = new Granter(manager, caches);
  const counters = registerMetrics(metrics, caches, granter, () => manager.clock.nowMs());
  const steward = new NodeSteward(context, caches, granter, counters);
  startBudgetReporter(manager, caches, granter);
  return { claims: caches.claims, forecast: granter, protectPods: (markOf) => steward.protectPods(markOf) };
}
