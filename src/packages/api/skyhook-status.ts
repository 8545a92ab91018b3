import { z } from "zod";
import { conditionsSchema } from "../../kube/api/conditions.ts";
import { artifactStatusSchema } from "./artifacts.ts";
import { entrySchema, STATUSES } from "./node-state.ts";

const count = (description: string) => z.int().optional().describe(description);

const batchStateSchema = z.object({
  currentBatch: count("The number of the present batch, from 1."),
  consecutiveFailures: count("Failed batches in a row."),
  completedNodes: count("Complete nodes when the last batch ended."),
  failedNodes: count("Erroring nodes when the last batch ended."),
  lastBatchSize: count("Nodes in the last batch."),
  lastBatchFailed: z.boolean().optional().describe("The last batch missed `batchThreshold`."),
  shouldStop: z.boolean().optional().describe("No further batch starts until the batch state is reset."),
});

const compartmentStatusSchema = z.object({
  matched: z.int().describe("Nodes in the compartment."),
  ceiling: z.int().describe("The most that are worked on at once."),
  inProgress: z.int().describe("Nodes being worked on."),
  completed: z.int().describe("Complete nodes."),
  progressPercent: z.int().describe("Complete nodes, as a percentage."),
  batchState: batchStateSchema.optional().describe("Where the compartment's strategy stands."),
});

const promotionSchema = z.object({
  phase: z
    .enum(["Waiting", "Failing", "Baking", "AwaitingPromotion", "Stopped", "Promoted"])
    .describe("It starts once it is Promoted. Stopped lasts until a reset or a change to the packages."),
  message: z.string().optional().describe("Why it does not start."),
  bake: z
    .object({
      since: z.iso.datetime({ offset: true }).describe("When it began."),
      nodes: z.string().describe("A digest of the nodes that bake. Other nodes begin it again."),
      health: z
        .string()
        .optional()
        .describe("A digest of their boots and conditions, which tells a fault that has passed unseen."),
      offers: z
        .record(z.string(), z.string())
        .optional()
        .describe("Their total of each resource that a health gate names, in billionths."),
    })
    .optional()
    .describe("The bake of the nodes that it waits for."),
});

const progressSchema = z.object({
  state: z
    .enum(["progressing", "waiting", "paused", "blocked", "failing", "stopped", "deleting", "complete"])
    .describe("As `slipway status` shows it."),
  reason: z
    .enum(["NodesStandStill"])
    .optional()
    .describe("It is blocked only by nodes that are NotReady, held, or stuck in a drain or at a health gate."),
  message: z.string().describe("What it waits for or fails at, if anything."),
  total: z.int().describe("The selected nodes: `done`, `working`, `failed` and `waiting` together."),
  done: z.int().describe("Complete nodes."),
  working: z.int().describe("Nodes that are being drained, changed or verified."),
  failed: z.int().describe("Nodes whose work fails, or has failed."),
  waiting: z.int().describe("The other nodes."),
  blocked: z.int().describe("Those of `waiting` that are blocked or held."),
});

const byName = <T extends z.ZodType>(value: T, description: string) =>
  z.record(z.string(), value).optional().describe(description);

export const skyhookStatusSchema = z.object({
  status: z.enum(STATUSES).optional().describe("The rollout in one word."),
  progress: progressSchema.optional().describe("How the rollout is going, as `slipway status` and the dashboard say."),
  observedGeneration: z
    .int()
    .min(0)
    .meta({ format: "int64" })
    .optional()
    .describe("The generation that this status describes."),
  conditions: conditionsSchema.optional().describe("What holds, and what blocks."),
  completeNodes: z.string().default("0/0").describe("Complete nodes, out of those selected."),
  nodesInProgress: z.int().default(0).describe("Nodes in progress or erroring."),
  packageList: z.string().default("").describe("The packages, as name:version."),
  revision: z
    .string()
    .optional()
    .describe("With a policy: a digest of the packages that the batch states are about. A new one resets them."),
  nodeStatus: byName(
    z.string(),
    "A copy of each node's status. Cut short in a large fleet; the Node has the original.",
  ),
  nodeState: byName(z.record(z.string(), entrySchema), "A copy of each node's package entries, cut short likewise."),
  nodeBootIds: byName(z.string(), "Each node's last seen boot id, cut short likewise."),
  nodePriority: byName(z.iso.datetime({ offset: true }), "When each node of the present batches was admitted."),
  nodeOrderOffset: count("Nodes that were admitted and have since left their batch."),
  configUpdates: byName(z.array(z.string()), "By package, the `configMap` keys of its latest config update."),
  packageArtifacts: byName(artifactStatusSchema, "By reference, the packages that are OCI artifacts."),
  compartmentStatuses: byName(compartmentStatusSchema, "Progress by compartment."),
  promotions: byName(promotionSchema, "For each compartment that goes after others, where it stands at this revision."),
  provenPackages: z
    .array(z.string())
    .optional()
    .describe("Digests of the last packages that every node completed. A rollback to one of them needs no bake."),
});

export type BatchState = z.infer<typeof batchStateSchema>;
export type CompartmentStatus = z.infer<typeof compartmentStatusSchema>;
export type SkyhookProgress = z.infer<typeof progressSchema>;
export type Promotion = z.infer<typeof promotionSchema>;

export const haltsRollout = ({ phase }: Promotion): boolean => phase === "Failing" || phase === "Stopped";

export const haltedAmong = (promotions: Iterable<[string, Promotion]>): string[] =>
  [...promotions].flatMap(([name, each]) => (haltsRollout(each) ? name : []));

export type SkyhookStatus = z.input<typeof skyhookStatusSchema>;
