import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { gitProject } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { verifiedTask } from "../../support/tasks.ts";
import { leaveRun } from "../run/left-run.ts";
import { LIBRARY, NO_PROOF, planProject } from "../run/plan-project.ts";
import { BEND, obey } from "./night.ts";

const CANCELLED_WHILE_ASKING = { status: "cancelled", item: () => ({ state: "asking" }) };

/** Each item's check passes already, and its agent does nothing, so a try is soon over. */
function idleProject(...claims) {
  const items = Object.fromEntries(claims.map((claim) => [claim, "test -f README.md"]));
  return planProject({ items, script: claims.map((when) => ({ when, steps: [] })) });
}

test("status and report tell the same of a night, and what a person settles stays settled", async () => {
  const night = await planProject({
    files: { ...LIBRARY, ...NO_PROOF },
    items: { doubles: "node double.test.js", follows: ["--after", "doubles"], quits: [], depends: [] },
  });
  const { project, run, status } = night;
  await leaveRun(night, {
    doubles: { files: { [BEND.write]: BEND.content }, result: { output: "All tests pass." } },
    quits: { error: 'the agent changed nothing, and said: "I could not do this."', result: { output: "No." } },
    depends: {
      files: { "depends.txt": "" },
      result: { output: "Added left.", newDependencies: ["example.com/left"] },
    },
  });
  await run("--attempts", "1", "--parallel", "3");
  const { needsPerson, morning } = await status();
  expect(needsPerson).toMatchObject([
    {
      id: "1",
      state: "is held",
      retry: "agent-handoff run 1 --agent claude",
      detail: expect.stringMatching(/8\);` became .*4\);`/),
    },
    { id: "3", state: "failed", detail: expect.stringContaining("I could not do this.") },
  ]);
  expect(morning.map(({ title }) => title)).toEqual(
    expect.arrayContaining(["New dependencies", "Closing words", "Cost"]),
  );

  const screen = (await project.must("status")).stdout;
  const report = (await project.must("report")).stdout.replaceAll("\\", "");
  expect(screen.split("\n").length).toBeLessThanOrEqual(24);
  const told = morning.flatMap(({ lines, isInFiles }) => (isInFiles ? [] : lines));
  for (const text of [
    ...needsPerson.flatMap(({ summary, command, retry = "" }) => [summary, command, retry]),
    ...told,
  ]) {
    expect(screen).toContain(text);
    expect(report).toContain(text);
  }
  expect(report.match(/^### .*/m)[0]).toBe("### Needs you");

  await obey(project, needsPerson[0].command);
  const [, goOn] = (await status()).needsPerson;
  expect(goOn).toMatchObject({ kind: "run", detail: "Item 2: ready to start." });
  await run("follows");
  expect((await status()).needsPerson).toMatchObject([{ id: "3", state: "failed" }]);

  project.write({ "follows.txt": "changed\n" });
  const now = await status();
  expect(now.runs[0].items.find(({ claim }) => claim === "follows")).toMatchObject({ state: "stale" });
  expect(now.tasks[0].items[1].status).toBe("stale");

  await project.must("finish", "--abandon");
  await project.must("init", "--goal", "The next task");
  expect(await status()).toMatchObject({ needsPerson: [], runs: [], morning: [] });
  expect((await (await serve(project)).operation("list_runs")).body[0].counts.needsPerson).toBe(0);
});

test("a job that is cancelled after --until leaves a failed item, whose command tries it again", async () => {
  const night = await idleProject("asks");
  const { project, status, agent } = night;
  await leaveRun(night, { asks: CANCELLED_WHILE_ASKING }, { finishedAt: new Date().toISOString() });
  const { needsPerson } = await status();
  expect(needsPerson).toMatchObject([{ kind: "item", state: "failed", command: "agent-handoff run 1 --agent claude" }]);
  await obey(project, needsPerson[0].command);
  expect(agent.runs()).toHaveLength(1);
});

test("a held item is tried again by its command, also if its run was interrupted", async () => {
  const night = await idleProject("doubles", "asks");
  const { project, status, agent } = night;
  const held = {
    files: { "a.txt": "" },
    item: ({ id }) => ({ state: "held", command: `agent-handoff job apply ${id}`, requestKey: undefined }),
  };
  await leaveRun(night, { doubles: held, asks: CANCELLED_WHILE_ASKING });
  const { needsPerson } = await status();
  await obey(project, needsPerson.find(({ retry }) => retry).retry);
  expect(agent.runs().map(({ prompt }) => prompt.split("\n")[0])).toEqual(["doubles"]);
});

test("a job of its own that needs a waiver has both commands, and goes once it is tried again", async () => {
  const mend = { run: "sed -i 's/(n) => n;/(n) => n * 2;/' math.js" };
  const { project, finish, wait } = jobProject({ ...LIBRARY, ...NO_PROOF }, [BEND], [mend]);
  const needs = async () => (await project.must("status", "--all", "--json")).json.needsPerson;
  await finish("--worktree", "--check", "node double.test.js");
  const [held] = await needs();
  expect(held).toMatchObject({ state: "needs a waiver", command: expect.stringContaining("--why TEXT") });
  const { jobId } = await wait((await obey(project, held.retry)).stdout.trim());
  expect(await needs()).toMatchObject([{ id: jobId, state: "has a change to apply" }]);
});

test("status names the lines that no test holds", async () => {
  const project = gitProject(LIBRARY);
  await project.must("init", "--goal", "Double");
  await project.must("add", "Doubles");
  project.replace("math.js", "(n) => n;\n", "(n) => n * 2;\nexports.isSmall = (n) => n < 3;\n");
  await project.must("verify", "1", "--prove", "--unconfined", "--", "node", "double.test.js");
  expect((await project.must("status")).stdout).toMatch(/^Untested lines:\s+math\.js:4 passes with `.+ → .+`$/m);
});

test("report makes no store, and says so if it cannot read the one that is there", async () => {
  const project = await verifiedTask();
  // This is about the store's file, whichever engine the suite runs on.
  delete project.env.AGENT_HANDOFF_DB;
  await project.must("report");
  expect(existsSync(project.path(".handoff/local/handoff.db"))).toBe(false);
  project.write({ ".handoff/local/handoff.db": "This is no database, though it is long enough to be taken for one." });
  expect(await project.run(["report"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("1 of 2 verified"),
    stderr: expect.stringContaining("The runs are left out"),
  });
});
