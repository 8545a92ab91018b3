import { isSameJson } from "../../kube/api/equal.ts";
import { isForNode } from "../../maintenance/api/claim.ts";
import { isActive, madeBy } from "../../maintenance/api/holder.ts";
import { whoAmI } from "../../operator/preflight.ts";
import type { DrainFlags } from "./drain-options.ts";
import { withClient } from "../connect.ts";
import type { Globals } from "../globals.ts";
import { within } from "../signals.ts";
import { print } from "../terminal.ts";
import { createClaim, readClaims, requireNodes, requireReason, takeTurn } from "./claims.ts";
import { DRAIN_FLAGS, drainRules, previewDrain } from "./drain.ts";

type HoldFlags = DrainFlags & {
  reason: string;
  drain?: boolean;
  override?: boolean;
  repairs?: boolean;
  wait: boolean;
  timeout?: number;
};

export function hold(names: readonly string[], flags: HoldFlags, globals: Globals): Promise<void> {
  const { reason, override, repairs } = flags;
  const impact = flags.drain ? "Drain" : "Cordon";
  requireReason(reason);
  const drain = drainRules(flags);
  if (drain && !flags.drain) throw new Error(`${DRAIN_FLAGS} need --drain`);
  return withClient(globals, async (client) => {
    const signal = within(flags.timeout);
    const existing = await readClaims(client, names);
    const nodes = await requireNodes(client, names);
    const requester = await whoAmI(client, signal);

    const claims = [];
    for (const [nodeName, nodeUID] of nodes) {
      const spec = { nodeName, requester, reason, impact, override, repairs, drain } as const;
      // Running the same command again picks up where it left off.
      const same = existing.find(
        (claim) =>
          madeBy(claim, "hold") &&
          isActive(claim) &&
          isForNode(claim, { uid: nodeUID }) &&
          Object.entries(spec).every(([field, value]) => isSameJson(claim.spec[field as keyof typeof spec], value)),
      );
      const claim = same ?? (await createClaim(client, "hold", { ...spec, nodeUID }, globals.dryRun));
      if (globals.dryRun) {
        print(`${nodeName} would be held (dry run)`);
        for (const line of await previewDrain(client, claim)) print(`  ${line}`);
      } else if (!flags.wait) print(`${nodeName} claimed by ${claim.metadata.name}`);
      claims.push(claim);
    }
    if (globals.dryRun || !flags.wait) return;

    const waiting: string[] = [];
    const results = await Promise.allSettled(
      claims.map(async (claim) => {
        if (await takeTurn(client, claim, signal)) print(`${claim.spec.nodeName} held by ${claim.metadata.name}`);
        else waiting.push(claim.spec.nodeName);
      }),
    );
    for (const result of results) if (result.status === "rejected") throw result.reason;
    if (waiting.length > 0) {
      throw new Error(
        `timed out, but the claims go on waiting; to withdraw them: slipway release ${waiting.sort().join(" ")}`,
      );
    }
  });
}
