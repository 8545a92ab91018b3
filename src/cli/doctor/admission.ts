import type { Webhook, WebhookConfiguration } from "../../kube/admission/webhook.ts";
import { PODS } from "../../kube/api/objects.ts";
import { ApiError } from "../../kube/errors.ts";
import { configurationsOf, POD_SECURITY_LABEL, webhooksOf } from "../../operator/install.ts";
import { ok, orOk, type Installation, problem, REAPPLY, runsOutside, type CheckResult, warning } from "./check.ts";

const PROBE_METADATA = { generateName: "slipway-doctor-" };
const DRY_RUN = { dryRun: true };

const POLICY_PLURALS: Record<string, string> = {
  ValidatingAdmissionPolicy: "validatingadmissionpolicies",
  ValidatingAdmissionPolicyBinding: "validatingadmissionpolicybindings",
};

export async function checkPolicies({ client, wanted }: Installation): Promise<CheckResult[]> {
  const found: CheckResult[] = [];
  for (const { apiVersion = "", kind = "", metadata: { name = "" } = {} } of wanted) {
    const plural = POLICY_PLURALS[kind];
    if (plural && !(await client.find({ apiVersion, kind, plural }, { name }))) {
      found.push(problem(`${kind} ${name} is missing, so its rules are not enforced`, REAPPLY));
    }
  }
  return orOk(found, "the admission policies are in place");
}

/** Trust and the route are tested as one, by making the API server call each webhook in a dry run. */
export async function checkWebhooks(installation: Installation): Promise<CheckResult[]> {
  const { client, namespace, settings } = installation;
  const webhooks = webhooksOf(settings.modules);
  if (webhooks.length === 0) return [];
  const found = await configurationFaults(installation, webhooks);
  if (found.length > 0) return found;
  if (!settings.webhooks && runsOutside(installation)) return [ok("they are off, as no Service leads to the operator")];
  if (!settings.webhooks) return [warning("they are off, so bad objects are stored", "set webhooks.enabled")];

  for (const kind of settings.modules.flatMap((module) => module.kinds)) {
    if (!webhooks.some(({ resource }) => resource === kind)) continue;
    const probe = { metadata: { ...PROBE_METADATA, ...(kind.scope === "Namespaced" && { namespace }) }, spec: {} };
    const error = await client.create(kind, probe, DRY_RUN).then(() => undefined, refusal);
    if (error?.message.includes("failed calling webhook")) return [problem(error.message, routeFix(error.message))];
    // Any answer about the object shows that the API server reaches the webhooks.
    if (error && ![400, 422].includes(error.code) && !error.message.includes("denied the request")) throw error;
  }
  return [ok("the API server reaches and trusts them")];
}

async function configurationFaults({ client, settings }: Installation, webhooks: readonly Webhook[]) {
  const found: CheckResult[] = [];
  for (const { resource, name, webhooks: members } of configurationsOf(webhooks)) {
    const stored = await client.find(resource, { name });
    if (!settings.webhooks && stored) {
      const fix = `kubectl delete ${resource.plural} ${name}`;
      found.push(problem(`${name} is installed, but the operator serves no webhooks`, fix));
    } else if (settings.webhooks && !stored) found.push(problem(`${name} is missing`, REAPPLY));
    else if (stored?.webhooks?.some(({ clientConfig }) => !clientConfig.caBundle)) {
      found.push(problem(`${name} has no caBundle`, "the operator writes it as it starts; read its log"));
    } else if (stored) found.push(...members.flatMap((webhook) => entryFaults(webhook, stored)));
  }
  return found;
}

/** A dry run shows neither of these: it passes if a webhook is not called, or if a best-effort one fails. */
function entryFaults(
  { name, resource, subresource, isBestEffort }: Webhook,
  { metadata, webhooks }: WebhookConfiguration,
) {
  const entry = webhooks?.find((each) => each.name === name);
  if (!entry) return [problem(`${metadata?.name} lacks the webhook ${name}`, REAPPLY)];
  if (!isBestEffort || entry.failurePolicy === "Ignore") return [];
  return [
    problem(
      `${name} fails closed, so no ${subresource ?? resource.kind} can be created while the operator is down`,
      REAPPLY,
    ),
  ];
}

const routeFix = (message: string) =>
  message.includes("x509")
    ? "restart the operator, which writes the caBundle again, and stop any other tool that writes it"
    : "see that a replica is ready, and that the control plane can reach its pod on the webhook port";

/** A dry run meets Pod Security, quotas and any policy engine, whichever the cluster has. */
export async function checkPackagePods({ client, namespace, settings }: Installation): Promise<CheckResult[]> {
  if (!settings.modules.some((module) => module.hasPrivilegedPods)) return [];
  const spec = {
    hostPID: true,
    hostNetwork: true,
    containers: [{ name: "agent", image: settings.packages.agentImage, securityContext: { privileged: true } }],
    volumes: [{ name: "root", hostPath: { path: "/" } }],
  };
  const error = await client
    .create(PODS, { metadata: { ...PROBE_METADATA, namespace }, spec }, DRY_RUN)
    .then(() => undefined, refusal);
  if (!error) return [ok(`the namespace ${namespace} admits privileged pods`)];
  if (error.code === 404 || error.message.includes("cannot create resource")) throw error;
  const fix = error.message.includes("violates PodSecurity")
    ? `kubectl label --overwrite namespace ${namespace} ${POD_SECURITY_LABEL}=privileged`
    : `exempt the namespace ${namespace} from that rule`;
  return [problem(error.message, fix)];
}

function refusal(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  throw error;
}
