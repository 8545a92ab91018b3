import type { Bundle } from "../api/bundle.ts";

/** The newest bundle that this cluster has taken. */
export type Accepted = { readonly serial: number; readonly digest: string };

/** Why a bundle with a good signature must be refused all the same. */
export function refusalOf(
  bundle: Bundle,
  accepted: Accepted | undefined,
  cluster: string | undefined,
  nowMs: number,
): string | undefined {
  const { serial, digest, clusters, expiresAt } = bundle;
  if (clusters && (cluster === undefined || !clusters.includes(cluster))) return "it is meant for other clusters";
  if (expiresAt && Date.parse(expiresAt) <= nowMs) return `it expired at ${expiresAt}`;
  if (!accepted || serial > accepted.serial) return undefined;
  if (serial < accepted.serial) return `its serial ${serial} is older than ${accepted.serial}, which was accepted`;
  return digest === accepted.digest ? undefined : `another bundle with the serial ${serial} was accepted`;
}
