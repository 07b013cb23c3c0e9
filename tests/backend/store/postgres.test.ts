import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { listJobs } from "../../../src/backend/jobs/operations.ts";
import { insertEvents, listEvents, stampEvent } from "../../../src/backend/store/events.ts";
import { installCommand } from "../../../src/backend/store/postgres-package.ts";
import { write } from "../../../src/backend/store/sql.ts";
import { describeWithPostgres, newDatabase, sharedCluster } from "../../support/postgres.ts";
import { Cluster } from "../../support/postgres-cluster.ts";
import { plainProject, repositoryRoot, scratchFolder, startProgram, until } from "../../support/scratch.ts";
import { testBackend } from "../../support/stores.ts";

const open = (url) => testBackend({ cwd: scratchFolder(), env: { HOME: scratchFolder(), AGENT_HANDOFF_DB: url } });

async function errorOfListing(url) {
  const { code, stderr } = await plainProject().run(["job", "list", "--json"], { env: { AGENT_HANDOFF_DB: url } });
  expect(code).toBe(2);
  return JSON.parse(stderr).error;
}

describeWithPostgres("a PostgreSQL store", () => {
  test("may be created by several processes at once, beside another program's tables", async () => {
    const url = await newDatabase({ isBlank: true });
    await (await sharedCluster()).query("CREATE TABLE jobs (theirs TEXT)", new URL(url).pathname.slice(1));
    const backends = await Promise.all([open(url), open(url), open(url)]);
    for (const { call } of backends) expect(await call(listJobs, {})).toEqual([]);
    expect(await backends[0].store.query("SELECT theirs FROM public.jobs")).toEqual([]);
  });

  test("is refused when a newer release wrote it", async () => {
    const url = await newDatabase();
    await (await open(url)).store.query("UPDATE handoff_schema_versions SET version = 99 WHERE feature = 'jobs'");
    expect((await errorOfListing(url)).code).toBe("unsupported_version");
  });

  test("never lets a reader pass an event that has yet to commit", async () => {
    const { store } = await open(await newDatabase());
    const isReaderWaiting = async () =>
      (
        await store.query(
          "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'",
        )
      ).length > 0;
    let reading = Promise.resolve([]);
    await store.transaction(async (slow) => {
      await insertEvents(slow, [stampEvent({ type: "first", subject: "a" })]);
      expect(await listEvents(slow)).toHaveLength(1);
      await store.transaction((quick) => quick.record({ type: "second", subject: "a" }));
      reading = listEvents(store, { after: 0 });
      await Promise.race([reading, until(isReaderWaiting, "the reader to wait")]);
    });
    expect((await reading).map(({ type }) => type)).toEqual(["first", "second"]);
  });

  test("commits nothing when a statement that was sent ahead fails, and gives that statement's error", async () => {
    const { store } = await open(await newDatabase());
    await store.query("CREATE TABLE numbers (n BIGINT CHECK (n > 0))");
    const insert = (transaction, n) => write(transaction, "INSERT INTO numbers VALUES ($1)", [n]);
    const count = async (sql) => (await sql.query("SELECT COUNT(*) AS count FROM numbers"))[0].count;
    for (const next of [async () => {}, count]) {
      const failing = store.transaction(async (transaction) => {
        for (const n of [1, 0, 2]) await insert(transaction, n);
        await next(transaction);
      });
      await expect(failing).rejects.toThrow("check constraint");
    }
    expect(await store.transaction((transaction) => insert(transaction, 3).then(() => count(transaction)))).toBe(1);
  });

  test("runs a transaction again when it loses a deadlock, and records its event once", async () => {
    const { store } = await open(await newDatabase());
    let holders = 0;
    const lockBoth = (first, second) =>
      store.transaction(async (transaction) => {
        await transaction.query("SET LOCAL deadlock_timeout = '20ms'");
        await transaction.record({ type: first, subject: "locks" });
        await transaction.lock(first);
        holders++;
        await until(() => holders >= 2, "both to hold their first lock");
        await transaction.lock(second);
      });
    await Promise.all([lockBoth("a", "b"), lockBoth("b", "a")]);
    expect(holders).toBe(3);
    expect((await listEvents(store)).map(({ type }) => type).sort()).toEqual(["a", "b"]);
  });

  test("says what is wrong without showing the password, and recovers when the database is back", async () => {
    const cluster = await Cluster.likeProduction();
    onTestFinished(() => cluster.remove());
    const { store, call } = await open(cluster.url());
    await store.transaction((transaction) => transaction.record({ type: "before", subject: "a" }));
    const errors = [
      await errorOfListing(cluster.url().replace(cluster.password, `not${cluster.password}`)),
      await errorOfListing(cluster.url("missing")),
      await errorOfListing(cluster.url().replace(cluster.password, `${cluster.password}#/`)),
    ];

    const interrupted = store.transaction(async (transaction) => {
      await transaction.record({ type: "during", subject: "a" });
      await cluster.kill();
    });
    errors.push(await interrupted.catch((error) => error));
    errors.push(await call(listJobs, {}).catch((error) => error), await errorOfListing(cluster.url()));
    const gone = [
      "unavailable",
      expect.stringContaining(`Cannot reach PostgreSQL at postgres://127.0.0.1:${cluster.port}`),
    ];
    expect(errors.map(({ code, message }) => [code, message])).toEqual([
      ["unavailable", expect.stringContaining("refused the login")],
      ["unavailable", expect.stringContaining("Create it with createdb")],
      ["invalid_input", expect.stringContaining("not a valid URL")],
      gone,
      gone,
      gone,
    ]);
    for (const { message } of errors) expect(message).not.toContain(cluster.password);

    await cluster.start();
    await store.transaction((transaction) => transaction.record({ type: "after", subject: "a" }));
    expect((await listEvents(store)).map(({ type }) => type)).toEqual(["before", "after"]);
  });
});

test("pg is optional, so that installing the kit does not fetch it", () => {
  const { dependencies, peerDependenciesMeta } = JSON.parse(readFileSync(join(repositoryRoot, "package.json"), "utf8"));
  expect(dependencies.pg).toBeUndefined();
  expect(peerDependenciesMeta.pg).toEqual({ optional: true });
});

test("without pg, naming a PostgreSQL store gives the command that installs it", async () => {
  const copy = scratchFolder();
  cpSync(join(repositoryRoot, "bin"), join(copy, "bin"), { recursive: true });
  // With these as links, the copy takes the package's builds for its own.
  for (const name of ["src", "dist", "package.json", "package-lock.json", "bin/trace", "bin/loader/build.cjs"]) {
    rmSync(join(copy, name), { recursive: true, force: true });
    symlinkSync(join(repositoryRoot, name), join(copy, name));
  }
  mkdirSync(join(copy, "node_modules"));
  for (const name of readdirSync(join(repositoryRoot, "node_modules")).filter((name) => !name.startsWith("pg"))) {
    symlinkSync(join(repositoryRoot, "node_modules", name), join(copy, "node_modules", name));
  }
  const { root: cwd, env } = plainProject();
  const { code, stderr } = await startProgram(process.execPath, [join(copy, "bin/agent-handoff.cjs"), "job", "list"], {
    cwd,
    env: { ...env, AGENT_HANDOFF_DB: `postgres://localhost/handoff?host=${cwd}` },
  }).result;
  expect(code).toBe(2);
  expect(stderr).toContain(`needs the package pg. Run: npm install --include=dev --prefix ${copy} --ignore-scripts`);
});

test("that command fits a global install and a project's dependency too", () => {
  const folder = scratchFolder();
  const root = join(folder, "node_modules", "agent-handoff-kit");
  expect(installCommand(root)).toBe("npm install pg@8 --global --ignore-scripts");
  writeFileSync(join(folder, "package.json"), "{}");
  expect(installCommand(root)).toBe(`npm install pg@8 --prefix ${folder} --ignore-scripts`);
});
