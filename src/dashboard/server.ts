import { readFile } from "node:fs/promises";
import { Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { type LiveView, watchView } from "../insight/view/live.ts";
import { isDnsSubdomain } from "../kube/api/names.ts";
import type { KubeClient } from "../kube/client.ts";
import { systemClock } from "../kube/clock.ts";
import { describeError } from "../kube/errors.ts";
import { type Listener, serveHttp } from "../kube/serve.ts";
import { installedFile } from "../system/installed-file.ts";
import { Feed } from "./feed.ts";
import { JobWatch } from "./job-watch.ts";
import { sameOriginOnly } from "./same-origin.ts";
import { createLogin } from "./login.ts";
import { TIMELINE_HOURS } from "./messages.ts";
import { readRecords } from "./node-records.ts";
import { nodeDetailsOf } from "./node-details.ts";
import { readNodeJobs } from "./node-jobs.ts";
import { type SnapshotOptions, timeOfView } from "./snapshot.ts";
import { readTimeline } from "./timeline.ts";

type DashboardOptions = SnapshotOptions & {
  readonly port: number;
  /** Ends the streams, so that the listener can close. */
  readonly signal: AbortSignal;
};

const LOOPBACK = "127.0.0.1";

const FILES = {
  "": ["index.html", "text/html"],
  "main.js": ["main.js", "text/javascript"],
  "style.css": ["style.css", "text/css"],
};

/** `url` holds the secret that lets a browser in. */
export async function serveDashboard(
  client: KubeClient,
  live: LiveView,
  options: DashboardOptions,
): Promise<{ listener: Listener; url: string }> {
  const login = createLogin();
  const app = new Hono().use(sameOriginOnly, login.check);
  for (const [path, [file, type]] of Object.entries(FILES)) {
    const text = await readFile(installedFile(`dist/dashboard/${file}`), "utf8");
    app.get(login.base + path, (context) => context.body(text, 200, { "content-type": `${type}; charset=utf-8` }));
  }

  const feed = new Feed(live, options, systemClock);
  const { namespace } = live.view.settings;
  const watchPods = (signal: AbortSignal) => watchView(client, { namespace, kinds: ["workloads"], signal });
  const jobWatch = new JobWatch(watchPods, systemClock, options.signal);
  app.get(`${login.base}api/frames`, (context) =>
    streamSSE(context, async (stream) => {
      const signal = AbortSignal.any([options.signal, context.req.raw.signal]);
      for await (const frame of feed.frames(signal, context.req.query("by") === "job" ? jobWatch : undefined)) {
        if (context.req.raw.method === "HEAD") return;
        await stream.writeSSE({ data: JSON.stringify(frame), retry: 1000 });
      }
    }),
  );
  app.get(`${login.base}api/nodes/:name`, (context) => {
    const details = nodeDetailsOf(live.view, context.req.param("name"), timeOfView(live, Date.now()));
    return details ? context.json(details) : context.text("There is no such node.", 404);
  });
  for (const [part, read] of Object.entries({ records: readRecords, jobs: readNodeJobs })) {
    app.get(`${login.base}api/nodes/:name/${part}`, async (context) => {
      const name = context.req.param("name");
      if (!isDnsSubdomain(name)) return context.text("There is no such node.", 404);
      return context.json(await read(client, live.view, name));
    });
  }
  app.get(`${login.base}api/timeline`, async (context) => {
    const [hours, node, nowMs] = [Number(context.req.query("hours")), context.req.query("node"), Date.now()];
    if (!TIMELINE_HOURS.includes(hours)) return context.text(`hours must be one of ${TIMELINE_HOURS.join(", ")}.`, 400);
    if (node !== undefined && !isDnsSubdomain(node)) return context.text("There is no such node.", 404);
    return context.json(await readTimeline(client, live.view, { sinceMs: nowMs - hours * 3_600_000, nowMs }, node));
  });
  app.onError((error, context) => context.text(describeError(error), 500));
  const listener = await serveHttp(app, { host: LOOPBACK, port: options.port });
  return { listener, url: `http://${LOOPBACK}:${listener.port}${login.entrance}` };
}
