import { createServer, type Server } from "node:http";
import type { Logger } from "pino";

const HELP = {
  turns_total: "Turns that the agent ended, by outcome.",
  probe_failures_total: "Probes that never passed after a change, by probe.",
};

/** Not prom-client, which would cost more memory on every node than these two counters are worth. */
export class Counters {
  readonly #counts = { turns_total: new Map<string, number>(), probe_failures_total: new Map<string, number>() };

  add(name: keyof typeof HELP, label: "outcome" | "probe", value: string): void {
    const labels = `${label}="${value}"`;
    this.#counts[name].set(labels, (this.#counts[name].get(labels) ?? 0) + 1);
  }

  toString(): string {
    const family = (name: string, type: string, help: string, samples: [string, number][]) => [
      `# HELP ${name} ${help}\n# TYPE ${name} ${type}\n`,
      ...samples.map(([labels, value]) => `${name}${labels && `{${labels}}`} ${value}\n`),
    ];
    return [
      ...(Object.keys(HELP) as (keyof typeof HELP)[]).flatMap((name) =>
        family(`slipway_network_agent_${name}`, "counter", HELP[name], [...this.#counts[name]]),
      ),
      ...family("process_resident_memory_bytes", "gauge", "Resident memory.", [["", process.memoryUsage.rss()]]),
    ].join("");
  }
}

/** A port that is taken on the host must not stop the agent. */
export function serveMetrics(counters: Counters, address: string, log: Logger): Server | undefined {
  const [, host, port] = /^\[?(.*?)\]?:(\d+)$/.exec(address) ?? [];
  if (port === undefined || Number(port) > 65535) return undefined;
  const server = createServer(({ url }, response) => {
    if (url === "/metrics") response.setHeader("content-type", "text/plain; version=0.0.4").end(String(counters));
    else response.writeHead(404).end();
  });
  server.maxConnections = 16;
  return server
    .on("error", (err) => log.error({ err, address }, "cannot serve metrics"))
    .listen(Number(port), host || undefined);
}
