import { Hono, type MiddlewareHandler } from "hono";
import type { Registry } from "prom-client";

export const METRICS_PATH = "/metrics";

/** `waitingFor` says why the replica is not ready, or nothing once it is. */
export const probeEndpoints = (waitingFor: () => string | undefined): Hono =>
  new Hono()
    .get("/healthz", (context) => context.text("ok"))
    .get("/readyz", (context) => {
      const reason = waitingFor();
      return reason === undefined ? context.text("ok") : context.text(`waiting for ${reason}`, 503);
    });

/** The Spot controller's probe. It asks nothing outside the process. */
export const healthcheckEndpoint = (): Hono => new Hono().get("/healthcheck", (context) => context.text("ok"));

export const metricsEndpoint = (registry: Registry, guard: MiddlewareHandler = (_, next) => next()): Hono =>
  new Hono().get(METRICS_PATH, guard, async (context) =>
    context.body(await registry.metrics(), 200, { "content-type": registry.contentType }),
  );
