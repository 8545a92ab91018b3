// All that insight/ and cli/ may use of the hosts' planner.
export { HOST_UID, hostKeyOf } from "./claims/host-claims.ts";
export { viewComponents, viewUpdatePolicy } from "./components-view.ts";
export { identityKeysOf } from "./identity/duplicate-hosts.ts";
export { identifyHost } from "./identity/node-match.ts";
export type { MachineAction } from "./preview/actions.ts";
export { type HostCompanions, type HostPreview, previewHost } from "./preview/preview.ts";
export { pendingUpdates } from "./servicing/components.ts";
export { servicingObstacle } from "./servicing/requests.ts";
export { viewFirmware, viewHardwareData, viewHost, viewImage, viewSecret } from "./views.ts";
export { type ComponentsView, type HostPlanSettings, type HostWorld, NEW_STATUS, type SecretState } from "./world.ts";
export { givePlaces, haltOf, inOwnOrder, nodeRequestOf } from "./firmware-policy/admission.ts";
export { describeChange, isMeantFor, staleness } from "./firmware-policy/comparison.ts";
export { type FirmwareProgress, ownClaimOf } from "./firmware-policy/host-progress.ts";
export { type FirmwareHostView, viewFirmwareHost } from "./firmware-policy/host-view.ts";
export { failuresOf, firmwareCommand, type FirmwareSummary, summarise } from "./firmware-policy/policy-status.ts";
export { type FirmwarePolicyView, imageIdOf, viewFirmwarePolicy } from "./firmware-policy/policy-view.ts";
export { byHostName, type FirmwareRollout } from "./firmware-policy/rollout.ts";
export { FirmwareStore } from "./firmware-policy/rollout-store.ts";
