import { firmwareOn } from "../firmware/rollouts.ts";
import { repairsOf } from "../repairs.ts";
import type { ClusterView } from "../view/view.ts";
import { needFleet, needNodes } from "./excerpt.ts";

/** Before anything is said of a node. A repair, and a firmware update that waits, depend on counts of the fleet. */
export function needNode(view: ClusterView, name: string, nowMs: number): void {
  if (!view.excerpt) return;
  needNodes(view, [name]);
  const firmware = view.hosts.by("node", name).flatMap((host) => firmwareOn(view, host));
  if (repairsOf(view, nowMs).nodes.has(name) || firmware.some(({ progress }) => progress.state === "waiting"))
    needFleet(view);
}
