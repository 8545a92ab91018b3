import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { SERVICE_ACCOUNTS } from "../../src/kube/api/objects.ts";
import { KubeClient, pathOf } from "../../src/kube/client.ts";
import type { Connection } from "../../src/kube/connection.ts";
import { findConnection } from "../../src/kube/find-connection.ts";
import { installObjects, OPERATOR_NAME } from "../../src/operator/install.ts";
import { readSettings } from "../../src/operator/settings.ts";
import { type Child, startChild } from "../../src/sandbox/child.ts";
import { applyObjects } from "../../src/sandbox/install.ts";
import { installedFile } from "../../src/system/installed-file.ts";

export const OPERATOR_NAMESPACE = "skyhook";
export const OPERATOR_USERNAME = `system:serviceaccount:${OPERATOR_NAMESPACE}:${OPERATOR_NAME}`;

const SLIPWAY = fileURLToPath(new URL("../../dist/slipway.js", import.meta.url));
/** Those of the operator's image, so that tests and benchmarks run it as users do. */
export const NODE_OPTIONS =
  /^ENV NODE_OPTIONS=(.+)$/m.exec(readFileSync(installedFile("Containerfile"), "utf8"))?.[1] ?? "";
const PATIENCE_MS = 90_000;
export const TEST_ENV = {
  NAMESPACE: OPERATOR_NAMESPACE,
  ENABLE_WEBHOOKS: "false",
  UNINSTALL_DELAY: "0s",
  PROBE_PORT: "127.0.0.1:0",
  METRICS_PORT: "127.0.0.1:0",
  HEALTHCHECK_PORT: "127.0.0.1:0",
  WEBHOOK_PORT: "127.0.0.1:0",
  METAL_BOOT_PORT: "127.0.0.1:0",
  METAL_AGENT_PORT: "127.0.0.1:0",
  OPERATOR_IMAGE: "example.invalid/operator:v1.0.0",
  AGENT_IMAGE: "example.invalid/agent:v1.0.0",
  PAUSE_IMAGE: "example.invalid/pause:3.10",
};

/** Anything with the path of an administrator's kubeconfig. */
type Cluster = { kubeconfig: string };
type Env = Record<string, string>;
export type OperatorOptions = {
  env?: Env;
  /** Another way to the API server, such as a fault proxy. */
  via?: { connection: Connection };
  /** Another build's `dist/slipway.js`. */
  program?: string;
};

async function asAdministrator<T>({ kubeconfig }: Cluster, work: (client: KubeClient) => Promise<T>): Promise<T> {
  const client = new KubeClient(await findConnection({ kubeconfig }));
  return work(client).finally(() => client.close());
}

/** Applies the CRDs, RBAC and other objects that an operator with this environment needs. */
export async function installOperator(cluster: Cluster, env: Env = {}): Promise<void> {
  const settings = readSettings({ ...TEST_ENV, ...env });
  const objects = installObjects(settings.modules, settings.namespace, settings);
  await asAdministrator(cluster, (client) => applyObjects(client, objects));
}

/** Installs the operator, runs the built program under its own RBAC, and waits until it is Ready. */
export async function startOperator(cluster: Cluster, options: OperatorOptions = {}): Promise<Operator> {
  await installOperator(cluster, options.env);
  const operator = await launchOperator(cluster, options);
  try {
    await operator.ready();
  } catch (error) {
    await operator.stop();
    throw error;
  }
  return operator;
}

/** Only starts the process: for a further replica, or one that is expected to fail. */
export async function launchOperator(
  cluster: Cluster,
  { env = {}, via, program }: OperatorOptions = {},
): Promise<Operator> {
  const account = { namespace: env.NAMESPACE ?? OPERATOR_NAMESPACE, name: OPERATOR_NAME };
  const request = { method: "POST", path: pathOf(SERVICE_ACCOUNTS, account, "token"), body: { spec: {} } } as const;
  const { token } = JSON.parse(await asAdministrator(cluster, (client) => client.transport.text(request))).status;
  const { server, tls } = via?.connection ?? (await findConnection({ kubeconfig: cluster.kubeconfig }));
  const trust = { "certificate-authority-data": Buffer.from(tls.ca as Buffer).toString("base64") };
  const kubeconfig = {
    clusters: [{ name: "test", cluster: { server, ...trust } }],
    users: [{ name: "test", user: { token } }],
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    "current-context": "test",
  };
  const operator = new Operator(JSON.stringify(kubeconfig), { ...TEST_ENV, ...env }, program);
  await operator.launch();
  return operator;
}

/** One replica of the built operator, as a real process. */
export class Operator {
  /** All that it has printed, across restarts. */
  log = "";
  /** The exit code of the latest process, or 128 plus the signal that ended it. */
  exited!: Promise<number>;
  readonly #kubeconfig: string;
  readonly #program: string;
  #env: Env;
  #child!: Child;
  #logStart = 0;
  #running = false;

  constructor(kubeconfig: string, env: Env, program = SLIPWAY) {
    this.#program = program;
    this.#kubeconfig = kubeconfig;
    this.#env = env;
  }

  get pid(): number {
    return this.#child.pid as number;
  }

  get running(): boolean {
    return this.#running;
  }

  /** The JSON log lines of the latest process. */
  entries(): Record<string, unknown>[] {
    const lines = this.log.slice(this.#logStart).split("\n").slice(0, -1);
    return lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
  }

  async launch(): Promise<void> {
    const dir = await mkdtemp(join(tmpdir(), "slipway-operator-"));
    const KUBECONFIG = join(dir, "kubeconfig");
    await writeFile(KUBECONFIG, this.#kubeconfig, { mode: 0o600 });
    this.#logStart = this.log.length;
    this.#child = startChild([process.execPath, this.#program, "operator"], {
      env: { KUBECONFIG, NODE_OPTIONS, ...this.#env },
      onOutput: (text) => {
        this.log += text;
      },
    });
    this.#running = true;
    this.exited = this.#child.exited.finally(() => {
      this.#running = false;
      return rm(dir, { recursive: true });
    });
  }

  /** Waits for a log line with this message and these fields. */
  logged(msg: string, fields: Record<string, unknown> = {}): Promise<Record<string, unknown>> {
    const wanted = Object.entries({ msg, ...fields });
    return this.#until(`logged "${msg}"`, () =>
      this.entries().find((entry) => wanted.every(([name, value]) => entry[name] === value)),
    );
  }

  /** The port that it opened for a setting such as `METRICS_PORT`. */
  async port(setting: string): Promise<number> {
    return (await this.logged("listening", { setting })).port as number;
  }

  async ready(): Promise<void> {
    const url = `http://127.0.0.1:${await this.port("PROBE_PORT")}/readyz`;
    await this.#until("became Ready", async () => (await fetch(url).catch(() => undefined))?.ok);
  }

  async metrics(): Promise<string> {
    return (await fetch(`http://127.0.0.1:${await this.port("METRICS_PORT")}/metrics`)).text();
  }

  /** For SIGSTOP and SIGCONT. */
  signal(name: NodeJS.Signals): void {
    if (this.#child.running) process.kill(this.pid, name);
  }

  kill(): Promise<number> {
    this.signal("SIGKILL");
    return this.exited;
  }

  /** A clean shutdown, even of a frozen process. Harmless once it has exited. */
  stop(): Promise<number> {
    this.signal("SIGTERM");
    this.signal("SIGCONT");
    return this.exited;
  }

  /** Kills the process if it still runs, starts another with any changed variables, and waits until it is Ready. */
  async restart(env: Env = {}): Promise<void> {
    await this.kill();
    this.#env = { ...this.#env, ...env };
    await this.launch();
    await this.ready();
  }

  async #until<T>(what: string, look: () => T | Promise<T>): Promise<NonNullable<T>> {
    const deadlineMs = Date.now() + PATIENCE_MS;
    for (;;) {
      const lastChance = !this.#running || Date.now() > deadlineMs;
      const found = await look();
      if (found) return found;
      if (lastChance) throw new Error(`the operator never ${what}; its log ends:\n${this.log.slice(-4000)}`);
      await delay(25);
    }
  }
}
