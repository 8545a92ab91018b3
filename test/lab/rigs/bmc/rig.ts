import type { Rig } from "../rig.ts";

/** The BMC drivers and the Redfish emulator, each against a peer that others wrote. */
export const rig: Rig = { debianPackages: ["ipmitool", "openipmi", "python3-ironic", "python3-sushy"] };
