import { isSameJson } from "../../../kube/api/equal.ts";
import { entryKey, type RolloutStatus, type Stage, type StageState, STATUSES } from "../../api/node-state.ts";
import { NodeGroup } from "./node-group.ts";
import {
  holdsBatchOpen,
  isCandidate,
  isInBatch,
  isSelected,
  isUnsettled,
  NODE_REMARKS,
  type NodeClassification,
  type NodeRemark,
  onlyWaits,
  type RolloutNode,
} from "./rollout-node.ts";

/** Who is in each set of a rollout's nodes. */
const MEMBERS = {
  selected: isSelected,
  unfinished: (node) => node.phase === "unfinished",
  unsettled: isUnsettled,
  complete: (node) => node.phase === "complete",
  erroring: (node) => node.isErroring,
  atWork: ({ progress }) => progress === "draining" || progress === "working" || progress === "verifying",
  blocked: ({ progress }) => progress === "blocked" || progress === "held",
  ignored: (node) => node.isIgnored,
  marked: (node) => node.isMarked,
  candidates: isCandidate,
  builtInCandidates: (node) => node.usesBuiltInLimit && isCandidate(node),
  unlimited: (node) => node.isUnlimited,
  joining: (node) => node.role === "joining",
  admitted: isInBatch,
  working: holdsBatchOpen,
  queued: (node) => node.swap === "queued",
  waiting: onlyWaits,
  offered: (node) => node.isOffered,
  awaitingDrain: (node) => node.drain === "awaited",
  unrecorded: (node) => node.isUnrecorded,
  behindConfig: (node) => node.isBehindConfig,
  uninstalling: (node) => node.uninstall !== "none",
  uninstallFailing: (node) => node.uninstall === "failing",
} satisfies Record<string, (node: NodeClassification) => boolean>;

const SET_NAMES = Object.keys(MEMBERS) as (keyof typeof MEMBERS)[];

const setsBy = <Key extends string>(keys: readonly Key[]) =>
  Object.fromEntries(keys.map((key) => [key, new Set()])) as Record<Key, Set<RolloutNode>>;

type SetsBy<Key extends string> = Readonly<Record<Key, ReadonlySet<RolloutNode>>>;

/** A rollout's nodes, by all that its status and its controllers ask. */
export type NodeSets = SetsBy<keyof typeof MEMBERS> & {
  /** The selected nodes. */
  readonly byStatus: SetsBy<RolloutStatus>;
  /** Those of them that are not complete. */
  readonly incomplete: SetsBy<RolloutStatus>;
  readonly byRemark: SetsBy<NodeRemark>;
};

export type PackageCounts = {
  readonly name: string;
  readonly version: string;
  readonly states: Partial<Record<StageState, number>>;
  readonly stages: Partial<Record<Stage, number>>;
  nodes: number;
  restarts: number;
};

export const noCounts = ({ name, version }: { name: string; version: string }): PackageCounts => ({
  name,
  version,
  states: {},
  stages: {},
  nodes: 0,
  restarts: 0,
});

const groupKey = ({ matches }: RolloutNode): string => (matches.length === 0 ? "" : JSON.stringify(matches));

/** One rollout's nodes, counted as they change, so that summing it up costs the same in any fleet. */
export class NodeIndex {
  readonly #sets = {
    ...setsBy(SET_NAMES),
    byStatus: setsBy(STATUSES),
    incomplete: setsBy(STATUSES),
    byRemark: setsBy(NODE_REMARKS),
  };
  readonly nodes: NodeSets = this.#sets;
  readonly #namedSets = SET_NAMES.map((name) => ({ set: this.#sets[name], isMember: MEMBERS[name] }));
  readonly #byName = new Map<string, RolloutNode>();
  readonly #groups = new Map<string, NodeGroup>();
  readonly #packages = new Map<string, PackageCounts>();

  get(name: string): RolloutNode | undefined {
    return this.#byName.get(name);
  }

  groups(): NodeGroup[] {
    return [...this.#groups.values()];
  }

  packages(): PackageCounts[] {
    return [...this.#packages.values()];
  }

  /** Returns whether anything changed. */
  set(name: string, node: RolloutNode | undefined): boolean {
    const before = this.#byName.get(name);
    if (isSameJson(before, node)) return false;
    if (before) this.#count(before, -1);
    if (node) this.#count(node, 1);
    if (node) this.#byName.set(name, node);
    else this.#byName.delete(name);
    return true;
  }

  /**
   * Like `set`, for a node whose compartments, entries and remarks stay as they are, and several times as fast. It
   * changes the node in place, which only a preview may do: the operator shares its nodes.
   */
  reclassify(node: RolloutNode, classification: NodeClassification): void {
    const [group, before] = [this.#groupOf(node), this.#setsFor(node)];
    group.count(node, -1);
    Object.assign(node, classification);
    group.count(node, 1);
    const after = this.#setsFor(node);
    for (const set of before) if (!after.includes(set)) set.delete(node);
    for (const set of after) if (!before.includes(set)) set.add(node);
  }

  #setsFor(node: NodeClassification): Set<RolloutNode>[] {
    const sets = isSelected(node) ? [this.#sets.byStatus[node.status]] : [];
    if (isSelected(node) && node.phase !== "complete") sets.push(this.#sets.incomplete[node.status]);
    for (const { set, isMember } of this.#namedSets) if (isMember(node)) sets.push(set);
    return sets;
  }

  #groupOf(node: RolloutNode): NodeGroup {
    const key = groupKey(node);
    const group = this.#groups.get(key) ?? new NodeGroup(node.matches);
    this.#groups.set(key, group);
    return group;
  }

  #count(node: RolloutNode, step: 1 | -1): void {
    const change = step > 0 ? "add" : "delete";
    this.#groupOf(node).count(node, step);
    for (const set of this.#setsFor(node)) set[change](node);
    for (const remark of NODE_REMARKS) if (node.remarks[remark]) this.#sets.byRemark[remark][change](node);
    if (!isSelected(node)) return;

    for (const entry of Object.values(node.state)) {
      const { name, version, stage, state, restarts = 0 } = entry;
      const counts = this.#packages.get(entryKey(entry)) ?? noCounts({ name, version });
      counts.states[state] = (counts.states[state] ?? 0) + step;
      counts.stages[stage] = (counts.stages[stage] ?? 0) + step;
      counts.restarts += restarts * step;
      counts.nodes += step;
      if (counts.nodes > 0) this.#packages.set(entryKey(entry), counts);
      else this.#packages.delete(entryKey(entry));
    }
  }
}

export const isAllComplete = ({ nodes }: NodeIndex): boolean => nodes.complete.size === nodes.selected.size;
