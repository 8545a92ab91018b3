import { sleep, systemClock } from "../../../kube/clock.ts";
import { describeError } from "../../../kube/errors.ts";
import type { RedfishAddress } from "../../api/address.ts";
import { BmcError } from "../bmc-error.ts";
import type { BmcTarget, BmcTiming } from "../bmc-port.ts";
import { type Answer, AnswerTooLarge, exchange } from "../http-exchange.ts";
import { linkAt } from "../json-fields.ts";
import { Refusal } from "./refusal.ts";

export const SERVICE_ROOT = "/redfish/v1";

/** What bounds one call of the driver. */
export type Limit = { readonly deadlineMs: number; readonly signal: AbortSignal | undefined };

export type Request = {
  readonly method: "GET" | "POST" | "PATCH" | "DELETE";
  readonly link: string;
  readonly body?: unknown;
  readonly headers?: Record<string, string>;
  readonly maxBytes?: number;
  /** What the body holds that an error must not repeat. */
  readonly secrets?: readonly string[];
};

type Session = { readonly token: string; readonly link: string | undefined };

const MAX_ANSWER_BYTES = 2 * 2 ** 20;
const MAX_REDIRECTS = 3;
const BUSY_RETRIES = 3;
/** A BMC may fetch a whole ISO before it answers. */
const CHANGE_TIMEOUTS = 3;
const UNTRUSTED = /CERT|SELF_SIGNED|UNABLE_TO_VERIFY/;

/** Requests to one BMC, and to no other host: who we are, and what to do about a redirect or a busy answer. */
export class Connection {
  readonly timing: BmcTiming;
  readonly #target: BmcTarget<RedfishAddress>;
  /** Basic leaves nothing behind on the BMC, whose few sessions a crash would leak. */
  #login: "untried" | "basic" | "session" = "untried";
  #session: Promise<Session> | undefined;
  #refusesIdentity = false;

  constructor(target: BmcTarget<RedfishAddress>, timing: BmcTiming) {
    this.#target = target;
    this.timing = timing;
  }

  /** Resolves only with a success. */
  async send(request: Request, limit: Limit): Promise<Answer> {
    for (let retries = 0; ; retries++) {
      try {
        return await this.#authenticated(request, limit);
      } catch (error) {
        if (!(error instanceof Refusal) || error.kind !== "busy" || retries === BUSY_RETRIES) throw error;
        await this.pause(limit);
      }
    }
  }

  async pause({ signal }: Limit): Promise<void> {
    await sleep(systemClock, this.timing.pauseMs, signal);
    signal?.throwIfAborted();
  }

  /** The path in an answer's `Location`. A BMC behind NAT names a host there that we cannot reach, and must not try. */
  locationOf({ headers: { location } }: Answer): string | undefined {
    const url = location ? URL.parse(location, this.#target.address.origin) : null;
    return url ? url.pathname + url.search : undefined;
  }

  /** Everything that an error must not repeat. */
  get secrets(): string[] {
    return [this.#target.credentials.password, this.#basic()];
  }

  async close(): Promise<void> {
    const opening = this.#session;
    this.#session = undefined;
    const session = await opening?.catch(() => undefined);
    if (!session?.link) return;
    const limit = { deadlineMs: Date.now() + this.timing.timeoutMs, signal: undefined };
    await this.#follow({ method: "DELETE", link: session.link }, { "X-Auth-Token": session.token }, limit).catch(
      () => {},
    );
  }

  #basic(): string {
    const { username, password } = this.#target.credentials;
    return Buffer.from(`${username}:${password}`).toString("base64");
  }

  async #authenticated(request: Request, limit: Limit): Promise<Answer> {
    if (this.#login !== "session") {
      const answer = await this.#follow(request, { Authorization: `Basic ${this.#basic()}` }, limit);
      // Anyone may read the root, so it proves nothing.
      if (answer.status < 300 && request.link !== SERVICE_ROOT) this.#login = "basic";
      // Where Basic is on offer the password is wrong, and a second try would only hasten a lock-out.
      const offersBasic = this.#login === "basic" || /\bbasic\b/i.test(answer.headers["www-authenticate"] ?? "");
      if (answer.status !== 401 || offersBasic) return this.#successful(request, answer);
    }
    for (let renewed = false; ; renewed = true) {
      const opening = (this.#session ??= this.#logIn(limit));
      const forget = () => {
        if (this.#session === opening) this.#session = undefined;
      };
      const { token } = await opening.catch((error: unknown) => {
        forget();
        throw error;
      });
      const answer = await this.#follow(request, { "X-Auth-Token": token }, limit);
      if (answer.status !== 401 || renewed) return this.#successful(request, answer, token);
      forget();
    }
  }

  async #logIn(limit: Limit): Promise<Session> {
    const root = await this.#follow({ method: "GET", link: SERVICE_ROOT }, {}, limit);
    const link = linkAt(root.json, "Links", "Sessions");
    if (!link) throw new BmcError("credentials", "the BMC rejected the credentials");
    const { username, password } = this.#target.credentials;
    const request = { method: "POST", link, body: { UserName: username, Password: password } } as const;
    const answer = await this.#follow(request, {}, limit);
    if ([400, 403, 404, 405].includes(answer.status)) {
      const refusal = new Refusal(`POST ${link}`, answer, this.secrets);
      throw refusal.kind === "busy" ? refusal : new BmcError("credentials", "the BMC rejected the credentials");
    }
    const token = this.#successful(request, answer).headers["x-auth-token"];
    if (typeof token !== "string") throw new BmcError("failed", "the BMC made a session and sent no token for it");
    this.#login = "session";
    return { token, link: this.locationOf(answer) ?? linkAt(answer.json) };
  }

  #successful({ method, link, secrets = [] }: Request, answer: Answer, token?: string): Answer {
    if (answer.status >= 200 && answer.status < 300) return answer;
    throw new Refusal(`${method} ${link}`, answer, [...this.secrets, ...secrets, token]);
  }

  async #follow(request: Request, identity: Record<string, string>, limit: Limit): Promise<Answer> {
    let url = this.#own(request.link, this.#target.address.origin);
    for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
      let answer = await this.#exchange(url, request, identity, limit);
      if (answer.status === 406) {
        this.#refusesIdentity = true;
        answer = await this.#exchange(url, request, identity, limit);
      }
      const { location } = answer.headers;
      if (!location || ![301, 302, 307, 308].includes(answer.status)) return answer;
      url = this.#own(location, url.href);
    }
    throw new BmcError("failed", `${request.method} ${request.link} is redirected too many times`);
  }

  #own(link: string, base: string): URL {
    const url = URL.parse(link, base);
    if (url?.origin === this.#target.address.origin) return url;
    throw new BmcError("failed", `the BMC points to ${url?.origin ?? "a malformed URL"}, which is not its own address`);
  }

  async #exchange(url: URL, request: Request, identity: Record<string, string>, limit: Limit): Promise<Answer> {
    const { method, body, maxBytes = MAX_ANSWER_BYTES } = request;
    const { origin } = this.#target.address;
    const leftMs = limit.deadlineMs - Date.now();
    if (leftMs <= 0) throw new BmcError("unreachable", `the BMC at ${origin} is too slow: gave up at ${url.pathname}`);
    // Compression changes a resource's tag into one that no PATCH accepts.
    const encoding: Record<string, string> = this.#refusesIdentity ? {} : { "Accept-Encoding": "identity" };
    try {
      return await exchange({
        url,
        method,
        body,
        headers: { "OData-Version": "4.0", ...encoding, ...identity, ...request.headers },
        verifyCertificate: !this.#target.disableCertificateVerification,
        timeoutMs: Math.min(leftMs, this.timing.timeoutMs * (method === "GET" ? 1 : CHANGE_TIMEOUTS)),
        maxBytes,
        signal: limit.signal,
      });
    } catch (error) {
      limit.signal?.throwIfAborted();
      if (error instanceof AnswerTooLarge) throw new BmcError("failed", `${method} ${url.pathname}: ${error.message}`);
      throw unreachable(origin, `${method} ${url.pathname}`, error);
    }
  }
}

function unreachable(origin: string, asked: string, error: unknown): BmcError {
  const { code = "" } = error as NodeJS.ErrnoException;
  const problem = UNTRUSTED.test(code)
    ? `has a certificate that is not trusted (${code}); trust its authority, or disable certificate verification`
    : code === "EPROTO"
      ? "does not speak a TLS that we do; if it serves plain HTTP, add +http to the scheme"
      : `is unreachable: ${asked}: ${describeError(error)}`;
  return new BmcError("unreachable", `the BMC at ${origin} ${problem}`);
}
