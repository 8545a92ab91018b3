import { BmcError } from "./bmc-error.ts";
import type { Bmc, BmcOptions, BmcTarget } from "./bmc-port.ts";

export * from "./bmc-error.ts";
export * from "./bmc-port.ts";

/** Picks the driver for the address. Nothing is sent until the first call. */
export function connectBmc(target: BmcTarget, _options: BmcOptions = {}): Bmc {
  throw new BmcError("unsupported", `there is no driver for ${target.address.protocol}`);
}
