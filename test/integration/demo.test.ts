import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cliFor } from "../support/cli.ts";
import { kubectl } from "../support/cluster.ts";
import { launch, SLIPWAY, testFolder } from "../support/demo.ts";

const demo = (args = [], options) => launch([...SLIPWAY, "demo", ...args], options);

/** A package with one step, and a Skyhook that selects by a label of the user's own fleet. */
async function ownPackage(script) {
  const folder = await testFolder();
  const step = (path) => [
    { name: path, path, arguments: [], returncodes: [0], on_host: true, idempotence: true, upgrade_step: false },
  ];
  const files = {
    "motd/config.json": JSON.stringify({
      schema_version: "v1",
      package_name: "motd",
      package_version: "1.0.0",
      expected_config_files: [],
      modes: { apply: step("apply.sh"), "apply-check": step("apply_check.sh") },
    }),
    "motd/skyhook_dir/apply.sh": `#!/bin/sh -e\n${script}\n`,
    "motd/skyhook_dir/apply_check.sh": "#!/bin/sh\ntest -s /etc/motd\n",
    "skyhook.yaml": `apiVersion: skyhook.nvidia.com/v1alpha1
kind: Skyhook
metadata: {name: mine}
spec:
  nodeSelectors: {matchLabels: {example.com/gpu: h100}}
  interruptionBudget: {count: 3}
  packages:
    banner:
      image: registry.example:5000/team/motd
      version: 1.0.0
      env: [{name: TEAM, value: infra}]
      configMap: {text: hello}
`,
  };
  fs.mkdirSync(join(folder, "motd/skyhook_dir"), { recursive: true });
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, name), text);
  return ["-f", join(folder, "skyhook.yaml"), "--package", join(folder, "motd")];
}

test("rolls out both Skyhooks within the budget, spares the jobs, shows what changed, and leaves nothing", async () => {
  const run = await demo();
  await run.expectExit(0);
  expect(run.output).toMatch(/Changed on all 6 nodes\n(  .*\n)*  \+ \/etc\/security\/limits.d\/90-memlock.conf\n/);
  expect(run.output).toMatch(/~ \/proc\/cmdline\n.* iommu=pt/);
  expect(run.output).toContain("Changed on a3, b3\n  + /etc/systemd/system/containerd.service.d/limits.conf");
  expect(run.output).toMatch(/must wait.*one-per-rack/);
  expect(run.output).toContain("6 reboots, each on a cordoned node with no workload left");
  expect(run.output).toContain("At most 2 nodes out of service at once, and 1 in any rack");
  expect(run.output).toMatch(/waits for a job: Pod default\/pretrain-\w+ is protected/);
  expect(run.output).toContain("✓ The idle nodes went first: a3, b3");
  expect(run.output).toContain("✓ Job finetune was stopped once: its nodes a2, b1 went together");
  expect(run.output).toContain("✓ Protected job pretrain ran to its end, and 4 other nodes rebooted meanwhile");
  expect(run.output).not.toContain("Warning");
  expect(run.output).not.toContain("\u001b");
  await expect.poll(run.leftovers).toEqual([]);
});

test.for([
  { signal: "SIGINT", at: /Ctrl-C ends it/, exit: 0 },
  { signal: "SIGINT", at: /drained for/, exit: 0 },
  { signal: "SIGKILL", at: /drained for/, exit: "SIGKILL" },
])("$signal at $at leaves nothing", async ({ signal, at, exit }) => {
  const run = await demo();
  await run.printed(at);
  expect(run.leftovers()).not.toEqual([]);
  run.signal(signal);
  await run.expectExit(exit);
  await expect.poll(run.leftovers).toEqual([]);
});

test("runs the user's own package, and with --keep serves kubectl until Ctrl-C", async () => {
  const own = await ownPackage('echo "$(cat configmaps/text) from $TEAM" >/etc/motd');
  const run = await demo([...own, "--keep"]);
  const [, kubeconfig, nodes] = await run.printed(/export KUBECONFIG=(\S+)\n.*export DEMO_NODES=(\S+)\n/s);
  expect(run.output).toContain("Changed on all 6 nodes\n  + /etc/motd\n      hello from infra\n");
  expect(run.output).not.toMatch(/\bjob\b/i);
  expect(fs.readFileSync(join(nodes, "a1/root/etc/motd"), "utf8")).toBe("hello from infra\n");
  expect((await kubectl({ kubeconfig }, "get", "skyhook", "mine")).output).toMatch(/complete.*6\/6/);
  const [doctor, version] = await Promise.all(["doctor", "version"].map((line) => cliFor({ kubeconfig })(line)));
  expect(doctor).toMatchObject({ code: 0, stdout: expect.not.stringMatching(/^(?!ok )./m) });
  expect(version).toMatchObject({ code: 0, stdout: expect.stringContaining("Operator Version: v") });
  const [, dashboard] = await run.printed(/in a browser: (\S+)\n/);
  const { headers } = await fetch(dashboard, { redirect: "manual" });
  const page = new URL(headers.get("location"), dashboard);
  const admitted = { headers: { cookie: headers.get("set-cookie").split(";")[0] } };
  expect(await (await fetch(page, admitted)).text()).toContain("<title>Slipway</title>");
  // All that another user of the machine could try, even with the page's address.
  for (const path of ["/", "/?secret=", `${dashboard}x`, "/api/frames", "api/frames", "api/nodes/a/records", ""]) {
    for (const cookie of ["", `${admitted.headers.cookie}x`]) {
      const refused = await fetch(new URL(path, page), { redirect: "manual", headers: { cookie } });
      expect([refused.status, refused.headers.get("set-cookie")], path).toEqual([403, null]);
    }
  }
  run.signal("SIGINT");
  await run.expectExit(0);
  await expect.poll(run.leftovers).toEqual([]);
});

test("a package that keeps failing has its log shown, as text", async () => {
  const run = await demo(await ownPackage(String.raw`printf 'no \033[2Jdriver\n' >&2; exit 3`));
  await run.expectExit(1);
  expect(run.output).toMatch(/the apply stage of package banner on node \w+ failed 3 times/);
  expect(run.output).toContain(String.raw`no \u001b[2Jdriver`);
  await expect.poll(run.leftovers).toEqual([]);
});

test("where no sandbox can be made, pods are simulated and it says so", async () => {
  // As in a container with a single user, where root cannot become anyone else.
  const run = await launch([
    "unshare",
    "--user",
    "--map-root-user",
    ...SLIPWAY,
    "demo",
    ...(await ownPackage("exit 1")),
  ]);
  await run.expectExit(0);
  expect(run.output).toMatch(/No sandbox +pods will be simulated/);
  expect(run.output).toContain("no package ran and no file changed");
});

test("without the programs, one line says what to install", async () => {
  const mirror = createServer((_, response) => response.writeHead(404).end()).listen(0, "127.0.0.1");
  onTestFinished(() => void mirror.close());
  await once(mirror, "listening");
  const empty = await testFolder();
  const SLIPWAY_ENVTEST_MIRROR = `http://127.0.0.1:${mirror.address().port}`;
  const nothing = { PATH: empty, KUBEBUILDER_ASSETS: empty, XDG_CACHE_HOME: empty };
  const run = await demo([], { env: { ...nothing, no_proxy: "*", SLIPWAY_ENVTEST_MIRROR } });
  await run.expectExit(1);
  expect(run.output.match(/^error: .*/gm)).toEqual([expect.stringContaining("Install micromamba, mamba or conda")]);
});
