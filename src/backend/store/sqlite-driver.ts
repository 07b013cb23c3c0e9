import { setTimeout as sleep } from "node:timers/promises";
import { KitError, messageOf, unlessFailing } from "../../system/errors.ts";
import { openSqlite, SQLITE, type SqliteDatabase, sqliteCodeOf } from "../../system/sqlite.ts";
import { oneAtATime } from "../../system/waiting.ts";
import { type Dialect, type Driver, type DriverTransaction, type SqlValue, storable } from "./sql.ts";

const DIALECT: Dialect = {
  name: "sqlite",
  serial: "INTEGER PRIMARY KEY AUTOINCREMENT",
  forUpdate: "",
  forUpdateSkipLocked: "",
};
const BUSY_WAIT_MS = 30_000;
/** Reading every page costs time in proportion to the size. In a larger file, damage shows when it is reached. */
const MOST_PAGES_TO_CHECK = 1000;
/** The read also makes the connection notice tables and columns that another one added. */
const BEGIN_READING = "BEGIN; SELECT 1 FROM sqlite_master LIMIT 1";

export const IN_MEMORY = ":memory:";

export async function openSqliteDriver(path: string): Promise<Driver> {
  // Transactions have a connection of their own, so that no other query sees or joins their unfinished work.
  const writer = await patiently(path, () => openSqlite(path));
  const reader = path === IN_MEMORY ? writer : await patiently(path, () => openSqlite(path));
  // In memory there is no other connection to wait for, and the only one may be in a transaction.
  const runOnReader = reader === writer ? run : runAlone;
  const query = <Row>(text: string, parameters?: readonly SqlValue[]): Promise<Row[]> =>
    patiently(path, () => runOnReader<Row>(reader, text, parameters));
  const transaction: DriverTransaction = {
    dialect: DIALECT,
    query: (text, parameters) => patiently(path, () => run(writer, text, parameters)),
    // BEGIN IMMEDIATE has already locked the whole database.
    lock: async () => {},
  };
  const inTurn = oneAtATime();

  async function transact<Result>(work: (transaction: DriverTransaction) => Promise<Result>): Promise<Result> {
    await patiently(path, () => writer.exec("BEGIN IMMEDIATE"));
    try {
      const result = await work(transaction);
      await patiently(path, () => writer.exec("COMMIT"));
      return result;
    } catch (error) {
      rollBack(writer);
      throw error;
    }
  }

  return {
    dialect: DIALECT,
    query,
    transaction: (work) => inTurn(() => transact(work)),
    async tableNames() {
      const rows = await query<{ name: string }>("SELECT name FROM sqlite_master WHERE type = 'table'");
      return rows.map(({ name }) => name);
    },
    async prepareForWriting() {
      const [size] = await query<{ page_count: number }>("PRAGMA page_count");
      if (size && size.page_count <= MOST_PAGES_TO_CHECK) {
        const [check] = await query<{ quick_check: string }>("PRAGMA quick_check(1)");
        if (check?.quick_check !== "ok") throw damaged(path, "it fails SQLite's own check");
      }
      await patiently(path, () => writer.exec("PRAGMA journal_mode = WAL"));
      for (const database of [writer, reader]) {
        await patiently(path, () => database.exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"));
      }
    },
    compact: () => inTurn(() => patiently(path, () => writer.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"))),
    async close() {
      await inTurn(async () => {});
      for (const database of new Set([writer, reader])) database.close();
    },
  };
}

/**
 * Takes the lock before the statement runs, with `exec`. libsql cannot reset a statement that met a lock, and while one
 * is open, its connection reads an old snapshot and commits nothing.
 */
function runAlone<Row>(database: SqliteDatabase, text: string, parameters?: readonly SqlValue[]): Row[] {
  try {
    database.exec(/^\s*(SELECT|PRAGMA)\b/i.test(text) ? BEGIN_READING : "BEGIN IMMEDIATE");
    const rows = run<Row>(database, text, parameters);
    database.exec("COMMIT");
    return rows;
  } catch (error) {
    rollBack(database);
    throw error;
  }
}

/** Turns `$2 … $1` into `? … ?`, with the values in that order. Quoted text is left alone. */
function run<Row>(database: SqliteDatabase, text: string, parameters: readonly SqlValue[] = []): Row[] {
  const ordered: SqlValue[] = [];
  const sql = text.replace(/'[^']*'|\$(\d+)/g, (match, position?: string) => {
    if (position === undefined) return match;
    const value = parameters[Number(position) - 1];
    if (value === undefined) throw new KitError("internal", `No value for ${match} in: ${text}`);
    ordered.push(storable(value));
    return "?";
  });
  return database.all<Row>(sql, ordered);
}

/** Waits for other writers here. SQLite's own waiting would block the event loop, and with it a writer in this process. */
async function patiently<Result>(path: string, attempt: () => Result | Promise<Result>): Promise<Result> {
  const deadline = Date.now() + BUSY_WAIT_MS;
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (sqliteCodeOf(error) !== SQLITE.BUSY || Date.now() > deadline) throw explain(path, error);
      await sleep(1 + Math.random() * Math.min(tries * 2, 25));
    }
  }
}

function rollBack(database: SqliteDatabase): void {
  // After some errors, such as a full disk, SQLite has already rolled back.
  unlessFailing(() => database.exec("ROLLBACK"));
}

function explain(path: string, error: unknown): unknown {
  switch (sqliteCodeOf(error)) {
    case SQLITE.CORRUPT:
    case SQLITE.NOTADB:
      return damaged(path, messageOf(error));
    case SQLITE.BUSY:
      return new KitError(
        "unavailable",
        `Another process keeps ${path} locked. Wait for it or end it, then try again.`,
      );
    case SQLITE.CANTOPEN:
    case SQLITE.READONLY:
    case SQLITE.FULL:
    case SQLITE.IOERR:
      return new KitError(
        "unwritable",
        `Cannot use the store at ${path} (${messageOf(error)}). Check the disk and the permissions, or set AGENT_HANDOFF_DB.`,
      );
    default:
      return error;
  }
}

function damaged(path: string, detail: string): KitError {
  return new KitError(
    "unreadable",
    `The store at ${path} is damaged (${detail}) and was left as it is. ` +
      "Restore it, or move it away to start an empty one. The state files do not depend on it.",
  );
}
