// The Secrets that go onto a machine. They are read when they are needed, and never cached or quoted.
import { parseDocument } from "yaml";
import { SECRETS } from "../../kube/api/objects.ts";
import { isRecord } from "../../kube/api/record.ts";
import type { KubeClient } from "../../kube/client.ts";
import type { StoredHost } from "../api/host.ts";
import type { ConfigDrive } from "./provisioner.ts";

/** A Secret is missing, or does not hold what it should. The message names it. */
export class SecretProblem extends Error {}

type Source = { client: KubeClient; namespace: string | undefined; signal?: AbortSignal | undefined };

async function readKey({ client, namespace, signal }: Source, name: string, keys: string[], role: string) {
  const secret = await client.find(SECRETS, { namespace, name }, { signal });
  if (!secret) throw new SecretProblem(`the Secret ${name} of ${role} does not exist`);
  const value = keys.map((key) => secret.data?.[key]).find((found) => found !== undefined);
  return {
    version: secret.metadata.resourceVersion,
    value: value === undefined ? undefined : Buffer.from(value, "base64"),
  };
}

async function requireKey(source: Source, name: string, keys: string[], role: string): Promise<Buffer> {
  const { value } = await readKey(source, name, keys, role);
  if (!value) throw new SecretProblem(`the Secret ${name} of ${role} needs the key ${keys.join(" or ")}`);
  return value;
}

function mappingOf(bytes: Buffer | undefined, name: string, role: string): Record<string, unknown> | undefined {
  const refuse = (fault: string) => new SecretProblem(`the Secret ${name} of ${role} ${fault}`);
  const document = parseDocument(new TextDecoder().decode(bytes), { logLevel: "silent" });
  const [error] = document.errors;
  if (error) throw refuse(`is neither YAML nor JSON, at line ${error.linePos?.[0].line ?? 1}`);
  let value: unknown;
  try {
    value = document.toJS();
  } catch {
    throw refuse("has aliases that cannot be resolved");
  }
  if (value !== null && !isRecord(value)) throw refuse("must hold a mapping");
  return value ?? undefined;
}

export async function readNetworkData(source: Source, name: string, role: string) {
  const { value, version } = await readKey(source, name, ["networkData", "value"], role);
  return { version, networkData: mappingOf(value, name, role) };
}

export async function readConfigDrive(
  client: KubeClient,
  host: StoredHost,
  signal?: AbortSignal,
): Promise<ConfigDrive> {
  const { name, namespace, uid } = host.metadata;
  const { userData, metaData, networkData, preprovisioningNetworkDataName } = host.spec;
  const source = { client, namespace, signal };
  const read = (secret: string, key: string) => requireKey(source, secret, [key, "value"], `spec.${key}`);
  const networkName = networkData?.name || preprovisioningNetworkDataName;
  const networkRole = networkData?.name ? "spec.networkData" : "spec.preprovisioningNetworkDataName";
  const names = { "metal3-name": name, name, "local-hostname": name, local_hostname: name };
  const given = metaData?.name ? mappingOf(await read(metaData.name, "metaData"), metaData.name, "spec.metaData") : {};
  return {
    metaData: { uuid: uid, "metal3-namespace": namespace, ...names, ...given },
    networkData: networkName ? (await readNetworkData(source, networkName, networkRole)).networkData : undefined,
    userData: userData?.name ? await read(userData.name, "userData") : undefined,
  };
}

export async function readPullSecret(
  client: KubeClient,
  host: StoredHost,
  signal?: AbortSignal,
): Promise<string | undefined> {
  const { url = "", ociAuthSecretName: name } = host.status?.job?.image ?? host.spec.image ?? {};
  if (!name || !/^oci:/i.test(url)) return undefined;
  const source = { client, namespace: host.metadata.namespace, signal };
  return String(await requireKey(source, name, [".dockerconfigjson"], "spec.image.ociAuthSecretName"));
}
