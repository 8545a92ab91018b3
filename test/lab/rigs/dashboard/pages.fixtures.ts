import { afterAll, expect, onTestFinished } from "vitest";
import { startChild } from "../../../../src/sandbox/child.ts";
import { waitUntil } from "../../../../src/sandbox/wait.ts";
import { slipwayCommand } from "../../../support/cli.ts";
import { launchChromium } from "./chromium.ts";

const { SCREENSHOTS } = process.env;

/** Runs `slipway dashboard` as this user. */
export async function serve({ kubeconfig }: { kubeconfig: string }) {
  const command = startChild(slipwayCommand("dashboard"), { env: { KUBECONFIG: kubeconfig } });
  await waitUntil("the dashboard", () => !command.running || command.output().includes("Ctrl-C"));
  expect(command.output()).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?secret=[\w-]{32}$/m);
  return { command, url: /^http.*/m.exec(command.output())[0] };
}

export async function keepPicture(page, name: string): Promise<void> {
  if (SCREENSHOTS) await page.evaluate(() => scrollTo(0, 0));
  if (SCREENSHOTS)
    await page.screenshot({ path: `${SCREENSHOTS}/${name.replaceAll(/\W+/g, "-")}.png`, fullPage: true });
}

/** One browser for the file. Returns the function that opens a page for one test, which fails if the page throws. */
export async function useBrowser() {
  const browser = await launchChromium();
  afterAll(() => browser.close());
  return async (address: string, options = {}, prepare = async (_page) => {}) => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, timezoneId: "UTC", ...options });
    page.setDefaultTimeout(0);
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.text().includes("Content Security") && errors.push(message.text()));
    onTestFinished(async ({ task }) => {
      await keepPicture(page, task.name.slice(0, 30));
      await page.close();
      expect(errors).toEqual([]);
    });
    await prepare(page);
    await page.goto(address);
    return page;
  };
}

export const part = (page, name) => expect.poll(() => page.getByRole("region", { name }).innerText());
export const alert = (page) => expect.poll(() => page.getByRole("alert").innerText());
export const cells = (page) =>
  expect.poll(() => page.locator(".map a").evaluateAll((all) => all.map((a) => a.ariaLabel)));
export const focused = (page) =>
  expect.poll(() =>
    page.evaluate(() => (document.activeElement === document.body ? "" : document.activeElement.textContent)),
  );
