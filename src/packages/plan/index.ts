// All that insight/ and cli/ may use of the packages' planner.
export type { BatchAssignment } from "./node/decide/batch-place.ts";
export type { NodePatch } from "./node/emit/node-patch.ts";
export type { BudgetCoverage } from "./node/gather/limit-source.ts";
export { observeNode } from "./node/gather/observed-node.ts";
export { isRebooting } from "./node/gather/reboots.ts";
export { claimName, claimsOf, eachClaim, outlivesNode, purposeAfter } from "./node/gather/skyhook-claims.ts";
export { planNode } from "./node/node-plan.ts";
export { retriesAtMs } from "./node/results/stage-tries.ts";
export { isPackageComplete } from "./node/stages/package-progress.ts";
export { viewJob } from "./pods/job-view.ts";
export { type PodView, viewPod } from "./pods/pod-view.ts";
export { specDigest } from "./revisions/revision-history.ts";
export {
  isRollbackSpec,
  packagesIn,
  previousRevision,
  rollbackSpec,
  type RollbackTarget,
  withoutUninstalls,
  type WrittenSpec,
} from "./revisions/rollback-spec.ts";
export { inBatchOrder } from "./rollout/batch-selection.ts";
export { FIRST_BATCH } from "./rollout/batch-sizes.ts";
export { clusterCachesOf, routeChanges } from "./rollout/cache-events.ts";
export { rolloutNodeOf } from "./rollout/classify-node.ts";
export { batchStatus, type CompartmentPlan, planCompartments } from "./rollout/compartment-plan.ts";
export { rolloutNodeFromClaims } from "./rollout/deleted-nodes.ts";
export { describeDrift } from "./rollout/drift-remarks.ts";
export { type JoinedGroups, joinGroups } from "./rollout/joined-groups.ts";
export { isAllComplete } from "./rollout/node-index.ts";
export { NOT_READY } from "./rollout/node-progress.ts";
export { type PackageConfigView, planPackageConfigs, viewPackageConfig } from "./rollout/package-config-maps.ts";
export { nextBakeEndMs, planPromotions } from "./rollout/promotions.ts";
export {
  holdsBatchOpen,
  isCandidate,
  isUnsettled,
  needsDrain,
  newRolloutNode,
  type NodeClassification,
  onlyWaits,
  type RolloutNode,
  UNSELECTED,
} from "./rollout/rollout-node.ts";
export { factsOf, isOutdated, RolloutStore } from "./rollout/rollout-store.ts";
export { RolloutTracker } from "./rollout/rollout-tracker.ts";
export { matchingCompartments } from "./spec/compartments.ts";
export { configDigest } from "./spec/config-digest.ts";
export { drainRules } from "./spec/drain-rules.ts";
export { type LeadingObject, leadingObject } from "./spec/leading-object.ts";
export { wantSamePackages } from "./spec/spec-equality.ts";
export type { PackagePlanSettings } from "./spec/settings.ts";
export {
  compileRollout,
  haltedCompartmentsOf,
  inRunningOrder,
  promotionsIn,
  type RolloutFacts,
  type SkyhookRollout,
  titleOf,
} from "./spec/skyhook-rollout.ts";
export { LEFTOVER_REMEDY } from "./status/conditions.ts";
export { areRepairsStopped } from "./status/drift-conditions.ts";
export { skyhookProgress, waitOf } from "./status/progress.ts";
export { promotionReason, promotionRemedy } from "./status/promotion-conditions.ts";
