import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { worktreesFolder } from "../../../src/backend/worktrees/worktree.ts";
import { APPROACH, payloadOf } from "../../support/teams.ts";
import { createWorld, HOSTS, REPOSITORY, say, shell, writeFile } from "./harness/index.ts";

const DIE_AFTER_COMMIT = `--require ${JSON.stringify(join(REPOSITORY, "tests/support/die-after-commit.cjs"))}`;
const FILE = ".handoff/local/question.json";

/** Starts a job that follows references/asking.md with the default rights, and gives it once it waits. */
async function askingJob(host, ...flags) {
  const world = await createWorld({ hosts: [host] });
  const json = async (...args) => JSON.parse((await world.cli([...args, "--json"])).stdout);
  await world.cli(["init", "--goal", "Limit logins"]);
  const worktrees = worktreesFolder({ cwd: world.project, env: world.env });
  const workspace = () =>
    flags.includes("--worktree")
      ? join(
          worktrees,
          readdirSync(worktrees).find((name) => name.includes("hnd_")),
        )
      : world.project;
  world.model.script(host, [
    () => writeFile(join(workspace(), FILE), payloadOf(APPROACH)),
    shell(`agent-handoff ask 'Rate limits' < ${FILE}`),
    say("Handed off, in the first turn."),
    say("Built the limiter."),
  ]);
  const job = await json("job", "run", "Add a limiter", "--agent", host, "--role", "developer", "--wait", ...flags);
  expect(world.model.requests(host)[2].latest).toContain("End your turn now");
  expect(job).toMatchObject({ status: "running", waitingOn: expect.stringMatching(/^ht_/) });
  expect(world.model.requests(host)).toHaveLength(3);

  async function expectOneResume() {
    const results = await Promise.all([json("job", "wait", job.jobId), json("job", "wait", job.jobId)]);
    expect(results).toMatchObject(
      Array(2).fill({ status: "completed", output: "Built the limiter.", filesChanged: [] }),
    );
    const [resumed, ...later] = world.model.requests(host).slice(3);
    expect(later).toEqual([]);
    expect(resumed.latest).toContain(`[dispatcher] Human answered human_task ${job.waitingOn}:`);
    expect(resumed.latest).toContain("Answer: Sliding window");
    expect(resumed.text).toContain("Handed off, in the first turn.");
    expect(world.read("DECISIONS.md").match(/Sliding window/g)).toHaveLength(1);
    expect(await json("questions", job.waitingOn)).toMatchObject({ status: "consumed" });
  }
  return { world, answer: ["answer", job.waitingOn, "--pick", "Sliding window"], expectOneResume };
}

test.each(HOSTS)("%s asks from a worktree and ends; a later answer reaches the same session", async (host) => {
  const { world, answer, expectOneResume } = await askingJob(host, "--worktree");
  expect((await world.cli(answer)).exitCode).toBe(0);
  await expectOneResume();
});

test.each(["claude", "codex"])("%s is resumed once though `answer` was killed after storing", async (host) => {
  const { world, answer, expectOneResume } = await askingJob(host);
  const killed = await world.cli(answer, { env: { ...world.env, NODE_OPTIONS: DIE_AFTER_COMMIT } });
  expect(killed).toMatchObject({ exitCode: null, stdout: "" });
  expect(world.read("DECISIONS.md")).not.toContain("Sliding window");
  expect(world.model.requests(host)).toHaveLength(3);
  await expectOneResume();
});

test("an ask that Claude Code refuses still reaches a person", async () => {
  const world = await createWorld({ hosts: ["claude"] });
  const command = `node -p 'JSON.stringify(${payloadOf(APPROACH)})' | agent-handoff ask 'Rate limits'`;
  world.model.script("claude", [shell(command), say("Handed off.")]);
  const job = JSON.parse((await world.cli(["job", "run", "Work", "--agent", "claude", "--wait", "--json"])).stdout);
  expect(world.model.requests("claude")[1].latest).not.toContain("End your turn now");
  expect((await world.cli(["questions", job.waitingOn])).stdout).toContain("- Sliding window");
});

test.each(["claude", "codex"])("%s asks on a pool worker, and goes on with the answer", async (host) => {
  const world = await createWorld({ hosts: [host] });
  world.write("question.json", payloadOf(APPROACH));
  const json = async (...args) => JSON.parse((await world.cli([...args, "--json"])).stdout);
  world.model.script(host, [shell("agent-handoff ask Limits < question.json"), say("Handed off."), say("Built.")]);
  const { jobId } = await json("job", "run", "Add a limiter", "--agent", host, "--pool");
  const turn = () => json("worker", "--agent", host, "--until-empty").then(() => json("job", "wait", jobId));
  await json("answer", (await turn()).waitingOn, "--pick", "Sliding window");
  expect(world.model.requests(host)[1].latest).toContain("End your turn now");
  expect(await turn()).toMatchObject({ status: "completed", output: "Built." });
  expect(world.model.requests(host)[2].text).toContain("Answer: Sliding window");
});
