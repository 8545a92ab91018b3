import { afterAll, expect } from "vitest";
import { findCondition } from "../../src/kube/api/conditions.ts";
import { PODS, SERVICE_ACCOUNTS } from "../../src/kube/api/objects.ts";
import { pathOf } from "../../src/kube/client.ts";
import { ENACTMENTS } from "../../src/network/api/enactment.ts";
import { leadingCondition } from "../../src/network/api/fields.ts";
import { AGENT_NAME, AGENT_SELECTOR } from "../../src/network/api/keys.ts";
import { POLICIES } from "../../src/network/api/policy.ts";
import type { ControlPlane } from "../../src/sandbox/control-plane.ts";
import { OPERATOR_NAMESPACE, startOperator } from "./operator.ts";

export const NETWORK_ENV = { MODULES: "network", NETWORK_AGENT_IMAGE: "example.invalid/network-agent:v1.0.0" };

export async function useNetworkOperator(cluster: ControlPlane, env = {}) {
  const operator = await startOperator(cluster, { env: { ...NETWORK_ENV, ...env } });
  afterAll(() => operator.stop());
  return operator;
}

/** What a user does with policies, and sees of them. */
export function networkScene({ client }: ControlPlane) {
  const summary = (object) => {
    const { type, reason, message } = leadingCondition(object?.status?.conditions) ?? {};
    return object ? `${type}/${reason}: ${message}` : "gone";
  };
  const enactment = (node, policy) => client.find(ENACTMENTS, { name: `${node}.${policy}` });
  const policy = (name) => client.find(POLICIES, { name });
  const policySummary = async (name) => {
    const stored = await policy(name);
    return stored && stored.status?.observedGeneration !== stored.metadata.generation ? "not judged" : summary(stored);
  };

  async function agentPod(node) {
    const scope = {
      namespace: OPERATOR_NAMESPACE,
      labelSelector: AGENT_SELECTOR,
      fieldSelector: `spec.nodeName=${node}`,
    };
    const find = async () => (await client.list(PODS, scope)).find(({ status }) => status.phase === "Running");
    await expect.poll(find, { message: `the agent's pod on ${node}` }).toBeDefined();
    return find();
  }

  return {
    enactment,
    policy,
    agentPod,
    apply: (name, spec, metadata = {}) => client.apply(POLICIES, { metadata: { name, ...metadata }, spec }),
    policyIs: (name, wanted) => expect.poll(() => policySummary(name), { message: `policy ${name}` }).toMatch(wanted),
    enactmentIs: (node, name, wanted) =>
      expect.poll(async () => summary(await enactment(node, name)), { message: `${node}.${name}` }).toMatch(wanted),
    remark: async (name, type) => findCondition((await policy(name)).status?.conditions, type)?.message,
    /** The token that a kubelet would get for the agent's pod on the node. */
    async agentToken(node) {
      const { name, uid } = (await agentPod(node)).metadata;
      const path = pathOf(SERVICE_ACCOUNTS, { namespace: OPERATOR_NAMESPACE, name: AGENT_NAME }, "token");
      const body = { spec: { boundObjectRef: { apiVersion: "v1", kind: "Pod", name, uid } } };
      return JSON.parse(await client.transport.text({ method: "POST", path, body })).status.token;
    },
  };
}
