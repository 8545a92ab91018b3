import { spawn } from "node:child_process";
import { once } from "node:events";

/** When its first process ends, the kernel ends every process, mount and link of these namespaces. */
const ENCLOSURE = [
  ..."setpriv --pdeathsig KILL".split(" "),
  ..."unshare --net --mount --uts --pid --fork --kill-child --mount-proc".split(" "),
  // A shell stays as the first process, since that must reap orphans.
  "/bin/sh",
  "-c",
  '"$@"; exit $?',
  "lab",
];

export function requireRoot(): void {
  if (process.platform !== "linux" || process.getuid?.() !== 0) throw new Error("the lab needs root on Linux");
}

/** Runs a command in new namespaces that have no uplink, and gives its exit code. */
export async function enclose(command: readonly string[], env: NodeJS.ProcessEnv = {}): Promise<number> {
  const [program = "", ...args] = [...ENCLOSURE, ...command];
  const child = spawn(program, args, { stdio: "inherit", env: { ...process.env, ...env } });
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => child.kill("SIGKILL"));
  const [code] = (await once(child, "exit")) as [number | null];
  return code ?? 1;
}
