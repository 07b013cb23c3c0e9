// The page in real Chromium. `npm run screenshot` also saves what the last tests see.
import { chromium } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { findProgram } from "../../src/system/find-program.ts";
import { jobProject } from "../support/jobs.ts";
import { gitProject } from "../support/scratch.ts";
import { serve } from "../support/server.ts";
import { busyProject, QUESTION } from "./busy-project.ts";

const { CHROMIUM, AGENT_HANDOFF_REQUIRE_CHROMIUM, SCREENSHOTS } = process.env;
const executablePath = CHROMIUM || findProgram(["chromium", "chromium-browser"], process.env);
const isSkipped = !executablePath && !AGENT_HANDOFF_REQUIRE_CHROMIUM;
if (isSkipped)
  process.stderr.write("Skipping the page's tests: no Chromium (apt-get install chromium, or set CHROMIUM).\n");

const HTML = '<img src=x onerror="document.title=1"><b>bold</b>';

describe.skipIf(isSkipped)("the page", () => {
  let browser = null;
  beforeAll(async () => {
    if (!executablePath) throw new Error("Chromium is required here, and is not on the PATH.");
    const args = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"];
    browser = await chromium.launch({ executablePath, args });
  });
  afterAll(() => browser?.close());

  /** Every test also shows that the page throws nothing, loads once, and asks no other host for anything. */
  async function open({ url }) {
    const page = await browser.newPage({ viewport: { width: 1120, height: 720 } });
    page.setDefaultTimeout(60_000);
    const faults = [];
    let loads = 0;
    page.on("load", () => loads++);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("request", (request) => request.url().startsWith(`${url}/`) || faults.push(request.url()));
    page.on("console", (message) => message.text().includes("Content Security") && faults.push(message.text()));
    onTestFinished(async () => {
      await page.context().close();
      expect({ faults, loads }).toEqual({ faults: [], loads: 1 });
    });
    await page.goto(url);
    return page;
  }

  const panel = (page, name) => page.getByRole("region", { name });
  const shows = (where, text) => where.getByText(text).first().waitFor();
  const save = (page, name) => SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });

  test.each([undefined, "s3cret"])(
    "with the token %s, a job's status changes live and an answer by keyboard resumes it",
    async (token) => {
      const { project, agent } = jobProject(
        { "question.json": JSON.stringify(QUESTION) },
        [{ say: `Looking at ${HTML}` }, { waitFor: "../go" }, { run: "agent-handoff ask 'Rounding' < question.json" }],
        [{ write: "a.html", content: `${HTML}\n` }, { say: "Rounded" }],
      );
      const page = await open(await serve(project, { token }));
      for (const typed of token ? ["wrong", token] : []) {
        await page.getByLabel("API_TOKEN").fill(typed);
        await page.keyboard.press("Enter");
        if (typed !== token) await shows(page, "That token is wrong");
      }
      const jobs = panel(page, "Jobs");
      await shows(jobs, "No jobs yet");

      await project.must("job", "run", HTML, "--agent", "claude", "--check", "test -f a.html");
      await shows(jobs, "running");
      await jobs.locator("summary").press("Enter");
      await shows(jobs, `Looking at ${HTML}`);
      project.write({ "../go": "" });
      await shows(jobs, "waiting for you");

      await page.getByRole("button", { name: "Send answer" }).press("Enter");
      await shows(page.getByRole("alert"), "has no answer");
      await page.getByRole("radio").first().focus();
      for (const key of ["ArrowDown", "Tab"]) await page.keyboard.press(key);
      await page.keyboard.type("as the bank does");
      for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
      await shows(page.getByRole("status"), "Answered: Rounding");
      await shows(jobs, "completed, verified");
      await shows(jobs, `+${HTML}`);

      const [first, second] = agent.runs();
      expect(second).toMatchObject({
        resume: first.sessionId,
        prompt: expect.stringMatching(/Half to even[\s\S]*as the bank does/),
      });
      expect(await jobs.locator(".title").textContent()).toBe(HTML);
      expect(await page.locator("img, b").count()).toBe(0);
    },
  );

  test("an empty project says what would fill each panel, and a lost server is shown", async () => {
    const server = await serve(gitProject());
    const page = await open(server);
    const hints = {
      Questions: "ask",
      Task: "init",
      Jobs: "job run",
      Handoffs: "handoff create",
      ChangeSets: "new",
      Workers: "worker",
    };
    for (const [name, command] of Object.entries(hints)) await shows(panel(page, name), `agent-handoff ${command}`);
    await save(page, "empty");
    await server.close();
    await shows(page.getByRole("status"), "reconnecting");
  });

  test("a busy project shows each item's standing and evidence, and fits a phone, light or dark", async () => {
    const server = await serve(await busyProject());
    await server.operation("register_worker", { name: "web-specialist", capabilities: ["typescript", "css"] });
    const page = await open(server);
    const item = (text) => panel(page, "Task").getByRole("listitem").filter({ hasText: text });
    await shows(item("Parser reads"), /E-002 node test\/parse\.js/);
    expect(await panel(page, "Task").locator(".badge").allTextContents()).toEqual([
      "verified",
      "stale",
      "not verified",
      "pending",
      "assumption",
    ]);
    await shows(panel(page, "Handoffs"), "planner → reviewer");
    await shows(panel(page, "Workers"), "web-specialist");
    await shows(panel(page, "ChangeSets"), "Add rate limiting");
    await shows(panel(page, "Questions"), "Half to even");
    await panel(page, "Jobs").locator("summary").first().waitFor();
    await save(page, "light");

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
    for (const summary of await page.locator("summary").all()) await summary.click();
    expect(await item("Parser reads").locator("pre").textContent()).toBe("quoted fields\n  12 passed");
    await shows(panel(page, "Jobs"), "+export const totals");
    await shows(panel(page, "ChangeSets"), "In the way of approval");
    await save(page, "dark");

    await page.emulateMedia({ colorScheme: "light" });
    await page.setViewportSize({ width: 360, height: 720 });
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await save(page, "phone");

    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("button", { name: "Cancel job" }).click();
    await shows(panel(page, "Jobs"), "cancelled");
  });
});
