import type { Resource } from "../../kube/api/objects.ts";
import { GROUP } from "./keys.ts";
import type { Policy } from "./policy.ts";

/** For code that only reads policies. The whole kind brings the schemas of nmstate's language, which are slow to load. */
export const POLICY_RESOURCE: Resource<Policy> = {
  apiVersion: `${GROUP}/v1`,
  kind: "NodeNetworkConfigurationPolicy",
  plural: "nodenetworkconfigurationpolicies",
};
