import { existsSync } from "node:fs";
import { which } from "../../../src/sandbox/child.ts";
import { note, outputOf, run } from "../run.ts";

/** Installing one of these on a machine with systemd would start it there, and at every boot. */
const SERVICES = ["network-manager", "openvswitch-switch", "openipmi"];

export async function installDebianPackages(wanted: readonly string[]): Promise<void> {
  // Elsewhere the programs are the user's to install, and a missing one fails the test that runs it.
  if (!which("dpkg-query", process.env.PATH)) return;
  const listed = await outputOf(["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package}\\n"]);
  const installed = new Set(listed.split("\n"));
  const missing = [...new Set(wanted)].filter((name) => !installed.has(`installed ${name}`));
  if (missing.length === 0) return;
  const services = missing.filter((name) => SERVICES.includes(name));
  if (services.length > 0 && existsSync("/run/systemd/system")) {
    throw new Error(`install ${services.join(", ")} yourself, with their services masked, or use a spare machine`);
  }
  note(`installing ${missing.join(", ")}`);
  await run(["apt-get", "update"]);
  await run(["apt-get", "install", "--yes", "--no-install-recommends", ...missing], {
    DEBIAN_FRONTEND: "noninteractive",
    // No service starts in this run level.
    RUNLEVEL: "1",
  });
}
