import type { ClusterView } from "../insight/view/view.ts";
import { PODS } from "../kube/api/objects.ts";
import { compareText } from "../kube/api/order.ts";
import type { KubeClient } from "../kube/client.ts";
import { LIVE_PODS, viewLivePod, workloadsOf } from "../maintenance/plan/index.ts";
import type { NodeRecord } from "./messages.ts";
import { problemOf } from "./problems.ts";

/** Lists this node's pods alone, so that its page does not start a watch of them all. */
export async function readNodeJobs(client: KubeClient, view: ClusterView, name: string): Promise<NodeRecord> {
  try {
    const pods = await client.list(PODS, { fieldSelector: `spec.nodeName=${name},${LIVE_PODS}` });
    return {
      columns: ["Job", "Pods here", "Accelerators here"],
      rows: workloadsOf(pods.map(viewLivePod), view.budgets.list())
        .jobs.list()
        .sort((a, b) => b.accelerators - a.accelerators || compareText(a.name, b.name))
        .map((job) => [job.name, String(job.pods), String(job.accelerators)]),
    };
  } catch (error) {
    return problemOf(error, "list pods in all namespaces");
  }
}
