import { CONFIG_MAPS, SECRETS } from "../../kube/api/objects.ts";
import { describeError } from "../../kube/errors.ts";
import { parseDownloadParams } from "../plan/download-params.ts";
import { parseRegistries } from "../plan/registries.ts";
import { type Deps, InputProblem, type Mirror, textOf } from "./deps.ts";

async function readMap({ client, namespace }: Deps, field: string, name: string): Promise<Record<string, string>> {
  const map = await client.find(CONFIG_MAPS, { namespace, name });
  if (!map) throw new InputProblem(`spec.${field}: there is no ConfigMap ${name} in namespace ${namespace}`);
  return Object.fromEntries(Object.entries(map.data ?? {}).map(([key, text]) => [key, text.replace(/^\uFEFF/, "")]));
}

export async function readMirror(deps: Deps, name: string | undefined): Promise<Mirror | undefined> {
  if (!name) return undefined;
  const { "registries.conf": conf, "ca-bundle.crt": ca } = await readMap(deps, "mirrorRegistryRef", name);
  const where = `spec.mirrorRegistryRef: ConfigMap ${name}`;
  if (conf === undefined) throw new InputProblem(`${where} has no key registries.conf`);
  try {
    return { conf, ca, registries: parseRegistries(conf) };
  } catch (error) {
    throw new InputProblem(`${where}, registries.conf: ${describeError(error)}`);
  }
}

export async function readDownloadAuthorities(deps: Deps, name: string | undefined): Promise<string[]> {
  if (!name) return [];
  const texts = Object.values(await readMap(deps, "OSImageCACertRef", name));
  if (texts.some((text) => text.includes("-----BEGIN CERTIFICATE-----"))) return texts;
  throw new InputProblem(`spec.OSImageCACertRef: ConfigMap ${name} holds no PEM certificate`);
}

export async function readDownloadParams({ client, namespace }: Deps, name: string | undefined) {
  if (!name) return undefined;
  const secret = await client.find(SECRETS, { namespace, name });
  try {
    if (!secret) throw new Error(`it is not in namespace ${namespace}`);
    return parseDownloadParams(
      Object.fromEntries(Object.entries(secret.data ?? {}).map(([key, data]) => [key, textOf(data)])),
    );
  } catch (error) {
    throw new InputProblem(`spec.OSImageAdditionalParamsRef: Secret ${name}: ${describeError(error)}`);
  }
}
