import type { Taint } from "kubernetes-types/core/v1.js";
import type { ClaimSpec, ClaimStatus, StoredClaim } from "../../maintenance/api/claim.ts";
import type { ClaimAction } from "../../maintenance/api/holder.ts";
import { CORDON_ANNOTATION } from "../../maintenance/api/marks.ts";
import { ownsCordon } from "../../maintenance/plan/index.ts";
import { SKYHOOK_LABEL } from "../../packages/api/keys.ts";
import { parseNodeRecord } from "../../packages/api/node-record.ts";
import { entryKey, isInterruptStage, type Stage } from "../../packages/api/node-state.ts";
import type { Interrupt } from "../../packages/api/package.ts";
import {
  type BatchAssignment,
  isCandidate,
  needsDrain,
  type NodeClassification,
  observeNode,
  type PackagePlanSettings,
  planNode,
  type PodView,
  type RolloutFacts,
  type RolloutNode,
  rolloutNodeOf,
  UNSELECTED,
} from "../../packages/plan/index.ts";
import type { ClaimEvent } from "./ledger.ts";
import { afterReboot, created, equivalenceKey, type NodeSnapshot, patched, roleOf, stamps } from "./node-snapshot.ts";

export type PackageStep = {
  readonly package: string;
  readonly version: string;
  readonly stage: Stage;
  readonly interrupt?: Interrupt | undefined;
};

/** What happens to a node. `about` is a Skyhook's name, a pod's UID or a claim's role. */
export type PackageNodeEvent = {
  readonly what: "wake" | "join" | "joinBuiltIn" | "leave" | "decline" | "podEnds" | ClaimEvent;
  readonly about: string;
};

/** What a node does to the world in answer. */
export type PackageNodeEffect =
  | { readonly do: "run"; readonly pod: string; readonly step: PackageStep }
  | { readonly do: "ran"; readonly skyhook: string; readonly step: PackageStep }
  | { readonly do: "claim"; readonly skyhook: string; readonly role: string; readonly spec: ClaimSpec }
  | { readonly do: "finish" | "end" | "fail" | "retry"; readonly role: string }
  | { readonly do: "taint"; readonly taints: readonly Taint[] };

export type PackageTransition = { readonly to: PackageNodeState; readonly effects: readonly PackageNodeEffect[] };

export type PackageNodeState = {
  readonly snapshot: NodeSnapshot;
  /** For each Skyhook in running order. */
  readonly rolloutNodes: readonly (RolloutNode | undefined)[];
  /** The same, with only what batches depend on. Equal ones are one object. */
  readonly batchingStates: readonly (NodeClassification | undefined)[];
  /** Those that have been planned so far. */
  readonly transitions: (PackageNodeEvent & PackageTransition)[];
};

const BATCH_CHANGES: Partial<Record<PackageNodeEvent["what"], BatchAssignment>> = {
  join: { do: "join", order: 0, builtIn: false },
  joinBuiltIn: { do: "join", order: 0, builtIn: true },
  leave: { do: "leave" },
  decline: { do: "decline" },
};

/** Far more writes than any event takes. */
const MAX_WRITES = 1000;

/**
 * Takes nodes through the operator's own planner. Nodes that look alike share their states, so each transition is
 * planned for the first and looked up for the rest. It serves one set of `rollouts`; new facts take a new one.
 */
export class PackageTransitions {
  readonly rollouts: readonly RolloutFacts[];
  readonly #settings: PackagePlanSettings;
  readonly #nowMs: number;
  readonly #batchingStates = new Map<string, NodeClassification>();
  readonly #restated = new Map<PackageNodeState, PackageNodeState>();
  readonly #left = new Map<string, PackageNodeState>();

  constructor(settings: PackagePlanSettings, rollouts: readonly RolloutFacts[], nowMs: number) {
    this.rollouts = rollouts;
    this.#settings = settings;
    this.#nowMs = nowMs;
  }

  stateOf(snapshot: NodeSnapshot): PackageNodeState {
    const rolloutNodes = observeNode(
      this.#settings,
      this.rollouts,
      snapshot.node,
      snapshot.claims,
      snapshot.coverage,
    ).map((observed) => {
      const hasPods = snapshot.pods.some(({ skyhook }) => skyhook === observed.facts.rollout.name);
      return rolloutNodeOf({ observed, hasPods, assignment: undefined, unwritable: false });
    });
    return {
      snapshot,
      rolloutNodes,
      batchingStates: rolloutNodes.map((rolloutNode) => rolloutNode && this.#batchingStateOf(rolloutNode)),
      transitions: [],
    };
  }

  #batchingStateOf(rolloutNode: RolloutNode): NodeClassification {
    const { phase, role, admitted, swap, uninstall, isUnlimited, usesBuiltInLimit, isErroring } = rolloutNode;
    const { isUnrecorded, isBehindConfig, isOffered, isUrgent } = rolloutNode;
    // The rest feeds only a Skyhook's status. A node's own status orders the candidates, and decides nothing else.
    const forBatches = {
      ...UNSELECTED,
      phase,
      role,
      swap,
      uninstall,
      isUnlimited,
      usesBuiltInLimit,
      isErroring,
      isUnrecorded,
      isBehindConfig,
      isOffered,
      isUrgent,
      status: isCandidate(rolloutNode) ? rolloutNode.status : "unknown",
      drain: needsDrain(rolloutNode) ? "needed" : "none",
    } as const;
    const key = `${admitted !== undefined} ${JSON.stringify(forBatches)}`;
    const batching = this.#batchingStates.get(key) ?? { ...forBatches, admitted };
    this.#batchingStates.set(key, batching);
    return batching;
  }

  /** The same snapshot, under these facts. */
  restate(old: PackageNodeState): PackageNodeState {
    const state = this.#restated.get(old) ?? this.stateOf(old.snapshot);
    this.#restated.set(old, state);
    return state;
  }

  /** The pods that are running already. */
  underWay({ snapshot }: PackageNodeState): PackageNodeEffect[] {
    return snapshot.pods.filter(({ result }) => result.kind === "running").flatMap((pod) => this.#run(snapshot, pod));
  }

  transition(from: PackageNodeState, event: PackageNodeEvent): PackageTransition {
    for (const known of from.transitions) if (known.what === event.what && known.about === event.about) return known;
    return this.#planTransition(from, event);
  }

  #planTransition(from: PackageNodeState, event: PackageNodeEvent): PackageTransition {
    const effects: PackageNodeEffect[] = [];
    const snapshot = this.#settle(this.#meet(from.snapshot, event, effects), event, effects);
    const to = event.what === "leave" ? this.#stateAfterLeaving(snapshot) : this.stateOf(snapshot);
    const transition = { what: event.what, about: event.about, to, effects };
    from.transitions.push(transition);
    return transition;
  }

  /** A held node can give its place up once for each batch of a fleet, and is the same after each time. */
  #stateAfterLeaving(snapshot: NodeSnapshot): PackageNodeState {
    // The end of a pod is told by its UID, which the key leaves out.
    if (snapshot.pods.length > 0) return this.stateOf(snapshot);
    const key = `${snapshot.node.name} ${equivalenceKey(snapshot, this.rollouts)}`;
    const state = this.#left.get(key) ?? this.stateOf(snapshot);
    this.#left.set(key, state);
    return state;
  }

  /** What the kubelet or the ledger does. */
  #meet(snapshot: NodeSnapshot, { what, about }: PackageNodeEvent, effects: PackageNodeEffect[]): NodeSnapshot {
    if (what === "wake" || what === "join" || what === "joinBuiltIn" || what === "leave" || what === "decline")
      return snapshot;
    if (what === "gone") return without(snapshot, about);
    if (what !== "podEnds") return reported(snapshot, about, what);
    const pod = snapshot.pods.find(({ uid }) => uid === about);
    const step = pod && this.#stepOf(snapshot, pod);
    const reboots = step?.interrupt?.type === "reboot";
    if (!pod || !step || !(snapshot.node.ready || reboots)) return snapshot;
    effects.push({ do: "ran", skyhook: pod.skyhook, step });
    const result = { kind: "succeeded", restarts: 0 } as const;
    return {
      ...snapshot,
      node: reboots
        ? { ...snapshot.node, ...afterReboot(snapshot.node), bootId: `${snapshot.node.bootId}+` }
        : snapshot.node,
      pods: snapshot.pods.map((each) => (each === pod ? { ...pod, result } : each)),
    };
  }

  /** Carries plans out, as the reconciler does, until there is nothing more to write. */
  #settle(start: NodeSnapshot, { what, about }: PackageNodeEvent, effects: PackageNodeEffect[]): NodeSnapshot {
    const assignment = BATCH_CHANGES[what];
    const input = { settings: this.#settings, rollouts: this.rollouts, nowMs: this.#nowMs };
    let snapshot = start;
    for (let writes = 0; writes < MAX_WRITES; writes++) {
      const isUsed = assignment?.do === "join" && writes > 0;
      const plan = planNode({
        ...input,
        ...snapshot,
        assignments: new Map(assignment && !isUsed ? [[about, assignment]] : []),
      });
      const actions = [...plan.rollouts.flatMap(({ claims }) => claims), ...plan.orphanedClaims];
      const wanted = plan.rollouts.flatMap(({ create }) => create);
      if (!plan.patch && plan.remove.length + actions.length + wanted.length === 0) return snapshot;

      const node = plan.patch ? patched(snapshot.node, plan.patch) : snapshot.node;
      if (plan.patch?.body.spec) effects.push({ do: "taint", taints: node.taints });
      const pods = wanted.map(({ pod }) => created(pod, `${pod.metadata?.name} ${node.resourceVersion}`, this.#nowMs));
      const kept = snapshot.pods.filter((pod) => !plan.remove.some((removal) => removal.pod === pod));
      snapshot = { ...snapshot, node, pods: [...kept, ...pods] };
      for (const action of actions) snapshot = this.#write(snapshot, action, effects);
      for (const pod of pods) effects.push(...this.#run(snapshot, pod));
    }
    throw new Error(`the plan for node ${start.node.name} never comes to rest`);
  }

  #write(snapshot: NodeSnapshot, action: ClaimAction, effects: PackageNodeEffect[]): NodeSnapshot {
    const role = roleOf(action.claim);
    if (action.do === "createClaim") {
      const { metadata = {}, spec } = action.claim;
      effects.push({ do: "claim", skyhook: metadata.labels?.[SKYHOOK_LABEL] ?? "", role, spec });
      const claim = { spec, metadata: { ...metadata, ...stamps(metadata.name, role, this.#nowMs) } };
      return { ...snapshot, claims: [...snapshot.claims.filter((each) => roleOf(each) !== role), claim] };
    }
    if (action.do === "deleteClaim") {
      effects.push({ do: "end", role });
      return without(snapshot, role);
    }
    const { started, outcome } = { ...action.claim.spec, ...action.spec };
    const isRetry = action.spec?.outcome === null;
    if (isRetry || action.spec?.outcome)
      effects.push({ do: isRetry ? "retry" : outcome === "Failed" ? "fail" : "finish", role });
    const spec = { ...action.claim.spec, started: started ?? undefined, outcome: outcome ?? undefined };
    const claims = snapshot.claims.map((claim): StoredClaim => (roleOf(claim) === role ? { ...claim, spec } : claim));
    return { ...snapshot, claims };
  }

  #run(snapshot: NodeSnapshot, pod: PodView): PackageNodeEffect[] {
    const step = this.#stepOf(snapshot, pod);
    return step ? [{ do: "run", pod: pod.uid, step }] : [];
  }

  #stepOf({ node }: NodeSnapshot, { mark, skyhook }: PodView): PackageStep | undefined {
    if (!mark) return undefined;
    const { name, version, stage } = mark;
    const rollout = this.rollouts.find((facts) => facts.rollout.name === skyhook)?.rollout;
    if (!rollout || !isInterruptStage(stage)) return { package: name, version, stage };
    const run = parseNodeRecord(node.annotations[rollout.keys.record]).value?.packages[entryKey(mark)]?.run;
    return { package: name, version, stage, interrupt: run?.interrupt };
  }
}

const PARKED = {
  phase: "Draining",
  blockers: [{ pod: "", reason: "WaitingForPods", message: "", since: "" }],
} satisfies ClaimStatus;

function reported(snapshot: NodeSnapshot, role: string, what: Exclude<ClaimEvent, "gone">): NodeSnapshot {
  const { node } = snapshot;
  const status =
    what === "parked" ? PARKED : { phase: what, blockers: undefined, ...(what === "Failed" && { failedAt: "" }) };
  const claims = snapshot.claims.map((claim) =>
    roleOf(claim) === role ? { ...claim, status: { ...claim.status, conditions: [], ...status } } : claim,
  );
  if (what !== "Pending")
    return { ...snapshot, claims, node: what === "Failed" || node.unschedulable ? node : cordoned(snapshot) };
  const hasGivenWay = ownsCordon(node) && claims.every((claim) => claim.status?.phase === "Pending");
  return { ...snapshot, claims, node: hasGivenWay ? { ...node, unschedulable: false } : node };
}

const cordoned = ({ node }: NodeSnapshot) => ({
  ...node,
  unschedulable: true,
  annotations: { ...node.annotations, [CORDON_ANNOTATION]: "true" },
});

function without(snapshot: NodeSnapshot, role: string): NodeSnapshot {
  const claims = snapshot.claims.filter((claim) => roleOf(claim) !== role);
  const isAdopted = snapshot.claims.some((claim) => roleOf(claim) === role && claim.spec.adoptCordon);
  const node = isAdopted ? cordoned(snapshot) : snapshot.node;
  return {
    ...snapshot,
    claims,
    node: claims.length === 0 && ownsCordon(node) ? { ...node, unschedulable: false } : node,
  };
}
