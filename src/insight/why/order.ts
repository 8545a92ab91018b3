// Why other nodes went before this one.
import { groupedBy } from "../../kube/api/grouped-by.ts";
import { keyOf, timestamp } from "../../kube/api/objects.ts";
import { compareText } from "../../kube/api/order.ts";
import { type GrantCost, readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { isWaiting } from "../../maintenance/api/holder.ts";
import { costOf, domainOf, domainsIn, selects, workloadsOf } from "../../maintenance/plan/index.ts";
import { currentProgress } from "../../network/plan/index.ts";
import { SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import { drainRules, isCandidate, needsDrain, UNSELECTED } from "../../packages/plan/index.ts";
import { someOf } from "../name-list.ts";
import { memberOf, networkPoliciesOf, networkPolicyOf, ownPodOf, podsOn, trackersOf } from "../planner-state.ts";
import type { ClusterView } from "../view/view.ts";
import { needOutNodes } from "./excerpt.ts";
import type { WaitStep } from "./wait-chain.ts";

type Wait = { readonly ask: Parameters<typeof costOf>[1][number]; readonly isRival: (claim: StoredClaim) => boolean };

/** Each thing for which the node waits in a queue, with the claims that have the places there. */
function waitsOf(view: ClusterView, name: string): Wait[] {
  const node = view.nodes.get(name);
  if (!node) return [];
  const budgets = view.budgets.list().filter((budget) => selects(budget, node.labels));
  const isAhead = (own: StoredClaim) => {
    const isOwnDomain = readyCondition(own)?.reason === "DomainFull";
    return ({ status }: StoredClaim) =>
      budgets.some((budget) =>
        domainsIn(status?.grant?.countedIn ?? [], budget).some(
          (domain) => !isOwnDomain || (budget.spec.topology && domain === domainOf(budget, node.labels)),
        ),
      );
  };
  const claims = view.claims.by("node", name).filter((claim) => isWaiting(claim) && claim.status?.phase === "Pending");
  const skyhooks = trackersOf(view).filter(({ nodeIndex }) => {
    const rolloutNode = nodeIndex.get(name) ?? UNSELECTED;
    return isCandidate(rolloutNode) && needsDrain(rolloutNode);
  });
  const policies = networkPoliciesOf(view).filter(
    (policy) => currentProgress(policy, memberOf(view, policy, node)?.enactment)?.phase === "waiting",
  );
  return [
    ...claims.map((ask) => ({ ask, isRival: isAhead(ask) })),
    ...skyhooks.map(({ rollout }) => ({
      ask: { spec: { impact: "Drain" as const, drain: drainRules(rollout) } },
      isRival: ({ metadata }: StoredClaim) => metadata.labels?.[SKYHOOK_LABEL] === rollout.name,
    })),
    ...policies.map((policy) => ({
      ask: { spec: { impact: policy.impact } },
      isRival: (claim: StoredClaim) => networkPolicyOf(claim) === policy.name,
    })),
  ];
}

const endOf = ({ endsAt }: GrantCost) => (endsAt ? Date.parse(endsAt) : Infinity);

function wentFor({ rank, job, endsAt }: GrantCost): string {
  const work = job ? `job ${job}` : "the pods there";
  return {
    Out: "being out of service already",
    Empty: "having no pod to evict",
    SharedJob: `running ${work}, which was being stopped already`,
    Evictable: `stopping the least work for each node${job ? `: job ${job}` : ""}`,
    Protected: endsAt ? `${work} should end by ${endsAt}` : `${work} had run the longest`,
  }[rank];
}

/** Nothing, if the view shows no pod there that a drain would care about. It may not have read them. */
function ownCost(view: ClusterView, name: string, waits: readonly Wait[], nowMs: number): string | undefined {
  const budgets = view.budgets.list();
  const workloads = workloadsOf(podsOn(view, name), budgets);
  const asks = waits.map(({ ask }) => ask);
  const { isEmpty, awaited } = costOf(name, asks, {
    nodes: view.nodes,
    budgets,
    workloads,
    ownPod: ownPodOf(view),
    nowMs,
  });
  if (awaited) {
    const job = workloads.jobs.of(awaited.pod);
    const end = awaited.endsAtMs < Infinity ? `should end by ${timestamp(awaited.endsAtMs)}` : "has no time limit";
    return `${name} runs ${job ? `job ${job.name}` : `pod ${keyOf(awaited.pod)}`}, which may not be evicted and ${end}`;
  }
  const jobs = workloads.jobs.list().map((job) => job.name);
  if (isEmpty) return undefined;
  return jobs.length > 0 ? `${name} runs job ${someOf(jobs)}, which a drain would stop` : `${name} has pods to evict`;
}

/** Nothing, unless the node waits for a place that another has. */
export function aboutNodeOrder(view: ClusterView, name: string, nowMs: number): WaitStep | undefined {
  const waits = view.claims.by("node", name).some(({ status }) => status?.grant) ? [] : waitsOf(view, name);
  if (view.excerpt && waits.some(({ ask }) => !("metadata" in ask))) return undefined;
  if (waits.length > 0) needOutNodes(view);
  const rivals = (waits.length > 0 ? view.claims.list() : [])
    .flatMap((claim) => {
      // A claim that only cordons costs nothing, whatever runs on its node.
      const cost = claim.spec.impact === "Cordon" ? undefined : claim.status?.grant?.cost;
      return cost && waits.some(({ isRival }) => isRival(claim)) ? { node: claim.spec.nodeName, cost } : [];
    })
    .sort((a, b) => compareText(a.node, b.node));
  if (rivals.length === 0) return undefined;
  // A node's later claims only joined the first, which is the one that was not out yet.
  const firsts = groupedBy(rivals, ({ node }) => node).map(
    (own) => own.find(({ cost }) => cost.rank !== "Out") ?? own[0],
  );
  // A job's pods start seconds apart, and so have ends that differ. It is one reason, with the last of them.
  const clauses = groupedBy(firsts, ({ cost }) => wentFor(cost.job ? { ...cost, endsAt: undefined } : cost)).map(
    (alike) => {
      const { cost } = alike.reduce((a, b) => (endOf(b.cost) > endOf(a.cost) ? b : a));
      const nodes = someOf(alike.map(({ node }) => node));
      return `${nodes} went first ${cost.rank === "Protected" ? "as" : "for"} ${wentFor(cost)}`;
    },
  );
  const message = [clauses.slice(0, 3).join("; "), ownCost(view, name, waits, nowMs) ?? []].flat().join(". ");
  return { subject: { kind: "Node", name }, node: name, reason: "OthersWentFirst", message };
}
