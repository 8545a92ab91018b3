import { once } from "node:events";
import { readFile, writeFile } from "node:fs/promises";
import { createServer } from "node:https";
import { createServer as createTcpServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import manifest from "../../package.json" with { type: "json" };
import { NODES, PODS } from "../../src/kube/api/objects.ts";
import { SKYHOOKS } from "../../src/packages/api/skyhook.ts";
import { createAuthority } from "../../src/sandbox/certificate-authority.ts";
import { findPrograms } from "../../src/sandbox/programs.ts";
import { cliFor, failed, installBins, onTerminal, run, slipwayCommand, start, succeeded } from "../support/cli.ts";
import { marks, P, setScene, TUNED } from "../support/cli-scene.ts";
import { useCluster } from "../support/cluster.ts";

const RBAC = "rbac.authorization.k8s.io";
const cluster = await useCluster({
  kinds: [SKYHOOKS],
  namespaces: ["skyhook"],
  apiServerFlags: ["--kubelet-preferred-address-types=InternalIP"],
});
const { client, connection, folder } = cluster;
const cli = cliFor(cluster);
const env = { KUBECONFIG: cluster.kubeconfig, PATH: await installBins(join(folder, "bin")) };
const { kubectl } = await findPrograms(["kubectl"]);
await setScene(client);

const role = {
  metadata: { name: "viewer" },
  rules: [{ apiGroups: [""], resources: ["nodes"], verbs: ["get", "list"] }],
};
await client.create({ apiVersion: `${RBAC}/v1`, kind: "ClusterRole", plural: "clusterroles" }, role);
await client.create(
  { apiVersion: `${RBAC}/v1`, kind: "ClusterRoleBinding", plural: "clusterrolebindings" },
  {
    metadata: role.metadata,
    roleRef: { apiGroup: RBAC, kind: "ClusterRole", name: "viewer" },
    subjects: [{ kind: "Group", name: "viewers" }],
  },
);

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe("kubectl's habits", () => {
  test("it runs as a kubectl plugin, and calls itself that", async () => {
    const plugin = (line) => run([kubectl, "slipway", ...line.split(" ")], { env });

    expect(await plugin("pause base -y --dry-run=client")).toEqual(succeeded("skyhook/base paused (dry run)"));
    expect((await plugin("node list --help")).stdout).toMatch(/^Usage: kubectl slipway node list /);
    expect((await cli("node list --help")).stdout).toMatch(/^Usage: slipway node list /);
    expect(await plugin("pause other")).toEqual(failed('skyhook "other" not found'));
  });

  test("the help is grouped by task and fits a terminal, and neither it nor completion offers what only pods run", async () => {
    const [help, offered] = [(await cli("--help")).stdout, (await cli("__complete ")).stdout];
    expect(help).toMatch(/^See what is happening:\n {2}status /m);
    expect(help).not.toMatch(/^Commands:|.{81}/m);
    for (const text of [help, offered]) {
      expect(text).toMatch(/^ *doctor\s/m);
      expect(text).not.toMatch(/^ {0,2}(operator|agent-service|image-service|upload-bundle)\s/m);
    }
    expect((await cli("operator --help")).stdout).toMatch(/^Usage: slipway operator /);
  });

  test.for([
    ["puase base", "Did you mean pause?"],
    ["node list --skyhok base", "--skyhook"],
    ["node status -o xml", "Allowed choices are table, wide, json, yaml"],
    ["node status --context nowhere", 'context "nowhere" does not exist'],
    ["node status --cluster nowhere", 'cluster "nowhere" does not exist'],
    ["node status --user nobody", 'user "nobody" does not exist'],
    ["node status --kubeconfig /nonexistent/config", "no such file"],
    ["node status --as-group viewers", "--as-group and --as-uid need --as"],
    ["node status --token wrong", "Unauthorized"],
    ["node status --tls-server-name other.invalid", "other.invalid"],
    ["crds --dry-run", "crds has no --dry-run"],
  ])("%s fails with a reason", async ([line, reason]) => {
    expect(await cli(line)).toEqual({ code: 1, stdout: "", stderr: expect.stringContaining(reason) });
  });

  test("--context, --cluster and --user choose among several kubeconfigs", async () => {
    const stranger = parse(await readFile((await cluster.asUser("stranger")).kubeconfig, "utf8")).users[0].user;
    const file = join(folder, "more");
    const contexts = [{ name: "strange", context: { cluster: "slipway-sandbox", user: "stranger" } }];
    await writeFile(file, JSON.stringify({ users: [{ name: "stranger", user: stranger }], contexts }));
    const options = { env: { KUBECONFIG: `${cluster.kubeconfig}:${file}` } };

    expect((await cli("--context strange node status", options)).stderr).toContain('User "stranger" cannot list');
    expect((await cli("node status --user stranger", options)).stderr).toContain('User "stranger" cannot list');
    expect((await cli("node status --context strange --user slipway-sandbox", options)).code).toBe(0);
  });

  test("--server and --token need no kubeconfig, and the server is still verified", async () => {
    const { authorization } = await (await cluster.asServiceAccount("skyhook", "default")).connection.headers();
    const bare = (more) =>
      run(slipwayCommand(`node status -s ${connection.server} --token ${authorization.split(" ")[1]}${more}`));
    const recognised = 'User "system:serviceaccount:skyhook:default" cannot list';

    expect((await bare("")).stderr).toContain("certificate");
    expect((await bare(` --certificate-authority ${join(folder, "ca.crt")}`)).stderr).toContain(recognised);
    expect((await bare(" --insecure-skip-tls-verify")).stderr).toContain(recognised);
  });

  test("a credential plugin can show its login link", async () => {
    const { authorization } = await (await cluster.asServiceAccount("skyhook", "default")).connection.headers();
    const credential = JSON.stringify({ status: { token: authorization.split(" ")[1] } });
    const config = parse(await readFile(cluster.kubeconfig, "utf8"));
    config.users[0].user = { exec: { command: "sh", args: ["-c", 'echo Log in >&2; echo "$0"', credential] } };
    await writeFile(join(folder, "plugin"), JSON.stringify(config));

    expect((await cli(`node status --kubeconfig ${join(folder, "plugin")}`)).stderr).toMatch(
      /^Log in\nerror: .*User "system:serviceaccount:skyhook:default" cannot list/,
    );
  });

  test("--as: whoever may read nodes gets reports, and can change nothing", async () => {
    const viewer = "--as viewer --as-group other --as-group viewers";

    await expect
      .poll(async () => (await cli(`node status gpu-1 ${viewer}`)).stdout)
      .toMatch(/gpu-1 +base +complete +2\/2/);
    expect(await cli(`node ignore gpu-1 ${viewer}`)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("cannot patch"),
    });
  });

  test("a silent server is given up on", async () => {
    const sockets = [];
    const port = await listen(createTcpServer((socket) => sockets.push(socket.on("error", () => {}))));
    onTestFinished(() => sockets.forEach((socket) => socket.destroy()));

    expect(await cli(`node status -s http://127.0.0.1:${port} --request-timeout 1s`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/timeout/i),
    });
    expect(await cli(`version -s https://127.0.0.1:${port} --timeout 100ms`)).toEqual({
      code: 1,
      stdout: `Client Version: v${manifest.version}\n`,
      stderr: expect.stringContaining("timeout: 100ms"),
    });
  });

  test("errors are red on a terminal, unless NO_COLOR is set", async () => {
    const error = async (more) =>
      (await run(onTerminal(slipwayCommand("pause other")), { env: { ...env, ...more } })).stdout;

    expect(await error({})).toContain("\u001b[31merror:");
    expect(await error({ NO_COLOR: "1" })).toBe('error: skyhook "other" not found\r\n');
  });
});

test("version", async () => {
  const clientLine = `Client Version: v${manifest.version}`;
  const deploy = (name, image, version, replicas) => {
    const template = { metadata: { labels: { name } }, spec: { containers: [{ name, image }] } };
    const metadata = { name, namespace: "skyhook", labels: { "app.kubernetes.io/version": version } };
    const spec = { replicas, selector: { matchLabels: { name } }, template };
    return client.create({ apiVersion: "apps/v1", kind: "Deployment", plural: "deployments" }, { metadata, spec });
  };
  await deploy("a", "example.invalid/web", "v9", 1);
  await deploy("b", "example.invalid/skyhook/operator", "v0.17.0", 0);
  expect(await cli("version")).toEqual(succeeded(clientLine, "Operator Version: v0.17.0"));

  await deploy("c", "example.invalid/slipway", "v1.2.3", 2);
  expect(JSON.parse((await cli("version -o json")).stdout).operatorVersion).toBe("v1.2.3");
  expect(await cli("version -n default")).toMatchObject({ code: 1, stdout: `${clientLine}\n` });
  expect(await run(slipwayCommand("version --client-only"))).toEqual(succeeded(clientLine));
  expect(await run(slipwayCommand("--version"))).toEqual(succeeded(manifest.version));
});

describe("completion", () => {
  test.for([
    ["slipway pau", "pause"],
    ["slipway dp ", "reset"],
    ["slipway -n skyhook pause ", "base"],
    ["slipway node reset gpu-1 gp", "gpu-2 gpu-3"],
    ["slipway node list --sky", "--skyhook"],
    ["slipway node list --skyhook=b", "base"],
    ["slipway node status -o ", "table wide json yaml"],
    ["slipway package logs --skyhook base ", "driver tuning"],
    ["slipway update-state base tuning 1.0.0 config e", "erroring"],
    ["slipway --context nowhere pause ", ""],
  ])("bash completes %j", async ([line, words]) => {
    const script = 'eval "$(slipway completion bash)"; COMP_LINE=$1 COMP_POINT=${#1}; _slipway; echo "${COMPREPLY[*]}"';

    expect(await run(["bash", "--norc", "-c", script, "bash", line], { env })).toEqual(succeeded(words));
  });

  test("kubectl completes the plugin's arguments", async () => {
    const { stdout: script } = await cli("completion kubectl");
    await writeFile(join(folder, "bin", "kubectl_complete-slipway"), script, { mode: 0o755 });

    expect((await run([kubectl, "__complete", "slipway", "resume", ""], { env })).stdout).toBe("base\n:4\n");
  });
});

describe("package logs", () => {
  const CONTAINERS = ["driver-init", "driver-config", "driver-configcheck"];
  const done = { terminated: { exitCode: 0 } };
  const running = { running: {} };
  const waiting = { waiting: { reason: "PodInitializing" } };
  const setStatus = (resource, key, status) => client.patch(resource, key, { status }, { subresource: "status" });

  /** A pod on a node whose kubelet is `serve`, which the real API server calls. */
  async function podOn(node, states, serve, prefix = P) {
    const kubelet = createServer(await (await createAuthority()).issue("kubelet"), (request, response) => {
      const { pathname, searchParams } = new URL(request.url, "https://kubelet");
      serve(pathname.split("/").at(-1), searchParams, response);
    });
    const daemonEndpoints = { kubeletEndpoint: { Port: await listen(kubelet) } };
    await setStatus(
      NODES,
      { name: node },
      { addresses: [{ type: "InternalIP", address: "127.0.0.1" }], daemonEndpoints },
    );

    const image = "example.invalid/driver";
    const mark = JSON.stringify({ name: "driver", version: "2.0.0", skyhook: "base", stage: "config", image });
    const key = { name: `driver-${node}`, namespace: "skyhook" };
    await client.create(PODS, {
      metadata: { ...key, labels: { [`${prefix}name`]: "base" }, annotations: { [`${prefix}package`]: mark } },
      spec: {
        nodeName: node,
        initContainers: CONTAINERS.map((name) => ({ name, image })),
        containers: [{ name: "pause", image }],
      },
    });
    onTestFinished(() => client.delete(PODS, key, { gracePeriodSeconds: 0 }));
    const report = (next) =>
      setStatus(PODS, key, { initContainerStatuses: CONTAINERS.map((name, at) => ({ name, image, state: next[at] })) });
    await report(states);
    return report;
  }

  test("prints the containers that have run, node by node", async () => {
    const echo = (container, query, response) => response.end(`${container} tail=${query.get("tailLines")}\r\n`);
    await podOn("gpu-1", [done, running, waiting], echo);
    // A rollout that has changed kind has pods under both prefixes.
    const retitle = (_, __, response) => response.end("\u001b]0;title\u0007");
    await podOn("gpu-2", [running, waiting, waiting], retitle, "nodewright.nvidia.com/");

    expect(await cli("package logs driver --skyhook base")).toEqual(
      succeeded(
        "[gpu-1/driver-init] driver-init tail=null",
        "[gpu-1/driver-config] driver-config tail=null",
        "[gpu-2/driver-init] \\u001b]0;title\\u0007",
      ),
    );
    expect((await cli("package logs driver --skyhook base --node gpu-1 --stage config --tail 5")).stdout).toMatch(
      /^(\[gpu-1.*tail=5\n){2}$/,
    );
    expect(await cli("package logs driver --skyhook base --stage apply")).toMatchObject({ code: 0, stdout: "" });
    expect(await cli("package logs tuning --skyhook base")).toMatchObject({ code: 0, stdout: "" });
  });

  test("why prints the last lines of the try that failed, from its pod", async () => {
    const serve = (container, query, response) =>
      response.end(
        `${container} previous=${query.get("previous")}\rWhat to do\nFAILED: set.sh 1\nSUCEEDED: other.sh\n`,
      );
    await podOn("gpu-2", [done, running, waiting], serve);
    const key = { name: "driver-gpu-2", namespace: "skyhook" };
    await client.patch(PODS, key, { metadata: { labels: { [`${P}package`]: "driver-2.0.0" } } });
    const retrying = { name: CONTAINERS[1], image: "x", state: running, lastState: { terminated: { exitCode: 1 } } };
    await setStatus(PODS, key, { initContainerStatuses: [retrying] });

    expect((await cli("why gpu-2")).stdout).toContain(
      "The last lines of driver config on gpu-2:\n  | driver-config previous=true\\rWhat to do\n  | FAILED: set.sh 1\n\n",
    );
  });

  test("a failing kubelet spoils no other node", async () => {
    await podOn("gpu-1", [running, waiting, waiting], (_, __, response) => response.writeHead(500).end("disk on fire"));
    await podOn("gpu-2", [running, waiting, waiting], (_, __, response) => response.end("fine\n"));

    expect(await cli("package logs driver --skyhook base")).toEqual({
      code: 1,
      stdout: "[gpu-2/driver-init] fine\n",
      stderr: expect.stringMatching(/^error: node\/gpu-1: .*disk on fire/),
    });
  });

  test("-f follows from one container to the next, until the last has succeeded", async () => {
    const open = [];
    const report = await podOn("gpu-1", [done, running, waiting], (container, query, response) => {
      response.write(`follow=${query.get("follow")}\n`);
      if (container === "driver-config") open.push(response);
      else response.end();
    });
    const { seen, ended } = start(slipwayCommand("package logs driver --skyhook base -f"), { env });
    await expect.poll(() => seen.stdout).toContain("[gpu-1/driver-config] follow=true");
    open[0].end("later\n");
    await expect.poll(() => seen.stdout).toContain("later");
    await report([done, done, done]);

    expect(await ended).toEqual(
      succeeded(
        "[gpu-1/driver-init] follow=true",
        "[gpu-1/driver-config] follow=true",
        "[gpu-1/driver-config] later",
        "[gpu-1/driver-configcheck] follow=true",
      ),
    );
  });

  test("-f ends quietly when its reader has gone", async () => {
    await podOn("gpu-1", [running, waiting, waiting], (_, __, response) => response.write("line\n"));
    const { child, ended } = start(slipwayCommand("package logs driver --skyhook base -f"), { env });
    child.stdout.destroy();

    expect(await ended).toMatchObject({ code: 0, stderr: "" });
  });
});

test("a fleet of more than one page is reset to the last node, even if nobody reads the output", async () => {
  const annotations = marks("wide", "complete", TUNED);
  await Promise.all(
    Array.from({ length: 520 }, (_, at) => client.create(NODES, { metadata: { name: `wide-${at}`, annotations } })),
  );
  expect(JSON.parse((await cli("node list --skyhook wide -o json")).stdout)).toHaveLength(520);
  expect((await cli("node reset wide-.* --skyhook wide -y --as viewer --as-group viewers")).stderr).toMatch(
    /^(error: .*\n){8}Stopped after changing 0 of 520\.\n$/,
  );

  const { child, ended } = start(slipwayCommand("reset wide -y"), { env });
  child.stdout.destroy();
  expect(await ended).toMatchObject({ code: 0, stderr: "" });
  expect((await client.list(NODES)).filter(({ metadata }) => metadata.annotations?.[`${P}nodeState_wide`])).toEqual([]);
});
