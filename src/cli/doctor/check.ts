import type { Deployment } from "kubernetes-types/apps/v1.js";
import type { KubeObject, Stored } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { RUNS_OUTSIDE_ANNOTATION } from "../../operator/names.ts";
import type { Settings } from "../../operator/settings.ts";
import type { FoundOperator } from "../takeover/find-operators.ts";

/** What the checks look at. */
export type Installation = {
  readonly client: KubeClient;
  readonly namespace: string;
  readonly deployment: Stored<Deployment> | undefined;
  /** NodeWright's, in any namespace, running or stopped. */
  readonly old: FoundOperator | undefined;
  /** Those of the Deployment, or the defaults if there is none. */
  readonly settings: Settings;
  /** What an operator with those settings needs. */
  readonly wanted: readonly KubeObject[];
};

/** As in the demo. */
export const runsOutside = ({ deployment }: Installation): boolean =>
  deployment?.spec?.replicas === 0 && deployment.metadata.annotations?.[RUNS_OUTSIDE_ANNOTATION] === "true";

export type CheckResult = {
  result: "ok" | "warning" | "problem" | "unknown";
  message: string;
  fix?: string;
  /** In a finding about a takeover: the rollout's name, and every node, where the message names only the first. */
  rollout?: string;
  nodes?: readonly string[];
};

export const ok = (message: string): CheckResult => ({ result: "ok", message });
export const warning = (message: string, fix: string): CheckResult => ({ result: "warning", message, fix });
export const problem = (message: string, fix: string): CheckResult => ({ result: "problem", message, fix });

/** What was found wrong, or else that all is well. */
export const orOk = (found: CheckResult[], message: string): CheckResult[] =>
  found.length > 0 ? found : [ok(message)];

export const REAPPLY = "run helm upgrade with Slipway's chart, or apply the output of slipway manifests again";

export const AS_ADMINISTRATOR = "run this as an administrator of the cluster";
