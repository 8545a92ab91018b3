import type { Pod } from "kubernetes-types/core/v1.js";
import semver from "semver";
import { PODS, VERSION_LABEL } from "../../kube/api/objects.ts";
import { LEASES } from "../../kube/election.ts";
import { OLDEST_KUBERNETES, VERSION } from "../../operator/deployment.ts";
import { LEASE_NAME, OPERATOR_NAME } from "../../operator/install.ts";
import { ok, orOk, type Installation, problem, runsOutside, type CheckResult, warning } from "./check.ts";

export async function checkKubernetes({ client }: Installation): Promise<CheckResult[]> {
  const { gitVersion } = JSON.parse(await client.transport.text({ method: "GET", path: "/version" }));
  // A vendor's suffix would count as a prerelease.
  return semver.gte(semver.coerce(gitVersion) ?? "0.0.0", OLDEST_KUBERNETES)
    ? [ok(gitVersion)]
    : [problem(`${gitVersion} has no admission policies`, `upgrade the cluster to ${OLDEST_KUBERNETES} or later`)];
}

export async function checkOperator(installation: Installation): Promise<CheckResult[]> {
  const { client, namespace, deployment } = installation;
  const pods = await client.list(PODS, { namespace, labelSelector: `app.kubernetes.io/name=${OPERATOR_NAME}` });
  if (!deployment) {
    const fix = "install it as docs/how-to/install.md shows, or name its namespace with --namespace";
    return [problem(`the namespace ${namespace} has no Deployment ${OPERATOR_NAME}`, fix)];
  }
  const [ready, wanted] = [deployment.status?.readyReplicas ?? 0, deployment.spec?.replicas ?? 1];
  const version = deployment.metadata.labels?.[VERSION_LABEL];
  const found: CheckResult[] = [];
  const isOutside = runsOutside(installation);
  if (wanted === 0 && !isOutside) found.push(problem("it is scaled to 0", "scale it up again"));
  else if (ready < wanted) {
    const why = pods.map(obstacleOf).find(Boolean);
    const message = `${ready} of ${wanted} replicas are ready${why ? `; ${why}` : ""}`;
    found.push((ready > 0 ? warning : problem)(message, `see kubectl -n ${namespace} describe pods, and their logs`));
  }
  if (version !== VERSION) {
    const message = `it is ${version ?? "of no known version"}, and these checks are those of ${VERSION}`;
    found.push(warning(message, "use the slipway command of the operator's version"));
  }
  if (ready > 0 && installation.settings.election) found.push(...(await leaseFaults(installation, pods)));
  const health = isOutside ? "outside the cluster, where it cannot be checked" : `${ready} of ${wanted} replicas ready`;
  return orOk(found, `${version}, ${health}`);
}

function obstacleOf({ metadata, status }: Pod): string | undefined {
  const [container] = status?.containerStatuses ?? [];
  const why = container?.state?.waiting ?? status?.conditions?.find((each) => each.status === "False" && each.message);
  return why && `${metadata?.name}: ${[why.reason, why.message].filter(Boolean).join(": ")}`;
}

async function leaseFaults({ client, namespace }: Installation, pods: readonly Pod[]): Promise<CheckResult[]> {
  const holder = (await client.find(LEASES, { namespace, name: LEASE_NAME }))?.spec?.holderIdentity;
  if (pods.some(({ metadata }) => holder?.startsWith(`${metadata?.name}_`))) return [];
  const message = `no replica leads: the Lease ${LEASE_NAME} is held by ${holder || "nobody"}`;
  return [problem(message, "if this lasts a minute, stop that holder or any rival, or read the replicas' logs")];
}
