import { GROUP } from "./keys.ts";

/** For code that only reads policies. The whole kind brings the schemas of nmstate's language, which are slow to load. */
export const POLICY_RESOURCE = {
  apiVersion: `${GROUP}/v1`,
  kind: "NodeNetworkConfigurationPolicy",
  plural: "nodenetworkconfigurationpolicies",
};
