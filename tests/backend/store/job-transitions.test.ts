import { expect, test } from "vitest";
import { readAttachment, selectJobs } from "../../../src/backend/jobs/table.ts";
import * as jobs from "../../../src/backend/jobs/transitions.ts";
import { listEvents } from "../../../src/backend/store/events.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";
import { sampleJob } from "../jobs/sample-job.ts";

const MINUTE = 60_000;
const apply = (store, transition, ...args) => store.transaction((transaction) => transition(transaction, ...args));

async function insertRunning(transaction) {
  const { id } = await jobs.insertJob(transaction, sampleJob());
  return jobs.startJob(transaction, await jobs.claimJob(transaction, id, "first", MINUTE));
}

const runningJob = (store) => apply(store, insertRunning);

describeEachEngine("job transitions", (engine) => {
  test("cancel racing completion, 200 times, never changes a final state", async () => {
    const { store, caller } = await engine.open();
    const { store: other } = await testBackend(caller);
    const running = [];
    await store.transaction(async (transaction) => {
      while (running.length < 200) running.push(await insertRunning(transaction));
    });
    const winners = [];
    for (const [round, job] of running.entries()) {
      const racers = [
        () => apply(store, jobs.finishJob, job, { status: "completed" }),
        () => apply(other, jobs.finishJob, job.id, { status: "cancelled" }),
      ];
      const accepted = (await Promise.all((round % 2 ? racers : racers.reverse()).map((race) => race()))).filter(
        Boolean,
      );
      expect(accepted).toHaveLength(1);
      winners.push(accepted[0]);
    }
    const endOf = ({ id, status, finishedAt }) => [id, status, finishedAt];
    expect((await selectJobs(other, "ORDER BY seq")).map(endOf)).toEqual(winners.map(endOf));
    const events = await listEvents(store, { limit: 1000 });
    const typesOf = ({ id }) => events.filter(({ subject }) => subject === id).map(({ type }) => type);
    expect(winners.map(typesOf)).toEqual(
      winners.map(({ status }) => ["task_created", "task_started", `task_${status}`]),
    );
    expect(new Set(winners.map(({ status }) => status)).size).toBe(2);
  });

  test("a holder that was replaced can no longer renew, save or finish", async () => {
    const { store } = await engine.open();
    const first = await runningJob(store);
    expect(await apply(store, jobs.claimJob, first.id, "second", MINUTE)).toBeUndefined();
    await apply(store, jobs.requeueJob, first, "silent");
    const second = await apply(store, jobs.claimJob, first.id, "second", MINUTE);
    expect(await apply(store, jobs.renewLease, first, MINUTE)).toBeUndefined();
    expect(await apply(store, jobs.saveProgress, first, { reply: "late" })).toBeUndefined();
    expect(await apply(store, jobs.finishJob, first, { status: "completed" })).toBeUndefined();
    const patch = Buffer.from([0, 255, 10]);
    await apply(store, jobs.finishJob, second, { status: "completed", patch });
    expect(await readAttachment(store, first.id, "patch")).toEqual(patch);
  });

  test("a job that waits is woken once, and its wake-up is taken once", async () => {
    const { store } = await engine.open();
    const job = await runningJob(store);
    expect(await apply(store, jobs.parkJob, job)).toBeUndefined();
    await apply(store, jobs.markWaiting, job.id, "q1");
    expect(await apply(store, jobs.markWaiting, job.id, "q2")).toBeUndefined();
    expect(await apply(store, jobs.parkJob, job)).toMatchObject({ status: "running", waitingOn: "q1" });
    expect(await apply(store, jobs.claimJob, job.id, "early", MINUTE)).toBeUndefined();
    expect(await apply(store, jobs.wakeJob, job.id, "q1", "yes")).toBeDefined();
    expect(await apply(store, jobs.wakeJob, job.id, "q1", "no")).toBeUndefined();
    const next = await apply(store, jobs.claimJob, job.id, "next", MINUTE);
    expect(await apply(store, jobs.takeWakeUp, job)).toBeUndefined();
    expect(await apply(store, jobs.takeWakeUp, next)).toEqual({ waitedOn: "q1", message: "yes" });
    expect(await apply(store, jobs.takeWakeUp, next)).toBeUndefined();
  });

  test("the same request key gives the same job", async () => {
    const { store } = await engine.open();
    const first = await apply(store, jobs.insertJob, sampleJob({ requestKey: "run-1/call-1" }));
    const again = await apply(store, jobs.insertJob, sampleJob({ requestKey: "run-1/call-1" }));
    expect(again).toEqual(first);
    expect(await listEvents(store)).toHaveLength(1);
  });
});
