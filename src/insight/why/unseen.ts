// A kind that the user may not list has an empty cache. What was concluded from its emptiness is taken back here.
import { SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import { ROLLOUT_GROUPS } from "../../packages/api/groups.ts";
import { networkPolicyOf } from "../planner-state.ts";
import type { ViewKindName } from "../view/kinds.ts";
import { type ClusterView, forbiddenIn } from "../view/view.ts";
import { wait, type WaitChain, type WaitStep } from "./wait-chain.ts";

const ROLLOUTS: ViewKindName[] = ["skyhooks", "nodewrights"];
const NETWORK: ViewKindName[] = ["networkPolicies", "enactments"];

type Doubt = { readonly kinds: readonly ViewKindName[]; readonly known: (node: string, message: string) => string };

const OF_BUDGET: Doubt = { kinds: ["budgets"], known: () => "It waits for a budget. What fills or closes that" };

/** By the reason of a root: the kinds that could tell another story, and what is certain without them. */
const DOUBTS: Record<string, Doubt> = {
  Idle: {
    kinds: ["claims", ...ROLLOUTS, ...NETWORK, "hosts", "firmwarePolicies", "repairPolicies"],
    known: (node) => `${node} is in service. Whether anything waits to change it`,
  },
  RuntimeRequired: {
    kinds: ROLLOUTS,
    known: (node) => `${node} has the runtime-required taint. Whether a rollout is at work to lift it`,
  },
  Cordoned: { kinds: ["claims"], known: (node) => `${node} is cordoned. Who holds it, and why,` },
  NodeNotReady: { kinds: ["claims"], known: (_, message) => `${message}. Whether that is planned work` },
  Grantable: OF_BUDGET,
  DeploymentPolicyNotFound: {
    kinds: ["skyhookPolicies", "nodewrightPolicies"],
    known: () => "The rollout follows a DeploymentPolicy. What that allows",
  },
  NoAgent: { kinds: ["enactments"], known: (node) => `A network policy selects ${node}. How far it is there` },
};

const OF_ROLLOUT: Doubt = { kinds: ["claims"], known: () => "A rollout has work left here. What it waits for" };
/** What a rollout's own object, or the Node, says. */
const CERTAIN = ["Paused", "Disabled", "InvalidSpec", "NodeIgnored", "PodFailing", "StageGivenUp", "StageRetrying"];

function doubtOf({ claims }: ClusterView, { reason, subject }: WaitStep): Doubt | undefined {
  if (Object.hasOwn(DOUBTS, reason)) return DOUBTS[reason];
  // The ledger keeps a copy of each budget, and one that cannot be listed would pass for deleted.
  if (subject.kind === "MaintenanceBudget") return OF_BUDGET;
  if (ROLLOUT_GROUPS.some(({ kind }) => kind === subject.kind))
    return CERTAIN.includes(reason) ? undefined : OF_ROLLOUT;
  const claim = subject.kind === "MaintenanceClaim" ? claims.get(subject.name) : undefined;
  if (!claim || !["Ready", "Failed"].includes(claim.status?.phase ?? "")) return undefined;
  const kinds = claim.metadata.labels?.[SKYHOOK_LABEL] ? ROLLOUTS : networkPolicyOf(claim) ? NETWORK : [];
  return { kinds, known: (_, message) => `${message}. How that work is going` };
}

export function withoutGuesses(view: ClusterView, chain: WaitChain): WaitChain {
  const root = view.gaps.size > 0 ? chain.steps.at(-1) : undefined;
  const doubt = root && doubtOf(view, root);
  const unread = doubt ? forbiddenIn(view, doubt.kinds).join(", ") : "";
  if (!root || !doubt || !unread) return chain;
  const message = `${doubt.known(root.node ?? "", root.message)} is unknown, as you may not list ${unread}`;
  const unknown = wait({ ...root, reason: "Unknown", message }, "No advice can be given from what you may read");
  return { ...unknown, steps: [...chain.steps.slice(0, -1), ...unknown.steps] };
}
