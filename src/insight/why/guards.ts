// The waits that other tools' adapters, firmware updates and reinstalled packages put in a claim's way.
import { awaitsBuiltInPlace, BUILT_IN_CLAIM } from "../../interop/plan/index.ts";
import type { StoredClaim } from "../../maintenance/api/claim.ts";
import { GUARD_REASONS } from "../../maintenance/api/outage-guard.ts";
import { needFleet } from "./excerpt.ts";
import {
  act,
  CHECK_OPERATOR,
  type ExplainClaim,
  through,
  wait,
  type WaitChain,
  type WaitStep,
  type WhyQuery,
} from "./wait-chain.ts";

const ADVICE = new Map<string, (step: WaitStep) => WaitChain>([
  [GUARD_REASONS.leaseHeld, (step) => wait(step, "Wait for its remediation or maintenance to end")],
  [GUARD_REASONS.firmwareWithdrawn, (step) => wait(step, CHECK_OPERATOR)],
  [GUARD_REASONS.takingLease, (step) => wait(step, CHECK_OPERATOR)],
  [
    GUARD_REASONS.leaseUnavailable,
    (step) =>
      act(step, "Set MEDIK8S_LEASE_NAMESPACE to medik8s's namespace, and apply Slipway's chart or manifests again"),
  ],
  [
    GUARD_REASONS.driverUpgrade,
    (step) => wait(step, `Wait. Its labels show how far it is: kubectl describe node ${step.node}`),
  ],
  [GUARD_REASONS.resumingMonitors, (step) => wait(step, "Wait for NVSENTINEL_SETTLE_TIME to pass")],
  [
    GUARD_REASONS.firmwareUpdate,
    (step) => wait(step, "Wait. If the update has failed, the host's status.waitingFor says what to do"),
  ],
  [
    GUARD_REASONS.awaitingPackages,
    (step) => wait(step, `Wait for its rollouts, or return it without them: slipway release ${step.node} --skip-gates`),
  ],
]);

/** `said` is what the claim's Ready condition says. */
export function aboutGuard(
  query: WhyQuery,
  claim: StoredClaim,
  said: WaitStep,
  explain: ExplainClaim,
): WaitChain | undefined {
  if (!awaitsBuiltInPlace(claim)) return ADVICE.get(said.reason)?.(said);
  const step = { ...said, message: `No budget limits ${said.node}, so GPU drivers are upgraded one at a time` };
  needFleet(query.view);
  const ahead = query.view.claims.get(BUILT_IN_CLAIM);
  return ahead ? through(step, explain(ahead)) : wait(step, "Wait, or let more go at once with a MaintenanceBudget");
}
