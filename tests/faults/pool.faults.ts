// Eight worker processes finish every job exactly once, while things around them are killed. Real time, real leases.

import { setTimeout as sleep } from "node:timers/promises";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { sendJob } from "../../src/backend/jobs/operations.ts";
import { selectJobs } from "../../src/backend/jobs/table.ts";
import { persistently } from "../../src/backend/pool/worker-link.ts";
import { callServer } from "../../src/cli/remote-server.ts";
import { hasCode } from "../../src/system/errors.ts";
import { Cluster } from "../support/postgres-cluster.ts";
import { plainProject } from "../support/scratch.ts";
import { testBackend } from "../support/stores.ts";
import { buildWorker, startServer, startWorkers } from "./fleet.ts";

const JOBS = Number(process.env.FAULT_JOBS ?? 2000);
const WORKERS = 8;
const KILLS = Math.max(3, Math.round(JOBS / 100));
/** These jobs stop their first worker at the worst moment, which a kill at random might miss. */
const TRAPS = { 3: "die", 5: "freeze" };
const NEEDS = [[], ["a"], ["b", "a"]];

beforeAll(buildWorker);

test(`${JOBS} jobs on PostgreSQL survive killed workers, a killed server and a crash of the database`, async ({
  signal,
}) => {
  const cluster = await Cluster.likeProduction();
  onTestFinished(() => cluster.remove());
  const project = plainProject();
  Object.assign(project.env, { AGENT_HANDOFF_DB: cluster.url(), AGENT_HANDOFF_LEASE_SECONDS: "10" });
  const servers = [await startServer(project, "token"), await startServer(project, "token")];
  const caller = { surface: "cli", cwd: project.root, env: {} };
  const remarks = await faultRun(project, signal, {
    workerEnv: (slot) => ({ ...servers[slot % 2].env, AGENT_HANDOFF_DB: "" }),
    senders: servers.map(
      ({ url }) =>
        (operation, input) =>
          callServer({ url, token: "token" }, caller, operation, input),
    ),
    outages: [
      [0.25, () => servers[0].killAndRestart()],
      [
        0.55,
        () =>
          cluster
            .kill()
            .then(() => sleep(1000))
            .then(() => cluster.start()),
      ],
    ],
  });
  for (const cause of ["No answer from", "Cannot reach PostgreSQL"]) {
    expect(remarks).toContainEqual(expect.stringContaining(`Waiting for the pool. ${cause}`));
  }
});

test(`${JOBS} jobs on SQLite survive killed workers`, async ({ signal }) => {
  const project = plainProject();
  Object.assign(project.env, { AGENT_HANDOFF_DB: project.path("handoff.db"), AGENT_HANDOFF_LEASE_SECONDS: "10" });
  const { call } = await testBackend({ cwd: project.root, env: project.env });
  await faultRun(project, signal, { workerEnv: () => ({}), senders: [call], outages: [] });
});

/** `outages` are pairs of a share of the jobs and what happens when so many are done. Gives what the workers said. */
async function faultRun(project, signal, { workerEnv, senders, outages }) {
  const startedAt = Date.now();
  const { store } = await testBackend({ cwd: project.root, env: project.env });
  const workers = startWorkers(
    project,
    Array.from({ length: WORKERS }, (_, slot) => workerEnv(slot)),
  );
  const count = async (condition) =>
    (await store.query(`SELECT COUNT(*) AS count FROM jobs WHERE ${condition}`))[0].count;
  const waitFor = async (isReached) => {
    const unlessAway = (error) => expect(hasCode(error, "unavailable"), error).toBe(true);
    while ((await isReached().catch(unlessAway)) !== true) {
      expect(workers.crashes).toEqual([]);
      await sleep(100, undefined, { signal });
    }
  };
  const shareDone = (share) => waitFor(async () => (await count("finished_at IS NOT NULL")) >= share * JOBS);

  // Jobs arrive during the faults too. The key makes a repeated request harmless.
  const queueJobs = async (sender, lane) => {
    for (let number = lane; number < JOBS; number += senders.length) {
      const job = {
        prompt: TRAPS[number] ?? "work",
        requiredCapabilities: NEEDS[number % 3],
        requestKey: `job ${number}`,
      };
      await persistently(sender, signal, () => {})(sendJob, { ...job, agent: "claude", pool: true });
    }
  };
  const remarkLike = async (pattern) => {
    await waitFor(async () => workers.remarks().some((line) => pattern.test(line)));
    return pattern.exec(workers.remarks().find((line) => pattern.test(line)));
  };
  const frozen = remarkLike(/^frozen (\d+) (\w+)$/).then(([, pid, jobId]) => ({ pid: Number(pid), jobId }));
  const sendLateResult = async () => {
    const { pid, jobId } = await frozen;
    await waitFor(async () => (await count(`id = '${jobId}' AND finished_at IS NOT NULL`)) === 1);
    process.kill(pid, "SIGCONT");
    await remarkLike(new RegExp(`^${jobId} dropped. The result was not taken`));
  };
  const killWorkers = async () => {
    const spared = (await frozen).pid;
    for (let kill = 1; kill <= KILLS; kill++) {
      await shareDone((0.9 * kill) / KILLS);
      const others = workers.current.filter(({ child }) => child.pid !== spared);
      others[kill % others.length].child.kill("SIGKILL");
    }
  };
  const causeOutages = async () => {
    for (const [share, outage] of outages) await shareDone(share).then(outage);
  };
  await Promise.all([...senders.map(queueJobs), killWorkers(), causeOutages(), sendLateResult(), shareDone(1)]);
  await workers.end();

  const repeated = await expectOneResultEach(store, workers.acknowledged());
  expect(repeated).toBeGreaterThanOrEqual(Object.keys(TRAPS).length);
  console.log(
    `${store.dialect.name}: ${JOBS} jobs in ${Math.round((Date.now() - startedAt) / 1000)} s, with one result each; ` +
      `${workers.deaths()} workers killed, ${repeated} jobs offered again`,
  );
  return workers.remarks();
}

/** Compares the rows, the audit events, and what the workers were told. Gives the number of jobs that took a retry. */
async function expectOneResultEach(store, acknowledged) {
  const jobs = await selectJobs(store, "");
  expect(jobs).toHaveLength(JOBS);
  const isRight = ({ id, status, attempt, result }) =>
    status === "completed" && result.output.startsWith(`${id} attempt ${attempt} `);
  expect(jobs.filter((job) => !isRight(job))).toEqual([]);

  for (const type of ["task_completed", "pool_submitted"]) {
    const events = await store.query("SELECT subject FROM events WHERE type = $1", [type]);
    expect(events.map(({ subject }) => subject).sort()).toEqual(jobs.map(({ id }) => id).sort());
  }

  // A few acknowledgements are lost with a killed process. None may be given twice, or for a result that was not kept.
  const kept = new Set(jobs.map(({ result }) => result.output));
  expect(acknowledged.filter((output) => !kept.delete(output))).toEqual([]);
  expect(acknowledged.length).toBeGreaterThan(0.8 * JOBS);
  return jobs.filter(({ attempt }) => attempt > 1).length;
}
