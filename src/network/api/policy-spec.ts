import { z } from "zod";
import { durationSchema } from "../../kube/api/fields.ts";
import { documentSchema } from "./fields.ts";

export const SELECTOR_KEYS_MESSAGE = "nodeSelector keys must be valid qualified names";
export const SELECTOR_VALUES_MESSAGE = "nodeSelector values must be valid label values";

const NAME = "[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?";
const DOMAIN = "[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*";

const enabled = z.boolean().optional().describe("False skips the probe.");
const host = z.string().min(1).max(253);

const probesSchema = z.object({
  timeout: durationSchema.optional().describe("How long each probe may take to pass; 120s by default, 10m at most."),
  gateway: z
    .object({
      enabled,
      address: host.optional().describe("An IP address to ping instead of the default gateway. It must answer."),
    })
    .optional()
    .describe("Pings the default gateway, if it answered before the change."),
  dns: z
    .object({ enabled, host: host.optional().describe("A name to resolve instead of the NMState's. It must resolve.") })
    .optional()
    .describe("Asks the node's name servers, if one answered before the change."),
  apiServer: z.object({ enabled }).optional().describe("Opens a new connection to the API server."),
  nodeReady: z.object({ enabled }).optional().describe("Reads that the Node is Ready, if it was before the change."),
});

export const specSchema = z.object({
  nodeSelector: z
    .record(z.string(), z.string().max(1024))
    .meta({
      maxProperties: 256,
      // Not format.qualifiedName(), which the oldest supported API server lacks.
      "x-kubernetes-validations": [
        {
          rule: `self.all(k, k.indexOf('/') <= 253 && k.matches('^(${DOMAIN}/)?${NAME}$'))`,
          message: SELECTOR_KEYS_MESSAGE,
        },
        { rule: `self.all(k, self[k].matches('^(${NAME})?$'))`, message: SELECTOR_VALUES_MESSAGE },
      ],
    })
    .optional()
    .describe("Labels that a node must all have. Empty selects every node."),
  desiredState: documentSchema
    .optional()
    .describe("The network that the nodes should have. What it does not mention stays as it is."),
  capture: z
    .record(z.string(), z.string())
    .optional()
    .describe("Named queries on each node's state, for {{ capture.NAME.path }} in desiredState. Cannot be changed."),
  maxUnavailable: z
    .union([z.int(), z.string()])
    .optional()
    .describe("How many nodes change at once: a count, or a percentage that rounds up. 50% by default; at least 1."),
  probes: probesSchema.optional().describe("What must work after a change for it to be kept."),
  onDrift: z
    .enum(["Report", "Repair"])
    .optional()
    .describe("What to do when a configured node stops matching. Report by default."),
  onDelete: z
    .enum(["Keep", "Revert"])
    .optional()
    .describe("What becomes of the nodes' configuration when the policy is deleted. Keep by default."),
});

export type PolicySpec = z.infer<typeof specSchema>;
export type ProbeSettings = z.infer<typeof probesSchema>;
