import type { ContainerStatus, Pod } from "kubernetes-types/core/v1.js";
import { isLabelValue } from "../../kube/api/names.ts";
import { PODS, type Stored } from "../../kube/api/objects.ts";
import { type KubeClient, pathOf } from "../../kube/client.ts";
import { describeError, hasCode } from "../../kube/errors.ts";
import { DRIFT_CHECK_MODE } from "../../packages/api/drift-check-mode.ts";
import { ROLLOUT_GROUPS, underEither } from "../../packages/api/groups.ts";
import { STAGES } from "../../packages/api/node-state.ts";
import { parsePodMark } from "../../packages/api/pod-mark.ts";
import { oneOf } from "../arguments.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { areFew, listBy } from "../list-by.ts";
import { outputClosed, printFailure, printNote } from "../terminal.ts";
import { hostPrinter, hostsToRead, type LogChoice, printLines } from "./finished-logs.ts";
import { matchNames } from "./nodes.ts";
import { getPackage, getRollout } from "./rollouts.ts";

type LogFlags = Globals & LogChoice & { follow?: boolean };

/** Each followed pod holds a watch and a stream open on the API server. */
const MAX_FOLLOWED_PODS = 50;
const WATCH_SECONDS = 300;

export function printLogs(name: string, flags: LogFlags): Promise<void> {
  return withClient(flags, async (client) => {
    const pods = await findPods(client, name, flags);
    const rollout = pods.length === 0 ? await getRollout(client, flags.skyhook) : undefined;
    // A host keeps the output of a package that has left the spec, which is what one reads after a rollback.
    if (rollout && !flags.node) getPackage(rollout, name);
    if (flags.follow && pods.length > MAX_FOLLOWED_PODS) {
      throw new Error(
        `cannot follow ${pods.length} pods; the limit is ${MAX_FOLLOWED_PODS}, so choose some with --node`,
      );
    }
    if (flags.follow && pods.length > 0) await Promise.all(pods.map((pod) => printPod(client, pod, flags)));
    else if (!(await printByNode(client, name, pods, flags)) && rollout) getPackage(rollout, name);
  });
}

/** On each node, what has finished comes before what is running. Returns whether any host had output. */
async function printByNode(client: KubeClient, name: string, pods: readonly Stored<Pod>[], flags: LogFlags) {
  const hosts = await hostsToRead(client, name, flags, new Set(pods.map(nodeOf)));
  if (pods.length + hosts.length === 0) {
    printNote(
      `No such pod of ${name} is in the namespace ${flags.namespace}. To read finished stages from a host, name it with --node.`,
    );
    return false;
  }
  const printHost = hosts.length > 0 ? await hostPrinter(client, name, flags) : undefined;
  let isKept = false;
  for (const node of [...new Set([...hosts, ...pods.map(nodeOf)])].sort()) {
    const own = pods.filter((pod) => nodeOf(pod) === node);
    if (hosts.includes(node) && (await printHost?.(node, own))) isKept = true;
    for (const pod of own) await printPod(client, pod, flags);
  }
  return isKept;
}

async function findPods(client: KubeClient, name: string, { namespace, skyhook, node, stage }: LogFlags) {
  if (stage !== undefined) oneOf([...STAGES, DRIFT_CHECK_MODE], "stage", stage);
  if (!isLabelValue(skyhook)) return [];
  // A name with a dot is a pattern too, so only all pods can tell whether it is a node's.
  const isPlain = node && areFew(node) && !node.some((each) => each.includes("."));
  // A pod keeps the labels of the kind that it began under.
  const lists = await Promise.all(
    ROLLOUT_GROUPS.map(({ keys }) => {
      const scope = { namespace, labelSelector: `${keys.name}=${skyhook}` };
      return isPlain ? listBy(client, PODS, "spec.nodeName", node, scope) : client.list(PODS, scope);
    }),
  );
  const pods = [...new Map(lists.flat().map((pod) => [pod.metadata.uid, pod])).values()].filter((pod) => {
    const mark = parsePodMark(underEither(pod.metadata.annotations, "package"));
    return mark?.name === name && mark.stage === (stage ?? mark.stage);
  });
  const chosen = node && matchNames(node, new Set(pods.map(nodeOf))).chosen;
  return pods.filter((pod) => chosen?.has(nodeOf(pod)) ?? true).toSorted((a, b) => (nodeOf(a) < nodeOf(b) ? -1 : 1));
}

const nodeOf = (pod: Pod): string => pod.spec?.nodeName ?? "";

/** Every run of an init container, in order. The main container only waits, and has nothing to say. */
async function printPod(client: KubeClient, first: Stored<Pod>, flags: LogFlags): Promise<void> {
  const printed = new Set<string>();
  try {
    for await (const pod of flags.follow ? statesOf(client, first) : [first]) {
      const statuses = pod.status?.initContainerStatuses ?? [];
      for (const { name, restartCount } of statuses.filter(hasRun)) {
        const run = `${name}/${restartCount}`;
        if (!printed.has(run)) await printContainer(client, pod, name, flags);
        printed.add(run);
      }
      if (statuses.at(-1)?.state?.terminated?.exitCode === 0) break;
    }
    if (printed.size === 0) printNote(`The pod on ${nodeOf(first)} has not started: ${waitingReason(first)}`);
  } catch (error) {
    if (outputClosed.aborted) return;
    if (hasCode(error, 404)) printNote(`The pod on ${nodeOf(first)} is gone.`);
    else printFailure(`node/${nodeOf(first)}: ${describeError(error)}`);
  }
}

const hasRun = ({ state, lastState }: ContainerStatus): boolean =>
  Boolean(state?.running ?? state?.terminated ?? lastState?.terminated);

const waitingReason = ({ status }: Pod): string =>
  status?.initContainerStatuses?.[0]?.state?.waiting?.reason ?? status?.phase ?? "Pending";

async function printContainer(client: KubeClient, pod: Stored<Pod>, container: string, { follow, tail }: LogFlags) {
  const query = { container, follow, tailLines: tail < 0 ? undefined : tail };
  const request = { method: "GET", path: pathOf(PODS, pod.metadata, "log"), query, signal: outputClosed } as const;
  for await (const line of client.transport.lines(request, follow ? 0 : 30_000)) {
    printLines(`${nodeOf(pod)}/${container}`, [line]);
  }
}

/** The pod now and after each change, until it is deleted. */
async function* statesOf(client: KubeClient, { metadata }: Stored<Pod>): AsyncGenerator<Stored<Pod>> {
  const scope = {
    namespace: metadata.namespace,
    fieldSelector: `metadata.name=${metadata.name}`,
    signal: outputClosed,
  };
  for (;;) {
    for await (const {
      items,
      metadata: { resourceVersion },
    } of client.pages(PODS, scope)) {
      if (items[0]?.metadata.uid !== metadata.uid) return;
      yield items[0];
      for await (const { type, object } of client.watch(PODS, {
        ...scope,
        resourceVersion,
        timeoutSeconds: WATCH_SECONDS,
      })) {
        if (type === "DELETED") return;
        if (type !== "BOOKMARK") yield object;
      }
    }
  }
}
