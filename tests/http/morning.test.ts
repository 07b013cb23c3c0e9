import { describe, expect, test } from "vitest";
import { nightProject, obey, runUntilAsked } from "../backend/status/night.ts";
import { newDatabase } from "../support/postgres.ts";
import { postgresAbsence } from "../support/postgres-cluster.ts";
import { until } from "../support/scratch.ts";
import { serve } from "../support/server.ts";
import { isSkipped, panel, save, shows, useBrowser } from "./browser.ts";

describe.skipIf(isSkipped)("the morning after a run", () => {
  const open = useBrowser();

  test.for([
    [1200, "SQLite"],
    [360, "PostgreSQL"],
  ])(
    "at %i px on %s, each need is at the top, and goes once it is settled",
    async ([width, engine], { skip }) => {
      skip(engine === "PostgreSQL" && Boolean(postgresAbsence));
      const env = engine === "PostgreSQL" ? { AGENT_HANDOFF_DB: await newDatabase() } : {};
      const night = await nightProject(
        { doubles: "node --test double.test.js", quits: [], depends: [], asks: [] },
        env,
      );
      const { project } = night;
      await project.must("add", "Amounts are in cents", "--assumption");
      await project.must("checkpoint", "--blocker", "No key for `bank-api` yet");
      await night.run("doubles", "quits", "depends", "--attempts", "1", "--parallel", "3");
      const letTimeCome = await runUntilAsked(night, "asks");
      await project.must("init", "--goal", "Something else", "--task", "other");

      const page = await open(await serve(project), { width });
      const needs = panel(page, "Needs you");
      const card = (text) => needs.locator(".need", { hasText: text });
      const commandIn = (text) => card(text).locator(".facts code").first().textContent();
      const isLeft = (count) => until(async () => (await needs.locator(".need").count()) === count, `${count} needs`);
      await isLeft(5);
      expect(await needs.locator(".badge").allTextContents()).toEqual([
        "needs your answer",
        "is held",
        "failed",
        "is blocked",
        "is assumed",
      ]);
      expect(await page.title()).toMatch(/^\(5\) /);
      const [top, task] = [await needs.boundingBox(), await panel(page, "Task").boundingBox()];
      expect([top.y < 100, top.y + top.height <= task.y]).toEqual([true, true]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      await shows(card("needs your answer"), "task default");
      await shows(card("doubles"), 'assert.equal(require("./math.js").double(4), 4);');
      await shows(card("doubles"), "agent-handoff run 1 --agent claude --task default");
      await shows(card("quits"), "I could not do this.");
      expect(await card("is blocked").locator("p code").first().textContent()).toBe("bank-api");
      for (const text of ["Item 3: example.com/left", "Item 3, claude: Added left.", /About \$0\.0\d for \d tries/])
        await shows(panel(page, "Task"), text);
      await shows(panel(page, "Jobs"), "is held");
      await save(page, `morning-${width}`);

      // The run is still alive, and does not know.
      expect((await obey(project, await commandIn("doubles"))).code).toBe(0);
      await isLeft(4);

      await letTimeCome();
      await page.getByLabel("Token bucket").check();
      await page.getByRole("button", { name: "Send answer" }).click();
      await shows(card("left items undone"), "its work waits to be checked");
      await save(page, `answered-${width}`);
      expect((await obey(project, await commandIn("left items undone"))).stdout).toMatch(/asks: verified/);
      await isLeft(3);

      await project.must("drop", "quits", "--why", "Not wanted", "--task", "default");
      await isLeft(2);
      for (const text of ["is blocked", "is assumed"])
        expect((await obey(project, await commandIn(text))).code).toBe(0);
      await shows(needs, "Nobody is waiting");
      await until(async () => !(await page.title()).startsWith("("), "the count to go");

      project.write({ "asks.txt": "changed\n" });
      await shows(panel(page, "Task").locator(".item", { hasText: "asks.txt" }).locator(".badge"), "stale");
    },
    300_000,
  );
});
