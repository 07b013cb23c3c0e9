import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { tendJob } from "../../../src/backend/jobs/tend.ts";
import { changeJob, markWaiting, wakeJob } from "../../../src/backend/jobs/transitions.ts";
import { jobProject } from "../../support/jobs.ts";
import { gitProject, until } from "../../support/scratch.ts";
import { serve } from "../../support/server.ts";

const FIRST_TURN = [{ write: "first.txt", content: "1\n" }, { waitFor: "../go" }, { say: "I asked." }];
const SECOND_TURN = [{ write: "second.txt", content: "2\n" }, { say: "Finished." }];

/** A job whose agent has asked question q1, and whose turn ends with `endTurn`. */
async function askingJob(...args) {
  const world = jobProject({ "theirs.txt": "old\n" }, FIRST_TURN, SECOND_TURN);
  const id = await world.start("--timeout", "600", ...args);
  const change = async (transition, ...args) => (await world.store()).transaction((tx) => transition(tx, id, ...args));
  await until(() => change(markWaiting, "q1"), "the job to run");
  const endTurn = () => world.project.write({ "../go": "" });
  const park = async () => {
    endTurn();
    await until(async () => (await world.row(id)).holder === undefined, "the job to be parked");
  };
  return { ...world, id, change, endTurn, park };
}

test("a job that waits holds no process and no clock, and is resumed once in the same session", async () => {
  const { project, agent, context, id, change, park, wait } = await askingJob();
  await park();
  expect(await wait(id)).toMatchObject({ status: "running", waitingOn: "q1" });

  project.write({ "theirs.txt": "edited by a person meanwhile\n" });
  await change(changeJob, () => ({ startedAt: new Date(Date.now() - 3_600_000).toISOString() }));
  const woken = await change(wakeJob, "q1", "The answer is blue.");
  await Promise.all([tendJob(context, woken), tendJob(context, woken), tendJob(context, woken)]);

  expect(await wait(id)).toMatchObject({
    status: "completed",
    output: "Finished.",
    filesChanged: ["first.txt", "second.txt"],
    inputTokens: 200,
  });
  const [first, ...later] = agent.runs();
  expect(later).toMatchObject([{ resume: first.sessionId, prompt: "The answer is blue." }]);
});

test("an answer that comes before the turn has ended is delivered by the same supervisor", async () => {
  const { agent, id, change, endTurn, wait, row } = await askingJob();
  await change(wakeJob, "q1", "Quick answer.");
  endTurn();
  expect(await wait(id)).toMatchObject({ status: "completed", output: "Finished." });
  expect(agent.runs().map(({ prompt }) => prompt)).toEqual(["Do the work", "Quick answer."]);
  expect((await row(id)).attempt).toBe(1);
});

test("woken with no message, a job concludes without another turn, for whoever looks next", async () => {
  const { agent, id, change, park, wait } = await askingJob();
  await park();
  await change(wakeJob, "q1", undefined);
  expect(await wait(id)).toMatchObject({ status: "completed", output: "I asked.", filesChanged: ["first.txt"] });
  expect(agent.runs()).toHaveLength(1);
});

test("a job that is cancelled while it waits keeps its change as a patch, which --url applies to the client's clone", async () => {
  const { project, id, row, park } = await askingJob("--worktree");
  const worktree = await until(async () => (await row(id)).progress.worktree);
  project.at(worktree).write({ "../go": "" });
  await park();
  await project.must("job", "cancel", id);
  expect(existsSync(worktree)).toBe(false);

  const client = gitProject();
  await client.run(["job", "apply", id, "--force"], { env: (await serve(project)).env });
  expect(client.read("first.txt")).toBe("1\n");
  expect(existsSync(project.path("first.txt"))).toBe(false);
});
