import { createPrivateKey } from "node:crypto";
import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { signBundle } from "../../src/fleet/api/bundle.ts";
import { AUTOSCALERS, SPARK_KINDS } from "../../src/fleet/api/foreign-kinds.ts";
import { POLICIES } from "../../src/fleet/api/policy.ts";
import {
  DEPLOYMENTS,
  DISRUPTION_BUDGETS,
  JOBS,
  NODES,
  PODS,
  SECRETS,
  VOLUME_CLAIMS,
} from "../../src/kube/api/objects.ts";
import { waitUntil } from "../../src/sandbox/wait.ts";
import { cliFor } from "../support/cli.ts";
import { kubectl, minorVersionOf, useCluster } from "../support/cluster.ts";
import { policyOf, SPARK_CRDS } from "../support/fleet.ts";
import { useEndpoint } from "../support/fleet-endpoint.ts";
import { installOperator, OPERATOR_NAMESPACE, OPERATOR_USERNAME, startOperator } from "../support/operator.ts";

const HIDDEN = "hunter2-hidden";
const cluster = await useCluster({ audit: true, namespaces: ["web", "ungranted", "other"], objects: SPARK_CRDS });
const { client } = cluster;
const endpoint = await useEndpoint();
const policy = policyOf(client);
const cli = cliFor(cluster);

const tunnels = [];
const proxy = createServer().on("connect", (request, socket) => {
  tunnels.push(request.headers["proxy-authorization"]);
  const upstream = connect(Number(new URL(endpoint.url).port), "127.0.0.1", () =>
    socket.write("HTTP/1.1 200 OK\r\n\r\n"),
  );
  for (const [from, to] of [
    [socket, upstream],
    [upstream, socket],
  ])
    from
      .on("error", () => {})
      .on("close", () => to.destroy())
      .pipe(to);
});
await once(proxy.listen(0, "127.0.0.1"), "listening");
afterAll(() => void proxy.close());

const operator = await startOperator(cluster, {
  env: {
    MODULES: "fleet",
    FLEET_DUTIES: "report,spark",
    LEADER_ELECTION: "true",
    CLUSTER_IDENTIFIER: "gpu-east",
    BASE_SPOTINST_URL: endpoint.url,
    PROXY_URL: `http://me:${HIDDEN}@127.0.0.1:${proxy.address().port}`,
    USER_ENV_CERTIFICATES: endpoint.ca,
    SPOTINST_TOKEN_LEGACY: HIDDEN,
  },
});
afterAll(() => operator.stop());

const named = (name, namespace = "web") => ({ namespace, name });
const podSpec = (image = "web:1") => ({
  containers: [{ name: "operator", image, args: [HIDDEN], env: [{ name: "PASSWORD", value: HIDDEN }] }],
});
const deployment = (name, namespace, image) => ({
  apiVersion: "apps/v1",
  kind: "Deployment",
  metadata: named(name, namespace),
  spec: { selector: { matchLabels: { name } }, template: { metadata: { labels: { name } }, spec: podSpec(image) } },
});

describe("the report", () => {
  test("an observe-only install pushes it through a proxy, with nothing secret in it, and writes nothing", async () => {
    const resources = { cpu: "8", memory: "32Gi", pods: "110", "nvidia.com/gpu": "8" };
    const labels = { "nvidia.com/gpu.product": "H100" };
    await client.create(NODES, {
      metadata: { name: "gpu-1", labels },
      status: { capacity: resources, allocatable: resources },
    });
    const containers = [{ ...podSpec().containers[0], resources: { limits: { cpu: "1500m", "nvidia.com/gpu": "2" } } }];
    const metadata = { ...named("train"), labels: { job: "train" }, annotations: { note: HIDDEN } };
    await client.create(PODS, { metadata, spec: { nodeName: "gpu-1", containers } });
    await client.patch(PODS, metadata, { status: { phase: "Running" } }, { subresource: "status" });
    await client.create(DEPLOYMENTS, deployment("theirs"));
    await client.create(DISRUPTION_BUDGETS, {
      metadata: named("train"),
      spec: { minAvailable: 1, selector: { matchLabels: { job: "train" } } },
    });
    await client.create(VOLUME_CLAIMS, {
      metadata: named("data"),
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    });
    await client.create(AUTOSCALERS, {
      metadata: named("theirs"),
      spec: { maxReplicas: 5, scaleTargetRef: { apiVersion: "apps/v1", kind: "Deployment", name: "theirs" } },
    });
    await client.create(SPARK_KINDS[0], {
      metadata: named("pi"),
      spec: { arguments: [HIDDEN] },
      status: { applicationState: { state: "FAILED", errorMessage: HIDDEN } },
    });
    await client.create(SECRETS, {
      metadata: named("slipway-fleet", OPERATOR_NAMESPACE),
      stringData: { token: `token-${HIDDEN}\n` },
    });
    const spec = { report: { enabled: true, interval: "1h" }, spark: { enabled: true }, cleanup: { enabled: true } };
    await client.create(POLICIES, { metadata: { name: "default" }, spec });

    await operator.logged("fleet duty", { duty: "report", reason: "Delivered" });
    const [{ headers, text }] = endpoint.reports;
    expect(headers).toMatchObject({ authorization: `Bearer token-${HIDDEN}`, "x-slipway-cluster": "gpu-east" });
    expect(tunnels).toEqual([`Basic ${btoa(`me:${HIDDEN}`)}`]);
    expect(JSON.parse(text)).toMatchObject({
      format: "slipway.dev/report/v1",
      cluster: "gpu-east",
      totals: { nodes: 1, resources: { cpu: { allocatable: 8, requested: 1.5 } } },
      gpus: [{ product: "H100", capacity: 8, requested: 2 }],
      workloads: [
        { kind: "Deployment", name: "theirs" },
        { kind: "Pod", name: "train" },
      ],
      volumes: [{ claim: "web/data", bytes: 2 ** 30 }],
      blockingBudgets: [{ name: "train", nodes: ["gpu-1"] }],
      autoscalers: [{ target: "Deployment/theirs", max: 5 }],
      sparkApplications: [{ name: "pi", state: "FAILED" }],
      omitted: [{ kind: "NodeMetrics", reason: "NotServed" }],
    });
    await operator.logged("fleet duty", { duty: "cleanup", reason: "MissingRights" });
    expect(text + operator.log).not.toContain(HIDDEN);
    const requests = (await cluster.auditEvents()).filter(({ user }) => user.username === OPERATOR_USERNAME);
    expect(
      requests.filter(
        ({ verb, objectRef }) => !/^(get|list|watch)$/.test(verb) && !objectRef.resource.startsWith("selfsubject"),
      ),
    ).toEqual([]);
  });

  test("slipway report prints the same, as JSON or tables", async () => {
    const [json, tables] = await Promise.all([
      cli("report -o json", { env: { CLUSTER_IDENTIFIER: "gpu-east" } }),
      cli("report"),
    ]);
    expect(JSON.parse(json.stdout)).toEqual({
      ...JSON.parse(endpoint.reports[0].text),
      generatedAt: expect.any(String),
    });
    expect(tables.stdout).toMatch(/^gpu-1 +NotReady +1.5\/8 +<none> +0\/32Gi +<none> +2\/8 +1\/110$/m);
    expect(tables.stdout).toMatch(/^web\/train +NoDisruptionAllowed +0 +0 +gpu-1$/m);
  });

  test("slipway report counts a pod in mid-resize, and its devices, as kubectl describe does", async () => {
    const allocatable = { cpu: "8", pods: "110", "habana.ai/gaudi": "8" };
    await client.create(NODES, { metadata: { name: "gaudi-1" }, status: { capacity: allocatable, allocatable } });
    const resources = (cpu) => ({ requests: { cpu, "habana.ai/gaudi": "2" }, limits: { "habana.ai/gaudi": "2" } });
    const container = { name: "a", image: "a", resources: resources("1") };
    const spec = { nodeName: "gaudi-1", containers: [container] };
    const { metadata } = await client.create(PODS, { metadata: named("shrinking"), spec });
    const containerStatuses = [{ ...container, imageID: "", ready: true, restartCount: 0, resources: resources("3") }];
    await client.patch(PODS, metadata, { status: { phase: "Running", containerStatuses } }, { subresource: "status" });

    const [described, reported] = await Promise.all([
      kubectl(cluster, "describe", "node", "gaudi-1"),
      cli("report -o json"),
    ]);
    const { resources: uses } = JSON.parse(reported.stdout).nodes.find(({ name }) => name === "gaudi-1");
    expect([uses.cpu.requested, uses["habana.ai/gaudi"].requested]).toEqual([3, 2]);
    // Resizing is on by default from 1.33, and an older kubectl goes by the spec.
    const cpu = (await minorVersionOf(cluster)) >= 33 ? 3 : 1;
    expect(described.output).toMatch(
      new RegExp(`Allocated resources:.*\n +cpu +${cpu} .*\n +habana.ai/gaudi +2 `, "s"),
    );
  });
});

const [KEY, STRANGER] = ["signing.key", "stranger.key"].map((name) => join(cluster.folder, name));
const sign = async (flags, objects, key = KEY) => {
  const input = objects && `\uFEFF${objects.map((object) => JSON.stringify(object)).join("\r\n---\r\n")}`;
  const { code, stdout, stderr } = await cli(`bundle sign --key ${key} ${flags}${objects ? " -f -" : ""}`, { input });
  expect(code, stderr).toBe(0);
  return stdout;
};
const imageOf = async (key) => (await client.find(DEPLOYMENTS, key))?.spec.template.spec.containers[0].image;

describe("a bundle", () => {
  const job = {
    apiVersion: "batch/v1",
    kind: "Job",
    metadata: named("once"),
    spec: { template: { spec: { ...podSpec(), restartPolicy: "Never" } } },
  };
  const spark = { apiVersion: SPARK_KINDS[0].apiVersion, kind: SPARK_KINDS[0].kind, metadata: named("etl"), spec: {} };
  const results = async () =>
    Object.fromEntries((await policy.status()).applied?.results.map(({ object, result }) => [object, result]) ?? []);
  let first;

  test("is applied object by object, and only where it is allowed", async () => {
    const env = { MODULES: "fleet", FLEET_DUTIES: "report,spark,apply,autoUpdate", FLEET_APPLY_NAMESPACES: "web" };
    await installOperator(cluster, env);
    await operator.restart({ ...env, LEADER_ELECTION: "false", PROXY_URL: "" });
    const [{ stdout: publicKey }] = await Promise.all([KEY, STRANGER].map((file) => cli(`bundle keygen ${file}`)));
    const elsewhere = ["other", "ungranted", OPERATOR_NAMESPACE].map((namespace) => deployment("a", namespace));
    first = await sign("--serial 10", [
      deployment("a"),
      deployment("b"),
      deployment("theirs", "web", "mine:1"),
      job,
      spark,
      ...elsewhere,
    ]);
    endpoint.bundle = first;
    const apply = { enabled: true, allowedNamespaces: ["web", "ungranted", OPERATOR_NAMESPACE] };
    await policy.set({ cleanup: null, apply, bundle: { publicKeys: [publicKey], interval: "1s" } });

    await expect.poll(results).toEqual({
      "Deployment/web/a": "Applied",
      "Deployment/web/b": "Applied",
      "Deployment/web/theirs": "Failed",
      "Job/web/once": "Applied",
      "SparkApplication/web/etl": "Applied",
      "Deployment/other/a": "Refused",
      "Deployment/ungranted/a": "Failed",
      "Deployment/skyhook/a": "Refused",
    });
    const present = (await client.list(DEPLOYMENTS)).map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    expect(present).toEqual(["web/a", "web/b", "web/theirs"]);
    expect(await imageOf(named("theirs"))).toBe("web:1");
  });

  test("prunes only what a bundle made, once the rest is applied and ready, and does not run a finished Job again", async () => {
    await client.delete(JOBS, named("once"), { propagationPolicy: "Background" });
    const waitsFor = async () =>
      (await policy.status()).applied.results.find(({ object }) => object === "Deployment/web/b").message;
    endpoint.bundle = await sign("--serial 11", [deployment("a", "wbe"), job]);
    await expect.poll(waitsFor).toBe("It stays until Deployment/wbe/a is applied");
    endpoint.bundle = await sign("--serial 12", [deployment("a", "web", "web:2"), job]);
    await expect.poll(waitsFor).toBe("It stays until Deployment/web/a is ready");
    expect(await policy.condition("Apply")).toMatchObject({ status: "False", reason: "Incomplete" });
    expect(await imageOf(named("b"))).toBe("web:1");

    const status = { observedGeneration: 2, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await client.patch(DEPLOYMENTS, named("a"), { status }, { subresource: "status" });
    await expect.poll(results).toMatchObject({ "Deployment/web/b": "Pruned", "SparkApplication/web/etl": "Pruned" });
    expect(await Promise.all(["a", "b", "theirs"].map((name) => imageOf(named(name))))).toEqual([
      "web:2",
      undefined,
      "web:1",
    ]);
    expect(await client.list(JOBS)).toEqual([]);
    expect(await policy.condition("Apply")).toMatchObject({ status: "True" });
  });

  test("repairs what is edited or deleted, and otherwise costs no write", async () => {
    await client.patch(DEPLOYMENTS, named("a"), { spec: { template: { spec: podSpec("by-hand:1") } } });
    await expect.poll(() => imageOf(named("a"))).toBe("web:2");
    await client.delete(DEPLOYMENTS, named("a"));
    await expect.poll(() => imageOf(named("a"))).toBe("web:2");

    const writesAfterTwoFetches = async () => {
      const { fetches } = endpoint;
      await expect.poll(() => endpoint.fetches).toBeGreaterThan(fetches + 1);
      const events = await cluster.auditEvents();
      return events.filter(({ verb, user }) => verb === "patch" && user.username === OPERATOR_USERNAME).length;
    };
    expect(await writesAfterTwoFetches()).toBe(await writesAfterTwoFetches());
  });

  test("that is unsigned, altered, a stranger's or older is refused, even under a new policy", async () => {
    const { spec } = await client.get(POLICIES, { name: "default" });
    await client.delete(POLICIES, { name: "default" });
    const [stranger, genuine] = await Promise.all(
      [STRANGER, KEY].map((key) => sign("--serial 13 --empty", undefined, key)),
    );
    const { signatures } = JSON.parse(endpoint.bundle);
    const offers = [
      [first, "serial 10 is older than 12"],
      [JSON.stringify({ ...JSON.parse(genuine), signatures }), "was altered"],
      [JSON.stringify({ ...JSON.parse(genuine), signatures: [] }), "not a signed bundle"],
      [stranger, "not signed by a trusted key"],
    ];
    for (const [bundle, says] of offers) {
      endpoint.bundle = bundle;
      await policy.set(spec);
      await expect
        .poll(() => policy.condition("Apply"))
        .toMatchObject({ reason: "BundleRefused", message: expect.stringContaining(says) });
    }
    expect(await imageOf(named("a"))).toBe("web:2");
  });

  test("cannot be signed from a faulty file, and verify shows a good one and refuses an expired one", async () => {
    const input =
      "apiVersion: v1\nkind: Secret\n---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: a\nspec: {}\n---\napiVersion: v1\nkind: Pod\ncontainers: []\n";
    const { stderr } = await cli(`bundle sign --key ${KEY} -f -`, { input });
    expect(stderr).toMatch(
      /<stdin>:2: kind: must be one of .*<stdin>:6: metadata.namespace: is required.*:12: containers: is not a field/,
    );
    const [file, key] = ["bundle.json", "signing.pub"].map((name) => join(cluster.folder, name));
    await writeFile(file, `\uFEFF${first.replaceAll("\n", "\r\n")}`);
    await writeFile(key, (await client.get(POLICIES, { name: "default" })).spec.bundle.publicKeys[0]);
    expect((await cli(`bundle verify ${file} --public-key ${key}`)).stdout).toContain("  Job/web/once");

    const expiresAt = "2020-01-01T00:00:00Z";
    await writeFile(file, signBundle({ serial: 1, expiresAt }, [createPrivateKey(await readFile(KEY))]));
    expect(await cli(`bundle verify ${file} --public-key ${key} -o json`)).toMatchObject({
      code: 1,
      stdout: "",
      stderr: expect.stringContaining(`it expired at ${expiresAt}`),
    });
  });
});

describe("the operator's own Deployment", () => {
  const own = named("slipway-operator", OPERATOR_NAMESPACE);
  const [OLD, NEW] = ["example.invalid/operator:v1", `example.invalid/operator@sha256:${"a".repeat(64)}`];

  test("stays as it is under DISABLE_AUTO_UPDATE", async () => {
    const made = deployment(own.name, own.namespace, OLD);
    await client.create(DEPLOYMENTS, {
      ...made,
      spec: { ...made.spec, strategy: { rollingUpdate: { maxUnavailable: 0 } } },
    });
    const status = { observedGeneration: 1, replicas: 1, updatedReplicas: 1, readyReplicas: 1, availableReplicas: 1 };
    await client.patch(DEPLOYMENTS, own, { status }, { subresource: "status" });
    endpoint.bundle = await sign(`--serial 20 --operator-image ${NEW.split("@")[1]}`);
    await operator.restart({ DISABLE_AUTO_UPDATE: "true" });
    await policy.set({ autoUpdate: { enabled: true, timeout: "4s" } });
    await expect.poll(() => policy.condition("Apply")).toMatchObject({ reason: "NoObjects" });
    expect(await policy.condition("AutoUpdate")).toMatchObject({ reason: "Disabled" });
    expect(await Promise.all([own, named("a")].map(imageOf))).toEqual([OLD, "web:2"]);
  });

  test("is rolled back while the endpoint hangs, which costs one connection a duty and fails no probe", async () => {
    await operator.restart({ DISABLE_AUTO_UPDATE: "false" });
    await waitUntil("the update to begin", async () => (await client.get(DEPLOYMENTS, own)).metadata.generation > 1);
    const hanging = new Set();
    endpoint.misbehave = (request, response) => {
      hanging.add(response.on("close", () => hanging.delete(response)));
    };
    await policy.set({ report: { interval: "1s" } });
    await expect.poll(() => hanging.size).toBe(3);
    await expect.poll(() => policy.condition("AutoUpdate")).toMatchObject({ reason: "RolledBack" });
    expect((await policy.status()).update).toMatchObject({ image: NEW });
    expect(await imageOf(own)).toBe(OLD);
    expect(hanging.size).toBeLessThanOrEqual(3);
    expect((await fetch(`http://127.0.0.1:${await operator.port("HEALTHCHECK_PORT")}/healthcheck`)).status).toBe(200);
  });

  test("is rolled back by a new leader that finds no policy", async () => {
    const { spec } = await client.get(POLICIES, { name: "default" });
    const { generation: observedGeneration } = (await client.get(DEPLOYMENTS, own)).metadata;
    await client.patch(DEPLOYMENTS, own, { status: { observedGeneration } }, { subresource: "status" });
    endpoint.misbehave = undefined;
    endpoint.bundle = await sign(`--serial 21 --operator-image ${NEW}`);
    await policy.set({ autoUpdate: { timeout: "1h" } });
    await expect.poll(() => imageOf(own)).toBe(NEW);

    await client.delete(POLICIES, { name: "default" });
    await operator.restart();
    // As if the hour had passed.
    const record = JSON.parse((await client.get(DEPLOYMENTS, own)).metadata.annotations["slipway.dev/update"]);
    const annotations = { "slipway.dev/update": JSON.stringify({ ...record, deadline: record.startedAt }) };
    await client.patch(DEPLOYMENTS, own, { metadata: { annotations } });
    await expect.poll(() => imageOf(own)).toBe(OLD);
    await expect.poll(() => operator.metrics()).not.toContain('slipway_fleet_duty_healthy{duty="autoUpdate"}');
    await policy.set(spec);
  });
});

test("an endpoint that never stops talking is cut off, and one that trickles is timed out", async () => {
  const chunk = Buffer.alloc(2 ** 16, " ");
  endpoint.misbehave = (request, response) => {
    if (request.method === "POST") return void request.socket.write("HTTP/1.1 2");
    const pour = () => response.write(chunk, (error) => error || pour());
    pour();
  };
  await policy.set({ endpoint: { timeout: "3s" } });
  await expect.poll(async () => (await policy.condition("Apply")).message).toContain("over the limit of 8 MiB");
  await expect.poll(async () => (await policy.condition("Report")).message).toContain("no complete answer within 3 s");

  endpoint.misbehave = undefined;
  await expect.poll(() => policy.condition("Report")).toMatchObject({ reason: "Delivered" });
  expect(operator.log + JSON.stringify(await policy.status())).not.toContain(HIDDEN);
});
