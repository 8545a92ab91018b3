import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { isLost } from "../../maintenance/api/holder.ts";
import { leadingCondition } from "../../network/api/fields.ts";
import { AGENT_NAME, enactmentName } from "../../network/api/keys.ts";
import {
  currentProgress,
  holdsSlot,
  type NetworkRolloutMember,
  type PolicyView,
  selects,
  slotsOf,
  viewPolicy,
} from "../../network/plan/index.ts";
import { memberOf, networkPoliciesOf, networkPolicyOf, networkRollout } from "../planner-state.ts";
import type { ClusterView } from "../view/view.ts";
import { needFleet } from "./excerpt.ts";
import { aboutUnavailability } from "./ledger.ts";
import type { ExplainClaim, WhyQuery, WaitStep, WaitChain } from "./wait-chain.ts";
import { act, amongHolders, CHECK_OPERATOR, through, wait, worst } from "./wait-chain.ts";

const stepOf = (
  { name }: PolicyView,
  node: string | undefined,
  reason: string,
  message: string,
  since?: string,
): WaitStep => ({
  subject: node
    ? { kind: "NodeNetworkConfigurationEnactment", name: enactmentName(node, name) }
    : { kind: "NodeNetworkConfigurationPolicy", name },
  node,
  reason,
  message: `Network policy ${name} ${message}`,
  since,
});

/** What the node's agent is doing about the policy, or has failed to do. */
export function aboutEnactment(policy: PolicyView, { node, enactment }: NetworkRolloutMember): WaitChain | undefined {
  const { phase, message } = currentProgress(policy, enactment) ?? {};
  const since = leadingCondition(enactment?.conditions)?.lastTransitionTime;
  const describe = `kubectl describe nnce ${enactmentName(node, policy.name)}`;
  if (phase === "applying")
    return wait(stepOf(policy, node, "Applying", `is being applied to ${node}`, since), "Wait for its probes");
  if (phase !== "retrying" && phase !== "failed") return undefined;
  const how = phase === "failed" ? "has failed" : "is being retried";
  return act(
    stepOf(policy, node, "FailedToConfigure", `${how} on ${node}: ${message}`, since),
    `Correct the policy or the node: ${describe}`,
  );
}

export const aboutRefusal = (policy: PolicyView, node: string, error: string): WaitChain =>
  act(
    stepOf(policy, node, "FailedToConfigure", `would be refused by ${node}: ${error}`),
    "Correct the policy, or narrow its nodeSelector",
  );

export function aboutAgent(view: ClusterView, policy: PolicyView, name: string): WaitChain {
  const step = stepOf(
    policy,
    name,
    "NoAgent",
    `needs the network agent on ${name}, which is not running or does not answer`,
  );
  const node = view.nodes.get(name);
  if (node && !node.ready) return through(step, aboutUnavailability(view, node));
  const pods = `kubectl get pods -n ${view.settings.namespace} -l app.kubernetes.io/name=${AGENT_NAME} -o wide`;
  return act(step, `Check that the network module is on, and its agent there: ${pods}`);
}

/** Nothing, where the policy is in force or does not apply. */
export function aboutPolicy(
  query: WhyQuery,
  policy: PolicyView,
  name: string,
  explainClaim: ExplainClaim,
): WaitChain | undefined {
  const { view } = query;
  const node = view.nodes.get(name);
  if (!node || !selects(policy, node.labels)) return undefined;
  const member = memberOf(view, policy, node);
  if (!member) return aboutAgent(view, policy, name);
  return query.follow(`network ${policy.name} ${name}`, () => {
    const enacted = currentProgress(policy, member.enactment);
    const own = aboutEnactment(policy, member);
    if (own) return own;
    const claim = view.claims.by("node", name).find((each) => networkPolicyOf(each) === policy.name && holdsSlot(each));
    const held = claim && explainClaim(claim);
    if (held) return through(stepOf(policy, name, "Maintenance", `has to change ${name}`), held);
    if (enacted?.phase === "configured") {
      const todo = `Set onDrift to Repair, or edit the policy to apply it again: kubectl edit nncp ${policy.name}`;
      const drift = enacted.clash ?? enacted.drift;
      return drift ? act(stepOf(policy, name, "Drifted", `no longer holds on ${name}: ${drift}`), todo) : undefined;
    }
    if (member.presence === "away") return aboutAgent(view, policy, name);
    if (!enacted)
      return wait(
        stepOf(policy, name, "Unobserved", `has not been judged by the agent on ${name} yet`),
        CHECK_OPERATOR,
      );
    if (enacted.phase === "blocked") {
      const step = stepOf(policy, name, "WaitingForPolicy", `waits on ${name}: ${enacted.message}`);
      const others = networkPoliciesOf(view).filter((other) => other.name !== policy.name);
      const rest = worst(others.map((other) => aboutPolicy(query, other, name, explainClaim)));
      return rest ? through(step, rest) : wait(step, CHECK_OPERATOR);
    }
    const waits = stepOf(policy, name, "WaitingForSlot", `has a change to make on ${name}`);
    return through(
      waits,
      query.follow(`network ${policy.name}`, () => aboutSlots(query, policy, explainClaim)),
    );
  });
}

function aboutSlots(query: WhyQuery, policy: PolicyView, explainClaim: ExplainClaim): WaitChain | undefined {
  needFleet(query.view);
  const rollout = networkRollout(query.view, policy);
  const { limit, holders, isStopped } = slotsOf(rollout);
  if (holders.length < limit) return wait(stepOf(policy, undefined, "Starting", "has a slot free"), CHECK_OPERATOR);
  const lost = new Map(rollout.claims.filter(isLost).map((claim) => [claim.spec.nodeName, claim]));
  const { rest, names } = amongHolders(holders, limit, (holder) => {
    const claim = lost.get(holder);
    return claim ? explainClaim(claim) : aboutPolicy(query, policy, holder, explainClaim);
  });
  const step = isStopped
    ? stepOf(policy, undefined, "Stopped", `has stopped, as nodes that failed hold all its slots: ${names}`)
    : stepOf(policy, undefined, "LimitReached", `is at its limit of ${limit}, with ${names}`);
  return through(step, rest);
}

/** For a claim of a policy's: what the agent does with the node. */
export function aboutNetworkClaim({ view }: WhyQuery, claim: StoredClaim): WaitChain | undefined {
  const [stored, node] = [view.networkPolicies.get(networkPolicyOf(claim) ?? ""), view.nodes.get(claim.spec.nodeName)];
  if (!stored || !node) return undefined;
  const policy = viewPolicy(stored);
  const member = memberOf(view, policy, node);
  const own = member && aboutEnactment(policy, member);
  if (own || claim.status?.phase === "Failed") return own;
  if (member?.presence !== "present") return aboutAgent(view, policy, node.name);
  return wait(stepOf(policy, node.name, "Starting", `has the turn on ${node.name}`), CHECK_OPERATOR);
}
