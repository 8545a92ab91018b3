import { execFile } from "node:child_process";
import type { IpmiAddress } from "../../api/address.ts";
import { BmcError, type BmcFailure } from "../bmc-error.ts";
import type { BmcTarget } from "../bmc-port.ts";
import { withoutSecrets } from "../http-exchange.ts";

/** Without a stated suite, ipmitool first asks for the list, which costs ten seconds where the BMC ignores that. */
const CIPHER_SUITES = ["17", "3"];
const MAX_OUTPUT_BYTES = 64 * 1024;
const MAX_USERNAME_BYTES = 16;
const MAX_PASSWORD_BYTES = 20;

/** What `-v` says of probes whose failure does not matter. */
const CHATTER =
  /IANA PEN|Capabilities (my_addr|request failed)|Discovered IPMB|Invalid completion code|PICMG|^RAW |^\s/;

/** `suite`: another cipher suite may work. The first match counts. */
const FAILURES: [RegExp, BmcFailure | "suite"][] = [
  [/RAKP 2 HMAC is invalid|unauthorized (name|role)|invalid name length|Set Session Privilege/i, "credentials"],
  [/Get Auth Capabilities error/i, "unreachable"],
  [/insufficient resources|Node busy|Out of space|initialization in progress/i, "busy"],
  [/Unable to establish/i, "suite"],
  [/Insufficient privilege/i, "credentials"],
  [/No response|Timeout/i, "unreachable"],
  [/Invalid command|Invalid data field|not supported$/im, "unsupported"],
];

const LEADS: Record<BmcFailure, string> = {
  credentials: "rejected the credentials",
  unreachable: "is unreachable",
  busy: "is busy",
  unsupported: "cannot do that",
  failed: "refused",
};

/** Runs commands against one BMC, and remembers its cipher suite. */
export class Ipmitool {
  readonly #target: BmcTarget<IpmiAddress>;
  readonly #timeoutMs: number;
  #suites = CIPHER_SUITES;

  constructor(target: BmcTarget<IpmiAddress>, timeoutMs: number) {
    this.#target = target;
    this.#timeoutMs = timeoutMs;
  }

  /** Returns standard output. Some commands fail with status 0, so a success must also match `expected`. */
  async run(command: readonly string[], expected: RegExp, signal: AbortSignal | undefined): Promise<string> {
    const { username, password } = this.#target.credentials;
    const fits = (text: string, maxBytes: number) => Buffer.byteLength(text) <= maxBytes && !text.includes("\0");
    if (!fits(username, MAX_USERNAME_BYTES) || !fits(password, MAX_PASSWORD_BYTES)) {
      const limits = `a user name of ${MAX_USERNAME_BYTES} bytes and a password of ${MAX_PASSWORD_BYTES}`;
      throw new BmcError("credentials", `IPMI allows at most ${limits}, with no NUL in either`);
    }
    let said = "";
    for (const suite of this.#suites) {
      const { succeeded, stdout, stderr } = await this.#spawn(suite, command, signal);
      const lines = stderr.split("\n").filter((line) => line && !CHATTER.test(line));
      said = lines.slice(-3).join("; ") || stdout;
      const worked = succeeded && expected.test(stdout);
      const kind = worked ? undefined : (FAILURES.find(([pattern]) => pattern.test(lines.join("\n")))?.[1] ?? "failed");
      if (kind === "suite") continue;
      if (kind !== "unreachable") this.#suites = [...new Set([suite, ...CIPHER_SUITES])];
      if (kind) throw this.#failure(kind, `${command.join(" ")}: ${said}`);
      return stdout;
    }
    throw this.#failure("unreachable", `no session with cipher suite ${CIPHER_SUITES.join(" or ")}: ${said}`);
  }

  #failure(kind: BmcFailure, detail: string): BmcError {
    const { address, credentials } = this.#target;
    const said = withoutSecrets(detail, [credentials.password]);
    return new BmcError(kind, `the BMC at ${address.host} port ${address.port} ${LEADS[kind]}: ${said}`);
  }

  #spawn(suite: string, command: readonly string[], signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    const { address, credentials } = this.#target;
    const place = ["-I", "lanplus", "-H", address.host, "-p", String(address.port), "-C", suite];
    const login = ["-U", credentials.username, "-L", address.privilegeLevel, "-E"];
    // Only with -v does it say why a session failed. A second -v would print keys.
    const args = [...place, ...login, "-v", "-R", "2", "-N", "2", ...command];
    const options = {
      // Any user of the machine can read a command line; only ours can read the environment.
      env: { PATH: process.env.PATH, IPMI_PASSWORD: credentials.password },
      timeout: this.#timeoutMs,
      killSignal: "SIGKILL",
      maxBuffer: MAX_OUTPUT_BYTES,
      signal,
    } as const;
    return new Promise<{ succeeded: boolean; stdout: string; stderr: string }>((resolve, reject) => {
      execFile("ipmitool", args, options, (error, stdout, stderr) => {
        if (signal?.aborted) reject(signal.reason);
        else if (error?.code === "ENOENT")
          reject(new BmcError("failed", "IPMI needs ipmitool, which is not on the PATH"));
        else if (error?.killed) reject(this.#failure("unreachable", `no answer in ${this.#timeoutMs / 1000} s`));
        else resolve({ succeeded: !error, stdout, stderr: typeof error?.code === "string" ? error.code : stderr });
      });
    });
  }
}
