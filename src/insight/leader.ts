// Whether an operator is at work. Without one, claims and statuses say what was, and nothing moves.
import { keyOf } from "../kube/api/objects.ts";
import { LEASE_NAME } from "../operator/names.ts";
import type { ClusterView } from "./view/view.ts";
import { act, type WaitChain } from "./why/wait-chain.ts";

export const NO_LEADER = "NoLeader";

/** Beyond the Lease's own duration: a standby takes over within seconds, and the operator's clock is not the server's. */
const GRACE_MS = 10_000;

/** Why the view could not tell that the operator has died, if it could not. */
export function doubtAboutLeader({ leases, settings, gaps }: ClusterView): string | undefined {
  if (settings.hasNoElection) return "it runs without leader election";
  if (gaps.has("leases")) return `you may not list and watch leases in ${settings.namespace}`;
  if (leases.size > 0) return undefined;
  return `it has no Lease in ${settings.namespace}, so it runs without leader election, elsewhere or not at all`;
}

/** Nothing, if one leads, and also if that is unknown: without an election, or the right to read its Lease. */
export function aboutNoLeader({ leases, settings }: ClusterView, nowMs: number): WaitChain | undefined {
  const [lease] = settings.hasNoElection ? [] : leases.list();
  if (!lease?.renewedAt || !Number.isFinite(nowMs)) return undefined;
  const silentMs =
    Math.min(nowMs, settings.readAtMs ?? nowMs) + (settings.serverAheadMs ?? 0) - Date.parse(lease.renewedAt);
  if (silentMs < lease.durationMs + GRACE_MS) return undefined;
  const step = {
    subject: { kind: "Lease", name: keyOf({ namespace: settings.namespace, name: LEASE_NAME }) },
    reason: NO_LEADER,
    message: "No operator is leading, so no work goes on, and claims and rollouts show what it last wrote",
    since: lease.renewedAt.replace(/\.\d+Z$/, "Z"),
  };
  return act(step, `Start the operator. To see what stops it: slipway doctor -n ${settings.namespace}`);
}
