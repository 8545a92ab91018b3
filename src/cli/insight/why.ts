import { nodeToAskAbout, type RolloutProgress, rollouts } from "../../insight/rollouts.ts";
import { readView, readWorkloads } from "../../insight/view/read.ts";
import { excerptSource } from "../../insight/view/read-excerpt.ts";
import { type ClusterView, withObjects } from "../../insight/view/view.ts";
import { whyFromExcerpt } from "../../insight/why/from-excerpt.ts";
import type { WaitStep } from "../../insight/why/wait-chain.ts";
import { type NodeExplanation, why } from "../../insight/why/why.ts";
import { didYouMean } from "../../kube/api/suggest.ts";
import type { KubeClient } from "../../kube/client.ts";
import { ignoring } from "../../kube/errors.ts";
import { span } from "../age.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { isDataFormat, printData } from "../output.ts";
import { print } from "../terminal.ts";
import { type LastLines, readLastLines } from "./last-lines.ts";
import { readTestLines, type TestLines } from "./test-lines.ts";
import { checkGaps, clockTime, describeRollout, isNamed, shortName } from "./words.ts";

export const showWhy = (given: string, globals: Globals): Promise<void> =>
  withClient(globals, (client) => explain(client, given, globals));

/** From part of a large fleet, where that gives the same answer. `-o wide` always reads it all. */
async function readAnswer(client: KubeClient, name: string, { namespace, output }: Globals) {
  const source = output === "wide" ? undefined : await excerptSource(client, { namespace, aboutNode: name });
  // Only the reading of the whole fleet accounts for a kind that the user may not list.
  const found = source && (await whyFromExcerpt(source, name, Date.now()).catch(ignoring(403)));
  if (found) return found;
  const view = await readView(client, { namespace, aboutNode: name });
  return { view, answer: why(view, name, Date.now()) };
}

async function explain(client: KubeClient, given: string, globals: Globals): Promise<void> {
  // As `kubectl get -o name` prints it.
  const asked = given.replace(/^nodes?\//, "");
  const found = await readAnswer(client, asked, globals);
  checkGaps(found.view);
  if (found.answer) return showAnswer(client, found.view, found.answer, globals);

  const rollout = findRollout(found.view, given, Date.now());
  const node = nodeToAskAbout(found.view, rollout);
  const view = node ? withObjects(found.view, { workloads: await readWorkloads(client, node) }) : found.view;
  const answer = node && why(view, node, Date.now());
  if (!isDataFormat(globals.output)) print(describeRollout(rollout));
  if (answer) await showAnswer(client, view, answer, globals, rollout);
  else if (isDataFormat(globals.output)) await printData(globals.output, { rollout });
}

async function showAnswer(
  client: KubeClient,
  view: ClusterView,
  answer: NodeExplanation,
  globals: Globals,
  rollout?: RolloutProgress,
): Promise<void> {
  const [name, nowMs] = [answer.node, Date.now()];
  const output = [...answer.steps, ...answer.also].find((step) => step.output)?.output;
  const lastLines = output && (await readLastLines(client, view, output));
  const nodes = [name, ...answer.steps.flatMap(({ node }) => node ?? [])];
  const testLines = await readTestLines(client, view, nodes);
  if (isDataFormat(globals.output)) return printData(globals.output, { rollout, ...answer, lastLines, testLines });

  const told = ({ message, since }: WaitStep) =>
    since ? `${message} (since ${clockTime(since, nowMs)}, ${span(nowMs - Date.parse(since))} ago)` : message;
  if (rollout) print();
  print(`${name}: ${answer.state}${answer.sickness && answer.state !== "sick" ? " and sick" : ""}`);
  for (const [index, step] of answer.steps.entries()) print(`  ${index === 0 ? "" : "→ "}${told(step)}`);
  for (const step of answer.also) print(`  Also: ${told(step)}`);
  if (lastLines) printLastLines(`${lastLines.package} ${lastLines.stage}`, lastLines);
  if (testLines) printLastLines(`the test ${testLines.test}`, testLines);
  print();
  print(`What to do: ${answer.todo}`);
  for (const { todo } of answer.also) if (todo) print(`And: ${todo}`);
}

/** The bar in front keeps a step from passing its text off as our advice. */
function printLastLines(what: string, last: LastLines | TestLines): void {
  const title = `The last lines of ${what} on ${last.node}`;
  print();
  if ("problem" in last) return print(`${title} are not shown: ${last.problem}`);
  print(`${title}:`);
  for (const line of last.lines) print(`  | ${line}`);
}

/** For a name that no node has. */
function findRollout(view: ClusterView, given: string, nowMs: number): RolloutProgress {
  const all = rollouts(view, nowMs);
  const [found, other] = all.filter((each) => isNamed(each, given));
  if (found && other) throw new Error(`"${given}" is ambiguous; say ${shortName(found)} or ${shortName(other)}`);
  if (found) return found;
  const name = given.replace(/^nodes?\//, "");
  const names = [...view.nodes.list(), ...all].map((each) => each.name);
  throw new Error(`there is no node or rollout "${name}"${didYouMean(name, names)}`);
}
