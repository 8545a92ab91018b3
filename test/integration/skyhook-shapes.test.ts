import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { useCluster } from "../support/cluster.ts";
import { OPERATOR_USERNAME } from "../support/operator.ts";
import { metric, P, pkg, useRollouts } from "../support/rollouts.ts";

const cluster = await useCluster({ namespaces: ["skyhook"], audit: true });
const s = await useRollouts(cluster, { env: { IMAGE_PULL_SECRET: "pull" } });

const hashed = (name) => `${name}-${createHash("sha256").update(name).digest("hex").slice(0, 8)}`;
const operatorWrites = async () =>
  (await cluster.auditEvents()).filter(
    ({ user, verb }) => user.username === OPERATOR_USERNAME && !["get", "list", "watch"].includes(verb),
  );

async function rollOutDemo() {
  await s.fleet.add({ name: "node.a", labels: { gpu: "yes" } }, "other");
  const { metadata } = await s.create("demo", {
    nodeSelectors: { matchLabels: { gpu: "yes" } },
    additionalTolerations: [{ key: "gpu", operator: "Exists" }],
    packages: {
      tuning: {
        version: "1.1.4",
        image: "host:5000/tuning:ignored",
        configMap: { "a.conf": "a=1\n" },
        env: [{ name: "MODE", value: "fast" }],
        resources: { cpuRequest: "100m", cpuLimit: 1, memoryRequest: "64Mi", memoryLimit: "128Mi" },
        gracefulShutdown: "1m30s",
        interrupt: { type: "service", services: ["sshd", "cron"] },
      },
    },
  });
  return { uid: metadata.uid, status: await s.until("demo", "complete") };
}

test("a finished rollout leaves NodeWright's marks on the node, and its status on the Skyhook", async () => {
  const { status } = await rollOutDemo();
  const node = await s.node("node.a");
  const ours = (map) => Object.fromEntries(Object.entries(map ?? {}).filter(([key]) => key.startsWith(P)));
  const entry = {
    name: "tuning",
    version: "1.1.4",
    image: "host:5000/tuning",
    stage: "post-interrupt",
    state: "complete",
  };

  expect(ours(node.metadata.labels)).toEqual({ [`${P}status_demo`]: "complete" });
  expect(ours(node.metadata.annotations)).toEqual({
    [`${P}status_demo`]: "complete",
    [`${P}version_demo`]: "v0.17.0",
    [`${P}nodeState_demo`]: JSON.stringify({ "tuning|1.1.4": entry }),
  });
  expect(
    node.status.conditions.filter(({ type }) => type.startsWith(P)).toSorted((a, b) => a.type.localeCompare(b.type)),
  ).toMatchObject([
    {
      type: `${P}demo/Erroring`,
      status: "False",
      reason: "Not Erroring",
      message: "Package Erroring or Unknown for demo",
    },
    { type: `${P}demo/NotReady`, status: "False", reason: "Complete", message: "Skyhook demo Ready" },
  ]);
  expect((await s.node("other")).metadata.annotations).toBeUndefined();

  const { metadata } = await s.skyhook("demo");
  expect(metadata).toMatchObject({ finalizers: [`${P}skyhook`], annotations: { [`${P}version`]: "v0.17.0" } });
  expect({ ...status, conditions: undefined }).toEqual({
    status: "complete",
    observedGeneration: 1,
    progress: { state: "complete", message: "", total: 1, done: 1, working: 0, failed: 0, waiting: 0, blocked: 0 },
    completeNodes: "1/1",
    nodesInProgress: 0,
    packageList: "tuning:1.1.4",
    nodeOrderOffset: 1,
    nodeStatus: { "node.a": "complete" },
    nodeState: { "node.a": { "tuning|1.1.4": entry } },
    nodeBootIds: { "node.a": node.status.nodeInfo.bootID },
    compartmentStatuses: {
      __default__: {
        matched: 1,
        ceiling: 1,
        inProgress: 0,
        completed: 1,
        progressPercent: 100,
        batchState: expect.objectContaining({ currentBatch: 2 }),
      },
    },
  });
  const conditions = Object.fromEntries(
    status.conditions.map(({ type, status, reason }) => [type, `${status} ${reason}`]),
  );
  const twins = {
    Ready: "True NodesConverged",
    ApplyPackage: "True ApplyPackage",
    TaintNotTolerable: "False TaintNotTolerable",
    NodesIgnored: "False NodesIgnored",
  };
  expect(conditions).toEqual({
    ...twins,
    ...Object.fromEntries(Object.entries(twins).map(([type, value]) => [P + type, value])),
    [`${P}Transition`]: "True complete",
  });
  expect((await s.condition("demo", "Ready")).message).toBe("1/1 nodes complete (node.a)");
  expect((await s.condition("demo", "ApplyPackage")).message).toBe("Applying package [tuning:1.1.4] to node [node.a]");

  await expect
    .poll(() => s.events(node.metadata.uid))
    .toEqual(
      expect.arrayContaining([
        "Apply: Applying package [tuning:1.1.4] from [skyhook:demo] stage [apply]",
        "Interrupt: draining node [node.a] package [tuning:1.1.4] from [skyhook:demo]",
        "State: Skyhook [demo] complete.",
      ]),
    );
  await expect
    .poll(() => s.events(metadata.uid))
    .toEqual(
      expect.arrayContaining([
        "Apply: Applying package [tuning:1.1.4] to node [node.a] stage [apply]",
        "Interrupt: Interrupting node [node.a] package [tuning:1.1.4] from [skyhook:demo]",
        expect.stringMatching(/^State: Skyhook transitioned \[\w+\] -> \[complete\]$/),
      ]),
    );
});

test("pods and ConfigMaps have NodeWright's names and shapes", async () => {
  const { uid } = await rollOutDemo();
  const [apply, , interrupt] = s.fleet.runs.map((run) => run.pod);
  const dir = `/var/lib/skyhook/demo/tuning-1.1.4-${uid}-1`;
  const owner = {
    apiVersion: `${P}v1alpha1`,
    kind: "Skyhook",
    name: "demo",
    uid,
    controller: true,
    blockOwnerDeletion: true,
  };
  const rootMount = { name: "root-mount", mountPath: "/root", mountPropagation: "HostToContainer" };
  const agentEnv = (id) => [
    { name: "SKYHOOK_LOG_DIR", value: "/var/log/skyhook/demo" },
    { name: "SKYHOOK_ROOT_DIR", value: "/var/lib/skyhook/demo" },
    { name: "COPY_RESOLV", value: "false" },
    { name: "SKYHOOK_RESOURCE_ID", value: id },
    { name: "SKYHOOK_NODE_ORDER", value: "0" },
  ];
  const shared = {
    imagePullPolicy: "Always",
    securityContext: { privileged: true },
    resources: { requests: { cpu: "100m", memory: "64Mi" }, limits: { cpu: "1", memory: "128Mi" } },
    volumeMounts: expect.arrayContaining([
      rootMount,
      { name: hashed("metadata-node-a"), mountPath: "/skyhook-package/node-metadata" },
      { name: "tuning", mountPath: "/skyhook-package/configmaps/a.conf", subPath: "a.conf" },
    ]),
  };
  const agent = {
    image: "example.invalid/agent:v1.0.0",
    env: [{ name: "MODE", value: "fast" }, ...agentEnv(`demo-${uid}-1_tuning_1.1.4`)],
    ...shared,
  };

  expect(apply.metadata).toMatchObject({
    name: "demo-tuning-1-1-4-apply-node-a-b2c9bbc1",
    namespace: "skyhook",
    ownerReferences: [owner],
  });
  expect(apply.metadata.labels).toEqual({ [`${P}name`]: "demo", [`${P}package`]: "tuning-1.1.4" });
  expect(apply.metadata.annotations).toEqual({
    [`${P}package`]: '{"name":"tuning","version":"1.1.4","skyhook":"demo","stage":"apply","image":"host:5000/tuning"}',
  });
  expect(apply.spec).toMatchObject({
    nodeName: "node.a",
    hostPID: true,
    hostNetwork: true,
    restartPolicy: "OnFailure",
    terminationGracePeriodSeconds: 90,
    imagePullSecrets: [{ name: "pull" }],
    tolerations: expect.arrayContaining([
      { key: "node.kubernetes.io/unschedulable", operator: "Exists" },
      { key: "skyhook.nvidia.com", operator: "Equal", value: "runtime-required", effect: "NoSchedule" },
      { key: "gpu", operator: "Exists" },
    ]),
    initContainers: [
      { name: "tuning-init", image: "host:5000/tuning:1.1.4", env: [{ name: "SKYHOOK_DIR", value: dir }], ...shared },
      { name: "tuning-apply", args: ["apply", "/root", dir], ...agent },
      { name: "tuning-applycheck", args: ["apply-check", "/root", dir], ...agent },
    ],
    containers: [
      {
        name: "pause",
        image: "example.invalid/pause:3.10",
        resources: { requests: { cpu: "100m", memory: "20Mi" }, limits: { cpu: "100m", memory: "20Mi" } },
      },
    ],
  });

  expect(interrupt.metadata.name).toBe(hashed("demo-interrupt-service-node-a"));
  expect(interrupt.metadata.labels[`${P}interrupt`]).toBe("True");
  expect(interrupt.spec.initContainers).toMatchObject([
    {
      name: "interrupt",
      args: ["interrupt", "/root", dir, btoa('{"type":"service_restart","services":["cron","sshd"]}')],
      env: agentEnv(expect.stringMatching(new RegExp(`^demo-${uid}-1-\\d+_tuning_1\\.1\\.4$`))),
      resources: { requests: { cpu: "500m", memory: "64Mi" }, limits: { cpu: "500m", memory: "64Mi" } },
    },
  ]);

  const [config] = await s.configMaps(`${P}name=demo`);
  expect(config).toMatchObject({
    metadata: { name: "demo-tuning-1.1.4", ownerReferences: [owner] },
    data: { "a.conf": "a=1\n" },
  });
  expect(config.metadata.annotations).toEqual({
    [`${P}name`]: "demo",
    [`${P}Package.Name`]: "tuning",
    [`${P}Package.Version`]: "1.1.4",
  });
  const [about] = await s.configMaps(`${P}skyhook-node-meta=demo`);
  expect(about.metadata.name).toBe(hashed("demo-node-a-metadata"));
  expect(about.metadata.annotations).toEqual({ [`${P}name`]: "demo", [`${P}Node.name`]: "node.a" });
  expect(JSON.parse(about.data["labels.json"])).toMatchObject({ gpu: "yes", [`${P}status_demo`]: "in_progress" });
  expect(JSON.parse(about.data["annotations.json"])).toHaveProperty([`${P}nodeState_demo`]);
  expect(JSON.parse(about.data["packages.json"])).toEqual({
    agentVersion: "v1.0.0",
    packages: {
      tuning: {
        name: "tuning",
        version: "1.1.4",
        image: "host:5000/tuning",
        interrupt: { type: "service", services: ["sshd", "cron"] },
      },
    },
  });
  await expect.poll(s.pods).toEqual([]);
});

test("metrics follow the rollout, and their series end with what they measure", async () => {
  await s.fleet.add("a", "b");
  await s.create("m", { interruptionBudget: { count: 1 }, packages: { one: pkg() } });
  await s.until("m", "complete");
  const of = (name, labels = "") => metric(s.operator, `skyhook_${name}{skyhook_name="m"${labels}}`);
  const version = (v) => `,package_name="one",package_version="${v}"`;
  const compartment = ',policy_name="legacy",compartment_name="__default__",strategy="fixed"';

  expect(await of("status", ',status="complete"')).toBe(1);
  expect(await of("status", ',status="erroring"')).toBe(0);
  expect(await of("node_status_count", ',status="complete"')).toBe(2);
  expect(await of("node_target_count")).toBe(2);
  expect(await of("package_state_count", `${version("1.0.0")},state="complete"`)).toBe(2);
  expect(await of("package_stage_count", `${version("1.0.0")},stage="config"`)).toBe(2);
  expect(await of("package_restarts_count", version("1.0.0"))).toBe(0);
  const rollout = {
    matched_nodes: 2,
    ceiling: 1,
    in_progress: 0,
    completed: 2,
    progress_percent: 100,
    current_batch: 3,
    consecutive_failures: 0,
    should_stop: 0,
  };
  for (const [name, value] of Object.entries(rollout))
    expect([name, await of(`rollout_${name}`, compartment)]).toEqual([name, value]);

  await s.edit("m", { packages: { one: { version: "2.0.0" } } });
  await s.until("m", "complete");
  expect(await of("package_restarts_count", version("1.0.0"))).toBeUndefined();
  expect(await of("package_restarts_count", version("2.0.0"))).toBe(0);

  s.fleet.runtime.script({ stage: "upgrade" }, "fail");
  await s.edit("m", { packages: { one: { version: "3.0.0" } } });
  await s.until("m", "erroring");
  await s.edit("m", { packages: { one: { version: "2.0.0" } } });
  await s.until("m", "complete");
  expect(await s.operator.metrics()).not.toMatch(/package_version="3.0.0"|"erroring"} [1-9]/);

  await s.client.delete(SKYHOOKS, { name: "m" });
  await expect.poll(() => s.operator.metrics()).not.toContain('skyhook_name="m"');
});

test("a three-package rollout takes at most 26 writes a node, and a restart after it takes none", async () => {
  const names = Array.from({ length: 10 }, (_, index) => `n${index}`);
  await s.fleet.add(...names);
  const before = (await operatorWrites()).length;
  const configMap = { "a.conf": "a" };
  await s.create("w", {
    packages: { aa: pkg({ configMap }), bb: pkg({ configMap }), cc: pkg({ configMap, dependsOn: { aa: "1.0.0" } }) },
  });
  await s.until("w", "complete");
  await expect.poll(s.pods).toEqual([]);
  await s.operator.stop();
  const writes = await operatorWrites();
  // The Skyhook's own status and events are paced by the clock, and do not grow with the number of nodes.
  const isPerNode = ({ objectRef }) =>
    objectRef.resource !== "skyhooks" && !(objectRef.resource === "events" && objectRef.name.startsWith("w."));
  expect(writes.slice(before).filter(isPerNode).length / names.length).toBeLessThanOrEqual(26);

  await s.operator.restart();
  const passes = () =>
    metric(s.operator, 'controller_runtime_reconcile_total{controller="package-nodes",result="success"}');
  await expect.poll(passes).toBeGreaterThanOrEqual(names.length);
  await s.operator.stop();
  const later = (await operatorWrites()).slice(writes.length).map(({ objectRef }) => objectRef.resource);
  expect(later.filter((resource) => ["nodes", "pods", "configmaps", "skyhooks", "events"].includes(resource))).toEqual(
    [],
  );
});
