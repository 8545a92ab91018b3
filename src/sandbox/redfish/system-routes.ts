import { isRecord } from "../../kube/api/record.ts";
import { type Call, type Json, link, NO_CONTENT, oneOf, Refusal, resource, ROOT, type Route } from "./routes.ts";

const resetTypes = ({ has }: Call) =>
  (["On", "ForceOff", "ForceRestart", "GracefulShutdown"] as const).filter(
    (type) => type === "On" || type === "ForceOff" || !has(`no${type}`),
  );

const bootTargets = ({ has }: Call) => [
  "None",
  "Pxe",
  "Cd",
  "Hdd",
  "UefiHttp",
  ...(has("usbCd") || has("usbCdListedOnly") ? ["UsbCd"] : []),
];
const bootDurations = ({ has }: Call) => ["Disabled", "Once", ...(has("noContinuousBoot") ? [] : ["Continuous"])];

function bootOf(call: Call): Json {
  const { target, enabled, mode, httpUri } = call.system.override;
  return {
    BootSourceOverrideTarget: target,
    BootSourceOverrideEnabled: enabled,
    BootSourceOverrideMode: mode,
    HttpBootUri: httpUri,
    ...(!call.has("sparse") && {
      "BootSourceOverrideTarget@Redfish.AllowableValues": bootTargets(call),
      "BootSourceOverrideEnabled@Redfish.AllowableValues": bootDurations(call),
    }),
  };
}

function patchBoot(call: Call) {
  const { system, body } = call;
  if (!isRecord(body.Boot)) throw new Refusal(400, "PropertyNotWritable", "Only Boot can be changed.");
  const boot = { ...bootOf(call), ...body.Boot };
  system.override = {
    target: oneOf("BootSourceOverrideTarget", boot.BootSourceOverrideTarget, bootTargets(call)),
    enabled: oneOf("BootSourceOverrideEnabled", boot.BootSourceOverrideEnabled, bootDurations(call)),
    mode: oneOf("BootSourceOverrideMode", boot.BootSourceOverrideMode, ["UEFI", "Legacy"]),
    httpUri: typeof boot.HttpBootUri === "string" ? boot.HttpBootUri : null,
  };
  return NO_CONTENT;
}

function resetAction(call: Call, self: string): Json {
  const target = `${ROOT}${self}/Actions/ComputerSystem.Reset`;
  if (call.has("resetActionInfo")) return { target, "@Redfish.ActionInfo": `${ROOT}${self}/ResetActionInfo` };
  return { target, ...(!call.has("sparse") && { "ResetType@Redfish.AllowableValues": resetTypes(call) }) };
}

function describeSystem(call: Call): Json {
  const { system, has } = call;
  const self = `/Systems/${system.id}`;
  const links = (...names: string[]) => Object.fromEntries(names.map((name) => [name, link(`${self}/${name}`)]));
  const managers = [link(`/Managers/${system.id}`)];
  return resource("ComputerSystem.v1_13_0", system.id, {
    SystemType: "Physical",
    Manufacturer: "Slipway",
    Model: has("usbCdListedOnly") ? "ARS-111GL-NHR" : "Emulated Server",
    SerialNumber: system.serialNumber,
    HostName: "",
    BiosVersion: "2.4.1",
    PowerState: system.machine.isOn() ? "On" : "Off",
    Status: { State: "Enabled", Health: system.health },
    ProcessorSummary: { Count: 2, LogicalProcessorCount: 64, Model: "Emulated CPU" },
    MemorySummary: { TotalSystemMemoryGiB: system.memoryGibibytes },
    Boot: bootOf(call),
    ...links("Processors", "Memory", "EthernetInterfaces", "Bios", has("simpleStorage") ? "SimpleStorage" : "Storage"),
    ...(has("mediaOnSystem") && links("VirtualMedia")),
    ...(has("bootInSettings") && { "@Redfish.Settings": { SettingsObject: link(`${self}/Settings`) } }),
    ...(has("sparse")
      ? { HostName: null, BiosVersion: null, Status: null, MemorySummary: null, ProcessorSummary: null, Links: {} }
      : { ...links("SecureBoot"), Links: has("managersLink") ? { Managers: managers } : { ManagedBy: managers } }),
    Actions: { "#ComputerSystem.Reset": resetAction(call, self) },
  });
}

export const systemRoutes: Route[] = [
  {
    path: "/Systems/{system}",
    GET: describeSystem,
    PATCH(call) {
      if (call.has("bootInSettings")) throw new Refusal(400, "PropertyNotWritable", "Boot is read-only here.", "Boot");
      return patchBoot(call);
    },
  },
  {
    path: "/Systems/{system}/Settings",
    when: ({ has }) => has("bootInSettings"),
    GET: (call) => resource("ComputerSystem.v1_13_0", "Settings", { Boot: bootOf(call) }),
    PATCH: patchBoot,
  },
  {
    path: "/Systems/{system}/ResetActionInfo",
    GET: (call) =>
      resource("ActionInfo.v1_1_2", "ResetActionInfo", {
        Parameters: [{ Name: "ResetType", Required: true, DataType: "String", AllowableValues: resetTypes(call) }],
      }),
  },
  {
    path: "/Systems/{system}/Actions/ComputerSystem.Reset",
    async POST(call) {
      const { system, service, body } = call;
      const type = oneOf("ResetType", body.ResetType, resetTypes(call));
      if ((type === "On") === system.machine.isOn()) {
        throw new Refusal(409, "ActionNotSupported", `The system is ${system.machine.isOn() ? "on" : "off"}.`);
      }
      await system.reset(type);
      service.powerJustChanged = true;
      return NO_CONTENT;
    },
  },
  {
    path: "/Systems/{system}/SecureBoot",
    GET: ({ system }) =>
      resource("SecureBoot.v1_1_0", "SecureBoot", {
        SecureBootEnable: system.secureBoot,
        SecureBootCurrentBoot: system.boots.at(-1)?.secureBoot ? "Enabled" : "Disabled",
        SecureBootMode: "UserMode",
      }),
    PATCH({ system, body: { SecureBootEnable } }) {
      if (typeof SecureBootEnable !== "boolean") throw new Refusal(400, "PropertyValueTypeError", "Not a boolean.");
      system.secureBoot = SecureBootEnable;
      return NO_CONTENT;
    },
  },
];
