import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { oldestFirst } from "../../maintenance/plan/claims.ts";
import { type NodeState, nodeSummary } from "../node-summary.ts";
import { networkPoliciesOf, trackersOf } from "../survey.ts";
import type { ClusterView } from "../view/view.ts";
import { aboutHost, aboutHostClaim, aboutMachine } from "./hosts.ts";
import { aboutAbsence, aboutClaim, type HolderTrail } from "./ledger.ts";
import { aboutNetworkClaim, aboutPolicy } from "./network.ts";
import { aboutSkyhook, aboutSkyhookClaim } from "./packages.ts";
import { Inquiry, type Step, type Trail, wait, worst } from "./trail.ts";

export type Explanation = Trail & {
  readonly node: string;
  /** `absent` for a name that only a claim, a host or a discovered machine has. */
  readonly state: NodeState | "absent";
  /** The first step of everything else that is open on the node. */
  readonly also: readonly Step[];
};

const aboutHolder: HolderTrail = (inquiry, claim) =>
  aboutSkyhookClaim(inquiry, claim) ?? aboutNetworkClaim(inquiry, claim) ?? aboutHostClaim(inquiry, claim);

const claimTrail = (inquiry: Inquiry) => (claim: StoredClaim) => aboutClaim(inquiry, claim, aboutHolder);

/** What keeps the node out of service. */
function aboutOutage(inquiry: Inquiry, name: string): Trail | undefined {
  const granted = inquiry.view.claims.by("node", name).filter(({ status }) => status?.grant);
  const node = inquiry.view.nodes.get(name);
  return granted.length > 0 ? worst(granted.map(claimTrail(inquiry))) : node && aboutAbsence(inquiry.view, node);
}

/** The chain from a node to the root of what it waits for, and what to do. Nothing, for a name that nobody knows. */
export function why(view: ClusterView, name: string, nowMs: number): Explanation | undefined {
  const node = view.nodes.get(name);
  const claims = view.claims.by("node", name).sort(oldestFirst);
  const hosts = view.hosts.by("node", name).filter(({ isBound }) => isBound || !node);
  const machines = node ? [] : view.machines.by("node", name);
  if (!node && claims.length + hosts.length + machines.length === 0) return undefined;

  // Each starts afresh: what one inquiry cut short as a circle may be another's whole answer.
  const questions: ((inquiry: Inquiry) => Trail | undefined)[] = [
    ...trackersOf(view).map(
      (tracker) => (inquiry: Inquiry) => aboutSkyhook(inquiry, tracker, name, claimTrail(inquiry)),
    ),
    ...networkPoliciesOf(view).map(
      (policy) => (inquiry: Inquiry) => aboutPolicy(inquiry, policy, name, claimTrail(inquiry)),
    ),
    ...machines.map((machine) => () => aboutMachine(machine)),
    ...hosts.map((host) => (inquiry: Inquiry) => aboutHost(inquiry, host, claimTrail(inquiry))),
    ...claims.map((claim) => (inquiry: Inquiry) => claimTrail(inquiry)(claim)),
    () => (node && !claims.some(({ status }) => status?.grant) ? aboutAbsence(view, node) : undefined),
  ];
  const trails = questions.flatMap((ask) => ask(new Inquiry(view, nowMs, aboutOutage)) ?? []);
  const idle = {
    subject: { kind: "Node", name },
    node: name,
    reason: "Idle",
    message: `${name} is in service, and nothing waits to change it`,
  };
  const [main = wait(idle, "Nothing"), ...others] = trails;
  const told = new Set(main.steps.map(({ message }) => message));
  const also = others
    .flatMap(({ steps }) => steps.slice(0, 1))
    .filter(({ message }) => !told.has(message) && told.add(message));
  return { node: name, state: node ? nodeSummary(view, node).state : "absent", ...main, also };
}
