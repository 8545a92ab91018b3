import { scryptSync } from "node:crypto";
import { basename, dirname } from "node:path";
import { NODES } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { describeError } from "../../kube/errors.ts";
import { type ClaimSpec, readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { GROUP } from "../../maintenance/api/group.ts";
import { endClaim, isLost, madeBy } from "../../maintenance/api/holder.ts";
import { whoAmI } from "../../operator/preflight.ts";
import { which } from "../../system/which.ts";
import type { DrainFlags } from "./drain-options.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { isDataFormat, printListing } from "../output.ts";
import { whileInterruptible, within } from "../signals.ts";
import type { Column } from "../table.ts";
import { printNote } from "../terminal.ts";
import {
  type ChosenNodes,
  createClaim,
  finish,
  readClaims,
  requireNodes,
  requireReason,
  settle,
  takeTurn,
  uidsByName,
} from "./claims.ts";
import { DRAIN_FLAGS, drainRules, previewDrain } from "./drain.ts";
import { runCommand } from "./node-command.ts";
import { type TurnWatch, watchTurn } from "./turn-watch.ts";

type MaintainFlags = DrainFlags & {
  selector?: string;
  reason?: string;
  impact: "Drain" | "Risk";
  reboots?: boolean;
  parallel: number;
  keepGoing?: boolean;
  override?: boolean;
  timeout?: number;
};

type Result = { node: string; result: "Succeeded" | "Failed" | "Refilled" | "Unverified" | "NotRun"; detail?: string };

type Run = {
  readonly nodes: ChosenNodes;
  readonly client: KubeClient;
  readonly spec: Omit<ClaimSpec, "nodeName">;
  readonly command: readonly string[];
  readonly flags: MaintainFlags;
  readonly globals: Globals;
  readonly work: string;
  /** Failed claims that an earlier run of the same work left. */
  readonly earlier: readonly StoredClaim[];
  /** Aborts when no further command may start. */
  readonly halted: AbortSignal;
  /** Aborts on SIGINT, SIGTERM or SIGHUP, with that signal's name. */
  readonly interrupted: AbortSignal;
};

const WORK_LABEL = `${GROUP}/work`;

const COLUMNS: Column<Result>[] = [
  { header: "NODE", cell: (row) => row.node },
  { header: "RESULT", cell: (row) => row.result },
  { header: "DETAIL", cell: (row) => row.detail },
];

export function maintain(
  names: readonly string[],
  command: readonly string[],
  flags: MaintainFlags,
  globals: Globals,
): Promise<void> {
  const [program] = command;
  if (program === undefined)
    throw new Error("no command; put it after --, as in: slipway maintain gpu-01 -- ssh {node} true");
  if (names.length > 0 === (flags.selector !== undefined))
    throw new Error("give either the names of nodes or --selector");
  if (flags.selector?.trim() === "") throw new Error("--selector is empty, which would mean every node");
  // Found out now, rather than with a node drained for nothing.
  const isFound = program.includes("/") ? which(basename(program), dirname(program)) : which(program, process.env.PATH);
  if (!isFound && !program.includes("{node}")) throw new Error(`cannot run "${program}": no such executable`);
  const wanted = specOf(flags, program);

  return withClient(globals, async (client) => {
    const claims = await readClaims(client, flags.selector === undefined ? names : []);
    const nodes = await chooseNodes(client, names, flags.selector);
    const spec = { ...wanted, requester: await whoAmI(client, within(0)) };
    const work = workId(flags.reason ?? command, spec.requester);
    const earlier = claims.filter(
      (claim) =>
        madeBy(claim, "maintain") &&
        claim.spec.outcome === "Failed" &&
        claim.spec.requester === spec.requester &&
        claim.metadata.labels?.[WORK_LABEL] === work,
    );
    const results = await whileInterruptible((interrupted) =>
      runAll([...nodes.keys()], { client, nodes, spec, command, flags, globals, work, earlier, interrupted }),
    );
    await printListing(globals.output, { columns: COLUMNS, rows: results, whenEmpty: "No nodes." });
    if (!globals.dryRun && results.some(({ result }) => result !== "Succeeded")) process.exitCode = 1;
  });
}

/** The same for a run with the same reason or, without one, the same command. The hash is slow, as arguments can hold secrets. */
const workId = (work: string | readonly string[], requester: string): string =>
  scryptSync(JSON.stringify(work), requester, 8).toString("hex");

function specOf(flags: MaintainFlags, program: string): Omit<ClaimSpec, "nodeName" | "requester"> {
  // Arguments can hold secrets, and a reason is shown to everyone who can see the node.
  const { impact, reboots, override, reason = `slipway maintain: ${basename(program)}` } = flags;
  requireReason(reason);
  const drain = drainRules(flags);
  if (drain && impact === "Risk") throw new Error(`${DRAIN_FLAGS} need --impact Drain`);
  return { reason, impact, reboots, override, drain };
}

async function chooseNodes(
  client: KubeClient,
  names: readonly string[],
  labelSelector: string | undefined,
): Promise<ChosenNodes> {
  if (labelSelector === undefined) return requireNodes(client, names);
  const nodes = await client.list(NODES, { labelSelector, onlyMetadata: true });
  if (nodes.length === 0) throw new Error(`no node matches ${labelSelector}`);
  return uidsByName(nodes);
}

async function runAll(nodeNames: readonly string[], setting: Omit<Run, "halted">): Promise<Result[]> {
  const failure = new AbortController();
  const run = { ...setting, halted: AbortSignal.any([failure.signal, setting.interrupted]) };
  const halt = () => run.flags.keepGoing || failure.abort();
  const results = new Map<string, Result>();
  // Nodes that failed before hold slots, which the others may be waiting for.
  const failedBefore = nodeNames.filter((node) => run.earlier.some(({ spec }) => spec.nodeName === node));
  const queue = new Set([...failedBefore, ...nodeNames]).values();
  const worker = async () => {
    for (const node of queue) {
      if (run.halted.aborted) return;
      const result = await maintainNode(node, run, halt).catch(
        (error): Result => ({ node, result: "Failed", detail: describeError(error) }),
      );
      results.set(node, result);
      if (result.result !== "Succeeded" && !run.globals.dryRun) halt();
    }
  };
  await Promise.all(Array.from({ length: run.flags.parallel }, worker));
  return nodeNames.map((node) => results.get(node) ?? { node, result: "NotRun", detail: whyHalted(run) });
}

const whyHalted = (run: Run): string => (run.interrupted.aborted ? "interrupted" : "stopped after a failure");

async function maintainNode(node: string, run: Run, halt: () => void): Promise<Result> {
  const { client, globals } = run;
  const spec = { ...run.spec, nodeName: node, nodeUID: run.nodes.get(node) };
  const claim = await createClaim(client, "maintain", spec, globals.dryRun, { [WORK_LABEL]: run.work });
  if (globals.dryRun)
    return { node, result: "NotRun", detail: ["dry run", ...(await previewDrain(client, claim))].join("; ") };

  const stop = new AbortController();
  try {
    const timeout = within(run.flags.timeout, run.halted);
    while (await takeTurnOrWithdraw(client, claim, timeout)) {
      const watch = await watchTurn(client, claim, stop.signal, halt);
      // Opening the watch takes a request, during which the run may have been called off.
      if (watch && !run.halted.aborted) return await work(claim, watch, run, halt);
    }
    return { node, result: "NotRun", detail: run.halted.aborted ? whyHalted(run) : "timed out waiting for its turn" };
  } finally {
    stop.abort();
  }
}

async function takeTurnOrWithdraw(client: KubeClient, claim: StoredClaim, signal: AbortSignal): Promise<boolean> {
  let hasTurn = false;
  try {
    return (hasTurn = await takeTurn(client, claim, signal));
  } finally {
    if (!hasTurn) await settle(client, claim, (stored) => endClaim(stored, "RolledBack"));
  }
}

async function work(claim: StoredClaim, watch: TurnWatch, run: Run, halt: () => void): Promise<Result> {
  const { client, flags, globals, interrupted } = run;
  const node = claim.spec.nodeName;
  printNote(`${node}: running`);
  const fault = await runCommand(node, {
    words: run.command,
    readsInput: flags.parallel === 1,
    printsToStderr: isDataFormat(globals.output),
    interrupted,
  });
  const refill = () => (watch.refilledBy ? [`pod ${watch.refilledBy} got onto the node while the command ran`] : []);
  if (fault) {
    halt();
    await finish(client, claim, "Failed");
    const stays = `it stays out until the same work succeeds, or: slipway release ${node}`;
    return { node, result: "Failed", detail: [fault, ...refill(), stays].join("; ") };
  }
  for (const failed of run.earlier) if (failed.spec.nodeName === node) await finish(client, failed, "Succeeded");
  await finish(client, claim, "Succeeded");
  const waiting = await watch.untilEnd(within(flags.timeout, interrupted));
  const detail = [...refill(), ...(waiting ? [readyCondition(waiting)?.message] : [])].join("; ");
  if (waiting && isLost(waiting)) return { node, result: "Failed", detail };
  if (watch.refilledBy || waiting) return { node, result: watch.refilledBy ? "Refilled" : "Unverified", detail };
  printNote(`${node}: done`);
  return { node, result: "Succeeded" };
}
