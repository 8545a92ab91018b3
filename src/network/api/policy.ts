import { z } from "zod";
import type { CustomKind } from "../../kube/api/custom-kind.ts";
import { isSameJson } from "../../kube/api/equal.ts";
import type { Fault } from "../../kube/api/faults.ts";
import { timeSchema } from "../../kube/api/fields.ts";
import type { KubeObject, Stored } from "../../kube/api/objects.ts";
import { generationSchema, leadingColumn, networkConditionsSchema } from "./fields.ts";
import { POLICY_RESOURCE } from "./policy-resource.ts";
import { policyFaults, policyRefusals, policyWarnings } from "./policy-rules.ts";
import { type PolicySpec, specSchema } from "./policy-spec.ts";

const statusSchema = z.object({
  conditions: networkConditionsSchema
    .optional()
    .describe("Available, Degraded, Progressing and Ignored; Drifted and Conflicting while they hold."),
  observedGeneration: generationSchema.optional().describe("The generation that the status is about."),
  unavailableNodeCountMap: z.record(z.string(), z.int()).optional().describe("The slots that are held, by generation."),
  unavailableNodes: z.array(z.string()).optional().describe("The first 100 nodes that hold a slot."),
  unavailableNodeCount: z.int().optional().describe("Never written."),
  lastUnavailableNodeCountUpdate: timeSchema.optional().describe("Never written."),
});

export type { PolicySpec };
export type PolicyStatus = z.infer<typeof statusSchema>;
export type Policy = KubeObject & { spec?: PolicySpec; status?: PolicyStatus };
export type StoredPolicy = Stored<Policy>;

const CAPTURE_FROZEN = "invalid policy operation: capture field cannot be modified";

/** The rule on edits that the API server enforces, for a preview, which asks no server. */
export const policyUpdateFaults = (old: Policy, next: Policy): Fault[] =>
  isSameJson(old.spec?.capture ?? {}, next.spec?.capture ?? {})
    ? []
    : [{ path: ["spec", "capture"], message: CAPTURE_FROZEN }];

const captures = (object: string) =>
  `(has(${object}.spec) && has(${object}.spec.capture) && size(${object}.spec.capture) > 0)`;

export const POLICIES: CustomKind<Policy> = {
  ...POLICY_RESOURCE,
  deprecatedVersions: ["v1beta1"],
  shortNames: ["nncp"],
  scope: "Cluster",
  description: "The network that a set of nodes should have.",
  spec: specSchema,
  status: statusSchema,
  root: {
    "x-kubernetes-validations": [
      {
        rule: "size(self.metadata.name) <= 63",
        messageExpression: `'invalid policy name: "' + self.metadata.name + '": must be no more than 63 characters'`,
      },
      {
        rule: `${captures("self")} ? ${captures("oldSelf")} && self.spec.capture == oldSelf.spec.capture : !${captures("oldSelf")}`,
        message: CAPTURE_FROZEN,
        fieldPath: ".spec.capture",
      },
    ],
  },
  columns: [
    { name: "Status", type: "string", jsonPath: leadingColumn("type") },
    { name: "Reason", type: "string", jsonPath: leadingColumn("reason") },
    { name: "Message", type: "string", jsonPath: leadingColumn("message"), priority: 1 },
  ],
  faults: policyFaults,
  refusals: policyRefusals,
  warnings: policyWarnings,
};
