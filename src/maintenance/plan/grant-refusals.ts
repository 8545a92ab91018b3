// Why a claim cannot be granted now. The order in which claims are asked about is in grant-order.ts.
import { formatFault } from "../../kube/api/faults.ts";
import { claimFaults, type StoredClaim } from "../api/claim.ts";
import { awaitsAcceptance } from "../api/holder.ts";
import { MAX_SLOTS } from "../api/ledger.ts";
import { type ClaimPurpose, purposeOf } from "./broken-nodes.ts";
import type { GrantRefusal } from "./budget-usage.ts";
import { isLimiting } from "./budgets.ts";
import { type CountedNode, roomFor } from "./counted-node.ts";
import type { SlotAllocator } from "./slot-allocator.ts";

/**
 * What an earlier outage on the node is ending with, if it keeps new work from joining. With `rejoining`,
 * the claim is that of the new Node's first test, and takes over the slot of the earlier Node.
 */
export type OutageEnding = "soaking" | "replaced" | "rejoining" | undefined;

const LEDGER_FULL = {
  reason: "LedgerFull",
  message: `${MAX_SLOTS} budgeted nodes are already out, the most there can be`,
};
const NO_LIMIT = { reason: "NoLimit", message: "The claim has requiresLimit, and no budget limits this node" };
const NOT_ACCEPTED = {
  reason: "NotAccepted",
  message: "The fleet module has yet to check this retirement, which takes the FleetPolicy's duty draining",
};
const SOAKING = {
  reason: "NodeVerifying",
  message: "The node is soaking after earlier work; this claim needs a slot of its own once that ends",
};
const REPLACED = {
  reason: "NodeVerifying",
  message: "A claim on an earlier Node of this name is ending; this claim needs a slot of its own",
};

/** Every decision goes through all the waiting claims, and few of them have changed since the last. */
const validClaims = new WeakSet<StoredClaim>();

export function invalidity(claim: StoredClaim): GrantRefusal | undefined {
  if (validClaims.has(claim)) return undefined;
  const faults = claimFaults(claim);
  if (faults.length === 0) {
    validClaims.add(claim);
    return undefined;
  }
  return {
    reason: "InvalidClaim",
    message: `${faults.map(formatFault).join("; ")}; delete the claim and make a new one`,
  };
}

/** What stands against the claim, however much room the budgets have. */
export function ownRefusal(
  allocator: SlotAllocator,
  claim: StoredClaim,
  ending: OutageEnding,
): GrantRefusal | undefined {
  const { override, impact, nodeName, requiresLimit } = claim.spec;
  if (awaitsAcceptance(claim)) return NOT_ACCEPTED;
  if (ending === "replaced") return REPLACED;
  if (override) return undefined;
  // A hold does no work, and the node must not slip back into service ahead of it.
  if (ending === "soaking" && impact !== "Cordon") return SOAKING;
  return requiresLimit && !isLimited(allocator, allocator.countedNode(nodeName)) ? NO_LIMIT : undefined;
}

export function claimRefusal(
  allocator: SlotAllocator,
  claim: StoredClaim,
  ending: OutageEnding,
): GrantRefusal | undefined {
  if (ending === "rejoining") return undefined;
  const counted = claim.spec.override ? undefined : allocator.countedNode(claim.spec.nodeName);
  return ownRefusal(allocator, claim, ending) ?? (counted && slotRefusal(allocator, counted, purposeOf(claim.spec)));
}

/** For planned work. A repair may need none where planned work does. */
export const needsRoom = (counted: CountedNode | undefined): boolean =>
  counted?.budgetDomains.some((where) => roomFor(counted, where)) ?? false;

const isLimited = ({ usages }: SlotAllocator, counted: CountedNode | undefined): boolean =>
  usages.some(
    ({ budget }, index) =>
      isLimiting(budget) && counted?.budgetDomains.some(({ budgetIndex }) => budgetIndex === index),
  );

export function slotRefusal(
  allocator: SlotAllocator,
  counted: CountedNode,
  purpose?: ClaimPurpose,
): GrantRefusal | undefined {
  const isFull = allocator.slotCount >= MAX_SLOTS && !counted.hasSlot && needsRoom(counted);
  return allocator.refusal(counted, purpose) ?? (isFull ? LEDGER_FULL : undefined);
}
