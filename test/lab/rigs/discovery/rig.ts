import { GUEST_PACKAGES, prepareGuests } from "../../guests/images.ts";
import type { Rig } from "../rig.ts";

export const rig: Rig = { debianPackages: GUEST_PACKAGES, prepare: prepareGuests };
