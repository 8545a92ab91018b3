/** What the server sends the page. */
import type { AttentionItem } from "../insight/attention.ts";
import type { BudgetSummary } from "../insight/budgets.ts";
import type { NodeSummary } from "../insight/node-summary.ts";
import type { TrippedBreaker } from "../insight/repairs.ts";
import type { RolloutProgress } from "../insight/rollouts.ts";
import type { ConnectionLoss } from "../insight/view/live.ts";
import type { NodeExplanation } from "../insight/why/why.ts";

/** One node on the map. `rack` is empty for a node without the label. */
export type NodeCell = NodeSummary & { readonly name: string; readonly rack: string };

/** The head of a list that can be as long as the fleet, and the length of the whole. */
export type Shortened<T> = { readonly first: readonly T[]; readonly count: number };

export type AttentionCard = Omit<AttentionItem, "nodes"> & { readonly nodes: Shortened<string> };

/** The nodes that one requester has, or wants, for one reason. Without a requester, no claim has taken them. */
export type NodeRequest = {
  readonly reason: string;
  readonly requester?: string | undefined;
  readonly nodes: Shortened<string>;
};

type OutNodes = { readonly count: number; readonly requests: Shortened<NodeRequest> };

export type BudgetCard = Omit<BudgetSummary, "holders" | "broken" | "queue"> & {
  readonly out: OutNodes;
  readonly broken: (OutNodes & { readonly limit: number }) | undefined;
  readonly queue: {
    readonly count: number;
    readonly causes: Shortened<{ readonly message: string; readonly requests: Shortened<NodeRequest> }>;
  };
};

export type Overview = {
  readonly cluster: string;
  readonly rackLabel: string;
  readonly lost: ConnectionLoss | undefined;
  readonly forbidden: readonly string[];
  /** Why a dead operator would go unnoticed, if it would. */
  readonly leaderDoubt: string | undefined;
  readonly trippedBreakers: readonly TrippedBreaker[];
  readonly attention: Shortened<AttentionCard>;
  readonly rollouts: readonly RolloutProgress[];
  readonly budgets: readonly BudgetCard[];
};

/** `name` is `namespace/name`, and a tenant's text. */
export type JobCard = { readonly name: string; readonly nodes: readonly string[]; readonly accelerators: number };

/** `message` is why the last attempt to read the pods failed. While they are `lost`, the jobs are as they last were. */
export type JobsStatus = { readonly state: "reading" | "live" | "forbidden" | "lost"; readonly message?: string };

export type JobsFrame = {
  readonly status: JobsStatus;
  readonly cards: readonly JobCard[];
  readonly gone: readonly string[];
};

/** What has changed since the frame before. The first of a stream has everything. */
export type Frame = {
  readonly cells: readonly NodeCell[];
  readonly gone: readonly string[];
  readonly overview?: Overview;
  /** Only for a page that asks for them. */
  readonly jobs?: JobsFrame;
};

/** The longest that a healthy stream stays silent. */
export const HEARTBEAT_MS = 5000;

export type TextTable = { readonly columns: readonly string[]; readonly rows: readonly (readonly string[])[] };

/** From the caches, so it costs the cluster nothing. */
export type NodeDetails = {
  readonly why: NodeExplanation;
  readonly packages: NodeRecord;
  readonly repairs: TextTable;
  /** Only for a node whose host has reported some. */
  readonly firmware?: TextTable | undefined;
};

/** A part that could not be read says why, and spoils no other. One that `mayPass` is soon read again. */
export type Problem = { readonly problem: string; readonly mayPass?: boolean };

export type NodeRecord = TextTable | Problem;
export type NodeRecords = Record<"network" | "hardware" | "events", NodeRecord>;

/** The periods that the timeline offers. */
export const TIMELINE_HOURS = [1, 6, 24, 168, 720];

/** One that is under way has `endedMs` at the end of the period. */
export type OutageBar = {
  readonly beganMs: number;
  readonly endedMs: number;
  readonly state: "succeeded" | "under way" | "failed" | "called off";
  readonly podsEvicted: number;
  readonly claims: readonly Record<"requester" | "reason" | "versions" | "outcome", string>[];
};

export type OutageTimeline =
  | {
      readonly sinceMs: number;
      readonly nowMs: number;
      readonly rows: readonly { readonly node: string; readonly bars: readonly OutageBar[] }[];
      readonly moreNodes: number;
      /** A history has dropped outages of the period. */
      readonly isTruncated: boolean;
    }
  | Problem;
