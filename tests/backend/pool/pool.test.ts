import { expect, onTestFinished, test, vi } from "vitest";
import { sendJob, stopJob } from "../../../src/backend/jobs/operations.ts";
import { listWorkers, registerWorker, unregisterWorker } from "../../../src/backend/pool/operations.ts";
import { listEvents } from "../../../src/backend/store/events.ts";
import { describeEachEngine, testBackend } from "../../support/stores.ts";
import { poolOf } from "./pool-helpers.ts";

const refusal = (text) => ({ code: "refused", message: expect.stringContaining(text) });
const NEW_FILE =
  "diff --git a/a b.txt b/a b.txt\nnew file mode 100644\n--- /dev/null\n+++ b/a b.txt\t\n@@ -0,0 +1,2 @@\n+1\n+2\n";

describeEachEngine("the pool", (engine) => {
  const open = async (options) => {
    const backend = await engine.open(options);
    return { ...backend, ...poolOf(backend) };
  };

  test("a worker gets the oldest job whose every capability it has", async () => {
    const pool = await open();
    const needs = [["gpu"], [" Database ", "database", "TS"], [], ["ts"], ["ts", "it's odd; --"], ["ts", "database"]];
    const ids = [];
    for (const requiredCapabilities of needs) ids.push(await pool.queue("Work", { requiredCapabilities }));
    const worker = await pool.join("ts", "DATABASE", "other");
    const taken = [];
    for (let job = await pool.pull(worker); job.available; job = await pool.pull(worker)) {
      taken.push([ids.indexOf(job.jobId), ...job.requiredCapabilities]);
      await pool.submit(worker, job.jobId);
    }
    expect(taken).toEqual([[1, "database", "ts"], [2], [3, "ts"], [5, "ts", "database"]]);
    expect((await pool.pull(await pool.join("IT'S ODD; --", "ts"))).jobId).toBe(ids[4]);
    expect((await pool.status(ids[0])).status).toBe("queued");
  });

  test("workers on two connections get each job once, and a worker never holds two", async () => {
    const pool = await open();
    const other = poolOf(await testBackend(pool.caller));
    const ids = await Promise.all(Array.from({ length: 30 }, (_, n) => [pool, other][n % 2].queue()));
    const greedy = await pool.join();
    const pulls = await Promise.allSettled([pool, other, pool, other].map((side) => side.pull(greedy)));
    const taken = pulls.filter(({ value }) => value).map(({ value }) => value.jobId);
    expect(taken).toHaveLength(1);
    for (const { reason } of pulls.filter(({ reason }) => reason)) expect(reason).toMatchObject(refusal("is busy"));

    const drain = async (side) => {
      const worker = await side.join();
      for (let job = await side.pull(worker); job.available; job = await side.pull(worker)) {
        taken.push(job.jobId);
        await side.submit(worker, job.jobId);
      }
    };
    await Promise.all([pool, other, pool, other, pool, other].map(drain));
    expect(taken.sort()).toEqual(ids.sort());
  });

  test("a job outlives its lease only through heartbeats, and a late result is refused", async () => {
    const pool = await open();
    const [jobId, later] = [await pool.queue(), await pool.queue()];
    const first = await pool.join();
    await pool.pull(first);
    await pool.pass(50);
    expect(await pool.beat(first)).toMatchObject({ status: "busy", currentJobId: jobId });
    await pool.pass(50);
    expect((await pool.status(jobId)).status).toBe("running");

    await pool.pass(11);
    const second = await pool.join();
    expect(await pool.pull(second)).toMatchObject({ jobId, attempt: 2 });
    await expect(pool.submit(first, jobId, { output: "late" })).rejects.toMatchObject(refusal("lease"));
    expect(await pool.beat(first)).toMatchObject({ status: "idle", stopJobId: jobId });
    await pool.submit(second, jobId, { output: "in time" });
    await expect(pool.submit(second, jobId, { output: "again" })).rejects.toMatchObject(refusal("already ended"));
    expect((await pool.result(jobId)).output).toBe("in time");
    expect((await pool.pull(first)).jobId).toBe(later);
    expect((await listEvents(pool.store, { subject: jobId })).map(({ type }) => type).join(" ")).toBe(
      "task_created pool_enqueued pool_assigned task_started task_requeued " +
        "pool_assigned task_started task_completed pool_submitted",
    );
  });

  test("a job that loses three workers fails, and an earlier attempt cannot finish a later one", async () => {
    const pool = await open({ env: { AGENT_HANDOFF_LEASE_SECONDS: "10" } });
    const jobId = await pool.queue();
    const worker = await pool.join();
    for (const attempt of [1, 2, 3]) {
      expect(await pool.pull(worker)).toMatchObject({ jobId, attempt, leaseMs: 10_000 });
      await expect(pool.submit(worker, jobId, { attempt: attempt - 1 })).rejects.toMatchObject(refusal("lease"));
      await pool.pass(11);
      await expect(pool.submit(worker, jobId, { attempt })).rejects.toMatchObject({ code: "refused" });
    }
    expect(await pool.status(jobId)).toMatchObject({
      status: "failed",
      error: `None of 3 attempts was finished. In the last, ${worker} sent no heartbeat for 10 seconds.`,
    });
    expect((await pool.pull(worker)).available).toBe(false);
  });

  test("heartbeats do not stretch the time-out, but a death noticed late is still tried again", async () => {
    const pool = await open();
    const [slow, orphan] = [await pool.queue("Slow", { timeoutMs: 40_000 }), await pool.queue()];
    const [alive, dead] = [await pool.join(), await pool.join()];
    await pool.pull(alive);
    await pool.pull(dead);
    await pool.pass(50);
    await pool.beat(alive);
    await pool.pass(25);
    expect((await pool.beat(alive)).stopJobId).toBe(slow);
    expect(await pool.status(slow)).toMatchObject({ status: "failed", error: "timed out after 40000 ms" });
    await pool.pass(3600);
    expect((await pool.status(orphan)).status).toBe("queued");
  });

  test("a cancel takes a job out of the queue, or reaches its worker with the next heartbeat", async () => {
    const pool = await open();
    const [running, waiting] = [await pool.queue(), await pool.queue()];
    const worker = await pool.join();
    await pool.pull(worker);
    for (const jobId of [running, waiting]) expect((await pool.call(stopJob, { jobId })).success).toBe(true);
    expect(await pool.beat(worker)).toMatchObject({
      status: "idle",
      stopJobId: running,
      message: `Stop working: ${running} was cancelled.`,
    });
    await expect(pool.submit(worker, running)).rejects.toMatchObject(refusal("was cancelled"));
    expect((await pool.pull(worker)).available).toBe(false);
  });

  test("a worker is offline after 60 seconds of silence, until its next heartbeat or result", async () => {
    const pool = await open();
    const jobId = await pool.queue();
    const [busy, idle] = [await pool.join(), await pool.join()];
    await pool.pass(40);
    await pool.pull(busy);
    expect(await pool.call(listWorkers, {})).toMatchObject({ total: 2, idle: 1, busy: 1, offline: 0 });
    await pool.pass(21);
    expect(await pool.call(listWorkers, {})).toMatchObject({ offline: 2 });
    await expect(pool.pull(idle)).rejects.toMatchObject(refusal("is offline"));
    await pool.beat(idle);
    await pool.beat(idle);
    await pool.submit(busy, jobId);
    expect(await pool.call(listWorkers, {})).toMatchObject({ idle: 2 });
    expect(await listEvents(pool.store, { type: "worker_first_heartbeat" })).toHaveLength(1);
    await pool.pass(8 * 86_400);
    const newcomer = await pool.join();
    expect((await pool.call(listWorkers, {})).workers.map(({ id }) => id)).toEqual([newcomer]);
  });

  test("a worker that missed an answer can get its job again, and one that leaves gives it back at once", async () => {
    const pool = await open();
    const [jobId] = [await pool.queue(), await pool.queue()];
    const [leaver, other] = [await pool.join(), await pool.join()];
    const offer = await pool.pull(leaver);
    expect(await pool.pull(leaver, { resume: true })).toEqual(offer);
    await pool.call(unregisterWorker, { workerId: leaver });
    expect(await pool.pull(other)).toMatchObject({ jobId, attempt: 2 });
    expect((await pool.beat(other)).currentJobId).toBe(jobId);
    await expect(pool.submit(leaver, jobId)).rejects.toMatchObject({ code: "not_found" });
    const events = await listEvents(pool.store, { subject: leaver });
    expect(events.map(({ type }) => type)).toEqual(["worker_registered", "worker_left"]);
  });

  test("a result is unverified, bounded, and lists the files of its patch", async () => {
    const pool = await open();
    const [jobId, failing] = [await pool.queue("Work", { check: "npm test" }), await pool.queue()];
    const worker = await pool.join();
    await pool.pull(worker);
    const patchOf = (text) => ({ patchBase64: Buffer.from(text).toString("base64") });
    for (const bad of [{ verification: "verified" }, { filesChanged: [] }, patchOf("not a patch")]) {
      await expect(pool.submit(worker, jobId, bad)).rejects.toMatchObject({ code: "invalid_input" });
    }
    await pool.submit(worker, jobId, { output: "é".repeat(150_000), ...patchOf(NEW_FILE) });
    const { output, ...result } = await pool.result(jobId);
    expect(output.slice(-40)).toContain("[cut here, of 300000 bytes]");
    expect(result).toMatchObject({
      verification: "unverified",
      needsApply: true,
      filesChanged: ["a b.txt"],
      diffSummary: "1 file changed, 2 insertions(+)",
    });
    await pool.pull(worker);
    await pool.submit(worker, failing, { status: "failed", error: "No disk" });
    expect(await pool.status(failing)).toMatchObject({ status: "failed", error: "No disk" });
    expect((await pool.pull(worker)).available).toBe(false);
  });

  test("bad input is refused, and a rejected handshake reaches no worker", async () => {
    const pool = await open({ env: { RECEIVER_CAPABILITIES: "tests" } });
    const job = { agent: "claude", pool: true, prompt: "Work" };
    const worker = await pool.join();
    const attempts = [
      pool.call(registerWorker, { name: " " }),
      pool.call(sendJob, { ...job, agent: undefined, agentUrl: "http://127.0.0.1:9" }),
      pool.call(sendJob, { ...job, attempts: 2 }),
      pool.call(sendJob, { ...job, requiredCapabilities: ["x".repeat(101)] }),
      pool.backend.call({ ...pool.caller, env: { AGENT_HANDOFF_LEASE_SECONDS: "5" } }, sendJob, job),
      pool.pull("wkr_unknown"),
      pool.beat("wkr_unknown"),
      pool.submit(worker, "hnd_unknown"),
    ];
    expect((await Promise.allSettled(attempts)).map(({ reason }) => reason?.code)).toEqual([
      ...Array(5).fill("invalid_input"),
      ...Array(3).fill("not_found"),
    ]);
    const rejected = await pool.call(sendJob, { ...job, dodCriteria: [{ id: "docs", description: "Docs" }] });
    expect(rejected).toMatchObject({ status: "failed", reason: "CAPABILITY_MISMATCH" });
    expect((await pool.pull(worker)).available).toBe(false);
    await expect(pool.submit(worker, await pool.queue())).rejects.toMatchObject(refusal("never pulled"));
  });

  if (engine.name !== "postgres") return;

  test("the database's clock decides when a lease is over, whatever a server's own says", async () => {
    const pool = await open();
    const jobId = await pool.queue("Work", { timeoutMs: 7_200_000 });
    const worker = await pool.join();
    const now = Date.now();
    vi.useFakeTimers({ toFake: ["Date"], now: now - 600_000 });
    onTestFinished(() => vi.useRealTimers());
    await pool.pull(worker);
    vi.setSystemTime(now + 600_000);
    expect((await pool.pull(await pool.join())).available).toBe(false);
    expect((await pool.beat(worker)).currentJobId).toBe(jobId);
    await pool.pass(61);
    expect(await pool.pull(await pool.join())).toMatchObject({ jobId, attempt: 2 });
  });

  test("a claim does not wait for a job that another is taking", async () => {
    const pool = await open();
    const [locked, next] = [await pool.queue(), await pool.queue()];
    const [first, second] = [await pool.join(), await pool.join()];
    await pool.store.transaction(async (other) => {
      await other.query("SELECT 1 FROM jobs WHERE id = $1 FOR UPDATE", [locked]);
      expect((await pool.pull(first)).jobId).toBe(next);
    });
    expect((await pool.pull(second)).jobId).toBe(locked);
  });
});
