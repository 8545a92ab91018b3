import { formatTaint, isRuntimeRequiredTaint } from "../../kube/api/taints.ts";
import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { oldestFirst } from "../../maintenance/plan/index.ts";
import { aboutNoLeader } from "../leader.ts";
import { type NodeSummary, type NodeSummaryState, nodeSummary } from "../node-summary.ts";
import { networkPoliciesOf, trackersOf } from "../planner-state.ts";
import { isRepairClaim, repairsOf } from "../repairs.ts";
import { type ClusterView, forbiddenIn } from "../view/view.ts";
import { aboutDrift } from "./drift.ts";
import { needNode } from "./excerpt-node.ts";
import { aboutFirmware, aboutFirmwareClaim, isUnderFirmwarePolicy } from "./firmware.ts";
import { aboutHost, aboutHostClaim, aboutMachine } from "./hosts.ts";
import { aboutUnavailability, aboutClaim, type ExplainHolder } from "./ledger.ts";
import { aboutNetworkClaim, aboutPolicy } from "./network.ts";
import { aboutMaintenanceClaim, withMaintenanceRequest } from "./node-maintenance.ts";
import { aboutNodeOrder } from "./order.ts";
import { aboutSkyhook, aboutSkyhookClaim } from "./packages.ts";
import { aboutRepair } from "./repairs.ts";
import { aboutAllowances, aboutSickness } from "./sickness.ts";
import { withoutGuesses } from "./unseen.ts";
import { act, through, WhyQuery, type WaitStep, type WaitChain, wait, worst } from "./wait-chain.ts";

export type NodeExplanation = WaitChain & {
  readonly node: string;
  /** `absent` for a name that only a claim, a host or a discovered machine has. */
  readonly state: NodeSummaryState | "absent";
  readonly sickness?: NodeSummary["sickness"];
  /** The kinds that the user may not list. */
  readonly unread: readonly string[];
  /** The first step of everything else that is open on the node, with what to do if that needs a person too. Last, why other nodes went first. */
  readonly also: readonly (WaitStep & { readonly todo?: string })[];
};

const aboutHolder: ExplainHolder = (query, claim) =>
  aboutSkyhookClaim(query, claim, explainClaim(query)) ??
  aboutNetworkClaim(query, claim) ??
  aboutMaintenanceClaim(claim) ??
  aboutFirmwareClaim(query, claim) ??
  aboutHostClaim(query, claim) ??
  (isRepairClaim(claim) ? aboutRepair(query, claim.spec.nodeName, () => undefined) : undefined);

const explainClaim = (query: WhyQuery) => (claim: StoredClaim) =>
  withMaintenanceRequest(query, claim, aboutClaim(query, claim, aboutHolder));

/** What keeps the node out of service. */
function aboutOutage(query: WhyQuery, name: string): WaitChain | undefined {
  needNode(query.view, name, query.nowMs);
  const granted = query.view.claims.by("node", name).filter(({ status }) => status?.grant);
  const repair = granted.length > 0 && granted.every(isRepairClaim) && aboutRepair(query, name, explainClaim(query));
  if (repair) return repair;
  const node = query.view.nodes.get(name);
  return granted.length > 0 ? worst(granted.map(explainClaim(query))) : node && aboutUnavailability(query.view, node);
}

function aboutIdleness({ nodes, settings }: ClusterView, name: string): WaitChain {
  const about = { subject: { kind: "Node", name }, node: name };
  const taint = nodes.get(name)?.taints.find((each) => isRuntimeRequiredTaint(each, settings.runtimeRequiredTaint));
  if (!taint)
    return wait(
      { ...about, reason: "Idle", message: `${name} is in service, and nothing waits to change it` },
      "Nothing",
    );
  const message = `${name} has the taint ${formatTaint(taint)}, and no rollout is at work to lift it`;
  return act(
    { ...about, reason: "RuntimeRequired", message },
    `Select the node with a NodeWright or Skyhook that has runtimeRequired, or: kubectl taint node ${name} ${taint.key}-`,
  );
}

export const queryOf = (view: ClusterView, nowMs: number): WhyQuery => new WhyQuery(view, nowMs, aboutOutage);

/** Reasons that rest on nothing that the operator writes, and so are true without one. */
const SEEN_DIRECTLY = ["Held", "Paused", "Disabled", "InvalidSpec", "NodeIgnored", "Unknown"];

/** The last that the operator wrote may be long over, so it must not be blamed on the machine. */
function withoutLeader({ view, nowMs }: WhyQuery, chain: WaitChain, noLeader: WaitChain | undefined): WaitChain {
  const [first, root] = [chain.steps[0], chain.steps.at(-1)];
  if (!noLeader || !first || !root || root.subject.kind === "Node" || SEEN_DIRECTLY.includes(root.reason)) return chain;
  // A failure outlasts the operator, and an operator that comes back does not mend it.
  const node = chain.needsPerson && root.node ? view.nodes.get(root.node) : undefined;
  if (node && nodeSummary(view, node, nowMs).state === "failed") return chain;
  return through({ ...first, message: `Last reported: ${first.message}` }, noLeader);
}

const hostsNamed = ({ hosts, nodes }: ClusterView, name: string) =>
  hosts.by("node", name).filter(({ isBound }) => isBound || !nodes.get(name));

/** One chain for each thing that is open on the node, the most telling first. */
export function chainsOn(query: WhyQuery, name: string): WaitChain[] {
  const { view, nowMs } = query;
  needNode(view, name, nowMs);
  const node = view.nodes.get(name);
  const claims = view.claims.by("node", name).sort(oldestFirst);
  const hosts = hostsNamed(view, name);
  const machines = node ? [] : view.machines.by("node", name);
  const isInRepair = repairsOf(view, nowMs).nodes.has(name);
  const trackers = query.once("trackers", () => trackersOf(view));
  const { sickness } = node ? nodeSummary(view, node, nowMs) : {};
  const explain = explainClaim(query);
  const questions: (() => WaitChain | undefined)[] = [
    () => aboutRepair(query, name, explain),
    () => node && aboutSickness(node, sickness?.reason === "RepairRule" ? undefined : sickness),
    ...trackers.map((tracker) => () => aboutSkyhook(query, tracker, name, explain)),
    ...query
      .once("policies", () => networkPoliciesOf(view))
      .map((policy) => () => aboutPolicy(query, policy, name, explain)),
    ...machines.map((machine) => () => aboutMachine(machine)),
    ...hosts.map((host) => () => worst(aboutFirmware(query, host, explain))),
    ...hosts.map((host) => () => (isUnderFirmwarePolicy(query, host) ? undefined : aboutHost(query, host, explain))),
    ...claims.filter((claim) => !(isInRepair && isRepairClaim(claim))).map((claim) => () => explain(claim)),
    () => (node && !claims.some(({ status }) => status?.grant) ? aboutUnavailability(view, node) : undefined),
  ];
  const chains = questions.flatMap((ask) => {
    query.afresh();
    return ask() ?? [];
  });
  const noLeader = query.once("leader", () => aboutNoLeader(view, nowMs));
  return [...chains, ...trackers.flatMap((tracker) => aboutDrift(view, tracker, name))].map((chain) =>
    withoutLeader(query, withoutGuesses(view, chain), noLeader),
  );
}

/** The chain from a node to the root of what it waits for, and what to do. Nothing, for a name that nobody knows. */
export function why(view: ClusterView, name: string, nowMs: number): NodeExplanation | undefined {
  const node = view.nodes.get(name);
  const others = [view.claims.by("node", name), hostsNamed(view, name), view.machines.by("node", name)];
  if (!node && others.flat().length === 0) return undefined;

  const { state = "absent" as const, sickness } = node ? nodeSummary(view, node, nowMs) : {};
  const query = queryOf(view, nowMs);
  const [main = withoutGuesses(view, aboutIdleness(view, name)), ...rest] = chainsOn(query, name);
  const noLeader = aboutNoLeader(view, nowMs);
  const told = new Set([main.todo, ...main.steps.map(({ message }) => message)]);
  const isNews = (text: string) => !told.has(text) && told.add(text);
  const also = [...rest, ...(noLeader ? [noLeader] : [])].flatMap(({ steps: [step], todo, needsPerson }) =>
    step && isNews(step.message) ? { ...step, ...(needsPerson && isNews(todo) && { todo }) } : [],
  );
  const order = aboutNodeOrder(view, name, nowMs);
  return {
    node: name,
    state,
    ...(sickness && { sickness }),
    ...main,
    unread: forbiddenIn(view),
    also: [...also, ...aboutAllowances(query, name), ...(order ? [order] : [])],
  };
}
