import { afterAll, expect, onTestFinished, test } from "vitest";
import { NODES } from "../../../../src/kube/api/objects.ts";
import { LEASES } from "../../../../src/kube/election.ts";
import { BUDGETS } from "../../../../src/maintenance/api/budget.ts";
import { LEASE_NAME } from "../../../../src/operator/names.ts";
import { SKYHOOKS } from "../../../../src/packages/api/skyhook.ts";
import { cliFor, slipwayCommand, start } from "../../../support/cli.ts";
import { pkg, REBOOT } from "../../../support/rollouts.ts";
import { userWho } from "../../../support/users.ts";
import { DRIVER, NAMES, pool, TECHNICIAN, useIncident } from "./incident.fixtures.ts";
import { legibilityFaults } from "./legibility.fixtures.ts";
import { alert, cells, focused, keepPicture, part, serve, useBrowser } from "./pages.fixtures.ts";
import { protect } from "./trainers.fixtures.ts";

const { cluster, operator } = await useIncident();
const { command, url } = await serve(cluster);
afterAll(() => command.kill());
const open = await useBrowser();

const ATTENTION = "Needs a person";
const PAUSE = "skyhook.nvidia.com/pause";
const cordon = (name, unschedulable) => cluster.client.patch(NODES, { name }, { spec: { unschedulable } });
const itemOf = (page, hasText) =>
  page.getByRole("region", { name: ATTENTION }).getByRole("listitem").filter({ hasText });
const cardOf = (page, name) => page.locator("article", { has: page.getByRole("heading", { name }) });
const textOf = (locator) => expect.poll(async () => (await locator.allTextContents()).join("\n"));

/** What each page shows once all of it has been read. */
const PAGES = {
  overview: [undefined, /Timeline.*under way/s],
  rebooted: [NAMES.rebooted, /llama-405b.*post-interrupt.*Kubelet.*Succeeded/s],
  failed: [NAMES.failed, /What to do/],
  held: [NAMES.held, /DCOPS-48213/],
  repair: [NAMES.inRepair, /Repairs.*Held.*fallen off the bus/s],
  firmware: [NAMES.flashed, /96\.00\.BC\.00\.01/],
};

test.for([390, 1024, 1440])("every page can be read at %i px, in light and in dark", async (width) => {
  const page = await open(url, { viewport: { width, height: 800 } });
  const faults = [];
  for (const [name, [node, content]] of Object.entries(PAGES)) {
    await page.evaluate((hash) => location.assign(hash), node ? `#/node/${node}` : "#/");
    if (node) await page.getByRole("heading", { name: node }).waitFor();
    const text = () => page.locator("main:visible").allInnerTexts();
    await expect.poll(async () => (await text()).filter((each) => !each.includes("Reading…")).join()).toMatch(content);
    for (const summary of await page.locator("details:not([open]) > summary:visible").elementHandles())
      await summary.click();
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      faults.push(...(await page.evaluate(legibilityFaults)).map((fault) => `${name}, ${colorScheme}: ${fault}`));
      await keepPicture(page, `${name} ${width} ${colorScheme}`);
    }
  }
  expect(faults).toEqual([]);
});

test("the overview opens with what needs a person, each line with its cause and its command", async () => {
  const page = await open(url, { permissions: ["clipboard-read", "clipboard-write"] });

  await expect.poll(() => page.locator("main h2").allInnerTexts()).toContainEqual(expect.stringContaining(ATTENTION));
  expect(await page.locator("main h2").first().innerText()).toContain(ATTENTION);
  for (const node of [NAMES.dead, NAMES.failed, NAMES.inRepair, NAMES.flashed])
    await expect.poll(() => itemOf(page, node).locator(`a[href="#/node/${node}"]`).count()).toBeGreaterThan(0);

  const release = `slipway release ${NAMES.held}`;
  await itemOf(page, release).getByRole("button", { name: "Copy" }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(new RegExp(`^${release} --claim \\S+$`));

  const paused = itemOf(page, "hall2-frozen");
  expect(await paused.count()).toBe(1);
  expect(await paused.locator('a[href^="#/node/"]').allInnerTexts()).toEqual(NAMES.frozen);
  await paused.getByRole("link", { name: "MaintenanceBudget hall2-frozen" }).click();
  await focused(page).toMatch(/^hall2-frozen.*Paused/);
});

test("a rollout that is stuck on a dead node is blocked, and links to the node", async () => {
  const card = cardOf(await open(url), "kernel-6-8-hugepages");

  await textOf(card).toMatch(/blocked0 of 1 done, 1 waiting \(1 blocked\).*NotReady/);
  expect(await card.getByRole("link").allInnerTexts()).toContain(NAMES.dead);
});

test("a budget names who holds or wants each node and why, and shows the node's state and not the claim's", async () => {
  const page = await open(url);
  const cabling = cardOf(page, "hall2-cabling");

  await textOf(cabling).toMatch(new RegExp(`InfiniBand.*${TECHNICIAN}.*${NAMES.held}.*held.*Queue`));
  await textOf(cabling).toMatch(new RegExp(`Queue.*Reseating GPU 5.*${TECHNICIAN}.*${NAMES.queuedHold}`));
  await textOf(cardOf(page, "hall2-driver")).toMatch(new RegExp(`${DRIVER}.*${NAMES.failed}.*failed`));
  await part(page, "Budgets").not.toMatch(/\bReady\b/);
  for (const [node, reason] of [
    [NAMES.held, "InfiniBand"],
    [NAMES.queuedHold, "Reseating GPU 5"],
  ]) {
    await page.locator(`[data-node="${node}"]`).focus();
    await textOf(page.locator(".caption")).toContain(reason);
    await textOf(page.locator(".caption")).toContain(TECHNICIAN);
  }
});

test("nodes that wait for one cause are one line, and a budget that grants nothing does not look calm", async () => {
  const page = await open(url);
  const frozen = cardOf(page, "hall2-frozen");

  await expect
    .poll(() =>
      frozen
        .getByRole("link")
        .allInnerTexts()
        .then((all) => all.toSorted()),
    )
    .toEqual(NAMES.frozen);
  const text = await frozen.innerText();
  expect([text.match(/mellanox-ofed/g).length, text.match(/is paused/g).length]).toEqual([1, 1]);
  const looks = ["hall2-frozen", "hall2-cabling"].map((name) => cardOf(page, name).locator("header .badge"));
  expect(await Promise.all(looks.map((badge) => badge.getAttribute("class")))).toEqual([
    "badge is-paused",
    "badge is-blocked",
  ]);
});

test("Enter in the search opens the only match, and otherwise goes to the first", async () => {
  const page = await open(url);
  await page.getByRole("searchbox").fill("frozen");
  await page.keyboard.press("Enter");
  await expect.poll(() => page.evaluate(() => document.activeElement.dataset.node)).toBe(NAMES.frozen[0]);

  await page.getByRole("searchbox").fill("frozen-slot3");
  await page.keyboard.press("Enter");
  await part(page, "Why").toContain("is paused");
  expect(await page.title()).toContain(NAMES.frozen[2]);
});

test("a reload keeps the search and the filter", async () => {
  const page = await open(url);
  await page.getByRole("searchbox").fill("Cabling");
  await page.getByRole("button", { name: "held" }).click();
  await page.reload();

  await cells(page).toEqual([`${NAMES.held}: held`]);
  expect(await page.getByRole("searchbox").inputValue()).toBe("Cabling");
});

test("coming back from a node finds the link that led there, where it was", async () => {
  const page = await open(url, { viewport: { width: 390, height: 700 } });
  const link = cardOf(page, "hall2-frozen").getByRole("link", { name: NAMES.frozen[3] });
  const place = () =>
    link.evaluate((each) => [each === document.activeElement, Math.round(each.getBoundingClientRect().top)]);
  for (const leave of [() => page.goBack(), () => page.keyboard.press("Escape")]) {
    await part(page, "Timeline").toContain("under way");
    await link.evaluate((each) => each.scrollIntoView({ block: "center" }));
    await link.focus();
    const before = await place();
    await page.keyboard.press("Enter");
    await part(page, "Why").toContain("is paused");
    expect(await page.evaluate(() => scrollY)).toBe(0);
    await leave();
    await expect.poll(place).toEqual(before);
  }
});

test("the focus stays in the map when its node leaves the filter, and goes to the search with the last", async () => {
  const [first, second, third] = NAMES.spare;
  const page = await open(url);
  await page.getByRole("searchbox").fill("spare");
  await page.getByRole("button", { name: "ready" }).click();
  await page.locator(`[data-node="${second}"]`).focus();

  await cordon(second, true);
  await focused(page).toContain(third);
  await cordon(third, true);
  await focused(page).toContain(first);
  await cordon(first, true);
  await expect.poll(() => page.evaluate(() => document.activeElement.type)).toBe("search");
  // The three cordons are causes too, and more than the overview shows at once.
  await page.getByText(/^and \d+ more causes?$/).click();
  await part(page, ATTENTION).toContain(third);
  for (const name of NAMES.spare) await cordon(name, false);
});

test("the page, status and the Skyhook give one account of a closed window, a pause and a blocked drain", async () => {
  const { client } = cluster;
  const page = await open(url);
  const [nightly, selector] = [{ name: "nightly" }, pool("spare")];
  async function expectAccount(state, blocked, message) {
    const note = blocked > 0 ? ` (${blocked} blocked)` : "";
    await expect
      .poll(async () => (await client.get(SKYHOOKS, nightly)).status?.progress)
      .toMatchObject({ state, working: 0, waiting: 3, blocked, message: expect.stringContaining(message) });
    await textOf(page.locator('[id="Skyhook/nightly"]')).toContain(`${state}0 of 3 done, 3 waiting${note}`);
    await textOf(page.locator('[id="Skyhook/nightly"]')).toContain(message);
    await expect
      .poll(async () => /^skyhook\/nightly +(.*\n.*)/m.exec((await cliFor(cluster)("status")).stdout)?.[1])
      .toMatch(new RegExp(`^${state} +\\S+ +0/3 +0 +0 +3${note.replace(/[()]/g, "\\$&")}\\n.*${message}`));
  }
  const pause = (value) => client.patch(SKYHOOKS, nightly, { metadata: { annotations: { [PAUSE]: value } } });

  await protect(client, NAMES.spare);
  const windows = [{ schedule: `0 ${(new Date().getUTCHours() + 12) % 24} * * *`, duration: "1h", timeZone: "UTC" }];
  await client.create(BUDGETS, { metadata: nightly, spec: { nodeSelector: selector, maxUnavailable: 3, windows } });
  await expect.poll(async () => (await client.get(BUDGETS, nightly)).status).toBeDefined();
  await client.create(SKYHOOKS, {
    metadata: nightly,
    spec: { nodeSelectors: selector, interruptionBudget: { percent: 100 }, packages: { sysctl: pkg(REBOOT) } },
  });
  await expectAccount("waiting", 0, "window");

  await pause("true");
  await expectAccount("paused", 0, "");

  await client.patch(BUDGETS, nightly, { spec: { windows: null } });
  await pause(null);
  await expectAccount("blocked", 3, "PodDisruptionBudget");
});

test("a viewer who may read only Nodes is told what is unknown, and is given no advice", async () => {
  const viewer = await serve(await userWho(cluster, "node-reader", { apiGroups: [""], resources: ["nodes"] }));
  onTestFinished(() => viewer.command.kill());
  const page = await open(`${viewer.url}#/node/${NAMES.held}`, { viewport: { width: 390, height: 800 } });

  await part(page, "Packages").toMatch(/You may not .*skyhooks.*unknown/);
  await part(page, "Recent events").toMatch(/You may not .*events.*unknown/);
  await part(page, "Network").not.toMatch(/Reading|forbidden/);
  await part(page, "Why").not.toMatch(/uncordon|not by a claim/);
  expect(await page.evaluate(legibilityFaults)).toEqual([]);
  await keepPicture(page, "node-reader");
  await page.keyboard.press("Escape");
  await part(page, ATTENTION).not.toMatch(/uncordon|Nothing needs/);
  await part(page, ATTENTION).toContain("unknown: you may not list and watch leases");
});

test("a tab that was hidden when the command stopped gives the time of its last data", async () => {
  const own = await serve(cluster);
  onTestFinished(() => own.command.kill());
  const lastDataAt = "2030-01-01T09:00:00.000Z";
  const page = await open(own.url, {}, ({ clock }) => clock.setFixedTime(lastDataAt));
  const setHidden = (value) =>
    page.evaluate((hidden) => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await part(page, "Rollouts").toContain(DRIVER);

  await setHidden(true);
  await page.clock.setFixedTime("2030-01-01T17:00:00.000Z");
  await own.command.kill();
  await setHidden(false);
  await alert(page).toContain("slipway dashboard");
  expect(await page.getByRole("alert").locator("time").getAttribute("title")).toBe(lastDataAt);
});

test("a node's page that was opened without the cluster is whole once the cluster is back", async () => {
  // Without its long timers, the page reads nothing again merely because half a minute has passed. It may
  // still try again after a read that an API server refused while it was starting.
  const withoutLongTimers = () => {
    for (const name of ["setTimeout", "setInterval"]) {
      const real = globalThis[name];
      globalThis[name] = (callback, delayMs) => (delayMs > 5000 ? 0 : real(callback, delayMs));
    }
  };
  const page = await open(url, {}, (fresh) => fresh.addInitScript(withoutLongTimers));
  const text = () => expect.poll(() => page.locator("main:visible").innerText());
  await part(page, "Rollouts").toContain(DRIVER);

  await cluster.stopApiServer();
  try {
    await alert(page).toContain("The connection to the cluster");
    await page.evaluate((hash) => location.assign(hash), `#/node/${NAMES.rebooted}`);
    await text().toMatch(/Hardware\s+This will be read when the connection is back/);
    expect(await page.evaluate(legibilityFaults)).toEqual([]);
  } finally {
    await cluster.startApiServer();
  }
  await alert(page).toBe("");
  await text().toMatch(PAGES.rebooted[1]);
});

test("the overview says first that no operator is leading", async () => {
  const page = await open(url);
  await part(page, ATTENTION).toContain("Whether the operator is at work is unknown: it has no Lease");
  await operator.stop();
  // As a leader leaves it that died a while ago. Waiting for a fresh one to run out would take half a minute.
  await cluster.client.create(LEASES, {
    metadata: { namespace: "skyhook", name: LEASE_NAME },
    spec: { holderIdentity: "gone", leaseDurationSeconds: 15, renewTime: "2020-01-01T00:00:00.000000Z" },
  });

  await textOf(itemOf(page, "").first()).toMatch(/no operator is leading/i);
  await textOf(cardOf(page, "mellanox-ofed")).toMatch(/blocked.*No operator is leading/);
  await part(page, ATTENTION).not.toContain("is unknown");
  for (const failure of ["exited with code 1", "fallen off the bus", "checksum"])
    await textOf(page.getByRole("region", { name: ATTENTION })).toContain(failure);
});

// Last, since an API server takes many seconds to find its etcd again.
test("the page and status --watch say so when etcd stops and the API server stays up", async () => {
  const watch = start(slipwayCommand("status --watch"), { env: { KUBECONFIG: cluster.kubeconfig } });
  const page = await open(url);
  await expect.poll(() => watch.seen.stdout).toContain(DRIVER);
  await part(page, "Rollouts").toContain(DRIVER);

  await cluster.stopEtcd();
  await alert(page).toContain("The connection to the cluster");
  await expect.poll(() => watch.seen.stderr).toContain("the connection is lost");
});
