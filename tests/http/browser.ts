// Real Chromium, for the page's tests. `npm run screenshot` also saves what they see.
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findProgram } from "../../src/system/find-program.ts";

const { CHROMIUM, AGENT_HANDOFF_REQUIRE_CHROMIUM, SCREENSHOTS } = process.env;
/** The tests of real hosts have a PATH of a few tools, and Chromium's launcher needs more. */
const env = { ...process.env, PATH: `${process.env.PATH}:/usr/bin:/bin` };
const executablePath = CHROMIUM || findProgram(["chromium", "chromium-browser"], env);

export const isSkipped = !executablePath && !AGENT_HANDOFF_REQUIRE_CHROMIUM;
if (isSkipped)
  process.stderr.write("Skipping the page's tests: no Chromium (apt-get install chromium, or set CHROMIUM).\n");

/** Gives `open`. Every test also shows that the page throws nothing, loads once, and asks no other host for anything. */
export function useBrowser() {
  let browser = null;
  let tabs = null;
  beforeAll(async () => {
    if (!executablePath) throw new Error("Chromium is required here, and is not on the PATH.");
    const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
    browser = await chromium.launch({ executablePath, args, env });
    // A window costs more than a tab, so a blank tab keeps one open. Each server is an origin of its own.
    tabs = await browser.newContext();
    await tabs.newPage();
  });
  afterAll(() => browser?.close());

  return async function open({ url, pageUrl }, { width = 1200 } = {}) {
    const page = await tabs.newPage();
    await page.setViewportSize({ width, height: 720 });
    page.setDefaultTimeout(60_000);
    const faults = [];
    let loads = 0;
    page.on("load", () => loads++);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
    onTestFinished(async () => {
      await page.close();
      expect({ faults, loads }).toEqual({ faults: [], loads: 1 });
    });
    await page.goto(pageUrl);
    return page;
  };
}

export const panel = (page, name) => page.getByRole("region", { name, exact: true });
/** Playwright's own waits soon look only twice a second. */
export const settles = (probe, message) => expect.poll(probe, { interval: 80, timeout: 60_000, message });
export const shows = (where, text) => settles(() => where.getByText(text).first().isVisible(), `${text}`).toBe(true);
export const lacks = (where, text) => settles(() => where.getByText(text).count(), `${text}`).toBe(0);
/** As a person does, from the terminal. What leaves no event then shows without the wait for the next round. */
export const comeBack = (page) => page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
export const save = (page, name) =>
  SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });
