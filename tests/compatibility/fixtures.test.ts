// Each folder in fixtures/ is what one version wrote. See make-fixture.ts.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import pg from "pg";
import { describe, expect, test, vi } from "vitest";
import { getJob } from "../../src/backend/jobs/table.ts";
import { ensureIgnoredFolder } from "../../src/system/files.ts";
import { liveness } from "../../src/system/process-identity.ts";
import { openSqlite } from "../../src/system/sqlite.ts";
import { poolOf } from "../backend/pool/pool-helpers.ts";
import { describeWithPostgres, newDatabase } from "../support/postgres.ts";
import { plainProject, scratchFolder, until } from "../support/scratch.ts";
import { installStandIn } from "../support/stand-in.ts";
import { testBackend } from "../support/stores.ts";
import { FIXTURES, MACHINE, ROOT, readStateFiles, runOperation, stopClockAt } from "./fixture-reading.ts";

function restore(version) {
  const project = plainProject();
  const read = (name) =>
    readFileSync(join(FIXTURES, version, name), "utf8")
      .replaceAll(ROOT, dirname(project.root))
      .replaceAll(MACHINE, hostname());
  project.git("init", "-q", "-b", "main");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: project.root, env: project.env, input: read("history.txt") });
  project.git("reset", "-q", "--hard");
  ensureIgnoredFolder(project.path(".handoff/local"));
  cpSync(join(FIXTURES, version, "project"), project.root, { recursive: true });
  const expected = JSON.parse(read("expected.json"));
  stopClockAt(expected.madeAt);
  return { project, read, expected };
}

async function restoreWithSqlite(version) {
  const { project, read, expected } = restore(version);
  const database = await openSqlite(project.path(".handoff/local/handoff.db"));
  database.exec(`BEGIN; ${read("schema.sqlite.sql")} ${read("rows.sql")} COMMIT;`);
  database.close();
  return { project, expected, ...(await testBackend({ cwd: project.root, env: project.env })) };
}

async function restoreWithPostgres(version, moreRows = "") {
  const url = await newDatabase({ isBlank: true });
  const { project, read, expected } = restore(version);
  const client = new pg.Client(url);
  await client.connect();
  const statements = `${read("schema.postgres.sql")} ${read("rows.sql")} ${moreRows}`;
  await client.query(`CREATE SCHEMA agent_handoff; SET search_path = agent_handoff; ${statements}`);
  await client.end();
  return { expected, ...(await testBackend({ cwd: project.root, env: { ...project.env, AGENT_HANDOFF_DB: url } })) };
}

async function expectEveryRecord(context, { answers }) {
  for (const { operation, input, output } of answers) {
    expect(await runOperation(context, operation, input), operation).toMatchObject(output);
  }
  const agent = { name: "Research agent", url: "https://agent.invalid", skills: ["Summarize"] };
  expect((await runOperation(context, "list_agents")).at(-1)).toMatchObject(agent);
}

describe.each(readdirSync(FIXTURES))("what version %s wrote", (version) => {
  test("its state files read as they did, and their seals and fingerprints still notice a change", async () => {
    const { project, expected } = restore(version);
    expect(await readStateFiles(project)).toMatchObject(expected.stateFiles);
    const { text } = (await project.must("resume", "--json")).json;
    for (const note of ["OFX", "No refund sample", "Splitting at commas", "Change the samples", "Floats lose a cent"]) {
      expect(text).toContain(note);
    }
    const standings = async () => (await readStateFiles(project)).items.slice(0, 4).map(({ standing }) => standing);
    expect(await standings()).toEqual(["fresh", "fresh", "fresh", "attested"]);

    project.write({ "samples/7.csv": "changed\n" });
    expect(await standings()).toEqual(["drifted", "drifted", "stale", "attested"]);
    project.write({ "src/dates.txt": "changed\n" }).replace("EVIDENCE_LOG.md", "confirmed it", "said so");
    expect(await standings()).toEqual(["stale", "stale", "stale", "unsupported"]);
  });

  test("its SQLite store gives back every record, and has the tables of a new one", async () => {
    const { context, store, expected } = await restoreWithSqlite(version);
    await expectEveryRecord(context, expected);
    const cwd = scratchFolder();
    const created = await testBackend({ cwd, env: { HOME: cwd } });
    const query = "SELECT name, sql FROM sqlite_master ORDER BY name";
    expect(await store.query(query)).toEqual(await created.store.query(query));
  });

  test("the work that it left open can be carried on", async () => {
    const { project, context, store } = await restoreWithSqlite(version);
    const run = (operation, input) => runOperation(context, operation, input);
    const [{ id: workerId }] = (await run("list_workers")).workers;
    expect(await run("pull_task", { workerId })).toMatchObject({ requiredCapabilities: ["database"] });
    await project.must("handoff", "accept", "HO-0002", "--claim-task", "--agent", "second");
    expect((await project.must("task", "create", "Next")).stdout).toBe("CTX-0003\n");
    expect(await run("list_check_runs", { id: "chg_000002" })).toContainEqual(
      expect.objectContaining({ name: "ci", status: "passed" }),
    );
    const file = project.path(".claude/workflows/count.js");
    expect(await run("start_workflow_run", { file, settings: { args: {} }, holder: "", resume: true })).toMatchObject({
      settings: { budget: 5000, args: { least: 1 } },
      earlierJobs: [{ isFinished: true }],
    });

    const { jobId } = (await run("list_jobs")).find(({ verification }) => verification === "verified");
    await project.must("job", "apply", jobId);
    expect(project.read("TASK_STATE.md")).toContain("- [x] Totals by month");

    vi.useRealTimers();
    const agent = installStandIn(project, [{ say: "Built it." }]);
    const [question] = await run("list_questions");
    await project.must("answer", question.id, "--pick", "Token bucket");
    expect((await project.must("job", "wait", question.jobId, "--json")).json.output).toBe("Built it.");
    expect(agent.runs()).toMatchObject([{ resume: expect.any(String) }]);
    const { holder } = await getJob(store, question.jobId);
    await until(() => liveness(holder) !== "alive", "the supervisor to exit");
  });

  describeWithPostgres("on PostgreSQL", () => {
    test("its tables give back every record", async () => {
      const { context, expected } = await restoreWithPostgres(version);
      await expectEveryRecord(context, expected);
    });

    test("its pool jobs carry on, whether they were queued, leased or lost", async () => {
      // Two more of its queued job, as its claims left them: one with a live worker, and one with a dead one.
      const leased = (id, until) => `
        INSERT INTO jobs (id, status, transport, queue, attempt, holder, lease_expires_at, created_at, started_at, progress, spec)
        SELECT 'hnd_${id}', 'running', transport, queue, 1, 'wkr_${id}', '${until}', created_at, '${now}', progress, spec
        FROM jobs WHERE status = 'queued' AND transport = 'pool';
        INSERT INTO workers (id, name, capabilities, job_id, claims, heartbeats, last_heartbeat_at)
        VALUES ('wkr_${id}', '${id}', '["database"]', 'hnd_${id}', 1, 1, '${now}');`;
      const now = new Date().toISOString();
      const rows =
        leased("live", new Date(Date.now() + 600_000).toISOString()) + leased("dead", "2020-01-01T00:00:00.000Z");
      const pool = poolOf(await restoreWithPostgres(version, rows));
      vi.useRealTimers();
      expect(await pool.beat("wkr_live")).toMatchObject({ currentJobId: "hnd_live" });
      await pool.submit("wkr_live", "hnd_live", { attempt: 1 });
      expect((await pool.status("hnd_live")).status).toBe("completed");
      const [first, second] = [await pool.join("database"), await pool.join("database")];
      expect(await pool.pull(first)).toMatchObject({ attempt: 1, requiredCapabilities: ["database"] });
      expect(await pool.pull(second)).toMatchObject({ attempt: 2, jobId: "hnd_dead" });
      expect((await pool.pull("wkr_live")).available).toBe(false);
    });
  });
});
