// What each command costs, beside kubectl, on a real control plane: `npm run bench:cli -- --nodes 5000`.
// See docs/development/performance.md.
import { loadavg } from "node:os";
import { delimiter, dirname } from "node:path";
import { parseArgs } from "node:util";
import { runChild } from "../src/sandbox/child.ts";
import { startControlPlane } from "../src/sandbox/control-plane.ts";
import { findPrograms } from "../src/sandbox/programs.ts";
import { installedFile } from "../src/system/installed-file.ts";
import type { Operator } from "../test/support/operator.ts";
import { COMMANDS, SMALL_FLEET } from "./cli/commands.ts";
import { stillRollout } from "./cli/fleet.ts";
import { parseCount, rounded } from "./support/meter.ts";

/** A command that takes this long gains little from its cache of code, so its first run counts. */
const SLOW_CPU_MS = 1000;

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
  // The API server's own, if it has one, since the first on PATH may be a cloud's wrapper.
  const PATH = [dirname((await findPrograms(["kube-apiserver"]))["kube-apiserver"]), process.env.PATH].join(delimiter);
  const kubectl = [(await findPrograms(["kubectl"], { env: { ...process.env, PATH } })).kubectl];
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
  for (let isFirst = true; rounds.length < runs; isFirst = false) {
    const round = [];
    for (const command of commands) round.push(await measure(command));
    if (!isFirst || round.every(({ cpuMs }) => cpuMs > SLOW_CPU_MS)) rounds.push(round);
  }
  const median = (figures: number[]) => figures.toSorted((a, b) => a - b)[Math.floor(runs / 2)] ?? Number.NaN;
  return commands.map((_, index) => {
    const own = rounds.flatMap((round) => round[index] ?? []);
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
