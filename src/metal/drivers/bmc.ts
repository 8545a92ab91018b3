import { BmcError } from "./bmc-error.ts";
import { type Bmc, BMC_DEFAULTS, type BmcOptions, type BmcTarget } from "./bmc-port.ts";
import { RedfishBmc } from "./redfish/redfish-bmc.ts";

export * from "./bmc-error.ts";
export * from "./bmc-port.ts";

/** Picks the driver for the address. Nothing is sent until the first call. */
export function connectBmc(target: BmcTarget, options: BmcOptions = {}): Bmc {
  const { address } = target;
  const { timeoutMs = BMC_DEFAULTS.timeoutMs, pauseMs = BMC_DEFAULTS.pauseMs } = options;
  if (address.protocol === "redfish") return new RedfishBmc({ ...target, address }, { timeoutMs, pauseMs });
  throw new BmcError("unsupported", `there is no driver for ${address.protocol}`);
}
