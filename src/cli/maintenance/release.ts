import { NODES } from "../../kube/api/objects.ts";
import type { KubeClient } from "../../kube/client.ts";
import { isSickCordon, readyCondition, type StoredClaim } from "../../maintenance/api/claim.ts";
import { isHold, isLost, isOver, releaseClaim } from "../../maintenance/api/holder.ts";
import { isInOutage } from "../../maintenance/plan/index.ts";
import { whoAmI } from "../../operator/preflight.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { within } from "../signals.ts";
import { print } from "../terminal.ts";
import { follow, readClaims, requireNodes, settle } from "./claims.ts";

type ReleaseFlags = { all?: boolean; claim?: string; skipGates?: boolean; wait: boolean; timeout?: number };

const ANSWER_MS = 30_000;

const title = ({ metadata, spec }: StoredClaim): string => `${metadata.name} (${spec.requester}: ${spec.reason})`;

export function release(names: readonly string[], flags: ReleaseFlags, globals: Globals): Promise<void> {
  return withClient(globals, async (client) => {
    const signal = within(flags.timeout ?? ANSWER_MS);
    const claims = await readClaims(client, names);
    const claimsOn = (name: string) => claims.filter((claim) => claim.spec.nodeName === name);
    // A claim can outlive its node, or come before it.
    await requireNodes(
      client,
      names.filter((name) => claimsOn(name).length === 0),
    );
    const me = await whoAmI(client, signal);
    // Chosen for all nodes first, so that a refusal changes nothing.
    const chosen = [...new Set(names)].map((name) => ({ name, ending: choose(name, claimsOn(name), me, flags) }));

    for (const { name, ending } of chosen) {
      if (ending.length === 0) print(`${name} has no claims`);
      for (const claim of ending) {
        await settle(client, claim, (stored) => releaseClaim(stored, flags.skipGates === true), globals.dryRun);
        print(`${name}: released ${title(claim)}${globals.dryRun ? " (dry run)" : ""}`);
      }
    }
    if (globals.dryRun || !flags.wait) return;
    for (const { name, ending } of chosen)
      if (ending.length > 0) print(`${name} ${await aftermath(client, name, ending, flags, signal)}`);
  });
}

function choose(nodeName: string, claims: readonly StoredClaim[], me: string, flags: ReleaseFlags): StoredClaim[] {
  const live = claims.filter((claim) => !isOver(claim) || isLost(claim));
  const mine = live.filter((claim) => isHold(claim) && claim.spec.requester === me);
  const failed = live.filter(
    (claim) =>
      claim.spec.outcome === "Failed" || claim.status?.phase === "Failed" || isLost(claim) || isSickCordon(claim),
  );
  const verifying = flags.skipGates ? claims.filter(isOver) : [];

  let chosen = mine.length > 0 ? mine : failed;
  if (flags.all) chosen = live.filter((claim) => isHold(claim) || failed.includes(claim));
  if (flags.claim !== undefined) {
    chosen = claims.filter((claim) => claim.metadata.name === flags.claim);
    if (chosen.length === 0)
      throw new Error(`${nodeName} has no claim "${flags.claim}"; see: slipway claims ${nodeName}`);
  }
  const [other] = [...live, ...claims];
  if (chosen.length + verifying.length > 0 || !other) return [...new Set([...chosen, ...verifying])];

  if (!live.includes(other)) {
    const why = readyCondition(other)?.message;
    throw new Error(
      `${nodeName} is already released, and is being verified: ${why}; to accept it as it is, add --skip-gates`,
    );
  }
  const flag = isHold(other) ? "--all" : `--claim ${other.metadata.name}`;
  throw new Error(`you have no hold on ${nodeName}, which is claimed by ${title(other)}; to end that, add ${flag}`);
}

/** What became of the node. */
async function aftermath(
  client: KubeClient,
  name: string,
  ended: readonly StoredClaim[],
  { skipGates }: ReleaseFlags,
  signal: AbortSignal,
): Promise<string> {
  for (const made of ended) {
    const { claim, gaveUp } = await follow(
      client,
      made,
      (seen) => !skipGates && seen.status?.phase === "Verifying" && !isLost(seen),
      signal,
    );
    if (gaveUp)
      throw new Error(
        `the release of ${name} is recorded, but the operator has not acted on it; see: slipway claims ${name}`,
      );
    if (claim && readyCondition(claim)?.reason !== "Cancelled")
      return `returns once it is verified: ${readyCondition(claim)?.message}`;
    if (claim) await follow(client, made, () => false, signal);
  }
  const other = (await readClaims(client, [name])).find(isInOutage);
  if (other) return `stays out for ${title(other)}`;
  const node = await client.find(NODES, { name });
  if (!node) return "no longer counts as out";
  return node.spec?.unschedulable ? "stays cordoned, since the ledger does not own that cordon" : "is back in service";
}
