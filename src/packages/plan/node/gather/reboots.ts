import type { NodeView } from "../../../../kube/api/node-view.ts";
import { ERASED_BOOT_ANNOTATION } from "../../../../maintenance/api/marks.ts";
import { RECORD_KEY_START } from "../../../api/keys.ts";
import { parseNodeRecord } from "../../../api/node-record.ts";
import { isInterruptStage } from "../../../api/node-state.ts";
import type { RolloutFacts } from "../../spec/skyhook-rollout.ts";
import { isOpen } from "../stages/stage-table.ts";
import type { StoredAnnotations } from "./stored-annotations.ts";

/** Whether the next change of boot id is our own doing. An interrupt that NodeWright began may well be a reboot. */
export function expectsReboot({ state, record }: StoredAnnotations): boolean {
  if (!record) return Object.values(state).some((entry) => isInterruptStage(entry.stage) && isOpen(entry));
  return Object.values(record.packages).some(
    ({ run }) => run?.interrupt.type === "reboot" && (run.bootId ?? record.bootId) === record.bootId,
  );
}

/** The boot in which we, or NodeWright before us, last saw the node. */
export function lastBootId(
  { inherited, rollout }: RolloutFacts,
  node: NodeView,
  { record, keys }: StoredAnnotations,
): string | undefined {
  if (record) return record.bootId;
  const isOutdated = inherited.isFromSkyhook && keys.domain === rollout.allKeys.current.domain;
  return !isOutdated && Object.hasOwn(inherited.bootIds, node.name) ? inherited.bootIds[node.name] : undefined;
}

export function hasRebooted(facts: RolloutFacts, node: NodeView, stored: StoredAnnotations): boolean {
  const last = lastBootId(facts, node, stored);
  return Boolean(last && node.bootId) && last !== node.bootId && Object.keys(stored.state).length > 0;
}

/** The node's state describes a system that has since been erased. */
export const wasErased = ({ annotations }: NodeView, { record }: StoredAnnotations): boolean =>
  record !== undefined && record.bootId === annotations[ERASED_BOOT_ANNOTATION];

/** It has booted a new system, and still has the mark of the one that was erased. */
export const isReinstalled = ({ annotations, bootId }: NodeView): boolean =>
  bootId !== "" && (annotations[ERASED_BOOT_ANNOTATION] ?? bootId) !== bootId;

const rebootRunsOn = ({ annotations }: NodeView) =>
  Object.entries(annotations)
    .filter(([key]) => key.startsWith(RECORD_KEY_START))
    .flatMap(([, text]) => Object.values(parseNodeRecord(text).value?.packages ?? {}))
    .flatMap(({ run }) => (run?.interrupt.type === "reboot" ? run : []));

/** A package's reboot has been ordered, and the node has not shown a new boot since. */
export const isRebooting = (node: NodeView): boolean =>
  rebootRunsOn(node).some(({ bootId = node.bootId }) => bootId === node.bootId);

/** A package's reboot has been ordered, and the operator has not seen the node come back Ready. */
export const hasOpenReboot = (node: NodeView): boolean => rebootRunsOn(node).length > 0;
