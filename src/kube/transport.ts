import { isDeepStrictEqual } from "node:util";
import type { Status } from "kubernetes-types/meta/v1.js";
import type { Dispatcher } from "undici";
import { type Clock, sleep, systemClock } from "./clock.ts";
import type { TlsCredentials, Connection } from "./connection.ts";
import { ApiError } from "./errors.ts";
import { poolTo } from "./connection-pools.ts";
import { TokenBucket } from "./token-bucket.ts";
import { guardWrites } from "./write-guard.ts";

export type TransportOptions = {
  /** Requests in flight at once, streams aside. */
  connections?: number;
  requestsPerSecond?: number;
  /** How long the server may stay silent on a request that is not a stream. */
  deadlineMs?: number;
  clock?: Clock;
  /** Called with each `Warning` that the server attaches to an answer. */
  onWarning?: (text: string) => void;
  /** Called for each attempt, without a code if no answer came. */
  onResponse?: (method: string, code: number | undefined) => void;
  /** Called just before each write is sent. It throws to forbid the write, as a deposed leader must. */
  beforeWrite?: () => void;
};

export type ApiRequest = {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string | undefined;
  signal?: AbortSignal | undefined;
};

/** A stream holds its connection, so streams must never use up those of ordinary requests. */
type Pools = Record<"requests" | "streams", Dispatcher>;
type Headers = Record<string, string | string[]>;

const CREDENTIALS_TTL_MS = 60_000;
const DEADLINE_MS = 30_000;
const MAX_ATTEMPTS = 6;
const MAX_RETRY_AFTER_SECONDS = 60;

/** HTTP to one API server: pooled connections, credentials, a rate limit and `Retry-After`. */
export class Transport {
  readonly #connection: Connection;
  readonly #options: TransportOptions;
  readonly #url: URL;
  readonly #clock: Clock;
  readonly #bucket: TokenBucket;
  #tls: Connection["tls"];
  #pools: Pools;
  /** Pools with an earlier certificate, until their requests have ended. */
  readonly #closing = new Set<Dispatcher>();
  #isClosed = false;
  #credentials: Promise<Headers> | undefined;
  #credentialsExpireAtMs = 0;
  #dated: { date: string; atMs: number } | undefined;

  constructor(connection: Connection, options: TransportOptions = {}) {
    const { requestsPerSecond = 500, clock = systemClock } = options;
    this.#connection = connection;
    this.#options = options;
    this.#url = new URL(connection.server);
    this.#clock = clock;
    this.#bucket = new TokenBucket(clock, { perSecond: requestsPerSecond, burst: requestsPerSecond });
    this.#tls = connection.tls;
    this.#pools = this.#openPools();
  }

  /** The API server's host and port. */
  get host(): string {
    return this.#url.host;
  }

  /** How far the server's clock is ahead of ours, to within a second, by the date on its latest answer. */
  get serverAheadMs(): number | undefined {
    return (this.#dated && Date.parse(this.#dated.date) - this.#dated.atMs) || undefined;
  }

  /** Sends a request and returns the answer's text. Throws `ApiError` unless it is 2xx. */
  async text(request: ApiRequest): Promise<string> {
    const body = await this.#send("requests", request);
    return body.text();
  }

  /** Yields the lines of a streamed answer. Throws once nothing has arrived for `silenceMs`; 0 waits for ever. */
  async *lines(request: ApiRequest, silenceMs: number): AsyncGenerator<string> {
    const body = await this.#send("streams", request, silenceMs);
    const decoder = new TextDecoder();
    let partial = "";
    for await (const chunk of body) {
      const lines = (partial + decoder.decode(chunk, { stream: true })).split("\n");
      partial = lines.pop() ?? "";
      yield* lines;
    }
    if (partial) yield partial;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...Object.values(this.#pools), ...this.#closing].map((pool) => pool.destroy()));
  }

  #openPools(): Pools {
    const { connections = 16, deadlineMs = DEADLINE_MS, beforeWrite } = this.#options;
    const connection = { ...this.#connection, tls: this.#tls };
    const requests = poolTo(connection, { connections, headersTimeout: deadlineMs });
    return {
      requests: beforeWrite ? requests.compose(guardWrites(beforeWrite)) : requests,
      streams: poolTo(connection, { headersTimeout: deadlineMs }),
    };
  }

  /** A connection keeps the certificate that it was made with, so a new certificate needs new connections. */
  #useCertificates(certificates: TlsCredentials | undefined): void {
    const tls = { ...this.#tls, ...certificates };
    if (this.#isClosed || isDeepStrictEqual(tls, this.#tls)) return;
    for (const pool of Object.values(this.#pools)) {
      this.#closing.add(pool);
      pool.close(() => this.#closing.delete(pool));
    }
    this.#tls = tls;
    this.#pools = this.#openPools();
  }

  async #send(pool: keyof Pools, request: ApiRequest, bodyTimeout?: number): Promise<Dispatcher.ResponseData["body"]> {
    for (let attempt = 1; ; attempt++) {
      const { statusCode, headers, body } = await this.#attempt(pool, request, bodyTimeout);
      if (typeof headers.date === "string") this.#dated = { date: headers.date, atMs: this.#clock.nowMs() };
      for (const warning of [headers.warning ?? []].flat()) this.#options.onWarning?.(warningText(warning));
      if (statusCode < 300) return body;

      const error = new ApiError(`${request.method} ${request.path}`, readStatus(statusCode, await body.text()));
      const waitMs = retryDelayMs(error, headers["retry-after"], attempt);
      if (waitMs === undefined) throw error;
      if (waitMs > 0) await sleep(this.#clock, waitMs, request.signal);
    }
  }

  async #attempt(pool: keyof Pools, request: ApiRequest, bodyTimeout: number | undefined) {
    const { method, path, query = {}, body, signal } = request;
    const { deadlineMs = DEADLINE_MS } = this.#options;
    const waitMs = this.#bucket.reserveMs();
    if (waitMs > 0) await sleep(this.#clock, waitMs, signal);
    const credentials = this.#authenticate();
    const headers = {
      ...(await credentials),
      "user-agent": "slipway",
      accept: request.accept ?? "application/json",
      ...(body !== undefined && { "content-type": request.contentType ?? "application/json" }),
    };
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));

    try {
      const response = await this.#pools[pool].request({
        origin: this.#url.origin,
        path: `${this.#url.pathname.replace(/\/$/, "")}${path}${search.size > 0 ? `?${search.toString()}` : ""}`,
        method,
        headers,
        body: body === undefined ? null : JSON.stringify(body),
        signal,
        // Left to itself, undici closes the connection after a DELETE that has a body, as each of ours does.
        reset: false,
        // Stated here, since the pool behind a SOCKS proxy takes no options.
        headersTimeout: deadlineMs,
        bodyTimeout: bodyTimeout ?? deadlineMs,
      });
      this.#options.onResponse?.(method, response.statusCode);
      // Of many requests that are refused together only the first counts, or each would cost a login.
      if (response.statusCode === 401 && credentials === this.#credentials) {
        this.#credentials = undefined;
        this.#connection.forget?.();
      }
      return response;
    } catch (cause) {
      if (!signal?.aborted) this.#options.onResponse?.(method, undefined);
      throw new Error(`${method} ${this.#url.origin}${path}`, { cause });
    }
  }

  /** Requests share one reading, so that `#attempt` can tell whether a refusal is of the present credentials. */
  #authenticate(): Promise<Headers> {
    if (this.#credentials && this.#clock.nowMs() < this.#credentialsExpireAtMs) return this.#credentials;
    this.#credentialsExpireAtMs = this.#clock.nowMs() + CREDENTIALS_TTL_MS;
    this.#credentials = this.#readCredentials();
    this.#credentials.catch(() => (this.#credentials = undefined));
    return this.#credentials;
  }

  async #readCredentials(): Promise<Headers> {
    const [headers, certificates] = await Promise.all([this.#connection.headers(), this.#connection.certificates?.()]);
    this.#useCertificates(certificates);
    return headers;
  }
}

/** Only answers that prove the request had no effect are retried, so a write is never made twice. */
function retryDelayMs(error: ApiError, retryAfter: string | string[] | undefined, attempt: number): number | undefined {
  if (error.code === 401) return attempt === 1 ? 0 : undefined;
  // A PodDisruptionBudget also answers 429. That is a decision for the caller, not throttling.
  const throttled = error.code === 429 && !error.causes.some((cause) => cause.reason === "DisruptionBudget");
  if (!throttled || attempt >= MAX_ATTEMPTS) return undefined;
  return Math.min(Number(retryAfter) || 1, MAX_RETRY_AFTER_SECONDS) * 1000;
}

/** Throttling and proxies answer in plain text rather than with a Status. */
function readStatus(code: number, text: string): Status {
  try {
    return { ...(JSON.parse(text) as Status), code };
  } catch {
    return { code, message: text.trim().slice(0, 500) };
  }
}

const warningText = (header: string): string => header.replace(/^\d+ \S+ "(.*)"$/, "$1").replaceAll(/\\(.)/g, "$1");
