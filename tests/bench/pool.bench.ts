/**
 * The pool's claims on both engines, beside pg-boss alone with its default settings. All is durable, as in real use.
 * Our store prepares its statements; pg-boss does not.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createBackend } from "../../src/backend/assembly.ts";
import { sendJob } from "../../src/backend/jobs/operations.ts";
import { pullJob, registerWorker, submitResult } from "../../src/backend/pool/operations.ts";
import { installPeers } from "../support/install-peers.ts";
import { Cluster } from "../support/postgres-cluster.ts";

const PEERS = { "pg-boss": "12.40.0" };
const AT_ONCE = 8;
const ROUNDS = 7;
const CLAIMS_PER_ROUND = 400;
const [SHORT_QUEUE, LONG_QUEUE] = [1000, 100_000];
const TIMED_CLAIMS = 200;

const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** Each side can `fill` its queue, make a `worker`, `claim` for it and `finish` that claim. */
async function ourSide(folder, address) {
  const caller = { surface: "cli", cwd: folder, env: { HOME: folder, AGENT_HANDOFF_DB: address } };
  const backend = createBackend(caller);
  const call = (operation, input) => backend.call(caller, operation, input);
  const store = await backend.contextFor(caller).store();
  const { jobId: model } = await call(sendJob, { agent: "claude", pool: true, prompt: "Add a test" });
  let made = 0;
  return {
    /** Copies of one real job, since queueing is not what is measured. */
    async fill(count) {
      await store.query(
        `WITH RECURSIVE numbers (n) AS (SELECT ${made + 1} UNION ALL SELECT n + 1 FROM numbers WHERE n < ${made + count})
         INSERT INTO jobs (id, status, transport, queue, attempt, created_at, progress, spec)
         SELECT 'hnd_' || n, 'queued', transport, queue, 0, created_at, '{}', spec FROM numbers, jobs WHERE id = $1`,
        [model],
      );
      made += count;
    },
    worker: async () => (await call(registerWorker, { name: "bench" })).workerId,
    async claim(workerId) {
      const { available, jobId } = await call(pullJob, { workerId });
      if (!available) throw new Error("The queue ran dry.");
      return { workerId, jobId };
    },
    finish: (claim) => call(submitResult, { ...claim, status: "completed", output: "Done" }),
    close: () => backend.close(),
  };
}

async function bareSide(address) {
  const { PgBoss } = createRequire(installPeers(PEERS)("pg-boss"))("pg-boss");
  const boss = await new PgBoss({ connectionString: address, supervise: false, schedule: false }).start();
  await boss.createQueue("bench", { heartbeatSeconds: 60 });
  return {
    fill: (count) => boss.insert("bench", Array(count).fill({ data: { prompt: "Add a test" } })),
    worker: async () => undefined,
    async claim() {
      const [job] = await boss.fetch("bench");
      if (!job) throw new Error("The queue ran dry.");
      return job;
    },
    finish: (job) => boss.complete("bench", job, { output: "Done" }),
    close: () => boss.stop({ graceful: false }),
  };
}

/** Maps the items, eight at a time. */
async function timed(items, work) {
  const waiting = [...items];
  const results = [];
  const start = performance.now();
  const lane = async () => {
    while (waiting.length > 0) results.push(await work(waiting.pop()));
  };
  await Promise.all(Array.from({ length: AT_ONCE }, lane));
  return { results, seconds: (performance.now() - start) / 1000 };
}

async function round(side) {
  await side.fill(CLAIMS_PER_ROUND);
  const workers = await timed(Array(CLAIMS_PER_ROUND).fill(), side.worker);
  const claims = await timed(workers.results, side.claim);
  const results = await timed(claims.results, side.finish);
  return { claims: CLAIMS_PER_ROUND / claims.seconds, jobs: CLAIMS_PER_ROUND / (claims.seconds + results.seconds) };
}

async function throughput(sides) {
  const rounds = { sqlite: [], postgres: [], bare: [] };
  for (const side of Object.values(sides)) {
    await side.fill(SHORT_QUEUE);
    await round(side);
  }
  for (let count = 0; count < ROUNDS; count++) {
    for (const [name, side] of Object.entries(sides)) rounds[name].push(await round(side));
  }
  const row = (work, key, leastShare) => {
    const rate = (name) => Math.round(median(rounds[name].map((figures) => figures[key])));
    const share = median(rounds.postgres.map((figures, index) => figures[key] / rounds.bare[index][key]));
    return {
      work: `Pool: ${work} a second, ${AT_ONCE} at a time`,
      budget: leastShare ? `on PostgreSQL, ${leastShare}× bare pg-boss or more` : "none",
      measured: `SQLite ${rate("sqlite")}, PostgreSQL ${rate("postgres")}, bare pg-boss ${rate("bare")}: ${share.toFixed(2)}×`,
      met: share >= (leastShare ?? 0),
    };
  };
  return [row("claims", "claims", 0.5), row("claims with their results", "jobs")];
}

async function growth(engine, short, long) {
  await short.fill(SHORT_QUEUE + TIMED_CLAIMS / 2);
  await long.fill(LONG_QUEUE + TIMED_CLAIMS / 2);
  const lanes = [];
  for (const side of [short, long]) lanes.push({ side, worker: await side.worker(), times: [] });
  for (let count = 0; count < TIMED_CLAIMS; count++) {
    for (const { side, worker, times } of lanes) {
      const start = performance.now();
      const claim = await side.claim(worker);
      times.push(performance.now() - start);
      await side.finish(claim);
    }
  }
  const [few, many] = lanes.map(({ times }) => median(times));
  return {
    work: `Pool: one claim with 100,000 jobs queued, on ${engine}`,
    budget: "under 2× that with 1,000",
    measured: `${many.toFixed(2)} ms against ${few.toFixed(2)} ms: ${(many / few).toFixed(2)}×`,
    met: many / few < 2,
  };
}

export async function measure() {
  const folder = mkdtempSync(join(tmpdir(), "handoff-bench-"));
  const cluster = await Cluster.likeProduction();
  const opened = [];
  const keep = (side) => opened[opened.push(side) - 1];
  const database = async (name) => cluster.query(`CREATE DATABASE ${name}`).then(() => cluster.url(name));
  const onSqlite = async (name) => keep(await ourSide(folder, join(folder, `${name}.db`)));
  const onPostgres = async (name) => keep(await ourSide(folder, await database(name)));
  try {
    const bare = keep(await bareSide(await database("bare")));
    return [
      ...(await throughput({ sqlite: await onSqlite("ours"), postgres: await onPostgres("ours"), bare })),
      await growth("SQLite", await onSqlite("short"), await onSqlite("long")),
      await growth("PostgreSQL", await onPostgres("short"), await onPostgres("long")),
    ];
  } finally {
    for (const side of opened) await side.close();
    await cluster.remove();
    rmSync(folder, { recursive: true, force: true });
  }
}
