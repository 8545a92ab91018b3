import { shortHash } from "../../kube/api/hash.ts";

export const GROUP = "nmstate.io";

export const NODE_LABEL = `${GROUP}/node`;
export const POLICY_LABEL = `${GROUP}/policy`;
/** On a NodeNetworkState: any new value makes the agent read the node at once. */
export const REFRESH_LABEL = `${GROUP}/force-nns-refresh`;
export const WRITTEN_AT_ANNOTATION = `${GROUP}/webhook-mutating-timestamp`;

/** On a policy: `Drain` empties each node before it is changed. */
export const IMPACT_ANNOTATION = "slipway.dev/impact";
/** Keeps a deleted policy until its nodes have undone it. */
export const REVERT_FINALIZER = "slipway.dev/network-revert";

/** The name of the agent's DaemonSet, ServiceAccount and role. */
export const AGENT_NAME = "slipway-network-agent";
export const AGENT_LABELS = { "app.kubernetes.io/name": AGENT_NAME };
export const AGENT_SELECTOR = `app.kubernetes.io/name=${AGENT_NAME}`;
/** In the agent's container: where the host's `/` is, and the file that says that it has started. */
export const HOST_MOUNT = "/host";
export const AGENT_READY_FILE = "/tmp/ready";

/** A text that is too long keeps its start, and ends in a hash of the whole. */
export const fitted = (text: string, maxLength: number): string =>
  text.length <= maxLength ? text : `${text.slice(0, maxLength - 11).replace(/[-.]+$/, "")}-${shortHash(text)}`;

/** A node's name may be longer than a label's value. */
export const nodeLabelValue = (node: string): string => fitted(node, 63);

export const enactmentName = (node: string, policy: string): string => fitted(`${node}.${policy}`, 253);
