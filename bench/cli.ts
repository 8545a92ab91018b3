// What each command costs, beside kubectl, on a real control plane: `npm run bench:cli -- --nodes 5000`.
// See docs/development/performance.md.
import { loadavg } from "node:os";
import { parseArgs } from "node:util";
import { runChild } from "../src/sandbox/child.ts";
import { startControlPlane } from "../src/sandbox/control-plane.ts";
import { findPrograms } from "../src/sandbox/programs.ts";
import { installedFile } from "../src/system/installed-file.ts";
import type { Operator } from "../test/support/operator.ts";
import { stillRollout } from "./cli/fleet.ts";
import { parseCount, rounded } from "./support/meter.ts";
import { nodeName, range, SKYHOOK_NAME } from "./support/objects.ts";

/** The ratios are targets at this size, where starting is most of the cost. */
const SMALL_FLEET = 40;
/** It waits for the rollout. */
const LATE_NODE = nodeName(SMALL_FLEET - 1);

/** `says` is part of a right answer. `like` is the kubectl command to compare with, and `under` the ratio to beat. */
const COMMANDS: { line: string; says: string; like?: string; under?: number }[] = [
  { line: "claims", says: "replace a fan", like: "get maintenanceclaims", under: 3 },
  { line: `node list --skyhook ${SKYHOOK_NAME}`, says: LATE_NODE, like: "get nodes", under: 3 },
  { line: "__complete why gpu-", says: LATE_NODE, like: "get nodes -o name", under: 3 },
  { line: "status", says: SKYHOOK_NAME, like: "get nodes", under: 4 },
  { line: `why ${LATE_NODE}`, says: "What to do", like: "get nodes", under: 4 },
  { line: `why ${nodeName(0)}`, says: "replace a fan" },
  { line: `why ${SKYHOOK_NAME}`, says: "gpu-" },
  { line: "node status", says: "gpu-" },
  { line: `node status ${nodeName(0)}`, says: nodeName(0) },
  { line: `package status driver --skyhook ${SKYHOOK_NAME}`, says: "gpu-" },
  { line: `wait ${SKYHOOK_NAME} --timeout 1s`, says: SKYHOOK_NAME },
  { line: `revisions ${SKYHOOK_NAME}`, says: "driver" },
  { line: `plan -f ${installedFile("examples/kernel-args.yaml")}`, says: "kernel-args" },
  { line: "history", says: "replace a fan" },
  { line: `hold ${LATE_NODE} --reason bench --dry-run`, says: LATE_NODE },
  { line: `release ${nodeName(0)} --dry-run`, says: nodeName(0) },
  { line: `pause ${SKYHOOK_NAME} --dry-run`, says: SKYHOOK_NAME },
  { line: `node ignore ${LATE_NODE} --dry-run`, says: LATE_NODE },
  { line: `reset ${SKYHOOK_NAME} --dry-run`, says: "dry run" },
  { line: `node reset ${nodeName(2)} --skyhook ${SKYHOOK_NAME} --dry-run`, says: nodeName(2) },
  { line: `package rerun tuning --skyhook ${SKYHOOK_NAME} --node ${nodeName(2)} --dry-run`, says: nodeName(2) },
  { line: `maintain ${LATE_NODE} --reason bench --dry-run -- true`, says: LATE_NODE },
  { line: `retire ${LATE_NODE} --reason bench --dry-run`, says: "FleetPolicy" },
  { line: `network show ${LATE_NODE}`, says: LATE_NODE },
  { line: "repairs", says: "RepairPolicy" },
  { line: "firmware", says: "No " },
  { line: "hosts", says: "No " },
  { line: "discovered", says: "No " },
  { line: "report", says: "gpu" },
  { line: "doctor", says: "operator" },
  { line: "version", says: "Operator Version" },
  { line: "--help", says: "Usage" },
];

const { values } = parseArgs({
  options: {
    nodes: { type: "string", default: String(SMALL_FLEET) },
    runs: { type: "string", default: "9" },
    only: { type: "string", default: "" },
  },
});
const [nodes, runs] = [parseCount("--nodes", values.nodes), parseCount("--runs", values.runs)];
if (nodes < SMALL_FLEET) throw new Error(`--nodes must be ${SMALL_FLEET} or more`);
const faults: string[] = [];
const cluster = await startControlPlane({ roomyHeap: true });
let operator: Operator | undefined;
try {
  operator = await stillRollout(cluster, nodes);
  const kubectl = [(await findPrograms(["kubectl"])).kubectl];
  const slipway = [process.execPath, installedFile("dist/slipway.js")];
  const commands: Record<string, object> = {};
  for (const { line, says, like, under } of COMMANDS.filter((command) => command.line.includes(values.only))) {
    const [own, other] = await inTurns([
      [...slipway, ...line.split(" ")],
      ...(like ? [[...kubectl, ...like.split(" ")]] : []),
    ]);
    if (!own?.output.includes(says)) faults.push(`${line} gave a wrong answer: ${own?.output.slice(0, 200)}`);
    const ratio = own && other && rounded(own.cpuMs / other.cpuMs);
    if (under && nodes === SMALL_FLEET && !(Number(ratio) < under)) faults.push(`${line} costs ${ratio} times kubectl`);
    const name = line.replace(installedFile(""), "");
    commands[name] = {
      cpuMs: own?.cpuMs,
      elapsedMs: own?.elapsedMs,
      readKB: own?.readKB,
      kubectlCpuMs: other?.cpuMs,
      ratio,
    };
  }
  console.table(commands);
  console.log(JSON.stringify({ nodes, node: process.version, loadAverage: rounded(loadavg()[0] ?? 0), faults }));
  if (faults.length > 0) process.exitCode = 1;
} finally {
  await operator?.stop();
  await cluster.stop();
}

/** The medians of each. They alternate, so that both meet the same machine, after one run that fills their caches. */
async function inTurns(commands: readonly string[][]) {
  const rounds: Awaited<ReturnType<typeof measure>>[][] = [];
  for (const _ of range(runs + 1)) {
    const round = [];
    for (const command of commands) round.push(await measure(command));
    rounds.push(round);
  }
  const median = (figures: number[]) => figures.toSorted((a, b) => a - b)[Math.floor(runs / 2)] ?? Number.NaN;
  return commands.map((_, index) => {
    const own = rounds.slice(1).flatMap((round) => round[index] ?? []);
    const [cpuMs, elapsedMs] = [median(own.map((run) => run.cpuMs)), median(own.map((run) => run.elapsedMs))];
    return { cpuMs, elapsedMs, readKB: own.at(-1)?.readKB, output: own.at(-1)?.output ?? "" };
  });
}

/** User and system time, of all the process's threads, and all that it has read, its own code included. */
async function measure(command: readonly string[]) {
  const env = { PATH: process.env.PATH, HOME: cluster.folder, KUBECONFIG: cluster.kubeconfig, LC_ALL: "C" };
  let output = "";
  const timed = ["bash", "-c", 'TIMEFORMAT="%3U %3S %3R"; time "$@"; grep rchar /proc/$$/io', "timed", ...command];
  await runChild(timed, { env, onOutput: (text) => (output += text) });
  const [user = 0, system = 0, elapsed = 0] = (/^([\d.]+) ([\d.]+) ([\d.]+)$/m.exec(output) ?? []).slice(1).map(Number);
  const readKB = Math.round(Number(/^rchar: (\d+)$/m.exec(output)?.[1]) / 1000);
  return { readKB, cpuMs: Math.round((user + system) * 1000), elapsedMs: Math.round(elapsed * 1000), output };
}
