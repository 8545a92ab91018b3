import type { CustomKind } from "../../kube/api/custom-kind.ts";
import { FIRMWARE_SCHEMAS, FIRMWARE_SETTINGS } from "./firmware.ts";
import { HARDWARE_DATA } from "./hardware-data.ts";
import { HOSTS } from "./host.ts";
import { PREPROVISIONING_IMAGES } from "./preprovisioning-image.ts";
import { SUBSCRIPTIONS } from "./subscription.ts";

export const METAL_KINDS: readonly CustomKind[] = [
  HOSTS,
  FIRMWARE_SETTINGS,
  FIRMWARE_SCHEMAS,
  PREPROVISIONING_IMAGES,
  SUBSCRIPTIONS,
  HARDWARE_DATA,
];
