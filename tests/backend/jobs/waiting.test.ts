import { expect, test } from "vitest";
import { tendJob } from "../../../src/backend/jobs/tend.ts";
import { changeJob, markWaiting, wakeJob } from "../../../src/backend/jobs/transitions.ts";
import { jobProject } from "../../support/jobs.ts";
import { until } from "../../support/scratch.ts";

const FIRST_TURN = [{ write: "first.txt", content: "1\n" }, { waitFor: "../go" }, { say: "I asked." }];
const SECOND_TURN = [{ write: "second.txt", content: "2\n" }, { say: "Finished." }];

/** A job whose agent has asked question q1, and whose turn ends with `endTurn`. */
async function askingJob() {
  const world = jobProject({ "theirs.txt": "old\n" }, FIRST_TURN, SECOND_TURN);
  const id = await world.start("--timeout", "600");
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
