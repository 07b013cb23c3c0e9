import { describe, expect, test } from "vitest";
import { ID, submitted } from "../backend/changesets/change-set.ts";
import { jobProject } from "../support/jobs.ts";
import { gitProject } from "../support/scratch.ts";
import { serve, spawnServer } from "../support/server.ts";
import { comeBack, isSkipped, lacks, panel, save, settles, shows, useBrowser } from "./browser.ts";
import { busyProject, QUESTION } from "./busy-project.ts";

const HTML = '<img src=x onerror="document.title=1"><b>bold</b>';

describe.skipIf(isSkipped)("the page", () => {
  const open = useBrowser();

  test("with a token or without, a job's status changes live, and an answer by keyboard resumes it", async () => {
    const { project, agent } = jobProject(
      { "question.json": JSON.stringify(QUESTION) },
      [{ say: `Looking at ${HTML}` }, { waitFor: "../go" }, { run: "agent-handoff ask 'Rounding' < question.json" }],
      [{ write: "a.html", content: `${HTML}\n` }, { say: "Rounded" }],
    );
    const pages = [await open(await serve(project, { token: "s3cret" })), await open(await serve(project))];
    const [page] = pages;
    const jobsShow = (text) => Promise.all(pages.map((each) => shows(panel(each, "Jobs"), text)));
    for (const typed of ["wrong", "s3cret"]) {
      await page.getByLabel("API_TOKEN").fill(typed);
      await page.keyboard.press("Enter");
      if (typed === "wrong") await shows(page, "That token is wrong");
    }
    await jobsShow("No jobs yet");

    await project.must("job", "run", HTML, "--agent", "claude", "--check", "test -f a.html");
    await jobsShow("running");
    for (const each of pages) await panel(each, "Jobs").locator("summary").press("Enter");
    await jobsShow(`Looking at ${HTML}`);
    project.write({ "../go": "" });
    await jobsShow("waiting for you");

    await shows(page, "Send answer");
    await page.getByRole("button", { name: "Send answer" }).press("Enter");
    await shows(page.getByRole("alert"), "has no answer");
    await page.getByRole("radio").first().focus();
    for (const key of ["ArrowDown", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await shows(page.getByRole("status"), "Answered: Rounding");
    await jobsShow("completed, verified");
    await jobsShow(`+${HTML}`);

    const [first, second] = agent.runs();
    expect(second).toMatchObject({
      resume: first.sessionId,
      prompt: expect.stringContaining("Answer: Half to even"),
    });
    for (const each of pages) {
      expect(await panel(each, "Jobs").locator(".title").textContent()).toBe(HTML);
      expect(await each.locator("img, b").count()).toBe(0);
    }
  });

  test("an empty project says what would fill each panel, and a lost server is shown", async () => {
    const server = await serve(gitProject());
    const page = await open(server);
    const hints = {
      "Needs you": "ask",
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

  test("a busy project shows its run, and each item's grade and evidence, and fits a phone, light or dark", async () => {
    const project = await busyProject();
    const server = await serve(project);
    await server.operation("register_worker", { name: "web-specialist", capabilities: ["typescript", "css"] });
    const page = await open(server);
    const item = (text) => panel(page, "Task").getByRole("listitem").filter({ hasText: text });
    await shows(item("Parser reads"), "Fails without the change: keeps a comma inside quotes");
    expect(await panel(page, "Task").locator(".badge").allTextContents()).toEqual([
      "proven",
      "stale",
      "held",
      "attested",
      "assumed",
    ]);
    expect(await panel(page, "Task").locator(".number").allTextContents()).toEqual(["1", "2", "3", "4", "5"]);
    await shows(item("Totals by month"), /failed: node test\/totals\.js · exit 1/);
    await shows(panel(page, "Task"), "2 of 5 verified (1 proven, 1 attested); 1 stale, 1 failing, 1 assumed");
    const held = panel(page, "Needs you").locator(".need", { hasText: "is held" });
    expect(await held.textContent()).toMatch(/^Item 3 "Totals by month"is held.*tests-changed.*job apply.*run 3/s);
    await shows(panel(page, "Handoffs"), "planner → reviewer");
    await shows(panel(page, "Workers"), "web-specialist");
    await shows(panel(page, "ChangeSets"), "Add rate limiting");
    await shows(panel(page, "Needs you"), "Half to even");
    await panel(page, "Jobs").locator("summary").first().waitFor();
    await save(page, "light");

    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: "dark" });
    expect(await background()).not.toBe(light);
    for (const summary of await page.locator(":not(.file) > summary").all()) await summary.click();
    expect(await item("Dates in").locator("pre").textContent()).toBe("three formats\n  3 passed");
    await shows(item("Totals by month"), "29 == 30");
    await shows(panel(page, "Jobs"), "+module.exports = 1;");
    await shows(panel(page, "ChangeSets"), "In the way of approval");
    await save(page, "dark");

    await page.emulateMedia({ colorScheme: "light" });
    for (const width of [320, 360, 390]) {
      await page.setViewportSize({ width, height: 720 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
      const titles = await page.locator(".headline > .title").evaluateAll((all) => all.map((one) => one.offsetWidth));
      expect(Math.min(...titles)).toBeGreaterThan(width * 0.55);
      await save(page, `phone-${width}`);
    }

    await project.must("job", "apply", /hnd_\w{12}/.exec(await held.textContent())[0], "--why", "December has 29 rows");
    await shows(item("Totals by month"), /Waived in D-\d+: “December has 29 rows”.*tests-changed/);
    await settles(() => held.count()).toBe(0);
    await project.must("verify", "2", "--no-prove");
    await comeBack(page);
    await shows(panel(page, "Task").locator(".morning"), /^Item 2: /);
    await save(page, "waived");
  }, 400_000);

  const connection = (page, text) => shows(page.locator("header"), text);
  const openRow = (page, text) => page.locator("summary", { hasText: text }).first().click();
  const ask = async (project, questions, ...args) =>
    (await project.run(["ask", ...args], { input: JSON.stringify({ questions }) })).stdout.trim();
  const send = (page) => page.getByRole("button", { name: "Send answer" }).first().click();

  test("open rows follow their job and ChangeSet, also those opened while the server was away", async () => {
    const { project, finish } = jobProject({ "limit.txt": "none\n" }, [{ write: "a.js", content: "let a;\n" }]);
    const { work } = await submitted(project);
    const { jobId } = await finish("--worktree");
    await ask(project, QUESTION.questions);
    const server = await serve(project);
    const page = await open(server);
    await shows(page, "Do the work");
    await shows(page, "add rate limiting");
    await page.getByLabel("Half up").check();
    await server.close();
    await connection(page, "reconnecting");
    await send(page);
    await shows(page, "No answer came");
    for (const title of ["Do the work", "add rate limiting"]) await openRow(page, title);
    await shows(panel(page, "Jobs"), "cannot be reached");
    await shows(panel(page, "ChangeSets"), "cannot be reached");

    await serve(project, { env: { PORT: new URL(server.url).port } });
    for (const text of ["+let a;", "Not in your files yet", "+100"]) await shows(page, text);
    await lacks(page, "cannot be reached");

    await project.must("job", "apply", jobId);
    await project.must("comment", ID, "Count per client", "--severity", "blocking");
    await lacks(page, "Not in your files yet");
    await shows(page, "blocking: Count per client");

    // Neither leaves an event, and nobody touches the page.
    work.write({ "limit.txt": "200\n" }).commit();
    await project.must("init", "--goal", "Seen by itself");
    await shows(page, "+200");
    await shows(panel(page, "Task"), "Seen by itself");
  });

  test("seven tabs all follow the server, and none says live while it hangs", async () => {
    const project = gitProject();
    const server = await spawnServer(project);
    const pages = await Promise.all(Array.from({ length: 7 }, () => open(server)));
    for (const page of pages) await shows(page, "No jobs yet");
    await project.must("job", "run", "Seen by all", "--agent", "claude", "--pool");
    for (const page of pages) await shows(page, "Seen by all");
    server.child.kill("SIGSTOP");
    for (const page of pages) await connection(page, "out of date");
    server.child.kill("SIGCONT");
    await connection(pages[6], /^live$/);
  });

  test("own words take the place of a picked option, so that nothing is confirmed or started", async () => {
    const { project, agent } = jobProject();
    await project.must("init", "--goal", "Import");
    await project.must("add", "Amounts are in cents", "--assumption");
    const prompt = (header, multiSelect, effect) => ({
      question: `${header}?`,
      header,
      multiSelect,
      options: [
        { label: `Yes to ${header}`, description: "", ...effect },
        { label: `Unsure of ${header}`, description: "" },
      ],
    });
    const handoff = { target: "codex", summary: "Convert them" };
    const prompts = [
      prompt("cents", false, { confirms: true }),
      prompt("fixes", true, { handoff }),
      prompt("more", false),
    ];
    const id = await ask(project, prompts, "--item", "1");
    const page = await open(await serve(project));
    for (const label of ["Yes to cents", "Yes to fixes", "Unsure of fixes"]) await page.getByLabel(label).check();
    for (const words of await page.getByLabel("own words").all()) await words.fill("No");
    await page.getByLabel("Yes to more").check();
    await page.getByText("not sent").last().waitFor();
    await save(page, "words");
    await send(page);
    await shows(page, "Recorded as D-001");
    expect((await project.must("questions", id, "--json")).json.answers).toEqual([
      { selected: [], text: "No" },
      { selected: ["Unsure of fixes"], text: "No" },
      { selected: ["Yes to more"] },
    ]);
    expect(project.read("TASK_STATE.md")).not.toContain("Amounts are in cents");
    expect(agent.runs()).toEqual([]);
  });

  test("an answer that is not recorded stays red until it is, and a long one is recorded whole", async () => {
    const project = gitProject();
    for (const task of ["import", "export"]) await project.must("init", "--goal", task, "--task", task);
    await ask(project, QUESTION.questions);
    const page = await open(await serve(project));
    const long = `${"Round as the bank does. ".repeat(200)}But never twice.`;
    await page.getByLabel("own words").fill(long);
    await send(page);
    await shows(page, "answered, but not recorded");
    expect(await page.locator(".receipt").textContent()).toBe("");
    await save(page, "unrecorded");

    const decisions = ".handoff/tasks/export/DECISIONS.md";
    const clean = project.read(decisions);
    project.write({ [decisions]: `${clean}\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n` });
    await page.getByRole("button", { name: "Record in export" }).click();
    await shows(panel(page, "Needs you").getByRole("alert"), /conflict/);
    expect(await page.locator(".receipt").textContent()).toBe("");
    project.write({ [decisions]: clean });
    await comeBack(page);
    await shows(page, "Nobody is waiting");
    expect(project.read(decisions)).toContain(long);
  });

  test("an old running job stays listed, and once cancelled shows its code before the rest of its diff", async () => {
    const { project, start } = jobProject({ "logo.png": "\0old" }, [
      { write: "DECISIONS.md", content: "# Decisions\n" },
      { write: "package-lock.json", content: '"locked"\n'.repeat(3000) },
      { write: "logo.png", content: "\0new" },
      { write: "src/größe neu.js", content: "let size;\n" },
      { say: "Half way" },
      { hang: true },
    ]);
    await start("--worktree");
    const server = await serve(project);
    for (let n = 0; n < 12; n++) {
      const { body } = await server.operation("handoff_task", { prompt: `Newer ${n}`, agent: "claude", pool: true });
      expect((await server.operation("cancel_task", { jobId: body.jobId })).body.status).toBe("cancelled");
    }
    const page = await open(server);
    await shows(page, "Do the work");
    await openRow(page, "Do the work");
    await shows(page, "Half way");
    page.once("dialog", (dialog) => dialog.accept());
    await page.getByRole("button", { name: "Cancel job" }).click();
    await shows(page, "+let size;");
    const paths = ["src/größe neu.js", "logo.png", "package-lock.json", "DECISIONS.md"];
    expect(await page.locator(".path").allTextContents()).toEqual(paths);
    expect(await page.locator(".file").allTextContents()).not.toContainEqual(
      expect.stringMatching(/GIT binary|locked/),
    );
    await save(page, "diff");
    await openRow(page, "package-lock.json");
    await shows(page, "1001 more lines cut");
  });
});
