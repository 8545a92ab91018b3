import type { SkyhookRollout } from "../../packages/plan/index.ts";
import { aboutNoLeader } from "../leader.ts";
import { trackersOf } from "../planner-state.ts";
import { type ClusterView, type ObjectsByKind, withObjects } from "../view/view.ts";
import { BeyondExcerpt } from "./excerpt.ts";
import { type NodeExplanation, why } from "./why.ts";

export type ExcerptSource = {
  /** Has every kind that does not grow with the fleet, and none of the others. */
  readonly base: ClusterView;
  /** With more nodes than this, it is quicker to list them all. */
  readonly maxNodes: number;
  /** The Node, and all that is on it. */
  objectsOn(node: string): Promise<ObjectsByKind>;
  /** At least all that use up the rollout's limit. */
  nodesAtWork(rollout: SkyhookRollout): Promise<string[]>;
};

/** What `why` says, from as few nodes as its chain leads through. Nothing, if that takes the whole fleet. */
export async function whyFromExcerpt(
  source: ExcerptSource,
  name: string,
  nowMs: number,
): Promise<{ view: ClusterView; answer: NodeExplanation } | undefined> {
  if (!canBeExcerpted(source.base, nowMs)) return undefined;
  const excerpt = { nodes: new Set<string>(), rollouts: new Set<string>() };
  const objects: Record<string, NonNullable<ObjectsByKind["nodes"]>> = {};
  for (let wanted = [name]; ; ) {
    const added = [...new Set(wanted)].filter((node) => !excerpt.nodes.has(node));
    for (const node of added) excerpt.nodes.add(node);
    if (excerpt.nodes.size > source.maxNodes) return undefined;
    for (const found of await Promise.all(added.map((node) => source.objectsOn(node))))
      for (const [kind, items] of Object.entries(found)) objects[kind] = [...(objects[kind] ?? []), ...items];
    const view = { ...withObjects(source.base, objects), excerpt };
    try {
      const answer = view.nodes.get(name) && why(view, name, nowMs);
      return answer && { view, answer };
    } catch (error) {
      if (!(error instanceof BeyondExcerpt)) throw error;
      const { need } = error;
      if (need === "fleet") return undefined;
      if ("rollout" in need) excerpt.rollouts.add(need.rollout.name);
      wanted = "rollout" in need ? await source.nodesAtWork(need.rollout) : [...need.nodes];
    }
  }
}

/** An excerpt relies on what a leading operator has counted, and cannot tell whether a rollout is done everywhere. */
function canBeExcerpted(base: ClusterView, nowMs: number): boolean {
  const trackers = trackersOf(base);
  const holdsOthersBack = trackers
    .slice(0, -1)
    .some(
      ({ rollout }) =>
        rollout.spec.sequencing === "all" && base.packages.rollouts.get(rollout.name)?.status?.status !== "complete",
    );
  return !holdsOthersBack && !aboutNoLeader(base, nowMs);
}
