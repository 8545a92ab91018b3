import type { Deployment } from "kubernetes-types/apps/v1.js";
import { PODS, VERSION_LABEL } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { sleep, systemClock } from "../../kube/clock.ts";
import { VERSION } from "../../operator/deployment.ts";
import { installObjects, OPERATOR_NAME } from "../../operator/install.ts";
import { RUNS_OUTSIDE_ANNOTATION } from "../../operator/names.ts";
import { readSettings } from "../../operator/settings.ts";
import { type Child, lastLines, startChild } from "../../sandbox/child.ts";
import type { ControlPlane } from "../../sandbox/control-plane.ts";
import { applyObjects } from "../../sandbox/install.ts";
import { installedFile } from "../../system/installed-file.ts";
import type { StandInFleet } from "../../sandbox/nodes/fleet.ts";
import { waitUntil } from "../../sandbox/wait.ts";
import { formatFileFault, isRollout, type Manifest } from "../manifests/manifest.ts";
import { placeFault } from "./input.ts";

export const DEMO_NAMESPACE = "skyhook";

/** It opens no port, and takes nothing from the user's environment, where KUBECONFIG may name a real cluster. */
const OPERATOR_ENV = {
  NAMESPACE: DEMO_NAMESPACE,
  ENABLE_WEBHOOKS: "false",
  PROBE_PORT: "0",
  METRICS_PORT: "0",
  LOG_LEVEL: "info",
  LOG_ENCODER: "console",
};

/** `doctor` and `version` learn of an operator from its Deployment. */
function recordOfOperator(): Deployment {
  const labels = { app: OPERATOR_NAME };
  const env = Object.entries(OPERATOR_ENV).map(([name, value]) => ({ name, value }));
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: {
      namespace: DEMO_NAMESPACE,
      name: OPERATOR_NAME,
      labels: { ...labels, [VERSION_LABEL]: VERSION },
      annotations: { [RUNS_OUTSIDE_ANNOTATION]: "true" },
    },
    spec: {
      replicas: 0,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "operator", image: OPERATOR_NAME, env }] } },
    },
  };
}

/** Runs `slipway operator` with only the permissions that it is installed with. */
export async function startOperator(plane: ControlPlane): Promise<Child> {
  const { modules, namespace } = readSettings(OPERATOR_ENV);
  await applyObjects(plane.client, [...installObjects(modules, namespace), recordOfOperator()]);
  const { kubeconfig } = await plane.asServiceAccount(namespace, OPERATOR_NAME);
  const command = [process.execPath, installedFile("dist/slipway.js"), "operator"];
  return startChild(command, { env: { ...OPERATOR_ENV, KUBECONFIG: kubeconfig } });
}

export async function untilStarted(operator: Child, signal: AbortSignal): Promise<void> {
  const started = () => {
    if (!operator.running) throw new Error(`the operator did not start: ${lastLines(operator.output(), 3)}`);
    return operator.output().includes("controllers started");
  };
  await waitUntil("the operator", started, signal);
}

/** Rollouts go last, so that none starts before its budget or policy exists. */
export async function applyManifests(client: KubeClient, manifests: readonly Manifest[]): Promise<void> {
  for (const manifest of manifests.toSorted((a, b) => Number(isRollout(a)) - Number(isRollout(b)))) {
    await applyObjects(client, [manifest.object]).catch((cause: unknown) => {
      throw new Error(formatFileFault(placeFault(manifest, { path: [], message: "the cluster refused it" })), {
        cause,
      });
    });
  }
}

/**
 * Gives the drains something to evict: a pod a node, each made again as a controller would. Each waits for its own
 * node, so that all nodes cost the same and a rollout takes them in the order that the tutorial shows.
 */
export async function keepWorkloads(client: KubeClient, fleet: StandInFleet, signal: AbortSignal): Promise<void> {
  const wanted = fleet.names.map((node, index) => ({ node, name: `inference-${index + 1}` }));
  const containers = [{ name: "server", image: "example.com/inference:1" }];
  while (!signal.aborted) {
    const present = ["", ...fleet.names].flatMap((node) => fleet.podsOn(node)).map(({ metadata }) => metadata.name);
    for (const { node, name } of wanted.filter((pod) => !present.includes(pod.name))) {
      const metadata = { namespace: "default", name, labels: { app: "inference" } };
      const spec = { containers, nodeSelector: { "kubernetes.io/hostname": node } };
      // The cache may lag behind a pod that was just made. Any other failure is tried again too.
      await client.create(PODS, { metadata, spec }, { signal }).catch(() => {});
    }
    await sleep(systemClock, 200, signal);
  }
}
