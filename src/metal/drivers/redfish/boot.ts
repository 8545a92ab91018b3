import { BmcError } from "../bmc-error.ts";
import type { BootSource } from "../bmc-port.ts";
import { setDellFirstBoot } from "./dell.ts";
import { at, linkAt, stringAt, stringsAt } from "../json-fields.ts";
import { isRefusal } from "./refusal.ts";
import type { Resource, Visit } from "./visit.ts";

const TARGETS = { pxe: "Pxe", cd: "Cd", disk: "Hdd", http: "UefiHttp" };
/** Supermicro's virtual CD is `UsbCd`, except on these models, which list that target too. */
const PLAIN_CD_MODELS = /^ARS-111GL-NHR/i;

type Override = Record<string, string>;

export async function setBoot(visit: Visit, system: Resource, source: BootSource): Promise<void> {
  const override = overrideFor(system, source);
  const places = await placesOfOverride(visit, system);
  try {
    await write(visit, places, override);
  } catch (error) {
    // Not every BMC that lacks Continuous says so beforehand.
    if (!isRefusal(error, 400) || error.kind === "busy" || override.BootSourceOverrideEnabled === "Once") throw error;
    await write(visit, places, { ...override, BootSourceOverrideEnabled: "Once" });
  }
  await setDellFirstBoot(visit, system, source);
}

function overrideFor({ body }: Resource, source: BootSource): Override {
  const targets = stringsAt(body, "Boot", "BootSourceOverrideTarget@Redfish.AllowableValues");
  const isUsbCd =
    source.device === "cd" && targets.includes("UsbCd") && !PLAIN_CD_MODELS.test(stringAt(body, "Model") ?? "");
  const target = isUsbCd ? "UsbCd" : TARGETS[source.device];
  if (targets.length > 0 && !targets.includes(target)) {
    throw new BmcError("unsupported", `the BMC cannot boot from ${target}, only from ${targets.join(", ")}`);
  }
  const durations = stringsAt(body, "Boot", "BootSourceOverrideEnabled@Redfish.AllowableValues");
  const lasts = source.persistent && (durations.length === 0 || durations.includes("Continuous"));
  const mode = source.mode === "legacy" ? "Legacy" : source.mode;
  const presentMode = at(body, "Boot", "BootSourceOverrideMode");
  return {
    BootSourceOverrideTarget: target,
    BootSourceOverrideEnabled: lasts ? "Continuous" : "Once",
    // A machine with only one mode may lack the field, or refuse to have it written.
    ...(mode && presentMode !== undefined && presentMode !== mode && { BootSourceOverrideMode: mode }),
    ...(source.device === "http" && { HttpBootUri: source.url }),
  };
}

/** The system and its settings object, the likelier to take the override first. */
async function placesOfOverride(visit: Visit, system: Resource): Promise<Resource[]> {
  const link = linkAt(system.body, "@Redfish.Settings", "SettingsObject");
  const settings = link
    ? await visit.get(link).catch((error: unknown) => {
        if (!isRefusal(error, 404)) throw error;
      })
    : undefined;
  if (!settings) return [system];
  return at(settings.body, "Boot", "BootSourceOverrideTarget") === undefined ? [system, settings] : [settings, system];
}

async function write(visit: Visit, places: Resource[], override: Override): Promise<void> {
  const holds = ({ body }: Resource) =>
    Object.entries(override).every(([key, value]) => at(body, "Boot", key) === value);
  if (places.every(holds)) return;
  const secrets = override.HttpBootUri ? [override.HttpBootUri] : [];
  const refusals = [];
  for (const place of places) {
    try {
      await visit.patch(place, { Boot: override }, { until: "accepted", secrets });
      return;
    } catch (error) {
      if (!isRefusal(error, 400, 405) || error.kind === "busy") throw error;
      refusals.push(error);
    }
  }
  throw refusals[0];
}

export async function readSecureBoot(visit: Visit, system: Resource): Promise<Resource | undefined> {
  const link = linkAt(system.body, "SecureBoot");
  if (!link) return undefined;
  return visit.get(link).catch((error: unknown) => {
    if (!isRefusal(error, 404)) throw error;
    return undefined;
  });
}

export async function setSecureBoot(visit: Visit, system: Resource, enabled: boolean): Promise<void> {
  const resource = await readSecureBoot(visit, system);
  if ((resource?.body.SecureBootEnable === true) === enabled) return;
  if (!resource) throw new BmcError("unsupported", "the BMC does not offer secure boot");
  await visit.patch(resource, { SecureBootEnable: enabled }, { until: "accepted" });
}
