import { createHash } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { CSRS, SIGNERS } from "../../src/fleet/api/foreign-kinds.ts";
import { POLICIES } from "../../src/fleet/api/policy.ts";
import { crdName, customResourceDefinition } from "../../src/kube/api/custom-kind.ts";
import { DEPLOYMENTS, NODES, PODS } from "../../src/kube/api/objects.ts";
import { HOSTS } from "../../src/metal/api/host.ts";
import { applyObjects } from "../../src/sandbox/install.ts";
import { kubeconfigFor } from "../../src/sandbox/kubeconfig.ts";
import { waitUntil } from "../../src/sandbox/wait.ts";
import { useEndpoint } from "../support/fleet-endpoint.ts";
import { hostsIn, provisioningSince } from "../support/fleet-hosts.ts";
import { SERVER } from "./cluster/control-plane.ts";
import { addressOf, BUSYBOX_IMAGE, GATEWAY, LAB, REGISTRY } from "./layout.ts";
import { client, helm, kubectl, NAMESPACE, onNode, RELEASE, replicas, slipway } from "./support/lab.ts";

/** It leaves the cluster, and comes back as a new machine would. */
const NEWCOMER = "node3";
const KEY = `${LAB}/bundle.key`;
const PATIENCE = { timeout: 240_000 };
const endpoint = await useEndpoint(GATEWAY);
const hosts = hostsIn(client, NAMESPACE);

const policy = () => client.get(POLICIES, { name: "default" });

beforeAll(async () => {
  await kubectl("cordon", NEWCOMER);
  // One replica is the hard case for a rollback: the pod that must do it is the one being replaced.
  const values = "replicas=1,modules.fleet=true,fleet.csrApproval=true,fleet.autoUpdate=true";
  await helm("upgrade", "--install", ...RELEASE, `--set=${values}`);
  await applyObjects(client, [customResourceDefinition(HOSTS)]);
  const spec = {
    csrApproval: { enabled: true },
    endpoint: { url: endpoint.url, extraCAs: endpoint.ca },
    bundle: { publicKeys: [await slipway("bundle", "keygen", KEY)], interval: "1s" },
    autoUpdate: { enabled: true, minReady: "1s" },
  };
  await client.apply(POLICIES, { metadata: { name: "default" }, spec });
  await waitUntil("the old replicas to end", async () => (await replicas()).length === 1);
});

afterAll(async () => {
  await rm(KEY, { force: true });
  await kubectl("delete", "customresourcedefinitions", crdName(POLICIES), crdName(HOSTS), "--ignore-not-found");
  // The update has taken the image field over from Helm, which would refuse the next upgrade.
  await helm("uninstall", "slipway", "--wait");
  await waitUntil("the operator to end", async () => (await replicas()).length === 0);
});

describe("a new node", () => {
  const JOIN = "/run/join";
  const DROP_IN = "/run/systemd/system/kubelet.service.d";
  const token = { "token-id": "lab123", "token-secret": "0123456789abcdef", "usage-bootstrap-authentication": "true" };
  const witness = { namespace: "default", name: "witness" };
  const requestsTo = async (signer) => (await client.list(CSRS)).filter(({ spec }) => spec.signerName === signer);
  const pendingReasons = async (signer) =>
    (await requestsTo(signer)).map(({ metadata }) => metadata.annotations?.["slipway.dev/pending"]?.split(":")[0]);
  const logs = () => kubectl("logs", "--namespace=default", witness.name);

  async function bootWithOnlyAToken() {
    const {
      tlsCertFile: _,
      tlsPrivateKeyFile: __,
      ...config
    } = JSON.parse(await onNode(NEWCOMER, "cat /etc/kubernetes/kubelet.json"));
    const ca = await onNode(NEWCOMER, "cat /etc/kubernetes/ca.crt");
    const flags = `--config=${JOIN}/config --bootstrap-kubeconfig=${JOIN}/bootstrap --kubeconfig=${JOIN}/kubeconfig`;
    const files = {
      [`${JOIN}/config`]: JSON.stringify({ ...config, serverTLSBootstrap: true, rotateCertificates: true }),
      [`${JOIN}/bootstrap`]: kubeconfigFor(SERVER, ca, { token: `${token["token-id"]}.${token["token-secret"]}` }),
      [`${DROP_IN}/join.conf`]: `[Service]\nExecStart=\nExecStart=/opt/k8s/kubelet ${flags} --cert-dir=${JOIN}/pki`,
    };
    const writes = Object.entries(files).map(([path, text]) => `cat > ${path} <<'END'\n${text}\nEND\n`);
    await onNode(
      NEWCOMER,
      `mkdir -p ${JOIN} ${DROP_IN}\n${writes.join("")}systemctl daemon-reload; systemctl start kubelet`,
    );
  }

  beforeAll(async () => {
    const fields = Object.entries(token).map(([key, value]) => `--from-literal=${key}=${value}`);
    const secret = ["bootstrap-token-lab123", "--namespace=kube-system"];
    await kubectl("create", "secret", "generic", ...secret, "--type=bootstrap.kubernetes.io/token", ...fields);
    // Only the right to ask. With `nodeclient`, the controller manager would approve by itself.
    await kubectl(
      "create",
      "clusterrolebinding",
      "join",
      "--clusterrole=system:node-bootstrapper",
      "--group=system:bootstrappers",
    );
    await onNode(NEWCOMER, "systemctl stop kubelet");
    await client.delete(NODES, { name: NEWCOMER });

    return async () => {
      await kubectl("delete", "pod", witness.name, "--namespace=default", "--ignore-not-found", "--now");
      await onNode(
        NEWCOMER,
        `systemctl stop kubelet; rm -rf ${JOIN} ${DROP_IN}; systemctl daemon-reload; systemctl start kubelet`,
      );
      await kubectl("delete", "secret", ...secret);
      await kubectl("delete", "clusterrolebinding", "join");
      await kubectl("delete", "certificatesigningrequests", "--all");
      await waitUntil("the node to serve with its old certificate", () =>
        kubectl("get", `--raw=/api/v1/nodes/${NEWCOMER}/proxy/healthz`).catch(() => false),
      );
      await waitUntil("the node to take pods", async () => !(await client.get(NODES, { name: NEWCOMER })).spec.taints);
    };
  });

  test("joins by bootstrap token only once its host is being provisioned", async () => {
    await hosts.add(NEWCOMER, { provisioning: { state: "available" } });
    await bootWithOnlyAToken();
    await expect.poll(() => pendingReasons(SIGNERS.client), PATIENCE).toEqual(["NotProvisioning"]);
    expect(await client.find(NODES, { name: NEWCOMER })).toBeUndefined();

    const [request] = await requestsTo(SIGNERS.client);
    await hosts.report(NEWCOMER, provisioningSince(request.metadata.creationTimestamp));
    await expect.poll(() => client.find(NODES, { name: NEWCOMER }), PATIENCE).toBeDefined();
    expect(await requestsTo(SIGNERS.client)).toMatchObject([
      { spec: { username: "system:bootstrap:lab123" }, status: { conditions: [{ reason: "HostProvisioning" }] } },
    ]);
  });

  test("gets its serving certificate once its address is on record, and kubectl logs then works", async () => {
    const containers = [{ name: "say", image: BUSYBOX_IMAGE, command: ["echo", "hello from the newcomer"] }];
    const spec = { nodeName: NEWCOMER, restartPolicy: "Never", tolerations: [{ operator: "Exists" }], containers };
    await client.create(PODS, { metadata: witness, spec });
    await expect.poll(async () => (await client.get(PODS, witness)).status.phase, PATIENCE).toBe("Succeeded");
    await expect.poll(() => pendingReasons(SIGNERS.serving), PATIENCE).toEqual(["UnknownAddress"]);
    await expect(logs()).rejects.toThrow("tls");

    await hosts.report(NEWCOMER, { hardware: { nics: [{ name: "eth0", ip: addressOf(NEWCOMER) }] } });
    await expect.poll(logs, PATIENCE).toBe("hello from the newcomer");
    expect(await requestsTo(SIGNERS.serving)).toMatchObject([
      { status: { conditions: [{ reason: "NamesVerified" }] } },
    ]);
  });
});

describe("an update", () => {
  const deployment = () => client.get(DEPLOYMENTS, { namespace: NAMESPACE, name: "slipway-operator" });
  const update = async () => (await policy()).status?.update;
  const offer = async (digest) => {
    endpoint.bundle = await slipway("bundle", "sign", `--key=${KEY}`, `--operator-image=${digest}`);
    return `${REGISTRY.name}/slipway/operator@${digest}`;
  };

  test("that is good lands", async () => {
    const manifest = await readFile(`${LAB}/images/slipway/operator/next/manifest.json`);
    const image = await offer(`sha256:${createHash("sha256").update(manifest).digest("hex")}`);
    await expect.poll(update, PATIENCE).toMatchObject({ phase: "Updated", image });
    await expect.poll(replicas).toHaveLength(1);
    const [{ metadata }] = await replicas();
    expect(await kubectl("exec", metadata.name, "--", "printenv", "LAB_EDITION")).toBe("next");
  });

  test("that never runs is rolled back, by a replica that was never stopped", async () => {
    const [before, [pod]] = [await deployment(), await replicas()];
    await client.patch(POLICIES, { name: "default" }, { spec: { autoUpdate: { timeout: "8s" } } });
    await expect
      .poll(async () => (await policy()).status.observedGeneration)
      .toBe((await policy()).metadata.generation);
    const image = await offer(`sha256:${"0".repeat(64)}`);
    await expect.poll(async () => (await replicas()).map(({ spec }) => spec.containers[0].image)).toContain(image);

    await expect.poll(update, PATIENCE).toMatchObject({ phase: "RolledBack", image });
    expect((await deployment()).spec).toEqual(before.spec);
    await expect.poll(replicas).toMatchObject([{ metadata: { uid: pod.metadata.uid } }]);
  });
});
