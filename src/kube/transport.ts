import type { Status } from "kubernetes-types/meta/v1.js";
import { type Dispatcher, Pool, ProxyAgent } from "undici";
import { type Clock, sleep, systemClock } from "./clock.ts";
import type { Connection } from "./connection.ts";
import { ApiError } from "./errors.ts";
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

export type Request = {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  query?: Record<string, string | number | boolean | undefined>;
  body?: unknown;
  contentType?: string;
  accept?: string | undefined;
  signal?: AbortSignal | undefined;
};

const CREDENTIALS_TTL_MS = 60_000;
/** Well under the 90 s after which the API server closes an idle connection, and a balancer's usual 60 s. */
const KEEP_ALIVE_MS = 30_000;
const MAX_ATTEMPTS = 6;
const MAX_RETRY_AFTER_SECONDS = 60;

/** HTTP to one API server: pooled connections, credentials, a rate limit and `Retry-After`. */
export class Transport {
  readonly #connection: Connection;
  readonly #options: TransportOptions;
  readonly #url: URL;
  readonly #clock: Clock;
  readonly #bucket: TokenBucket;
  readonly #requests: Dispatcher;
  /** A stream holds its connection, so streams must never use up those of ordinary requests. */
  readonly #streams: Dispatcher;
  #credentials: { headers: Record<string, string | string[]>; expiresAtMs: number } | undefined;

  constructor(connection: Connection, options: TransportOptions = {}) {
    const { connections = 16, requestsPerSecond = 500, deadlineMs = 30_000, clock = systemClock } = options;
    this.#connection = connection;
    this.#options = options;
    this.#url = new URL(connection.server);
    this.#clock = clock;
    this.#bucket = new TokenBucket(clock, { perSecond: requestsPerSecond, burst: requestsPerSecond });
    const requests = this.#pool({ connections, headersTimeout: deadlineMs, bodyTimeout: deadlineMs });
    this.#requests = options.beforeWrite ? requests.compose(guardWrites(options.beforeWrite)) : requests;
    this.#streams = this.#pool({ headersTimeout: deadlineMs });
  }

  /** The API server's host and port. */
  get host(): string {
    return this.#url.host;
  }

  /** Sends a request and returns the answer's text. Throws `ApiError` unless it is 2xx. */
  async text(request: Request): Promise<string> {
    const body = await this.#send(this.#requests, request);
    return body.text();
  }

  /** Yields the lines of a streamed answer. Throws once nothing has arrived for `silenceMs`; 0 waits for ever. */
  async *lines(request: Request, silenceMs: number): AsyncGenerator<string> {
    const body = await this.#send(this.#streams, request, silenceMs);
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
    await Promise.all([this.#requests.destroy(), this.#streams.destroy()]);
  }

  #pool(limits: Pool.Options): Dispatcher {
    const options = { ...limits, keepAliveTimeout: KEEP_ALIVE_MS };
    const { proxyUrl, tls } = this.#connection;
    if (proxyUrl) return new ProxyAgent({ ...options, uri: proxyUrl, requestTls: tls });
    return new Pool(this.#url.origin, { ...options, connect: tls });
  }

  async #send(pool: Dispatcher, request: Request, bodyTimeout?: number): Promise<Dispatcher.ResponseData["body"]> {
    for (let attempt = 1; ; attempt++) {
      const { statusCode, headers, body } = await this.#attempt(pool, request, bodyTimeout);
      for (const warning of [headers.warning ?? []].flat()) this.#options.onWarning?.(warningText(warning));
      if (statusCode < 300) return body;

      const error = new ApiError(`${request.method} ${request.path}`, readStatus(statusCode, await body.text()));
      if (statusCode === 401) this.#credentials = undefined;
      const waitMs = retryDelayMs(error, headers["retry-after"], attempt);
      if (waitMs === undefined) throw error;
      if (waitMs > 0) await sleep(this.#clock, waitMs, request.signal);
    }
  }

  async #attempt(pool: Dispatcher, request: Request, bodyTimeout: number | undefined) {
    const { method, path, query = {}, body, signal } = request;
    const waitMs = this.#bucket.reserveMs();
    if (waitMs > 0) await sleep(this.#clock, waitMs, signal);
    const headers = {
      ...(await this.#authenticate()),
      "user-agent": "slipway",
      accept: request.accept ?? "application/json",
      ...(body !== undefined && { "content-type": request.contentType ?? "application/json" }),
    };
    const search = new URLSearchParams();
    for (const [name, value] of Object.entries(query)) if (value !== undefined) search.set(name, String(value));

    try {
      const response = await pool.request({
        origin: this.#url.origin,
        path: `${this.#url.pathname.replace(/\/$/, "")}${path}${search.size > 0 ? `?${search.toString()}` : ""}`,
        method,
        headers,
        body: body === undefined ? null : JSON.stringify(body),
        signal,
        // Left to itself, undici closes the connection after a DELETE that has a body, as each of ours does.
        reset: false,
        ...(bodyTimeout !== undefined && { bodyTimeout }),
      });
      this.#options.onResponse?.(method, response.statusCode);
      return response;
    } catch (cause) {
      if (!signal?.aborted) this.#options.onResponse?.(method, undefined);
      throw new Error(`${method} ${this.#url.origin}${path}`, { cause });
    }
  }

  async #authenticate(): Promise<Record<string, string | string[]>> {
    if (!this.#credentials || this.#clock.nowMs() >= this.#credentials.expiresAtMs) {
      const headers = await this.#connection.headers();
      this.#credentials = { headers, expiresAtMs: this.#clock.nowMs() + CREDENTIALS_TTL_MS };
    }
    return this.#credentials.headers;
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
