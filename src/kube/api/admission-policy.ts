import type { KubeObject } from "./objects.ts";

const apiVersion = "admissionregistration.k8s.io/v1";

/** A ValidatingAdmissionPolicy that fails closed, and the binding that enforces it. */
export function enforcedPolicy(name: string, spec: object): KubeObject[] {
  const metadata = { name };
  const objects = [
    { apiVersion, kind: "ValidatingAdmissionPolicy", metadata, spec: { failurePolicy: "Fail", ...spec } },
    {
      apiVersion,
      kind: "ValidatingAdmissionPolicyBinding",
      metadata,
      spec: { policyName: name, validationActions: ["Deny"] },
    },
  ];
  return objects;
}
