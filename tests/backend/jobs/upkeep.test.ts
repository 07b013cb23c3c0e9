// Finding jobs again, and getting rid of them.

import { execSync } from "node:child_process";
import { existsSync, readdirSync, rmSync, utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { withheldKeyAdvice } from "../../../src/backend/jobs/login.ts";
import { insertJobRow } from "../../../src/backend/jobs/table.ts";
import { callIn } from "../../../src/backend/operations/operation.ts";
import { openWorkshop, performJob } from "../../../src/backend/pool/worker-job.ts";
import { serveJobs } from "../../../src/backend/pool/worker-loop.ts";
import { isRunning } from "../../../src/system/process-identity.ts";
import { claude, claudeSession } from "../../hosts/transcripts/fixtures.ts";
import { jobProject } from "../../support/jobs.ts";
import { gitProject, until } from "../../support/scratch.ts";
import { planProject } from "../run/plan-project.ts";
import { sampleJob } from "./sample-job.ts";

const EDIT = { write: "a.txt", content: "a\n" };
const listed = async (project, ...flags) =>
  (await project.must("job", "list", "--json", ...flags)).json.map(({ jobId }) => jobId);

test("a job with another working directory is in both projects' lists, and can be cancelled from either", async () => {
  const { project, start, wait } = jobProject(undefined, [{ hang: true }]);
  const other = gitProject();
  const id = await start("--dir", other.root);
  expect([await listed(project), await listed(other)]).toEqual([[id], [id]]);
  await other.must("job", "cancel", id);
  expect(await wait(id)).toMatchObject({ status: "cancelled" });
  expect(await listed(other, "--status", "running")).toEqual([]);
  expect(other.git("status", "--porcelain")).toBe("");
});

test("an unfinished job stays in the list however many follow it, unless a limit is asked for", async () => {
  const { project, start, store } = jobProject();
  const first = await start("--pool", "--dir", project.home);
  const ended = { status: "cancelled", finishedAt: new Date().toISOString() };
  await (await store()).transaction(async (transaction) => {
    for (let n = 0; n < 50; n++) await insertJobRow(transaction, sampleJob(ended));
  });
  expect((await listed(project)).at(-1)).toBe(first);
  expect(await listed(project, "--limit", "2")).toHaveLength(2);
});

test.each(["--worktree", "--pool"])("a cancelled %s job shows what it changed, and suggests no apply", async (flag) => {
  const { project, agent, start, context } = jobProject(undefined, [EDIT, { hang: true }]);
  const id = await start(flag);
  const worker =
    flag === "--pool" &&
    serveJobs({
      call: callIn(context),
      name: "test",
      capabilities: [],
      stop: new AbortController().signal,
      say() {},
      mostJobs: 1,
      heartbeatMs: 50,
      perform: (job, tools) => performJob(openWorkshop(context, "claude", "edit"), job, tools),
    });
  await until(() => agent.runs()[0]?.childPid);
  await project.must("job", "cancel", id);
  await worker;
  expect((await project.must("job", "diff", id)).stdout).toContain("+a");
  const { stdout } = await project.run(["job", "result", id]);
  expect(stdout).toMatch(/1 file changed, 1 insertion\(\+\)\n {2}a\.txt.*job diff/s);
  expect(stdout).not.toContain("job apply");
});

test("an agent that fails without a key says so if Gemini or Copilot withheld it", async () => {
  const { project, work } = jobProject(undefined, [{ fail: "Not logged in" }]);
  project.env.GEMINI_CLI = "1";
  expect((await work()).error).toMatch(/^Not logged in\n.*install --host gemini/);
  expect(withheldKeyAdvice({ COPILOT_AGENT_SESSION_ID: "1" }, "claude")).toContain(
    "Copilot gives an MCP server no keys",
  );
  project.env.ANTHROPIC_API_KEY = "k";
  expect((await work()).error).toBe("Not logged in");
});

test("prune removes what has ended, keeps what exists nowhere else, and changes nothing in a dry run", async () => {
  const { project, agent, work, start, wait, row, worktrees } = jobProject(
    undefined,
    [],
    [EDIT],
    [EDIT, { hang: true }],
  );
  const { jobId: done } = await work();
  const { jobId: unapplied } = await work({ worktree: true });
  const killed = await start("--worktree");
  await until(() => agent.runs()[2]?.childPid);
  process.kill(Number.parseInt((await row(killed)).holder, 10), "SIGKILL");
  await wait(killed);
  const queued = await start("--pool");
  const [oldLog, orphan] = [".logs/handoffs/2020-01-01.jsonl", ".handoff/local/jobs/hnd_orphan"];
  project.write({ [oldLog]: "{}\n", [`${orphan}/activity.log`]: "x" });
  for (const path of [`${orphan}/activity.log`, orphan]) utimesSync(project.path(path), 0, 0);
  const prune = async (...flags) => (await project.must("prune", "--json", ...flags)).json;
  const names = (entries) => entries.map(({ name }) => name.replace(`${project.root}/`, ""));

  expect(names((await prune("--dry-run")).removed)).toEqual([orphan, oldLog]);
  const planned = await prune("--older-than", "0", "--dry-run");
  expect(names(planned.removed)).toEqual([done, orphan, oldLog]);
  expect(names(planned.kept)).toEqual([(await row(killed)).progress.worktree, unapplied]);
  expect([await listed(project), existsSync(project.path(oldLog))]).toEqual([[queued, killed, unapplied, done], true]);

  expect(await prune("--older-than", "0")).toEqual({ ...planned, dryRun: false });
  expect(await listed(project)).toEqual([queued, killed, unapplied]);
  // What a run of 0.2.0 left when it was killed while it checked a job's change.
  project.git("worktree", "add", "-q", "--detach", `.handoff/local/worktrees/${unapplied}-check`);
  await prune("--older-than", "0", "--force");
  expect(await listed(project)).toEqual([queued]);
  expect(worktrees()).toEqual([]);
  for (const folder of ["jobs", "worktrees"]) expect(readdirSync(project.path(".handoff/local", folder))).toEqual([]);
  expect(project.git("worktree", "list").split("\n")).toHaveLength(1);
  expect((await project.must("events", "--json")).stdout).not.toContain(done);
});

test("prune creates nothing in a project without a store", async () => {
  const project = gitProject();
  await project.must("prune");
  expect(existsSync(project.path(".handoff"))).toBe(false);
});

test("transfer of a worktree job goes on in that worktree, and in the project once its change is applied", async () => {
  const { project, agent, work } = jobProject(undefined, [EDIT], [{ run: "cat a.txt mine.txt; echo b > b.txt" }]);
  project.write({ "mine.txt": "uncommitted\n" });
  const { jobId } = await work({ worktree: true });
  const [{ cwd: worktree }] = agent.runs();
  const session = claudeSession({ home: project.home, root: worktree }, [claude.user("Do the work")]);
  const transfer = (...flags) => project.must("transfer", "--session", session, "--to", "codex", ...flags);
  expect([(await transfer("--dry-run", "--json")).json.cwd, existsSync(worktree)]).toEqual([worktree, false]);

  const { stderr } = await transfer();
  expect(agent.runs()[1]).toMatchObject({ cwd: worktree, commands: [{ stdout: "a\nuncommitted\n" }] });
  execSync(/git -C .*/.exec(stderr)[0], { cwd: project.root, env: project.env });
  expect([project.read("a.txt"), project.read("b.txt")]).toEqual(["a\n", "b\n"]);

  rmSync(worktree, { recursive: true });
  await project.must("job", "apply", jobId);
  expect((await transfer("--dry-run", "--json")).json.cwd).toBe(project.root);
});

test("a worker that is killed takes its agent, and what that started, with it", async () => {
  const { project, agent, start } = jobProject(undefined, [{ hang: true }]);
  await start("--pool");
  const worker = project.start("agent-handoff", ["worker", "--agent", "claude"]);
  const { pid, childPid } = await until(() => agent.runs()[0]?.childPid && agent.runs()[0]);
  worker.child.kill("SIGKILL");
  await until(() => !isRunning(pid) && !isRunning(childPid), "the agent to end");
  expect((await worker.result).signal).toBe("SIGKILL");
});

test("prune keeps a run and the job that it holds until the item is settled, even by force", async () => {
  const { project, run } = await planProject({
    items: { hopeless: [] },
    script: [{ when: "hopeless", steps: [EDIT] }],
  });
  const { runId, items } = (await run("--attempts", "1")).json;
  const prune = async () => (await project.must("prune", "--older-than", "0", "--force", "--json")).json;
  expect(await prune()).toMatchObject({ removed: [], kept: [{ name: items[0].jobId }] });
  await project.write({ "hopeless.txt": "" }).must("verify", "1");
  await until(async () => (await prune()).kept.length === 0);
  expect((await project.must("status", "--all", "--json")).stdout).not.toContain(runId);
  expect(await listed(project)).toEqual([]);
});

test.each(["--worktree", "--pool"])(
  "a %s job's worktree stays if it edited a submodule, and only then",
  async (flag) => {
    const { project, start, wait, work, worktrees } = jobProject(
      undefined,
      [EDIT],
      [{ run: "echo edited > lib/index.js" }],
    );
    const library = gitProject({ "index.js": "committed" });
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library.root, "lib");
    project.commit().write({ "lib/index.js": "the user's" });
    const runJob = async () => {
      if (flag === "--worktree") return work({ worktree: true });
      const id = await start(flag);
      await project.must("worker", "--agent", "claude", "--max-jobs", "1");
      return wait(id);
    };
    await runJob();
    expect(worktrees()).toEqual([]);
    expect((await runJob()).notes).toContainEqual(expect.stringContaining("Edits inside a submodule"));
    expect(project.at(worktrees()[0]).read("lib/index.js")).toBe("edited\n");
  },
);
