import { randomBytes } from "node:crypto";
import { pino } from "pino";
import { type KubeObject, NODES, type Stored } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { backoffMs, sleep, systemClock } from "../../kube/clock.ts";
import { ApiError, describeError, ignoring } from "../../kube/errors.ts";
import { Informer } from "../../kube/informer.ts";
import {
  CLAIMS,
  type ClaimSpec,
  MAX_REASON_LENGTH,
  readyCondition,
  type StoredClaim,
} from "../../maintenance/api/claim.ts";
import { didYouMean } from "../../kube/api/suggest.ts";
import {
  awaitsRedrain,
  type ClaimOutcome,
  type ClaimUpdate,
  COMMAND_LABEL,
  endClaim,
  isActive,
  isDeleted,
  isHeld,
  isLost,
  mayDisrupt,
  planClaim,
} from "../../maintenance/api/holder.ts";
import { sendClaimAction } from "../../maintenance/control/claim-writer.ts";
import { areFew, listBy } from "../list-by.ts";
import { printNote, printWarning } from "../terminal.ts";

const QUIET_OPERATOR_MS = 5000;

/** Those on these nodes; all, if none is named. */
export async function readClaims(client: KubeClient, nodes: readonly string[] = []): Promise<StoredClaim[]> {
  // A server before 1.31 cannot select by the field.
  const selected = areFew(nodes)
    ? await listBy(client, CLAIMS, "spec.nodeName", nodes).catch(ignoring(400, 404))
    : undefined;
  const claims = selected ?? (await client.list(CLAIMS).catch(ignoring(404)));
  if (!claims) throw new Error("this cluster has no maintenance ledger; install the Slipway operator and its CRDs");
  const named = new Set(nodes);
  return claims.filter(({ spec }) => named.size === 0 || named.has(spec.nodeName));
}

/** The UID of each Node that was asked for, by its name. A claim made hours later is still for that Node alone. */
export type ChosenNodes = ReadonlyMap<string, string>;

export const uidsByName = (nodes: readonly Stored<KubeObject>[]): ChosenNodes =>
  new Map(nodes.map(({ metadata }) => [metadata.name, metadata.uid]));

/** Those with these names, once every one is known to be a node. */
export function chooseNamed(nodes: readonly Stored<KubeObject>[], names: readonly string[]): ChosenNodes {
  const known = uidsByName(nodes);
  return new Map(
    names.map((name) => {
      const uid = known.get(name);
      if (uid === undefined) throw new Error(`there is no node "${name}"${didYouMean(name, new Set(known.keys()))}`);
      return [name, uid];
    }),
  );
}

export async function requireNodes(client: KubeClient, names: readonly string[]): Promise<ChosenNodes> {
  const found = areFew(names) ? await listBy(client, NODES, "metadata.name", names) : [];
  // For a name that is missing, the others are needed to suggest one.
  const isWhole = names.every((name) => found.some(({ metadata }) => metadata.name === name));
  return chooseNamed(isWhole ? found : await client.list(NODES, { onlyMetadata: true }), names);
}

export function requireReason(reason: string): void {
  if (reason.trim() === "" || reason.length > MAX_REASON_LENGTH) {
    throw new Error(`--reason must have 1 to ${MAX_REASON_LENGTH} characters`);
  }
}

export async function createClaim(
  client: KubeClient,
  command: string,
  spec: ClaimSpec & { nodeUID: string | undefined },
  dryRun?: boolean,
  labels: Record<string, string> = {},
): Promise<StoredClaim> {
  // Named here rather than by the server, so that the claim can be found even if the answer is lost.
  const name = `${command}-${spec.nodeName.slice(0, 48).replace(/[-.]+$/, "")}-${randomBytes(4).toString("hex").slice(0, 5)}`;
  try {
    return await client.create(
      CLAIMS,
      { metadata: { name, labels: { ...labels, [COMMAND_LABEL]: command } }, spec },
      { dryRun },
    );
  } catch (error) {
    const made = error instanceof ApiError ? undefined : await client.find(CLAIMS, { name });
    if (!made) throw error;
    return made;
  }
}

type Followed = { readonly claim: StoredClaim | undefined; readonly gaveUp: boolean };

/** Watches a claim, saying what it waits for, until it is gone, `isDone` holds or `signal` aborts. */
export async function follow(
  client: KubeClient,
  { metadata, spec }: StoredClaim,
  isDone: (claim: StoredClaim) => boolean,
  signal: AbortSignal,
): Promise<Followed> {
  const stop = new AbortController();
  const watching = AbortSignal.any([signal, stop.signal]);
  const informer = new Informer({ client, clock: systemClock, log: pino({ enabled: false }) }, CLAIMS, {
    fieldSelector: `metadata.name=${metadata.name}`,
    project: (claim) => claim,
  });
  const current = () => informer.list().find((claim) => claim.metadata.uid === metadata.uid);
  let said: string | undefined;
  const look = () => {
    const claim = current();
    if (!claim || isDone(claim)) return stop.abort();
    const ready = readyCondition(claim);
    if (ready?.observedGeneration !== claim.metadata.generation) return;
    const isNews = ready?.status === "False" && ready.reason !== "Preparing" && ready.message !== said;
    if (isNews) printNote(`${spec.nodeName}: waiting: ${(said = ready.message)}`);
  };
  informer.onChange(look);
  void informer.synced.then(look);
  const cancel = systemClock.after(QUIET_OPERATOR_MS, () => {
    if (!current()?.status) printWarning(`no operator has answered claim ${metadata.name} yet; is one running?`);
  });
  await informer.run(watching).finally(cancel);
  return { claim: current(), gaveUp: !stop.signal.aborted };
}

/** Waits for the turn and takes it. Returns false, with the claim perhaps started, if `signal` aborts first. */
export async function takeTurn(client: KubeClient, made: StoredClaim, signal: AbortSignal): Promise<boolean> {
  const nextWrite = (claim: StoredClaim) => planClaim(claim, "work", { nowMs: systemClock.nowMs() });
  // A failure that somebody else recorded is not ours to retry.
  const isEnded = (claim: StoredClaim) =>
    isLost(claim) || isDeleted(claim) || !(isActive(claim) || awaitsRedrain(claim));
  const isOurs = (claim: StoredClaim) => mayDisrupt(claim) || isHeld(claim);
  for (;;) {
    const isNews = (seen: StoredClaim) => isEnded(seen) || isOurs(seen) || nextWrite(seen) !== undefined;
    const { claim, gaveUp } = await follow(client, made, isNews, signal);
    if (gaveUp || signal.aborted) return false;
    if (!claim || isEnded(claim))
      throw new Error(`claim ${made.metadata.name} was ended by someone else, or its node was deleted`);
    if (isOurs(claim)) return true;
    const write = nextWrite(claim);
    if (write) await sendClaimAction(client, write).catch(ignoring(409));
  }
}

/** Makes the writes that `plan` asks for, each on the claim as it is stored, until it asks for none. */
export async function settle(
  client: KubeClient,
  { metadata }: StoredClaim,
  plan: (claim: StoredClaim) => ClaimUpdate | undefined,
  dryRun?: boolean,
): Promise<void> {
  for (;;) {
    const claim = await client.find(CLAIMS, metadata);
    const write = claim?.metadata.uid === metadata.uid ? plan(claim) : undefined;
    if (!write) return;
    await sendClaimAction(client, write, { dryRun }).catch(ignoring(409));
    if (dryRun) return;
  }
}

/** Keeps trying while the API server is away, as it may be when the work was on its own node. */
export async function finish(client: KubeClient, claim: StoredClaim, outcome: ClaimOutcome): Promise<void> {
  for (let failures = 1; ; failures++) {
    try {
      return await settle(client, claim, (stored) => endClaim(stored, outcome));
    } catch (error) {
      if (error instanceof ApiError && error.code < 500 && error.code !== 429) throw error;
      const { name } = claim.metadata;
      printWarning(`cannot record that claim ${name} is ${outcome}; trying again: ${describeError(error)}`);
      await sleep(systemClock, backoffMs(failures, 500, 15_000));
    }
  }
}
