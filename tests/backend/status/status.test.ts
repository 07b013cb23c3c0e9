import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { jobProject } from "../../support/jobs.ts";
import { gitProject } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { APPROACH, askIn, payloadOf } from "../../support/teams.ts";

test("status puts what needs a person first, each with its command, and --json still lists ChangeSets", async () => {
  const { project, finish } = jobProject(undefined, [{ write: "a.txt", content: "a" }], [{ fail: "No key" }]);
  await project.must("init", "--goal", "Limit logins");
  await project.must("add", "Redis is there", "--assumption");
  const changeSet = (await project.commit().must("new", "Tidy up")).stdout.trim();
  const [done, failed] = [await finish("--worktree"), await finish()];
  const question = await askIn(project, [APPROACH]);
  await project.must("agent", "register", "codex-review");
  await project.must("task", "create", "Review");
  await project.must("handoff", "create", "--target", "codex-review", "--task", "CTX-0001");

  const { json } = await project.must("status", "--all", "--json");
  expect(json.needsPerson.map(({ command }) => command.replace("agent-handoff ", ""))).toEqual([
    `answer ${question}`,
    `job result ${failed.jobId}`,
    `job apply ${done.jobId}`,
    "handoff accept HO-0001",
    "attest 1 --note TEXT",
  ]);
  const { stdout } = await project.must("status");
  expect(stdout).toMatch(/^Needs you:[\s\S]*Task: Limit logins\n0 of 1 verified[\s\S]*hnd_[\s\S]*Tidy up/);
  expect(stdout.split("\n").length).toBeLessThanOrEqual(24);
  expect((await project.must("status", "--json")).json).toMatchObject([{ id: changeSet }]);
  expect((await project.must("status", changeSet, "--json")).json).toMatchObject({ id: changeSet });
  expect((await (await serve(project)).operation("status")).body.needsPerson).toEqual(json.needsPerson);
});

test("in a project with nothing, it says so and creates no store", async () => {
  const project = gitProject();
  expect((await project.must("status")).stdout).toMatch(/^Nothing needs you\.\n\nNo task here/);
  expect(existsSync(project.path(".handoff"))).toBe(false);
});

test("notify comes from the user's settings and never the repository, and gets the words as text", async () => {
  const notify = JSON.stringify({ notify: 'printf %s "$AGENT_HANDOFF_MESSAGE" > told' });
  const project = gitProject({ "config/agent-handoff-kit/settings.json": notify });
  const ask = (env) => project.run(["ask", "$(touch x) `y`"], { input: payloadOf(APPROACH), env });
  await ask({ XDG_CONFIG_HOME: "config" });
  expect(existsSync(join(project.home, "told"))).toBe(false);

  const home = project.at(project.home).write({ ".config/agent-handoff-kit/settings.json": notify });
  await ask({});
  expect(home.read("told")).toBe("$(touch x) `y`");
  expect(await ask({ AGENT_HANDOFF_NOTIFY: "exit 4" })).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("exited 4"),
  });
});
