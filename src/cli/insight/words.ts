import type { RolloutProgress } from "../../insight/rollouts.ts";
import { type ClusterView, forbiddenIn } from "../../insight/view/view.ts";
import { FIRMWARE_POLICIES } from "../../metal/api/firmware-policy.ts";
import { POLICY_RESOURCE } from "../../network/api/policy-resource.ts";
import { ROLLOUT_GROUPS } from "../../packages/api/groups.ts";
import { printWarning } from "../terminal.ts";

const two = (value: number) => String(value).padStart(2, "0");

/** In the user's time zone, with the date unless it is today. */
export function clockTime(time: string, nowMs: number): string {
  const at = new Date(time);
  const clock = `${two(at.getHours())}:${two(at.getMinutes())}`;
  const isToday = at.toDateString() === new Date(nowMs).toDateString();
  return isToday ? clock : `${at.getFullYear()}-${two(at.getMonth() + 1)}-${two(at.getDate())} ${clock}`;
}

/** As kubectl takes it. */
export const shortName = ({ kind, name }: Pick<RolloutProgress, "name"> & { kind: string }): string =>
  `${kind === POLICY_RESOURCE.kind ? "nncp" : kind.toLowerCase()}/${name}`;

/** What a rollout counts. */
export const unitOf = ({ kind }: { kind: string }): string => (kind === FIRMWARE_POLICIES.kind ? "host" : "node");

export const describeRollout = (rollout: RolloutProgress): string =>
  `${shortName(rollout)} is ${rollout.state}: ${rollout.done}/${rollout.total} ${unitOf(rollout)}s done${rollout.message && `. ${rollout.message}`}`;

/** `type` is in lower case, and without its API group. */
export function splitName(given: string): { type: string | undefined; name: string } {
  const [, type, name = given] = /^([^./]+)[^/]*\/(.*)$/.exec(given) ?? [];
  return { type: type?.toLowerCase(), name };
}

/**
 * Also as `kubectl apply -o name` prints it: `skyhook.skyhook.nvidia.com/NAME`. A NodeWright and a Skyhook of one name
 * are one rollout, so either type names it.
 */
export function isNamed(rollout: Pick<RolloutProgress, "kind" | "name">, given: string): boolean {
  const { type, name } = splitName(given);
  if (rollout.kind === FIRMWARE_POLICIES.kind) {
    const isOfKind = [undefined, "firmwarepolicy", FIRMWARE_POLICIES.plural, "fwp"].includes(type);
    return given === rollout.name || (isOfKind && [rollout.name, rollout.name.split("/")[1]].includes(name));
  }
  const kinds = rollout.kind === POLICY_RESOURCE.kind ? [POLICY_RESOURCE] : ROLLOUT_GROUPS;
  const types = kinds.flatMap(({ kind, plural }) => [kind.toLowerCase(), plural]);
  const isOfKind = type === undefined || types.includes(type);
  return given === shortName(rollout) || (isOfKind && name === rollout.name);
}

export const gapWarning = (view: ClusterView): string | undefined =>
  forbiddenIn(view).length > 0
    ? `you may not list ${forbiddenIn(view).join(", ")}, so this may be incomplete`
    : undefined;

/** Every module brings the ledger with it. */
export const installWarning = ({ gaps }: ClusterView): string | undefined =>
  gaps.get("claims")?.cause === "notInstalled"
    ? "Slipway is not installed in this cluster; is it the right context?"
    : undefined;

/** For commands that can say nothing without the nodes. */
export function checkGaps(view: ClusterView, warnings = [installWarning(view), gapWarning(view)]): void {
  if (view.gaps.has("nodes")) throw new Error("you may not list nodes; ask for that right, or use another --context");
  for (const warning of warnings) if (warning) printWarning(warning);
}

export const askWhy = (node: string): string => `For the cause and what to do: slipway why ${node}`;
