import type { KubeClient } from "../../kube/client.ts";
import type { Clock } from "../../kube/clock.ts";
import { hasCode } from "../../kube/errors.ts";
import type { AnyViewKind } from "./view.ts";

/**
 * An API server without etcd keeps its watches open and silent, so the cluster looks quiet. A list without a
 * resourceVersion has to ask etcd, takes no permission that the view lacks, and costs one key when it is by name.
 * Returns the failure, if there is one. A refusal is none: it is a gap, which the kind's own watch finds.
 */
export async function probeEtcd(
  client: KubeClient,
  { resource, namespace }: Pick<AnyViewKind, "resource" | "namespace">,
  { clock, deadlineMs, signal }: { clock: Clock; deadlineMs: number; signal: AbortSignal },
): Promise<unknown> {
  const asking = new AbortController();
  const giveUp = () => asking.abort();
  const cancel = clock.after(deadlineMs, giveUp);
  signal.addEventListener("abort", giveUp);
  try {
    const fieldSelector = "metadata.name=slipway-probe";
    await client.list(resource, { namespace, fieldSelector, onlyMetadata: true, signal: asking.signal });
    return undefined;
  } catch (error) {
    if (asking.signal.aborted)
      return new Error(`a read had no answer in ${deadlineMs / 1000}s, so the API server or its etcd may be down`);
    return hasCode(error, 403, 404) ? undefined : error;
  } finally {
    cancel();
    signal.removeEventListener("abort", giveUp);
  }
}
