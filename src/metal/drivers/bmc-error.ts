/**
 * - `credentials`: the BMC rejected the user name or password. Trying again soon can lock the account.
 * - `unreachable`: no connection, an untrusted certificate, or no answer in time. A change may still have been made.
 * - `busy`: the BMC asked for patience. Nothing is wrong; call again in a few seconds.
 * - `unsupported`: this BMC, or this protocol, cannot do that.
 * - `failed`: any other refusal, or an answer that makes no sense.
 */
export type BmcFailure = "credentials" | "unreachable" | "busy" | "unsupported" | "failed";

/** The message is one bounded line with no secret in it, fit for a status or an Event. */
export class BmcError extends Error {
  readonly kind: BmcFailure;

  constructor(kind: BmcFailure, message: string) {
    super(message.replaceAll(/[\s\p{Cc}]+/gu, " ").slice(0, 1000));
    this.name = "BmcError";
    this.kind = kind;
  }
}

/** With no kinds: any `BmcError`. */
export const isBmcError = (error: unknown, ...kinds: BmcFailure[]): error is BmcError =>
  error instanceof BmcError && (kinds.length === 0 || kinds.includes(error.kind));
