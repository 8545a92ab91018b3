import { z } from "zod";
import { timeSchema } from "../../kube/api/fields.ts";

/** A state in nmstate's language, as JSON that nobody has checked. */
export type StateDocument = Record<string, unknown>;

export const PRESERVED = { "x-kubernetes-preserve-unknown-fields": true };

export const documentSchema: z.ZodType<StateDocument> = z.looseObject({}).meta(PRESERVED);

export const generationSchema = z.int().meta({ format: "int64" });

/** Looser than Kubernetes' own condition, as objects that kubernetes-nmstate wrote are. */
const conditionSchema = z.object({
  type: z.string().describe("What the condition is about."),
  status: z.string().describe("True, False or Unknown."),
  reason: z.string().optional().describe("A stable CamelCase cause, for programs."),
  message: z.string().optional().describe("The cause in words, for people."),
  lastHeartbeatTime: timeSchema.optional().describe("When the conditions were last written."),
  lastTransitionTime: timeSchema.optional().describe("When `status` last changed."),
  observedGeneration: generationSchema.optional().describe("The generation that was judged."),
});

export const networkConditionsSchema = z.array(conditionSchema);

export type NetworkCondition = z.infer<typeof conditionSchema>;

/** The first condition that is True, which is the one that kubectl's columns show. */
export const leadingCondition = (conditions: readonly NetworkCondition[] | undefined): NetworkCondition | undefined =>
  conditions?.find(({ status }) => status === "True");

export const leadingColumn = (field: string) => `.status.conditions[?(@.status=="True")].${field}`;
