import { findCondition } from "../../kube/api/conditions.ts";
import { customResourceDefinition, DEFINITIONS } from "../../kube/api/custom-kind.ts";
import { isSameJson } from "../../kube/api/equal.ts";
import { listed } from "../../kube/api/listed.ts";
import { type FieldSchema, lackingFields } from "../../operator/lacking-fields.ts";
import { orOk, type Installation, problem, REAPPLY, type CheckResult } from "./check.ts";

const MAX_FIELDS_NAMED = 5;

/** What only the CRD of another tool has, or has otherwise. */
type StoredSpec = {
  conversion?: { strategy?: string };
  versions: { name: string | undefined; schema?: { openAPIV3Schema?: FieldSchema } }[];
};

const NO_CONVERSION = JSON.stringify({ spec: { conversion: { strategy: "None", webhook: null } } });

export async function checkCrds({ client, settings }: Installation): Promise<CheckResult[]> {
  const definitions = settings.modules.flatMap((module) => module.kinds).map(customResourceDefinition);
  const found: CheckResult[] = [];
  for (const { metadata, spec } of definitions) {
    const stored = await client.find(DEFINITIONS, metadata);
    const fault = (text: string, fix = REAPPLY) => found.push(problem(`${metadata.name} ${text}`, fix));
    const storedSpec: StoredSpec | undefined = stored?.spec;
    if (!stored) fault("is missing");
    else if (stored.metadata.deletionTimestamp) fault("is being deleted", `once it is gone, ${REAPPLY}`);
    else if (findCondition(stored.status?.conditions, "Established")?.status !== "True") fault("is not served");
    else if (!spec.versions.every((ours) => stored.spec.versions.some((theirs) => isSameVersion(ours, theirs)))) {
      fault(`has another schema, so the API server ${droppedUnder(stored.spec, spec)}`);
    }
    // No chart removes a field that it does not state.
    if (storedSpec?.conversion?.strategy === "Webhook") {
      const fix = `kubectl patch crd ${metadata.name} --type=merge --patch='${NO_CONVERSION}'`;
      fault("has a conversion webhook, which Slipway does not serve", fix);
    }
  }
  return orOk(found, `${definitions.length} are served, with this version's schemas`);
}

/** Kubernetes 1.30 drops `selectableFields`, which only make reading quicker. */
const isSameVersion = (...[ours, theirs]: object[]) =>
  isSameJson({ ...ours, selectableFields: [] }, { ...theirs, selectableFields: [] });

function droppedUnder(stored: StoredSpec, { versions: [ours] }: StoredSpec): string {
  const theirs = stored.versions.find(({ name }) => name === ours?.name)?.schema?.openAPIV3Schema;
  const paths = theirs ? [...lackingFields(ours?.schema?.openAPIV3Schema, theirs)].map((path) => path.join(".")) : [];
  return paths.length > 0 ? `drops ${listed(paths, MAX_FIELDS_NAMED)}` : "may drop fields that the operator writes";
}
