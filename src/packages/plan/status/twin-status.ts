import { newCondition, type PlannedCondition, stampConditions } from "../../../kube/api/conditions.ts";
import type { Stored } from "../../../kube/api/objects.ts";
import { groupOf } from "../../api/groups.ts";
import type { Skyhook } from "../../api/skyhook.ts";
import type { SkyhookStatus } from "../../api/skyhook-status.ts";
import { wantSamePackages } from "../spec/spec-equality.ts";

/** The leader's status, in the twin's spelling. A twin that asks for something else is never Ready, as that is not done. */
export function twinStatus(leader: Stored<Skyhook>, twin: Stored<Skyhook>, nowMs: number): SkyhookStatus {
  const [from, to] = [groupOf(leader), groupOf(twin)];
  const observedGeneration = twin.metadata.generation ?? 1;
  const isSame = wantSamePackages(leader, twin);
  const message = isSame
    ? `The ${from.kind} of this name is followed, and this is its status`
    : `The ${from.kind} of this name is followed, and differs in its packages, nodes, pause or disable. Edit that one`;
  const readyTypes = ["Ready", `${from.domain}/Ready`];
  const copied = (leader.status?.conditions ?? []).map(
    (condition): PlannedCondition => ({
      ...condition,
      ...(!isSame && readyTypes.includes(condition.type) && newCondition("Ready", false, "Superseded", message)),
      type: condition.type.replace(`${from.domain}/`, `${to.domain}/`),
    }),
  );
  const conditions = [...copied, newCondition("Superseded", true, isSame ? "SameSpec" : "SpecDiffers", message)];
  const { progress } = leader.status ?? {};
  return {
    ...leader.status,
    ...(!isSame && progress?.state === "complete" && { progress: { ...progress, state: "stopped", message } }),
    observedGeneration,
    conditions: stampConditions(
      twin.status?.conditions,
      conditions.map((each) => ({ ...each, observedGeneration })),
      nowMs,
    ),
  };
}
