import { randomUUID } from "node:crypto";
import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { isOver, retestClaim } from "../../maintenance/api/holder.ts";
import { isInOutage } from "../../maintenance/plan/index.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { print } from "../terminal.ts";
import { readClaims, requireNodes, settle } from "./claims.ts";

export function retest(names: readonly string[], globals: Globals): Promise<void> {
  return withClient(globals, async (client) => {
    const nodes = await requireNodes(client, names);
    const claims = (await readClaims(client, names)).filter(isInOutage);
    // Chosen for all nodes first, so that a refusal changes nothing.
    const chosen = [...nodes].map(([name, uid]) => ({
      name,
      claim: choose(
        name,
        claims.filter(({ status }) => status?.nodeUID === uid),
      ),
    }));
    const request = randomUUID();
    for (const { name, claim } of chosen) {
      await settle(client, claim, (stored) => retestClaim(stored, request), globals.dryRun);
      print(`${name} is tested again${globals.dryRun ? " (dry run)" : `; see: slipway why ${name}`}`);
    }
  });
}

/** A request on one claim of an outage does for them all. */
function choose(name: string, members: readonly StoredClaim[]): StoredClaim {
  const working = members.find((claim) => !isOver(claim));
  if (working) {
    const { metadata } = working;
    throw new Error(
      `${name} is still claimed by ${metadata.name}, and is tested when that ends; to end it: slipway release ${name} --claim ${metadata.name}`,
    );
  }
  if (members.length === 0)
    throw new Error(
      `${name} is in no outage; a node is tested after a drain, as in: slipway maintain ${name} --reason test -- true`,
    );
  const tested = members.find(({ status }) => status?.tests);
  if (!tested) throw new Error(`no test has begun on ${name}; see: slipway why ${name}`);
  return tested;
}
