import { expect } from "vitest";
import { SPARK_KINDS } from "../../src/fleet/api/foreign-kinds.ts";
import { POLICIES } from "../../src/fleet/api/policy.ts";
import { findCondition } from "../../src/kube/api/conditions.ts";
import type { KubeClient } from "../../src/kube/client.ts";

const key = { name: "default" };

/** The FleetPolicy, as a user edits and reads it. */
export function policyOf(client: KubeClient) {
  const status = async () => (await client.get(POLICIES, key)).status ?? {};
  return {
    status,
    condition: async (type: string) => findCondition((await status()).conditions, type),
    /** Merges into the spec, and waits until the operator has acted on it. */
    async set(spec: object) {
      if (!(await client.find(POLICIES, key))) await client.create(POLICIES, { metadata: key });
      const { metadata } = await client.patch(POLICIES, key, { spec });
      await expect.poll(async () => (await status()).observedGeneration).toBe(metadata.generation);
    },
  };
}

export const binding = (role: string, group: string) => ({
  apiVersion: "rbac.authorization.k8s.io/v1",
  kind: "ClusterRoleBinding",
  metadata: { name: `${role}-${group}` },
  roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
  subjects: [{ kind: "Group", name: group }],
});

/** Under the Spark operator's names, and taking any field. */
export const SPARK_CRDS = SPARK_KINDS.map(({ kind, plural }) => ({
  apiVersion: "apiextensions.k8s.io/v1",
  kind: "CustomResourceDefinition",
  metadata: {
    name: `${plural}.sparkoperator.k8s.io`,
    annotations: { "api-approved.kubernetes.io": "unapproved, a test" },
  },
  spec: {
    group: "sparkoperator.k8s.io",
    scope: "Namespaced",
    names: { kind, plural },
    versions: [
      {
        name: "v1beta2",
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } },
      },
    ],
  },
}));
