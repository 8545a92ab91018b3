// A network or firmware rollout moves through its claims, so these tell when it stands still.
import { compareText } from "../kube/api/order.ts";
import type { StoredClaim } from "../maintenance/api/claim.ts";
import { claimProgress, standstillUnder } from "../maintenance/api/claim-progress.ts";
import { NOT_READY } from "../packages/plan/index.ts";
import type { ClusterView } from "./view/view.ts";

type Account = { readonly state: string; readonly message: string; readonly working: number };

/** What stops a claim that has been granted: its drain, a health gate, or another claim that has the node's turn. */
export function standstillOf({ claims }: Pick<ClusterView, "claims">, claim: StoredClaim): string | undefined {
  if (claim.status?.phase !== "Granted" || claimProgress(claim) !== "waiting") return standstillUnder(claim);
  const others = claims.by("node", claim.spec.nodeName).filter(({ spec }) => spec.impact !== "Cordon");
  return others.map(standstillUnder).find(Boolean);
}

/** For work that the node has to begin itself. */
export const downIn = ({ nodes }: Pick<ClusterView, "nodes">, { spec, status }: StoredClaim): string | undefined =>
  status?.phase === "Ready" && nodes.get(spec.nodeName)?.ready === false ? NOT_READY : undefined;

/** `account.working` must leave out the nodes for which `causeOf` has a cause. */
export function withStandstill<T extends Account>(
  account: T,
  claims: readonly StoredClaim[],
  causeOf: (claim: StoredClaim) => string | undefined,
) {
  const stuck = claims
    .flatMap((claim) => {
      const cause = causeOf(claim);
      return cause ? { node: claim.spec.nodeName, cause } : [];
    })
    .sort((a, b) => compareText(a.node, b.node));
  if (!stuck[0] || !["progressing", "waiting"].includes(account.state)) return account;
  const message = `${stuck[0].node}: ${stuck[0].cause}${stuck.length > 1 ? ` (and ${stuck.length - 1} more)` : ""}`;
  const goesOn = account.working > 0 || claims.some((claim) => !causeOf(claim) && claimProgress(claim) !== "waiting");
  const verdict = { state: "blocked", reason: "NodesStandStill" } as const;
  return { ...account, message, blocked: stuck.length, ...(!goesOn && verdict) };
}
