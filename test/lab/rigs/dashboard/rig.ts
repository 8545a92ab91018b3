import type { Rig } from "../rig.ts";

export const rig: Rig = { debianPackages: ["chromium", "fonts-dejavu-core"] };
