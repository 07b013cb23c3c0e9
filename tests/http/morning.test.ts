import { describe, expect, test } from "vitest";
import { NO_PROOF } from "../backend/run/plan-project.ts";
import { nightProject, obey, runUntilAsked } from "../backend/status/night.ts";
import { newDatabase } from "../support/postgres.ts";
import { postgresAbsence } from "../support/postgres-cluster.ts";
import { serve } from "../support/server.ts";
import { comeBack, isSkipped, panel, save, settles, shows, useBrowser } from "./browser.ts";

const needsOn = (page) => panel(page, "Needs you");
const card = (page, text) => needsOn(page).locator(".need", { hasText: text });
const isLeft = (page, count) => settles(() => needsOn(page).locator(".need").count(), "needs").toBe(count);
const obeyCard = async ({ project, page }, text) =>
  obey(project, await card(page, text).locator(".facts code").first().textContent());

describe.skipIf(isSkipped)("the morning after a run", () => {
  const open = useBrowser();

  async function wakeUp(width, env = {}) {
    const night = await nightProject({ doubles: "node double.test.js", quits: [], depends: [], asks: [] }, env);
    const project = night.project.write(NO_PROOF).commit();
    await project.must("add", "Amounts are in cents", "--assumption");
    await project.must("checkpoint", "--blocker", "No key for `bank-api` yet");
    await night.run("doubles", "quits", "depends", "--attempts", "1", "--parallel", "3");
    const letTimeCome = await runUntilAsked(night, "asks");
    await project.must("init", "--goal", "Something else", "--task", "other");
    return { project, width, letTimeCome, page: await open(await serve(project), { width }) };
  }

  // Side by side, since each step waits for the page's next round.
  test(`at 1200 px on SQLite${postgresAbsence ? "" : ", and at 360 px on PostgreSQL"}, each need is at the top, and goes once it is settled`, async () => {
    const onPostgres = postgresAbsence ? [] : [newDatabase().then((url) => wakeUp(360, { AGENT_HANDOFF_DB: url }))];
    const mornings = await Promise.all([wakeUp(1200), ...onPostgres]);
    await Promise.all(mornings.map(expectEveryNeed));
    await Promise.all(mornings.map(acceptWhileRunning));
    for (const { letTimeCome } of mornings) await letTimeCome();
    await Promise.all(mornings.map(settleTheRest));
  }, 300_000);

  // So that the report counts the half that was left out.
  if (postgresAbsence) test("at 360 px on PostgreSQL", ({ skip }) => skip(postgresAbsence));
});

async function expectEveryNeed({ page, width }) {
  await isLeft(page, 5);
  expect(await needsOn(page).locator(".badge").allTextContents()).toEqual([
    "needs your answer",
    "is held",
    "failed",
    "is blocked",
    "is assumed",
  ]);
  await settles(() => page.title()).toMatch(/^\(5\) /);
  const [top, task] = [await needsOn(page).boundingBox(), await panel(page, "Task").boundingBox()];
  expect([top.y < 100, top.y + top.height <= task.y]).toEqual([true, true]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  await shows(card(page, "needs your answer"), "task default");
  await shows(card(page, "doubles"), 'assert.equal(require("./math.js").double(4), 4);');
  await shows(card(page, "doubles"), "agent-handoff run 1 --agent claude --task default");
  await shows(card(page, "quits"), "I could not do this.");
  expect(await card(page, "is blocked").locator("p code").first().textContent()).toBe("bank-api");
  for (const text of ["Item 3: example.com/left", "Item 3, claude: Added left.", /About \$0\.0\d for \d tries/])
    await shows(panel(page, "Task"), text);
  await shows(panel(page, "Jobs"), "is held");
  await save(page, `morning-${width}`);
}

/** The run is still alive, and does not know. */
async function acceptWhileRunning(morning) {
  expect((await obeyCard(morning, "doubles")).code).toBe(0);
  await isLeft(morning.page, 4);
}

async function settleTheRest(morning) {
  const { project, page, width } = morning;
  await page.getByLabel("Token bucket").check();
  await page.getByRole("button", { name: "Send answer" }).click();
  await shows(card(page, "left items undone"), "its work waits to be checked");
  await save(page, `answered-${width}`);
  expect((await obeyCard(morning, "left items undone")).stdout).toMatch(/asks: verified/);
  await isLeft(page, 3);

  await project.must("drop", "quits", "--why", "Not wanted", "--task", "default");
  await comeBack(page);
  await isLeft(page, 2);
  for (const text of ["is blocked", "is assumed"]) expect((await obeyCard(morning, text)).code).toBe(0);
  await comeBack(page);
  await shows(needsOn(page), "Nobody is waiting");
  await settles(() => page.title()).not.toMatch(/^\(/);

  project.write({ "asks.txt": "changed\n" });
  await comeBack(page);
  await shows(panel(page, "Task").locator(".item", { hasText: "asks.txt" }).locator(".badge"), "stale");
}
