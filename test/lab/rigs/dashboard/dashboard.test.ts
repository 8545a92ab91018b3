import { once } from "node:events";
import { createServer } from "node:http";
import { request } from "undici";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { EVENTS, NODES, PODS, timestamp } from "../../../../src/kube/api/objects.ts";
import { BUDGETS } from "../../../../src/maintenance/api/budget.ts";
import { CLAIMS } from "../../../../src/maintenance/api/claim.ts";
import { HOSTS } from "../../../../src/metal/api/host.ts";
import { NODE_STATES } from "../../../../src/network/api/node-state.ts";
import { SKYHOOKS } from "../../../../src/packages/api/skyhook.ts";
import { waitUntil } from "../../../../src/sandbox/wait.ts";
import { useCluster, useFleet } from "../../../support/cluster.ts";
import { PDBS } from "../../../support/ledger.ts";
import { startOperator } from "../../../support/operator.ts";
import { pkg, REBOOT } from "../../../support/rollouts.ts";
import { createWorkload } from "../../../support/workloads.ts";
import { alert, cells, focused, part, serve, useBrowser } from "./pages.fixtures.ts";
import { protect } from "./trainers.fixtures.ts";

const MARKUP = `<img src=x onerror="document.title='run'"><b>&amp;`;
const RACK = "example.com/rack";
const REQUIRED_OF_A_HOST = {
  operationalStatus: "OK",
  lastUpdated: "2026-01-01T00:00:00Z",
  errorCount: 0,
  errorMessage: "",
  poweredOn: true,
  provisioning: { ID: "", state: "provisioned" },
};

const cluster = await useCluster({ kinds: [NODE_STATES, HOSTS], audit: true });
const { client } = cluster;
const operator = await startOperator(cluster);
afterAll(() => operator.stop());
const open = await useBrowser();

// Rack r1 is stuck behind a PodDisruptionBudget on gpu-1, a person holds gpu-3, and gpu-5 waits for a window.
const fleet = useFleet(cluster);
const racks = { "gpu-1": "r1", "gpu-2": "r1", "gpu-3": "r2", "gpu-4": "r2", "gpu-5": "r10" };
await fleet.add(
  ...Object.entries(racks).map(([name, rack]) => ({
    name,
    labels: { [RACK]: rack },
    allocatable: { "nvidia.com/gpu": "8" },
  })),
);
const claim = (nodeName, spec) =>
  client.create(CLAIMS, { metadata: { name: nodeName }, spec: { nodeName, requester: "admin", ...spec } });
const inRack = (rack) => ({ matchLabels: { [RACK]: rack } });
const twelveHoursOn = (new Date().getUTCHours() + 12) % 24;
await client.create(BUDGETS, { metadata: { name: "racks" }, spec: { topology: { key: RACK, maxUnavailable: 1 } } });
await client.create(BUDGETS, {
  metadata: { name: "nights" },
  spec: {
    nodeSelector: inRack("r10"),
    windows: [{ schedule: `0 ${twelveHoursOn} * * *`, duration: "1h", timeZone: "UTC" }],
  },
});
await waitUntil("the budgets", async () => (await client.list(BUDGETS)).every(({ status }) => status));
const trainer = await protect(client, ["gpu-1"]);
await claim("gpu-1", { reason: "flash firmware" });
await claim("gpu-3", { reason: MARKUP, impact: "Cordon" });
await claim("gpu-5", { reason: "replace a cable" });
await waitUntil("the drain", async () => (await client.get(CLAIMS, { name: "gpu-1" })).status?.phase === "Draining");
await client.create(SKYHOOKS, {
  metadata: { name: "tuning" },
  spec: { nodeSelectors: inRack("r1"), interruptionBudget: { percent: 100 }, packages: { sysctl: pkg(REBOOT) } },
});

const viewer = await cluster.asUser("viewer", ["system:masters"]);
const { command, url } = await serve(viewer);
afterAll(() => command.kill());

test("the overview has the map by rack, rollouts and budgets, with markup as text", async () => {
  const page = await open(url);

  await cells(page).toEqual(["gpu-1: blocked", "gpu-2: waiting", "gpu-3: held", "gpu-4: ready", "gpu-5: waiting"]);
  expect(await page.locator(".group h3").allInnerTexts()).toEqual(["r1", "r2", "r10"]);
  await part(page, "Rollouts").toMatch(/tuning.*0 of 2 done/s);
  await part(page, "Budgets").toMatch(new RegExp(`next window opens .*${String(twelveHoursOn % 12 || 12)}:00`));
  await part(page, "Budgets").toMatch(
    /Out of service \(2\).*flash firmware\s+by admin\s+gpu-1 blocked.*Queue \(1\).*gpu-2/s,
  );
  await part(page, "Budgets").toContain(`${MARKUP}\nby admin\n\ngpu-3 held`);
  expect(await page.locator("img").count()).toBe(0);
  expect(await page.title()).toBe("Slipway");
});

test("a node's page has why, packages, network, hardware and events", async () => {
  const report = async (kind, metadata, spec, status) => {
    await client.create(kind, { metadata, spec });
    await client.patch(kind, metadata, { status }, { subresource: "status" });
  };
  const address = [{ ip: "192.0.2.7", "prefix-length": 24 }];
  const bond = { name: "bond0", type: "bond", ipv4: { address }, "link-aggregation": { port: ["eth0", "<i>"] } };
  await report(NODE_STATES, { name: "gpu-2" }, {}, { currentState: { interfaces: [bond] } });
  const hardware = { systemVendor: { productName: MARKUP }, storage: [{ name: "/dev/sda", sizeBytes: 2 ** 40 }] };
  await report(
    HOSTS,
    { namespace: "skyhook", name: "gpu-2" },
    { online: true },
    { ...REQUIRED_OF_A_HOST, nodeName: "gpu-2", hardware },
  );
  await client.create(EVENTS, {
    metadata: { namespace: "default", name: "fan" },
    involvedObject: { kind: "Node", name: "gpu-2" },
    type: "Warning",
    reason: "FanFailed",
    message: MARKUP,
    lastTimestamp: timestamp(Date.now()),
  });
  const page = await open(`${url}#/node/gpu-2`, { colorScheme: "dark" });

  await part(page, "Why").toMatch(/racks.*gpu-1.*default\/trainer.*What to do/s);
  await part(page, "Packages").toMatch(/tuning\s+sysctl\s+1\.0\.0/);
  await part(page, "Network").toMatch(/bond0.*eth0, <i>\s+192\.0\.2\.7\/24/);
  await part(page, "Hardware").toMatch(/\/dev\/sda\s+1024 GiB.*nvidia\.com\/gpu\s+8/s);
  await part(page, "Hardware").toContain(MARKUP);
  await part(page, "Recent events").toContain(`FanFailed\t${MARKUP}`);
  expect(await page.locator("img, i").count()).toBe(0);
  expect(await page.evaluate(() => getComputedStyle(document.body).backgroundColor)).toBe("rgb(15, 19, 25)");
});

test("the timeline has a bar for each outage, and leads to the node's own, with markup as text", async () => {
  const page = await open(url);
  const timeline = page.getByRole("region", { name: "Timeline" });

  await expect.poll(() => timeline.getByRole("img", { name: MARKUP }).count()).toBe(1);
  await timeline.getByLabel("Period").selectOption("1");
  await timeline.getByRole("link", { name: "gpu-3" }).click();
  await part(page, "Outages").toContain(`UnderWay\tadmin\t\t${MARKUP}`);
  expect(await page.locator("img").count()).toBe(0);
});

test("markup in the address is only an unknown node", async () => {
  const page = await open(`${url}#/node/${MARKUP}`);

  await expect.poll(() => page.getByRole("status").innerText()).toBe("There is no such node.");
  expect(await page.locator("img").count()).toBe(0);
});

test("the keyboard alone finds, opens and leaves a node", async () => {
  const page = await open(url);
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await page.getByRole("button", { name: "ready" }).focus();

  await press("Tab", "ArrowDown", "ArrowRight");
  await focused(page).toContain("gpu-4");
  await press("Shift+Tab");
  await focused(page).toContain("ready");
  await press("Tab", "ArrowLeft", "Enter");
  await part(page, "Why").toContain("gpu-3");
  await press("Escape");
  await expect.poll(() => page.evaluate(() => document.activeElement.dataset.node)).toBe("gpu-3");
  await press("Shift+Tab", "Enter");
  await cells(page).toEqual(["gpu-4: ready"]);
  await press("Enter");
  await page.getByRole("searchbox").pressSequentially("R10");
  await cells(page).toEqual(["gpu-5: waiting"]);
});

test("the map groups by job and follows the pods, which it reads only then", async () => {
  const run = (node, name, job, gpus) =>
    createWorkload(client, node, name, {
      annotations: { "scheduling.k8s.io/group-name": job },
      spec: { containers: [{ name: "main", image: "main", resources: { limits: { "nvidia.com/gpu": gpus } } }] },
    });
  const end = (name) => client.delete(PODS, { namespace: "default", name }, { gracePeriodSeconds: 0 });
  await run("gpu-4", "llm-0", "llm", "4");
  await run("gpu-5", "llm-1", "llm", "4");
  await run("gpu-5", "odd", MARKUP, "1");
  const page = await open(url);
  const groups = () =>
    expect.poll(() =>
      page
        .locator(".group")
        .evaluateAll((all) =>
          all.map((group) => [...group.querySelectorAll("h3, small, b")].map((each) => each.textContent).join(" | ")),
        ),
    );
  const hasReadAllPods = async () =>
    (await cluster.auditEvents()).some(
      ({ user, requestURI }) => user.username === "viewer" && /^\/api\/v1\/pods\?.*nodeName(!|%21)/.test(requestURI),
    );
  await groups().toHaveLength(3);
  expect(await hasReadAllPods()).toBe(false);

  await page.getByLabel("Group by").selectOption("job");
  const llm = "default/llm | 2 nodes, 8 accelerators | gpu-4 | gpu-5";
  const odd = `default/${MARKUP} | 1 node, 1 accelerator | gpu-5`;
  await groups().toEqual([llm, odd, "No job | 3 nodes | gpu-1 | gpu-2 | gpu-3"]);
  await expect.poll(hasReadAllPods).toBe(true);

  await page.locator('[data-node="gpu-5"]').last().click();
  await part(page, "Jobs").toContain(`default/llm\t1\t4\ndefault/${MARKUP}\t1\t1`);
  await end("llm-1");
  await part(page, "Jobs").not.toContain("llm");
  expect(await page.locator("img").count()).toBe(0);

  await page.keyboard.press("Escape");
  await page.reload();
  await end("llm-0");
  await groups().toEqual([odd, "No job | 4 nodes | gpu-1 | gpu-2 | gpu-3 | gpu-4"]);
});

test("no other user or origin gets an answer, and nothing can be written", async () => {
  const page = await open(url);
  const base = page.url();
  const [{ name, value }] = await page.context().cookies();
  expect(base).not.toContain(new URL(url).searchParams.get("secret"));
  const status = async (path, { headers, ...options } = {}) => {
    const { statusCode, body } = await request(base + path, {
      ...options,
      headers: { cookie: `${name}=${value}`, ...headers },
    });
    await body.dump();
    return statusCode;
  };
  expect(await status("api/nodes/gpu-1")).toBe(200);
  expect(await status("api/nodes/gpu-1", { headers: { cookie: "" } })).toBe(403);
  expect(await status("api/nodes/gpu-1", { headers: { host: "rebound.example" } })).toBe(403);
  expect(await status("", { headers: { host: "127.0.0.1.rebound.example" } })).toBe(403);
  expect(await status("api/nodes/gpu-1", { headers: { origin: "http://127.0.0.1:1" } })).toBe(403);
  expect(await status("api/nodes/gpu-1", { method: "DELETE" })).toBe(405);
  expect(await status("api/nodes/a,reason=b/records")).toBe(404);

  const other = createServer(({ headers }, response) => response.end(`Cookie: ${headers.cookie ?? "none"}`)).listen(
    0,
    "127.0.0.1",
  );
  onTestFinished(() => void other.close());
  await once(other, "listening");
  await page.goto(`http://127.0.0.1:${other.address().port}/`);
  expect(await page.innerText("body")).toBe("Cookie: none");
  const tried = page.evaluate((address) => fetch(address).then(({ ok }) => ok, String), `${base}api/nodes/gpu-1`);
  expect(await tried).toMatch(/Failed to fetch/);

  const own = (await cluster.auditEvents()).filter(({ user }) => user.username === "viewer");
  expect(own.filter(({ verb }) => !["get", "list", "watch"].includes(verb))).toEqual([]);
  expect(own.length).toBeGreaterThan(5);
});

test("the page follows the fleet, and says so when the command goes away", async () => {
  const page = await open(url);
  await client.delete(PDBS, trainer);
  await expect.poll(async () => (await client.get(CLAIMS, { name: "gpu-1" })).status.phase).toBe("Ready");
  await client.delete(CLAIMS, { name: "gpu-1" });
  await part(page, "Rollouts").toMatch(/complete.*2 of 2 done/s);

  await client.delete(NODES, { name: "gpu-4" });
  await cells(page).toEqual(["gpu-1: ready", "gpu-2: ready", "gpu-3: held", "gpu-5: waiting"]);

  process.kill(command.pid, "SIGINT");
  expect(await command.exited).toBe(0);
  await alert(page).toContain("The connection to slipway dashboard is lost");
});

test("a user without rights is told what is missing", async () => {
  const stranger = await serve(await cluster.asUser("stranger"));
  onTestFinished(() => stranger.command.kill());
  const page = await open(stranger.url);

  await expect.poll(() => page.getByRole("note").innerText()).toMatch(/You may not list and watch .*nodes/);
  await part(page, "Budgets").toContain("None that you may see.");
  await page.getByLabel("Group by").selectOption("job");
  await part(page, "Fleet").toContain("You may not list and watch pods in all namespaces");
});
