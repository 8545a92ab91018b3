import { afterAll } from "vitest";
import { type CustomKind, customResourceDefinition } from "../../src/kube/api/custom-kind.ts";
import type { KubeObject } from "../../src/kube/api/objects.ts";
import { runChild } from "../../src/sandbox/child.ts";
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from "../../src/sandbox/control-plane.ts";
import { applyObjects, createNamespace } from "../../src/sandbox/install.ts";
import { StandInFleet, type StandInFleetOptions } from "../../src/sandbox/nodes/fleet.ts";
import { SimulatedRuntime } from "../../src/sandbox/nodes/simulated-runtime.ts";
import { findPrograms } from "../../src/sandbox/programs.ts";

export type ClusterOptions = ControlPlaneOptions & {
  /** Made beside `default`, each ready for pods. */
  namespaces?: readonly string[];
  /** Their CRDs are installed. */
  kinds?: readonly CustomKind[];
  /** Applied last. */
  objects?: readonly KubeObject[];
};

/** As on OpenShift: changing an object's owners takes the right to delete it. */
export const GUARDED_OWNERS = { apiServerFlags: ["--enable-admission-plugins=OwnerReferencesPermissionEnforcement"] };

/**
 * One control plane for all tests of a file, stopped after the last. At the top of the file:
 *
 *     const cluster = await useCluster({ kinds: [CLAIMS], namespaces: ["skyhook"] });
 */
export async function useCluster(options: ClusterOptions = {}): Promise<ControlPlane> {
  const { namespaces = [], kinds = [], objects = [] } = options;
  const cluster = await startControlPlane({ roomyHeap: true, ...options });
  afterAll(() => cluster.stop());
  for (const name of ["default", ...namespaces]) await createNamespace(cluster.client, name);
  await applyObjects(cluster.client, [...kinds.map(customResourceDefinition), ...objects]);
  return cluster;
}

/** Such as 34. The tests also run on the oldest Kubernetes that is supported. */
export const minorVersionOf = async ({ client }: ControlPlane): Promise<number> =>
  Number.parseInt(JSON.parse(await client.transport.text({ method: "GET", path: "/version" })).minor, 10);

/** Runs the real kubectl, as the administrator or as another identity of the cluster. */
export async function kubectl({ kubeconfig }: { kubeconfig: string }, ...args: string[]) {
  const programs = await findPrograms(["kubectl"]);
  return runChild([programs.kubectl, `--kubeconfig=${kubeconfig}`, `--cache-dir=${kubeconfig}.cache`, ...args]);
}

/**
 * Stand-in nodes with simulated pods, stopped after the file's last test. At the top of the file:
 *
 *     const fleet = useFleet(cluster);
 *
 * and in a test:
 *
 *     await fleet.add("a", { name: "b", labels: { rack: "r1" } });
 *     const fault = fleet.runtime.script({ node: "a", stage: "config" }, "fail");
 *     fault.release();
 *     expect(fleet.reboots).toMatchObject([{ node: "a", cordoned: true, workloads: [] }]);
 */
export function useFleet(cluster: ControlPlane, options?: StandInFleetOptions): StandInFleet<SimulatedRuntime> {
  const fleet = new StandInFleet(cluster.connection, new SimulatedRuntime(), options);
  afterAll(() => fleet.stop());
  return fleet;
}

/** For `afterEach`, in a file whose tests each want their own nodes: no nodes, pods, scripts or records are left. */
export async function clearFleet(fleet: StandInFleet<SimulatedRuntime>): Promise<void> {
  await fleet.remove(...fleet.names);
  fleet.runtime.releaseAll();
  fleet.runs.length = 0;
  fleet.reboots.length = 0;
}
