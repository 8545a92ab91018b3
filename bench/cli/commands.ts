// The commands that read hosts are in firmware-versions.ts, whose fleet has them.
import { installedFile } from "../../src/system/installed-file.ts";
import { nodeName, SKYHOOK_NAME } from "../support/objects.ts";

/** The ratios are targets at this size, where starting is most of the cost. */
export const SMALL_FLEET = 40;
/** It waits for the rollout. */
export const LATE_NODE = nodeName(SMALL_FLEET - 1);

/** `says` is part of a right answer. `like` is the kubectl command to compare with, and `under` the ratio to beat. */
export const COMMANDS: { line: string; says: string; like?: string; under?: number }[] = [
  { line: "claims", says: "replace a fan", like: "get maintenanceclaims", under: 3 },
  { line: `node list --skyhook ${SKYHOOK_NAME}`, says: LATE_NODE, like: "get nodes", under: 3 },
  { line: "__complete why gpu-", says: LATE_NODE, like: "get nodes", under: 3 },
  { line: "status", says: SKYHOOK_NAME, like: "get nodes", under: 4 },
  { line: `why ${LATE_NODE}`, says: "What to do", like: "get nodes", under: 4 },
  { line: `why ${nodeName(0)}`, says: "replace a fan" },
  { line: `why ${SKYHOOK_NAME}`, says: "gpu-" },
  { line: "node status", says: "gpu-" },
  { line: `node status ${nodeName(0)}`, says: nodeName(0) },
  { line: `package status driver --skyhook ${SKYHOOK_NAME}`, says: "gpu-" },
  // It ends once it has read the cluster and judged every rollout.
  { line: "wait absent", says: "there is no NodeWright" },
  { line: `revisions ${SKYHOOK_NAME}`, says: "driver" },
  { line: `plan -f ${installedFile("examples/kernel-args.yaml")}`, says: "kernel-args" },
  { line: `rollback ${SKYHOOK_NAME} --dry-run`, says: "Back to revision 1" },
  { line: `package logs driver --skyhook ${SKYHOOK_NAME}`, says: "has not started" },
  { line: `package logs driver --skyhook ${SKYHOOK_NAME} --node ${nodeName(0)}`, says: "has not started" },
  { line: `claims ${nodeName(0)}`, says: "replace a fan" },
  { line: "history", says: "replace a fan" },
  { line: `history ${nodeName(0)}`, says: "replace a fan" },
  { line: `hold ${LATE_NODE} --reason bench --dry-run`, says: LATE_NODE },
  { line: `release ${nodeName(0)} --dry-run`, says: nodeName(0) },
  { line: `retest ${nodeName(0)} --dry-run`, says: "is still claimed" },
  { line: `promote ${SKYHOOK_NAME} --dry-run`, says: "nothing to promote" },
  { line: `deployment-policy reset ${SKYHOOK_NAME} --dry-run`, says: "batch state" },
  { line: `update-state ${SKYHOOK_NAME} driver 1.0.0 apply complete --dry-run`, says: "dry run" },
  { line: `pause ${SKYHOOK_NAME} --dry-run`, says: SKYHOOK_NAME },
  { line: `node ignore ${LATE_NODE} --dry-run`, says: LATE_NODE },
  { line: `reset ${SKYHOOK_NAME} --dry-run`, says: "dry run" },
  { line: `node reset ${nodeName(2)} --skyhook ${SKYHOOK_NAME} --dry-run`, says: nodeName(2) },
  { line: `package rerun tuning --skyhook ${SKYHOOK_NAME} --node ${nodeName(2)} --dry-run`, says: nodeName(2) },
  { line: `maintain ${LATE_NODE} --reason bench --dry-run -- true`, says: LATE_NODE },
  { line: `retire ${LATE_NODE} --reason bench --dry-run`, says: "would touch no host" },
  { line: `network show ${LATE_NODE}`, says: "eth1" },
  {
    line: `network diff -f ${installedFile("examples/network/bridge-on-default-nic.yaml")}`,
    says: ", 0 would refuse it",
  },
  { line: "repairs", says: "No node is sick" },
  { line: "discovered", says: "No " },
  { line: "report", says: "gpu" },
  { line: "interop cleanup --dry-run", says: "no node has a label" },
  { line: "takeover-values", says: "one of NodeWright" },
  { line: "doctor", says: "operator" },
  { line: "version", says: "Operator Version" },
  { line: "--help", says: "Usage" },
];
