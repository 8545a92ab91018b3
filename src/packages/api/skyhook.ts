import { AGE_COLUMN, type CustomKind } from "../../kube/api/custom-kind.ts";
import { UNOBSERVED_STATUS } from "../../kube/api/reconciling.ts";
import { NODEWRIGHT_GROUP, type RolloutGroup, SKYHOOK_GROUP } from "./groups.ts";
import { skyhookFaults, skyhookWarnings } from "./skyhook-rules.ts";
import { type Skyhook, skyhookSpecSchema } from "./skyhook-spec.ts";
import { skyhookStatusSchema } from "./skyhook-status.ts";
import { sizeFaults } from "./stored-size.ts";

export * from "./skyhook-spec.ts";

const spec = skyhookSpecSchema.describe("What to install, where, and how fast.");

const kindFor = ({ apiVersion, kind, plural }: RolloutGroup): CustomKind<Skyhook> => ({
  apiVersion,
  kind,
  plural,
  scope: "Cluster",
  description: "Host packages to roll out across a set of nodes.",
  spec,
  status: skyhookStatusSchema.describe("How far the rollout is.").meta(UNOBSERVED_STATUS),
  columns: [
    { name: "Status", type: "string", jsonPath: ".status.status" },
    { name: "Priority", type: "integer", jsonPath: ".spec.priority" },
    AGE_COLUMN,
    { name: "Nodes In-Progress", type: "integer", jsonPath: ".status.nodesInProgress" },
    { name: "Complete Nodes", type: "string", jsonPath: ".status.completeNodes" },
    { name: "Packages", type: "string", jsonPath: ".status.packageList" },
    { name: "Policy", type: "string", jsonPath: ".spec.deploymentPolicy" },
    { name: "State", type: "string", jsonPath: ".status.progress.state", priority: 1 },
    { name: "Message", type: "string", jsonPath: ".status.progress.message", priority: 1 },
  ],
  faults: (skyhook) => [...skyhookFaults(skyhook), ...sizeFaults(skyhook)],
  warnings: skyhookWarnings,
});

export const SKYHOOKS = kindFor(SKYHOOK_GROUP);
export const NODEWRIGHTS = kindFor(NODEWRIGHT_GROUP);

export const rolloutsIn = ({ kind }: Pick<RolloutGroup, "kind">): CustomKind<Skyhook> =>
  kind === "Skyhook" ? SKYHOOKS : NODEWRIGHTS;
