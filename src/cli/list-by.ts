// For a command about a few objects, which must not cost a list of the fleet.
import { isDnsSubdomain } from "../kube/api/names.ts";
import type { KubeObject, Resource, Stored } from "../kube/api/objects.ts";
import type { KubeClient, Scope } from "../kube/client.ts";

/** Up to here, a request for each name is quicker than a list of a large fleet. */
const FEW_NAMES = 10;

export const areFew = (names: readonly string[]): boolean =>
  names.length > 0 && names.length <= FEW_NAMES && names.every(isDnsSubdomain);

/** Those with one of these values in the field. Fails with 400 if the server cannot select by it. */
export async function listBy<T extends KubeObject>(
  client: KubeClient,
  resource: Resource<T>,
  field: string,
  values: readonly string[],
  scope: Omit<Scope, "fieldSelector"> = {},
): Promise<Stored<T>[]> {
  const lists = [...new Set(values)].map((value) =>
    client.list(resource, { ...scope, fieldSelector: `${field}=${value}` }),
  );
  return (await Promise.all(lists)).flat();
}
