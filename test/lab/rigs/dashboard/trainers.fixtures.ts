import { PODS } from "../../../../src/kube/api/objects.ts";
import type { KubeClient } from "../../../../src/kube/client.ts";
import { waitUntil } from "../../../../src/sandbox/wait.ts";
import { PDBS } from "../../../support/ledger.ts";
import { createWorkload } from "../../../support/workloads.ts";

/** Runs a pod on each node, under a PodDisruptionBudget that lets none of them go. Returns that budget's key. */
export async function protect(client: KubeClient, nodes: readonly string[]) {
  const [key, labels, count] = [{ namespace: "default", name: "trainer" }, { app: "trainer" }, nodes.length];
  for (const [at, node] of nodes.entries()) {
    const { metadata } = await createWorkload(client, node, `trainer-${at}`, { labels });
    await waitUntil("the pod", async () => (await client.get(PODS, metadata)).status.phase === "Running");
  }
  await client.create(PDBS, { metadata: key, spec: { minAvailable: count, selector: { matchLabels: labels } } });
  const healthy = { currentHealthy: count, desiredHealthy: count, expectedPods: count };
  const status = { observedGeneration: 1, disruptionsAllowed: 0, ...healthy };
  await client.patch(PDBS, key, { status }, { subresource: "status" });
  return key;
}
