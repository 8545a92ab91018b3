import type { ClaimProgress } from "../../../maintenance/api/claim-progress.ts";
import type { BatchPlace } from "../../api/node-record.ts";
import type { NodeState, RolloutStatus } from "../../api/node-state.ts";

/** How far a node is, in order. */
export type NodePhase =
  /** The Skyhook does not select it, but has marks or a claim there. */
  | "unselected"
  | "unfinished"
  /** Every package has reached its goal, but a claim of ours still has the node. */
  | "finished"
  /** It is back in service, or only its health keeps it out. Later Skyhooks may start. */
  | "settled"
  /** The Node itself says so. */
  | "complete";

/** How a node uses its compartment's limit, or asks to. It has exactly one role, so none is counted twice. */
export type BatchRole =
  | "none"
  /** Could be taken into a batch. */
  | "candidate"
  /** Is being worked on outside any batch, as NodeWright may have left it. It counts against the ceiling. */
  | "engaged"
  /** Both of these, so taking it needs no more of the ceiling. */
  | "engagedCandidate"
  /** Is chosen for a batch, which its Node does not say yet. */
  | "joining"
  /** Is in the present batch, which cannot end before it does. */
  | "working"
  /** Keeps no batch open, but still counts against the ceiling. */
  | "stuck";

/** How a node's part of the rollout is going, in the words that `status` and the dashboard use for a node. */
export type NodeProgress = ClaimProgress | "done";

/** All that a rollout counts a node by. Nodes that are equally far have equal ones. */
export type NodeClassification = {
  readonly phase: NodePhase;
  readonly status: RolloutStatus;
  readonly progress: NodeProgress;
  readonly role: BatchRole;
  readonly admitted: BatchPlace | undefined;
  /** `needed`: it is outside a batch, and its work will need one. `awaited`: its claim has yet to empty it. */
  readonly drain: "none" | "needed" | "awaited";
  /** Whether it can give its place up without harm. A `queued` one waits for the ledger, a `parked` one for a job. */
  readonly swap: "fixed" | "swappable" | "queued" | "parked";
  /** It is yet to be drained for the Skyhook, and will be unless somebody steps in. */
  readonly isDrainPending: boolean;
  /** An earlier Skyhook keeps it out for this one. */
  readonly isOffered: boolean;
  /** It cannot wait for a canary: only more work brings it back into service, or a rollback has it to mend. */
  readonly isUrgent: boolean;
  readonly uninstall: "none" | "running" | "failing";
  /** Only the built-in limit stands between it and an interrupt. That limit is a share of these nodes. */
  readonly isUnlimited: boolean;
  /** Its role counts against the built-in limit too. */
  readonly usesBuiltInLimit: boolean;
  readonly isErroring: boolean;
  readonly isIgnored: boolean;
  /** It is NotReady in the middle of work that no claim covers, so the ledger would not notice its deletion. */
  readonly isSilent: boolean;
  /** It has entries that we have not yet stored a record for. */
  readonly isUnrecorded: boolean;
  /** It has yet to finish with the config that is live. */
  readonly isBehindConfig: boolean;
  /** A deleted Skyhook goes once no node has its marks. */
  readonly isMarked: boolean;
};

export const UNSELECTED: NodeClassification = {
  phase: "unselected",
  status: "unknown",
  progress: "waiting",
  role: "none",
  admitted: undefined,
  drain: "none",
  swap: "fixed",
  isDrainPending: false,
  isOffered: false,
  isUrgent: false,
  uninstall: "none",
  isUnlimited: false,
  usesBuiltInLimit: false,
  isErroring: false,
  isIgnored: false,
  isSilent: false,
  isUnrecorded: false,
  isBehindConfig: false,
  isMarked: false,
};

export const NODE_REMARKS = [
  "malformed",
  "untolerated",
  "down",
  "stranded",
  "failing",
  "waiting",
  "behind",
  "lost",
  "drainTimedOut",
  "overdue",
  "standstill",
  "drifted",
  "driftConfirmed",
  "underRepair",
  "onlyRepairs",
  "repairFailed",
  "unchecked",
  // The causes of `drainObstacles`.
  "PodDisruptionBudget",
  "UnmanagedPod",
  "EmptyDirData",
  "WaitFor",
] as const;

/** Something worth telling about a node, with a line that explains it. */
export type NodeRemark = (typeof NODE_REMARKS)[number];

/** All that a rollout needs to know of one node. */
export type RolloutNode = NodeClassification & {
  readonly name: string;
  readonly createdAt: string;
  readonly bootId: string;
  /** The compartments whose selectors match. */
  readonly matches: readonly string[];
  readonly state: NodeState;
  readonly remarks: Partial<Record<NodeRemark, string | undefined>>;
};

/** Every node gets its members in one order, and so one shape in V8, which keeps counting them fast. */
export const newRolloutNode = (
  { name, createdAt, bootId, matches, state, remarks }: Omit<RolloutNode, keyof NodeClassification>,
  classification: NodeClassification,
): RolloutNode => Object.assign({ name, createdAt, bootId, matches, state, remarks }, UNSELECTED, classification);

export const isSelected = ({ phase }: NodeClassification): boolean => phase !== "unselected";

export const isUnsettled = ({ phase }: NodeClassification): boolean => phase === "unfinished" || phase === "finished";

export const isInBatch = (node: NodeClassification): boolean => isSelected(node) && node.admitted !== undefined;

export const isCandidate = ({ role }: NodeClassification): boolean =>
  role === "candidate" || role === "engagedCandidate";

export const holdsBatchOpen = ({ role }: Pick<NodeClassification, "role">): boolean =>
  role === "joining" || role === "working";

export const onlyWaits = ({ swap, role }: NodeClassification): boolean =>
  swap === "queued" || (swap === "parked" && role === "working");

export const needsDrain = ({ drain }: NodeClassification): boolean => drain === "needed";
