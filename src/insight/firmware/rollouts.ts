// FirmwarePolicies as `status`, `wait` and the dashboard show them, from the operator's own account of each host.
import { findCondition } from "../../kube/api/conditions.ts";
import { FIRMWARE_POLICIES } from "../../metal/api/firmware-policy.ts";
import {
  type FirmwareProgress,
  type FirmwareRollout,
  FirmwareStore,
  type FirmwareSummary,
  haltOf,
  ownClaimOf,
  summarise,
} from "../../metal/plan/index.ts";
import { standstillOf, withStandstill } from "../standstill.ts";
import type { HostView } from "../view/kinds.ts";
import type { ClusterView } from "../view/view.ts";

export type FirmwareView = Pick<
  ClusterView,
  "firmwarePolicies" | "hosts" | "firmwareComponents" | "claims" | "nodes" | "gaps"
>;

const stores = new WeakMap<FirmwareView, FirmwareStore<HostView>>();

export function firmwareRollouts(view: FirmwareView): FirmwareRollout[] {
  const { firmwarePolicies: policies, hosts, firmwareComponents: components, claims, nodes } = view;
  if (policies.size === 0) return [];
  const store =
    stores.get(view) ??
    new FirmwareStore({ policies, hosts, components, claims, nodes, viewHost: (host) => host.firmware });
  stores.set(view, store);
  return store.list();
}

/** Without these, every host would seem to be unread. */
const isBlind = ({ gaps }: FirmwareView) => gaps.has("hosts") || gaps.has("firmwareComponents");

export const firmwareOn = (view: FirmwareView, { firmware }: HostView) =>
  (isBlind(view) ? [] : firmwareRollouts(view)).flatMap((rollout) => {
    const progress = rollout.get(firmware.key);
    return progress ? { rollout, progress } : [];
  });

const STATES = {
  Deleting: "deleting",
  Invalid: "stopped",
  Stopped: "stopped",
  Paused: "paused",
  Overdue: "blocked",
  HostsBlocked: "blocked",
  Updating: "progressing",
  Waiting: "waiting",
  Complete: "complete",
  NoHosts: "complete",
} as const satisfies Record<FirmwareSummary["reason"], string>;

export function firmwareProgressOf(view: FirmwareView, rollout: FirmwareRollout) {
  const { key, uid, status, generation, attempt } = rollout.policy;
  const stored = findCondition(status.conditions, "Ready") as FirmwareSummary | undefined;
  const { reason, message } = (isBlind(view) && stored) || summarise(rollout);
  const { hosts = 0, current = 0, updating = 0, failed = 0 } = isBlind(view) ? status : countsOf(view, rollout);
  const counts = {
    total: hosts,
    done: current,
    working: updating,
    failed,
    waiting: hosts - current - updating - failed,
  };
  const isSeen = status.observedGeneration === generation && status.attempt === attempt;
  const progress = {
    kind: FIRMWARE_POLICIES.kind as "FirmwarePolicy",
    name: key,
    uid,
    state: isSeen ? STATES[reason] : ("pending" as const),
    // The counts say the rest.
    message: isSeen
      ? message.replace(/^\d+ of \d+ hosts run every version(\. )?/, "")
      : "The operator has not seen the last change yet",
    ...counts,
  };
  const claims = isBlind(view) ? [] : rollout.in("updating").flatMap((host) => ownClaimOf(host) ?? []);
  return withStandstill(progress, claims, (claim) => standstillOf(view, claim));
}

function isAtWork(view: FirmwareView, host: FirmwareProgress): boolean {
  const claim = ownClaimOf(host);
  return !host.onlyWaits && !(claim && standstillOf(view, claim));
}

const countsOf = (view: FirmwareView, rollout: FirmwareRollout) => ({
  hosts: rollout.size,
  current: rollout.count("current"),
  updating: rollout.in("updating").filter((host) => isAtWork(view, host)).length,
  failed: rollout.count("failed"),
});

/** The host that holds the rollout up the most, by the name that `why` knows it by. */
export function hostToAskAbout(view: FirmwareView, uid: string): string | undefined {
  const rollout = isBlind(view) ? undefined : firmwareRollouts(view).find(({ policy }) => policy.uid === uid);
  const groups = ["failed", "updating", "stuck", "blocked", "waiting"] as const;
  const [first] = groups.flatMap((group) => rollout?.firstIn(group) ?? []);
  return first && view.hosts.get(first.host.key)?.node;
}

/** What its claim does not say of a node already. */
export function underFirmwarePolicies(view: FirmwareView, host: HostView) {
  return (host.isBound ? firmwareOn(view, host) : []).flatMap(({ rollout, progress }) => {
    const state = nodeStateOf(progress);
    const halt = progress.state === "waiting" ? haltOf(rollout)?.toLowerCase() : undefined;
    return state ? { state, detail: `${rollout.policy.name}${halt ? ` is ${halt}` : ""}: ${progress.message}` } : [];
  });
}

function nodeStateOf({
  state,
  stage,
  needsPerson,
}: FirmwareProgress): "failed" | "blocked" | "working" | "waiting" | undefined {
  if (state === "current") return undefined;
  if (state === "failed") return "failed";
  if (needsPerson) return "blocked";
  return stage === "flashing" ? "working" : "waiting";
}
