import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { locateStore } from "../../../src/backend/store/location.ts";
import { migrate } from "../../../src/backend/store/migrate.ts";
import { openSqliteDriver } from "../../../src/backend/store/sqlite-driver.ts";
import { openSqlite } from "../../../src/system/sqlite.ts";
import { gitProject, plainProject, scratchFolder } from "../../support/scratch.ts";
import { testBackend } from "../../support/stores.ts";

const STORE = ".handoff/local/handoff.db";

/** The bytes of a whole store, after these statements. */
async function storeBytes(...statements) {
  const { root, env } = gitProject();
  const { store } = await testBackend({ cwd: root, env });
  const database = await openSqlite(store.location.address);
  database.exec([...statements, "PRAGMA wal_checkpoint(TRUNCATE)"].join(";"));
  database.close();
  return readFileSync(store.location.address);
}

/** A driver that has already read from a database, and another connection to it. */
async function sharedDatabase() {
  const path = join(scratchFolder(), "shared.db");
  const other = await openSqlite(path);
  other.exec("CREATE TABLE numbers (n)");
  const driver = await openSqliteDriver(path);
  await driver.tableNames();
  onTestFinished(async () => {
    other.close();
    await driver.close();
  });
  return { driver, other };
}

test("SQLite is Node's own from 22.13 and libsql before, and opens read-only on request", async () => {
  const path = join(scratchFolder(), "odd #name?.db");
  const database = await openSqlite(path);
  const [major, minor] = process.versions.node.split(".").map(Number);
  expect(database.engine).toBe(major > 22 || (major === 22 && minor >= 13) ? "node:sqlite" : "libsql");
  database.exec("CREATE TABLE t (a); INSERT INTO t VALUES (1)");
  database.close();
  const reader = await openSqlite(path, { readOnly: true });
  expect(reader.all("SELECT a, ? AS b FROM t", [null])).toEqual([{ a: 1, b: null }]);
  expect(() => reader.exec("DELETE FROM t")).toThrow(/readonly/);
  reader.close();
});

test("several processes may create the store at once, and none prints a warning", async () => {
  const project = gitProject();
  const runs = await Promise.all([1, 2, 3].map(() => project.spawn("agent-handoff", ["job", "cancel", "hnd_x"])));
  for (const { stderr } of runs) expect(stderr).toMatch(/^error: There is no job hnd_x\.[^\n]*\n$/);
  expect(existsSync(project.path(STORE))).toBe(true);
  expect(project.git("status", "--short")).toBe("");
});

test("a read that had to wait for a lock leaves later reads up to date", async () => {
  const { driver, other } = await sharedDatabase();
  other.exec("BEGIN EXCLUSIVE");
  const waiting = driver.query("SELECT n FROM numbers");
  other.exec("COMMIT; PRAGMA journal_mode = WAL");
  expect(await waiting).toEqual([]);
  other.exec("INSERT INTO numbers VALUES (1); CREATE TABLE later (n)");
  expect(await driver.query("SELECT n FROM numbers")).toEqual([{ n: 1 }]);
  expect(await driver.query("SELECT n FROM later")).toEqual([]);
});

test("a write outside a transaction that had to wait for a lock is committed, and keeps no lock", async () => {
  const { driver, other } = await sharedDatabase();
  await driver.prepareForWriting();
  other.exec("BEGIN IMMEDIATE");
  const waiting = driver.query("INSERT INTO numbers VALUES ($1)", [1]);
  other.exec("COMMIT");
  await waiting;
  expect(other.all("SELECT n FROM numbers")).toEqual([{ n: 1 }]);
  other.exec("INSERT INTO numbers VALUES (2)");
  expect(await driver.query("SELECT n FROM numbers")).toEqual([{ n: 1 }, { n: 2 }]);
});

test.each([
  ["not a database", "unreadable", async () => Buffer.from("plain text ".repeat(500))],
  ["cut short", "unreadable", async () => (await storeBytes()).subarray(0, 9000)],
  ["overwritten in the middle", "unreadable", async () => (await storeBytes()).fill(0xff, 16_384, 24_576)],
  ["another program's", "unreadable", () => storeBytes("DROP TABLE handoff_schema_versions")],
  ["newer", "unsupported_version", () => storeBytes("UPDATE handoff_schema_versions SET version = 99")],
  [
    "from a release with more features",
    "unsupported_version",
    () => storeBytes("INSERT INTO handoff_schema_versions VALUES ('x', 1)"),
  ],
])("a store that is %s is refused and left untouched", async (_title, code, makeBytes) => {
  const bytes = await makeBytes();
  const project = gitProject().write({ [STORE]: bytes });
  for (const args of [["list"], ["cancel", "hnd_x"]]) {
    const refused = await project.run(["job", ...args, "--json"]);
    expect(refused.code).toBe(2);
    expect(JSON.parse(refused.stderr).error).toEqual({ code, message: expect.stringContaining("left as it is") });
  }
  expect(readFileSync(project.path(STORE)).equals(bytes)).toBe(true);
});

test("an upgrade keeps the rows, and one that fails changes nothing", async () => {
  const driver = await openSqliteDriver(join(scratchFolder(), "a.db"));
  const create = () => ["CREATE TABLE notes (text TEXT)", "INSERT INTO notes VALUES ('old')"];
  const widen = () => ["ALTER TABLE notes ADD COLUMN author TEXT"];
  const upgrade = (...steps) => migrate(driver, [{ feature: "notes", steps }], "a.db");
  await upgrade(create);
  await expect(upgrade(create, widen, () => ["NONSENSE"])).rejects.toThrow(/syntax/);
  await expect(driver.query("SELECT author FROM notes")).rejects.toThrow(/no such column/);
  await upgrade(create, widen);
  expect(await driver.query("SELECT * FROM notes")).toEqual([{ text: "old", author: null }]);
  await driver.close();
});

test("a long-lived process notices that the store was deleted, and that a damaged one was repaired", async () => {
  const project = gitProject();
  const { context, store } = await testBackend({ cwd: project.root, env: project.env });
  rmSync(project.path(".handoff"), { recursive: true });
  expect(await context.store()).not.toBe(store);

  rmSync(project.path(".handoff"), { recursive: true });
  project.write({ [STORE]: "plain text ".repeat(500) });
  await expect(context.store()).rejects.toThrow("damaged");
  writeFileSync(project.path(STORE), "");
  expect(await (await context.store()).query("SELECT id FROM jobs")).toEqual([]);
});

test("worktrees share the main worktree's store, and outside a project it is the user's", () => {
  const project = gitProject();
  project.git("worktree", "add", "-q", "../linked");
  expect(locateStore({ cwd: project.path("../linked"), env: {} }).address).toBe(project.path(STORE));
  const { root, home } = plainProject();
  expect(locateStore({ cwd: root, env: { XDG_DATA_HOME: home } }).address).toBe(
    join(home, "agent-handoff-kit/store/handoff.db"),
  );
  const env = { AGENT_HANDOFF_DB: "postgres://me:p@ss@127.0.0.1/jobs?password=p" };
  expect(locateStore({ cwd: root, env })).toMatchObject({ engine: "postgres", label: "postgres://127.0.0.1/jobs" });
});
