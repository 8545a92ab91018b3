import { readdirSync } from "node:fs";
import type { Rig } from "./rig.ts";

export const RIG_NAMES = readdirSync(import.meta.dirname, { withFileTypes: true })
  .filter((entry) => entry.isDirectory())
  .map((entry) => entry.name);

export async function loadRig(name: string): Promise<Rig> {
  if (!RIG_NAMES.includes(name)) throw new Error(`there is no rig "${name}"; choose from ${RIG_NAMES.join(", ")}`);
  const { rig } = (await import(`./${name}/rig.ts`)) as { rig: Rig };
  return rig;
}
