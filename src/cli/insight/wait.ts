import { NO_LEADER } from "../../insight/leader.ts";
import { nodeToAskAbout, type RolloutProgress, rollouts } from "../../insight/rollouts.ts";
import { HOST_KINDS, PACKAGE_KINDS, type ViewKindName } from "../../insight/view/kinds.ts";
import { type LiveView, watchView } from "../../insight/view/live.ts";
import { hasFirmwarePolicy } from "../../insight/view/read.ts";
import type { ClusterView } from "../../insight/view/view.ts";
import { didYouMean } from "../../kube/api/suggest.ts";
import { groupOf } from "../../packages/api/groups.ts";
import { wantSamePackages } from "../../packages/plan/index.ts";
import { span } from "../age.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { isDataFormat, printData } from "../output.ts";
import { within } from "../signals.ts";
import { print, printError, printNote, printWarning } from "../terminal.ts";
import { looks } from "./follow.ts";
import { askWhy, describeRollout, gapWarning, installWarning, isNamed, shortName, splitName } from "./words.ts";

const EXIT_CODES = { complete: 0, stopped: 2, deleted: 2, timeout: 3 };

type WaitResult = {
  result: keyof typeof EXIT_CODES;
  last: RolloutProgress | undefined;
  /** The line that follows an error. */
  advice?: string | undefined;
};
type Flags = Globals & { timeout?: number; failFast?: boolean };

const KINDS: ViewKindName[] = [
  "nodes",
  "claims",
  "leases",
  ...PACKAGE_KINDS,
  "networkPolicies",
  "enactments",
  "networkAgents",
];

/** A drain that is blocked, or a node that is briefly away, often frees itself. If not, it becomes overdue. */
const needsPerson = ({ state, reason }: RolloutProgress): boolean =>
  ["failing", "blocked", "paused"].includes(state) && reason !== "NodesStandStill";

export async function waitFor(name: string, flags: Flags): Promise<void> {
  const ended = new AbortController();
  const signal = within(flags.timeout, ended.signal);
  const { result, last, advice } = await withClient(flags, async (client): Promise<WaitResult> => {
    try {
      const kinds = (await hasFirmwarePolicy(client, { signal })) ? [...KINDS, ...HOST_KINDS] : KINDS;
      return await follow(await watchView(client, { namespace: flags.namespace, kinds, signal }), name, flags, signal);
    } catch (error) {
      if (!signal.aborted) throw error;
      return { result: "timeout", last: undefined };
    } finally {
      ended.abort();
    }
  });
  process.exitCode = EXIT_CODES[result];
  if (isDataFormat(flags.output)) return printData(flags.output, { result, ...last });
  const state = last ? describeRollout(last) : "the cluster has not answered";
  if (result === "complete") print(state);
  else if (result === "deleted") printError(`${name} was deleted`);
  else printError(result === "timeout" ? `timed out after ${span(flags.timeout ?? 0)}; ${state}` : state);
  if (advice) printNote(advice);
}

function find(view: ClusterView, name: string): RolloutProgress {
  const all = rollouts(view);
  const [found, other] = all.filter((rollout) => isNamed(rollout, name));
  if (found && other) throw new Error(`"${name}" is ambiguous; say ${shortName(found)} or ${shortName(other)}`);
  if (found) return found;
  const hint = didYouMean(
    name,
    all.flatMap((rollout) => [rollout.name, shortName(rollout)]),
  );
  const gaps = (["nodewrights", "skyhooks"] as const).map((kind) => view.gaps.get(kind));
  const hidden = gaps.flatMap((gap) => (gap?.cause === "forbidden" ? gap.resource : []));
  if (hidden.length > 0 && gaps.every(Boolean))
    throw new Error(`cannot look for "${name}": you may not list and watch ${hidden.join(" or ")}`);
  const warning = installWarning(view) ?? gapWarning(view);
  throw new Error(
    `there is no NodeWright, Skyhook, network policy or FirmwarePolicy "${name}"${hint}${warning ? `; ${warning}` : ""}`,
  );
}

/** A rollout goes on when the other kind takes the lead. One that is made again in the same kind is another. */
const successorOf = (last: RolloutProgress, all: readonly RolloutProgress[]) =>
  all.find((each) => each.uid === last.uid || (each.kind !== last.kind && isNamed(each, shortName(last))));

/** Who has applied the object that only follows, and waits for it, must not hear that its edit is on the nodes. */
function completion({ packages }: ClusterView, given: string, last: RolloutProgress): WaitResult {
  const leader = packages.rollouts.get(last.name);
  if (!leader?.twin || wantSamePackages(leader, leader.twin)) return { result: "complete", last };
  const { kind, singular, plural } = groupOf(leader.twin);
  if (![singular, plural].includes(splitName(given).type ?? "")) return { result: "complete", last };
  const advice = `The ${kind} asks for something else, and has no effect. Edit the ${last.kind} of its name instead.`;
  return { result: "stopped", last, advice };
}

async function follow(live: LiveView, name: string, { failFast }: Flags, signal: AbortSignal): Promise<WaitResult> {
  let last = find(live.view, name);
  let [said, wasLost] = ["", false];
  const advice = () => {
    if (live.lost) return `That is as it was when the connection was lost: ${live.lost.message}`;
    const node = nodeToAskAbout(live.view, last);
    return node && askWhy(node);
  };
  for await (const _ of looks(live, signal)) {
    if (live.lost && !wasLost) printWarning(`the connection is lost; still waiting: ${live.lost.message}`);
    wasLost = live.lost !== undefined;
    if (wasLost) continue;
    const now = successorOf(last, rollouts(live.view));
    if (!now || now.state === "deleting") return { result: "deleted", last: now ?? last };
    last = now;
    if (now.state === "complete") return completion(live.view, name, now);
    if (now.state === "stopped" || (failFast && needsPerson(now))) return { result: "stopped", last, advice: advice() };
    // A log gets a line for each change of state and each percent, however large the fleet.
    const news = `${now.state} ${Math.floor((100 * now.done) / now.total)}`;
    if (news !== said) printNote(describeRollout(now));
    said = news;
  }
  // The lack of an operator ends no wait, but it may be why the time ran out.
  const atEnd = live.lost ? undefined : successorOf(last, rollouts(live.view, Date.now()));
  return { result: "timeout", last: atEnd?.reason === NO_LEADER ? atEnd : last, advice: advice() };
}
