import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { gitProject } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";
import { eventTypes, team } from "../../support/teams.ts";

const refusal = (code, text) => ({ code, stdout: "", stderr: expect.stringContaining(text) });

test("looking creates no store, and someone who works alone need not register", async () => {
  const project = gitProject();
  for (const words of ["agent list", "task list", "handoff list", "questions", "events"]) {
    expect((await project.must(...words.split(" "))).stdout).toMatch(/^No /);
  }
  expect(existsSync(project.path(".handoff"))).toBe(false);
  expect((await project.must("task", "create", "Parser")).stdout).toBe("CTX-0001\n");
  expect((await project.must("task", "claim", "ctx-1")).stdout).toBe("CTX-0001 is in_progress, owned by default.\n");
  expect((await project.must("task", "complete")).stdout).toContain("CTX-0001 is completed");
});

test("the acting agent is --agent, then AGENT_HANDOFF_AGENT, then CARRYCTX_AGENT, and is never guessed", async () => {
  const project = gitProject();
  const ids = {};
  for (const name of ["a", "b", "c"]) ids[name] = (await project.must("agent", "register", name)).stdout.trim();
  expect(ids.a).toMatch(/^[0-9A-HJKMNP-TV-Z]{26}$/);
  const claim = async (env, ...args) => {
    const task = (await project.must("task", "create", "Task")).stdout.trim();
    return project.run([...args, "task", "claim", task], { env });
  };
  expect((await claim({ AGENT_HANDOFF_AGENT: "b", CARRYCTX_AGENT: "c" }, "--agent", ids.a)).stdout).toContain("by a.");
  expect((await claim({ AGENT_HANDOFF_AGENT: "b", CARRYCTX_AGENT: "c" })).stdout).toContain("by b.");
  expect((await claim({ CARRYCTX_AGENT: "c" })).stdout).toContain("by c.");
  expect(await claim({})).toMatchObject(refusal(2, "several agents: a, b, c"));
  expect(await claim({ CARRYCTX_AGENT: "d" })).toMatchObject(refusal(2, 'no agent "d". The agents are: a, b, c.'));
  expect((await project.must("agent", "register", "a", "--role", "dev", "--json")).json).toMatchObject({
    id: ids.a,
    role: "dev",
  });
  expect(await project.run(["agent", "register", "two words"])).toMatchObject(refusal(2, "name: use 1 to 64"));
});

test("CARRYCTX_TASK names the task, and an empty title or an option in a command's place is explained", async () => {
  const project = await team();
  await project.must("task", "create", "Second");
  const shown = await project.run(["task", "show", "--json"], { env: { CARRYCTX_TASK: "CTX-0002" } });
  expect(shown.json.title).toBe("Second");
  expect(await project.run(["task", "create", ""])).toMatchObject(refusal(2, "title: must not be empty"));
  expect(await project.run(["task", "--agent", "sender", "list"])).toMatchObject(refusal(2, 'after "task": create,'));
});

test("a task waits for what it depends on, and a cycle or an unknown prerequisite changes nothing", async () => {
  const project = await team();
  const second = await project.must(
    "task",
    "create",
    "Ship",
    "--depends-on",
    "CTX-0001",
    "--priority",
    "critical",
    "--json",
  );
  expect(second.json).toMatchObject({
    display_id: "CTX-0002",
    status: "planned",
    priority: "urgent",
    owner_agent_id: null,
  });
  await project.must("task", "create", "Announce", "--depends-on", second.json.id);
  const before = (await project.must("task", "list", "--json")).json;
  expect(await project.run(["task", "claim", "CTX-0002"])).toMatchObject(refusal(3, "depends on CTX-0001"));
  expect(await project.run(["task", "depend", "CTX-0001", "--on", "CTX-0003"])).toMatchObject(refusal(3, "cycle"));
  expect(await project.run(["task", "create", "X", "--depends-on", "CTX-0009"])).toMatchObject(
    refusal(2, 'no team task "CTX-0009"'),
  );
  expect(await project.run(["task", "block", "CTX-0001"])).toMatchObject(refusal(2, "--reason"));
  expect(await project.run(["task", "reopen", "CTX-0001"])).toMatchObject(refusal(3, "its status is in_progress"));
  expect((await project.must("task", "list", "--json")).json).toEqual(before);

  await project.must("task", "complete", "CTX-0001");
  expect((await project.must("task", "list", "--status", "ready")).stdout).toMatch(
    /CTX-0002 +ready +urgent +- +Ship\n$/,
  );
  expect(await eventTypes(project, "CTX-0002")).toEqual(["task.created", "task.ready"]);
});

test("a task's text stays text", async () => {
  const project = await team();
  const title = "'); DROP TABLE team_tasks; -- \x1b[2J$(id)\nStatus: completed";
  await project.must("task", "edit", "CTX-0001", "--title", title);
  expect((await project.must("task", "show", "--json")).json.title).toBe(title);
  const { stdout } = await project.must("task", "show");
  expect(stdout).not.toContain("\x1b");
  expect(stdout.match(/^Status:.*/gm)).toEqual([expect.stringContaining("in_progress")]);
});

test("completing a task whose state files are not verified warns, and --strict refuses", async () => {
  const project = await team();
  await project.must("init", "--goal", "Migrate", "--next", "Write it", "--task", "runner");
  await project.must("add", "Runner applies migrations");
  await project.must("task", "edit", "CTX-0001", "--state", "runner");
  expect(await project.run(["task", "complete", "--strict"])).toMatchObject(refusal(3, "Runner applies migrations"));
  expect((await project.must("task", "complete")).stderr).toContain("warning: Not verified");
});

test("HTTP gives the same warning and refusal, and --url judges the client's own files", async () => {
  const project = await team();
  await project.must("init", "--goal", "Migrate", "--next", "Write it", "--task", "runner");
  await project.must("add", "Runner applies migrations");
  await project.must("task", "edit", "CTX-0001", "--state", "runner");
  const server = await serve(project);
  const complete = { task: "CTX-0001", action: "complete" };
  expect(await server.operation("move_task", { ...complete, strict: true })).toMatchObject({ status: 409 });
  expect((await server.operation("move_task", complete)).body.warning).toContain("Runner applies migrations");

  await project.must("task", "reopen", "CTX-0001");
  await project.must("task", "start", "CTX-0001");
  const elsewhere = await gitProject({ "a.txt": "a" });
  const remote = await elsewhere.run(["task", "complete", "CTX-0001", "--strict"], { env: server.env });
  expect(remote).toMatchObject({ code: 0, stderr: "" });
});
