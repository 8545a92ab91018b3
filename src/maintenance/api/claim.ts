import { z } from "zod";
import { conditionsSchema, findCondition } from "../../kube/api/conditions.ts";
import { AGE_COLUMN, type CustomKind } from "../../kube/api/custom-kind.ts";
import { type Fault, faultsUnder } from "../../kube/api/faults.ts";
import { isDnsSubdomain } from "../../kube/api/names.ts";
import type { KubeObject, Stored } from "../../kube/api/objects.ts";
import { selectorFaults } from "../../kube/api/selectors.ts";
import { cel, conditionColumn, durationSchema, positiveDurationSchema, selectorSchema, timeSchema } from "./fields.ts";
import { API_VERSION, GROUP } from "./group.ts";
import { testRecordSchema } from "./node-test.ts";
import { outageNotesSchema } from "./outage-record.ts";
import { MAX_PATTERN_LENGTH, MAX_PATTERNS, patternFaults } from "../../kube/api/resource-patterns.ts";

export const CLAIM_FINALIZER = `${GROUP}/maintenance`;
export const MAX_REASON_LENGTH = 1024;

const NO_REASON = "no reason given";

const drainSchema = z.object({
  waitFor: selectorSchema
    .optional()
    .describe("Pods to wait for, in any namespace, before any pod is evicted. An empty selector chooses none."),
  waitForAll: z.boolean().optional().describe("Wait for every pod but DaemonSet and mirror pods, as waitFor does."),
  waitTimeout: positiveDurationSchema
    .optional()
    .describe(
      "How long after the first grant to stop waiting for those pods. " +
        "Unlike deadline, it allows no eviction that would otherwise be refused.",
    ),
  only: z
    .object({
      selector: selectorSchema.optional().describe("Labels that such a pod has. An empty selector narrows nothing."),
      resources: z
        .array(z.string().max(MAX_PATTERN_LENGTH))
        .min(1)
        .max(MAX_PATTERNS)
        .optional()
        .describe("Regular expressions. A container of such a pod requests a resource whose name one of them matches."),
    })
    .optional()
    .describe("Evict only the pods that meet all of this. The others stay, unless a budget protects them."),
  evictNothing: z
    .boolean()
    .optional()
    .describe(
      "Every pod stays. The claim still cordons the node, waits for protected and named pods, and takes a turn.",
    ),
  leave: z
    .object({
      namespaces: z.array(z.string().max(63)).max(256).optional().describe("Namespaces whose pods stay."),
      selector: selectorSchema.optional().describe("Pods that stay. An empty selector chooses none."),
      toleratingCordon: z
        .boolean()
        .optional()
        .describe("Pods with a toleration whose key is node.kubernetes.io/unschedulable stay."),
    })
    .optional()
    .describe("Pods that may stay on the node, besides DaemonSet and mirror pods."),
  evictUnmanaged: z
    .boolean()
    .optional()
    .describe("Evict pods that have no controller, which nothing will bring back. Otherwise they block the drain."),
  spareEmptyDir: z.boolean().optional().describe("Pods with an emptyDir volume block the drain, even with force."),
  includeDaemonSets: z
    .boolean()
    .optional()
    .describe("DaemonSet pods block the drain, unless leave covers them. They are never evicted."),
  disableEviction: z
    .boolean()
    .optional()
    .describe(
      "Delete pods instead of evicting them, past PodDisruptionBudgets. All else that holds a drain still does.",
    ),
  gracePeriodSeconds: z
    .int32()
    .min(0)
    .optional()
    .describe("How long a removed pod has to stop, in place of its own grace period. 0 is sent as 1."),
  timeout: positiveDurationSchema
    .optional()
    .describe(
      "How long removing pods may take, not counting waits for pods that may not be evicted. " +
        "After it no more are removed, and the node stays cordoned.",
    ),
  deadline: positiveDurationSchema
    .optional()
    .describe(
      "How long after the first grant to stop waiting for waitFor and do-not-disrupt pods, and evict them. " +
        "PodDisruptionBudgets still hold.",
    ),
  notice: durationSchema
    .optional()
    .describe("How long before an eviction for the deadline the pods are told. The default is 10m."),
  force: z
    .boolean()
    .optional()
    .describe(
      "Delete pods whose eviction is refused, and evict do-not-disrupt and unmanaged pods. " +
        "With a deadline, only once it has passed.",
    ),
});

const FROZEN = [
  "nodeName",
  "nodeUID",
  "requester",
  "reason",
  "impact",
  "drain",
  "adoptCordon",
  "reboots",
  "removes",
  "override",
  "repairs",
  "requiresLimit",
  "turnGroup",
];

const frozen = (field: string) => ({
  rule: `has(self.${field}) ? has(oldSelf.${field}) && self.${field} == oldSelf.${field} : !has(oldSelf.${field})`,
  message: "cannot be changed; make a new claim",
  fieldPath: `.${field}`,
});
const started = (spec: string) => `(has(${spec}.started) && ${spec}.started)`;

const specSchema = z
  .object({
    nodeName: z.string().min(1).max(253).describe("The node that is needed."),
    nodeUID: z
      .string()
      .min(1)
      .max(64)
      .optional()
      .describe("The UID of the Node that was meant. The claim ends, and touches nothing, if another has the name."),
    requester: z.string().min(1).max(512).describe("The Kubernetes user who holds the claim."),
    reason: z.string().min(1).max(MAX_REASON_LENGTH).default(NO_REASON).describe("Why the node is needed, for people."),
    impact: z
      .enum(["Drain", "Cordon", "Risk"])
      .default("Drain")
      .describe("Drain: cordon and empty the node. Cordon: no new pods. Risk: it keeps serving but counts as out."),
    drain: drainSchema.optional().describe("How to empty the node."),
    adoptCordon: z
      .boolean()
      .optional()
      .describe(
        "The node's present cordon was placed for this work, so the ledger takes it over and lifts it afterwards.",
      ),
    reboots: z
      .boolean()
      .optional()
      .describe("The work reboots the node, so it is not released until it reports a new boot ID."),
    removes: z
      .boolean()
      .optional()
      .describe("The node will not come back as it is. It counts as out until it rejoins or the claim is deleted."),
    override: z.boolean().optional().describe("Skip the budgets. The node still counts, and an Event records this."),
    repairs: z
      .boolean()
      .optional()
      .describe("The node was broken before this claim, which is there to mend it. It may use a budget's maxBroken."),
    requiresLimit: z
      .boolean()
      .optional()
      .describe(
        "Wait while no budget limits how many nodes like this one are out. For a holder that claims many at once.",
      ),
    turnGroup: z
      .string()
      .min(1)
      .max(63)
      .optional()
      .describe(
        "Claims of one requester with the same group have the turn together, and keep their work apart themselves.",
      ),
    started: z
      .boolean()
      .optional()
      .describe("Set by the holder, at the version where it saw Ready, before it touches the node."),
    outcome: z
      .enum(["Succeeded", "RolledBack", "Failed"])
      .optional()
      .describe("Set by the holder when its work has ended."),
    skipGates: z
      .boolean()
      .optional()
      .describe("Return the node to service as it is, without verifying it. An Event records this."),
  })
  .meta(
    cel(
      ...FROZEN.map(frozen),
      {
        rule: `!has(self.override) || !self.override || self.reason != '${NO_REASON}'`,
        message: "is required with override",
        fieldPath: ".reason",
      },
      {
        rule: "!has(oldSelf.outcome) || oldSelf.outcome == 'Failed' || (has(self.outcome) && self.outcome == oldSelf.outcome)",
        message: "Succeeded and RolledBack are final",
        fieldPath: ".outcome",
      },
      {
        rule: `!${started("oldSelf")} || ${started("self")} || (has(oldSelf.outcome) && oldSelf.outcome == 'Failed' && !has(self.outcome))`,
        message: "can be removed only to retry a Failed claim, together with the outcome",
        fieldPath: ".started",
      },
      {
        rule: `!has(oldSelf.outcome) || has(self.outcome) || !${started("self")}`,
        message: "must be removed together with the outcome, so that the retry waits for its turn",
        fieldPath: ".started",
      },
    ),
  );

export const countedInSchema = z
  .array(z.string())
  .describe("Where the node counts whatever happens to its labels, each as budget/domain.");

const blockerSchema = z.object({
  pod: z.string().describe("The pod, as namespace/name."),
  reason: z.string().describe("A stable CamelCase cause."),
  message: z.string().describe("The cause in words."),
  since: timeSchema.describe("When the pod was first reported with this cause."),
});

const returningSchema = z.object({
  lineage: z.string().describe("The UID of the pods' controller, or what their names have in common."),
  evictions: z.int().describe("How many times such pods have been evicted in this outage."),
  pods: z.array(z.string()).describe("The UIDs of those that the last eviction counts."),
  stayAwaySeconds: z.int().describe("How long the node must be empty before it counts as drained."),
});

const outageSchema = z.object({
  allocatable: z.record(z.string(), z.string()).describe("The node's allocatable resources before the outage."),
  gatePods: z
    .object({
      bootID: z.string().describe("The node's boot ID before the outage."),
      runs: z.array(z.string()).describe("The pods' UIDs, each with a mark of the status that it had then."),
    })
    .optional()
    .describe("With a pod gate: what tells a status that is left from before a reboot."),
  markedBy: z.array(z.string()).optional().describe("The tools that had already marked the node."),
  changed: z.boolean().optional().describe("Work has ended on the node, so the last claim must verify it."),
  keptPods: z.boolean().optional().describe("All the work that has ended had only a partial drain."),
  needsTest: z.boolean().optional().describe("The node is new, or was emptied for work, so no test gate is left out."),
  newNode: z.boolean().optional().describe("The Node has not served yet, and is kept out until it has been tested."),
  failedTest: z
    .object({
      podTemplate: z.string().describe("The test."),
      job: z.string().describe("The Job of its last try."),
    })
    .optional()
    .describe("The last test that has failed for good in this outage, even if the node has passed it since."),
  evicted: z.boolean().optional().describe("A pod has been evicted, so the node gives its slot to no other."),
  taken: z.boolean().optional().describe("A repair's cordon has shared the outage with a claim that took the node."),
  returning: z.array(returningSchema).optional().describe("The node's pods that can come back past a cordon."),
});

const costSchema = z.object({
  rank: z.enum(["Out", "Empty", "SharedJob", "Evictable", "Protected"]).describe("Its rank, the cheapest first."),
  job: z.string().optional().describe("The job that accounts for the rank, as namespace/name."),
  endsAt: timeSchema.optional().describe("When the protected pods should have ended, if that is known."),
});

const statusSchema = z.object({
  phase: z
    .enum(["Pending", "Granted", "Draining", "Ready", "Verifying", "Failed"])
    .optional()
    .describe("Where the claim is."),
  since: timeSchema.optional().describe("When the phase, or the reason of the Ready condition, last changed."),
  stepSince: timeSchema.optional().describe("When the drain, work or verification began, unless that is `since`."),
  settlesBy: timeSchema
    .optional()
    .describe("Present while a gate fails only as on a node that is still starting. After this time it is blocked."),
  conditions: conditionsSchema
    .optional()
    .describe("Ready is True while it is the holder's turn; otherwise it says why not. Overdue: a person is needed."),
  blockers: z.array(blockerSchema).optional().describe("The first pods that hold up the drain."),
  nodeUID: z.string().optional().describe("The Node that the claim is bound to."),
  grant: z
    .object({
      at: timeSchema.describe("When the claim was granted."),
      basis: z.enum(["Budget", "NoBudget", "NewNode", "Override"]).describe("Why it could be."),
      countedIn: countedInSchema.optional(),
      cost: costSchema.optional().describe("What it cost to take the node then, which is what put it ahead of others."),
    })
    .optional()
    .describe("Present once the claim is granted."),
  givenBack: z
    .object({
      count: z.int().describe("How many times."),
      firstGrantAt: timeSchema.describe("When the claim was first granted."),
    })
    .optional()
    .describe("Present once a grant was given back because its window closed, or for a node that could start sooner."),
  outage: outageSchema.optional().describe("What all the claims that keep this node out know in common."),
  notes: outageNotesSchema.optional().describe("What the history will say of the outage. It may lag behind."),
  bootID: z.string().optional().describe("The node's boot ID before the work, with reboots or removes."),
  nodeLabels: z
    .record(z.string(), z.string())
    .optional()
    .describe("The labels by which budgets count a node that is removed or lost."),
  failedAt: timeSchema.optional().describe("When started work first failed. It stays through retries."),
  emptySince: timeSchema.optional().describe("When the last pod left, while some could still come back."),
  drainStartedAt: timeSchema.optional().describe("With drain.timeout: when the drain found pods to remove."),
  drainTimedOutAt: timeSchema.optional().describe("When the drain timed out. It removes no pod while this is set."),
  evictsAt: timeSchema.optional().describe("When pods are evicted for a deadline, once they have been told."),
  refilledBy: z.string().optional().describe("The first pod that got onto the node during this turn."),
  startBy: timeSchema.optional().describe("While the claim is Ready: when its window closes. Start no work after it."),
  tests: testRecordSchema.optional().describe("With a test gate: how far the node's tests have got."),
  healthySince: timeSchema.optional().describe("When the soak began."),
});

export type ClaimSpec = z.infer<typeof specSchema>;
export type ClaimStatus = z.infer<typeof statusSchema>;
export type ClaimPhase = NonNullable<ClaimStatus["phase"]>;
export type GrantBasis = NonNullable<ClaimStatus["grant"]>["basis"];
export type GrantCost = z.infer<typeof costSchema>;
export type DrainBlocker = z.infer<typeof blockerSchema>;
export type ReturningPods = z.infer<typeof returningSchema>;
export type Outage = z.infer<typeof outageSchema>;
export type MaintenanceClaim = KubeObject & { spec: ClaimSpec; status?: ClaimStatus };
export type StoredClaim = Stored<MaintenanceClaim>;

export const readyCondition = (claim: MaintenanceClaim) => findCondition(claim.status?.conditions, "Ready");

/** Its drain leaves ordinary workloads running, so it says nothing of whether the node is empty. */
export const drainsPartly = ({ spec: { drain } }: MaintenanceClaim): boolean =>
  drain?.only !== undefined || drain?.evictNothing === true;

export const drainsFully = (claim: MaintenanceClaim): boolean => claim.spec.impact === "Drain" && !drainsPartly(claim);

/** Its holder cordons the node and evicts by itself, once the ledger has waited for the pods that it protects. */
export const drainsItself = ({ spec }: MaintenanceClaim): boolean =>
  spec.impact === "Risk" && spec.drain?.evictNothing === true;

/**
 * It only keeps new pods off a sick node, which still runs its jobs. It passed no budget, so no later claim can share
 * its slot for free: the first one that would take the node needs room of its own.
 */
export const isSickCordon = ({ spec }: MaintenanceClaim): boolean =>
  spec.repairs === true && spec.override === true && spec.impact === "Cordon";

/** A claim that names no UID, and that the ledger has not seen yet, is for whichever Node has the name. */
export const isForNode = ({ spec, status }: MaintenanceClaim, { uid }: { readonly uid: string }): boolean =>
  (status?.nodeUID ?? spec.nodeUID ?? uid) === uid;

/** Other modules take a started claim that removes its node as leave to power the machine off. */
const PARTIAL_REMOVAL: Fault = {
  path: ["spec", "removes"],
  message: "cannot go with drain.only or drain.evictNothing, because a node that is removed loses every pod",
};

export function claimFaults(claim: MaintenanceClaim): Fault[] {
  const { spec } = claim;
  return [
    ...(spec.removes && drainsPartly(claim) ? [PARTIAL_REMOVAL] : []),
    ...(isDnsSubdomain(spec.nodeName) ? [] : [{ path: ["spec", "nodeName"], message: "is not a valid node name" }]),
    ...faultsUnder(["spec", "drain", "waitFor"], selectorFaults(spec.drain?.waitFor)),
    ...faultsUnder(["spec", "drain", "leave", "selector"], selectorFaults(spec.drain?.leave?.selector)),
    ...faultsUnder(["spec", "drain", "only", "selector"], selectorFaults(spec.drain?.only?.selector)),
    ...(spec.drain?.only?.resources ?? []).flatMap((pattern, index) =>
      faultsUnder(["spec", "drain", "only", "resources", index], patternFaults(pattern)),
    ),
  ];
}

export const CLAIMS: CustomKind<MaintenanceClaim> = {
  apiVersion: API_VERSION,
  kind: "MaintenanceClaim",
  plural: "maintenanceclaims",
  shortNames: ["mclaim"],
  scope: "Cluster",
  description: "A request to take one node out of service.",
  spec: specSchema,
  status: statusSchema,
  root: {
    required: ["spec"],
    ...cel({
      rule: `!${started("self.spec")} || ${started("oldSelf.spec")} || (has(oldSelf.status) && has(oldSelf.status.phase) && oldSelf.status.phase == 'Ready')`,
      message: "can be set only while the claim is Ready",
      fieldPath: ".spec.started",
    }),
  },
  columns: [
    { name: "Node", type: "string", jsonPath: ".spec.nodeName" },
    { name: "Impact", type: "string", jsonPath: ".spec.impact" },
    { name: "Phase", type: "string", jsonPath: ".status.phase" },
    { name: "Why", type: "string", jsonPath: conditionColumn("Ready", "reason") },
    { name: "Since", type: "date", jsonPath: ".status.since" },
    { name: "Requester", type: "string", jsonPath: ".spec.requester" },
    AGE_COLUMN,
    { name: "Reason", type: "string", jsonPath: ".spec.reason", priority: 1 },
    { name: "Message", type: "string", jsonPath: conditionColumn("Ready", "message"), priority: 1 },
  ],
  selectableFields: [".spec.nodeName"],
  faults: claimFaults,
};
