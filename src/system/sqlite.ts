import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { KitError, messageOf } from "./errors.ts";
import { reservePrivateFile } from "./files.ts";

export type SqliteValue = string | number | null;

export interface SqliteDatabase {
  readonly engine: "node:sqlite" | "libsql";
  /** Any number of statements, without parameters. */
  exec(sql: string): void;
  /** One statement, with a plain `?` for each parameter. */
  all<Row>(sql: string, parameters?: readonly SqliteValue[]): Row[];
  close(): void;
}

/** What the two engines have in common. */
interface Connection {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

interface Statement {
  all(...parameters: unknown[]): unknown[];
}

interface NodeSqlite {
  DatabaseSync: new (path: string, options: { readOnly: boolean }) => Connection;
}

/** SQLite's primary result codes. */
export const SQLITE = { BUSY: 5, READONLY: 8, IOERR: 10, CORRUPT: 11, FULL: 13, CANTOPEN: 14, NOTADB: 26 } as const;

/** Opens a file, or ":memory:", with Node's own SQLite where there is one, and otherwise with libsql. */
export async function openSqlite(path: string, { readOnly = false } = {}): Promise<SqliteDatabase> {
  // SQLite gives its journal files the mode of the database.
  if (!readOnly && path !== ":memory:") reservePrivateFile(path);
  const builtIn = loadNodeSqlite();
  const connection = builtIn ? new builtIn.DatabaseSync(path, { readOnly }) : await openLibsql(path, readOnly);
  const statements = new Map<string, Statement>();
  return {
    engine: builtIn ? "node:sqlite" : "libsql",
    exec: (sql) => connection.exec(sql),
    all<Row>(sql: string, parameters: readonly SqliteValue[] = []): Row[] {
      const statement = statements.get(sql) ?? connection.prepare(sql);
      // libsql leaves a statement that failed half-way open, so only one that succeeded is used again.
      statements.delete(sql);
      // libsql would take a lone null for a set of named parameters.
      const rows = builtIn ? statement.all(...parameters) : statement.all(parameters);
      statements.set(sql, statement);
      return rows.map((row) => ({ ...(row as Row) }));
    },
    close: () => connection.close(),
  };
}

/** The primary result code of an error from either engine. */
export function sqliteCodeOf(error: unknown): number | undefined {
  if (!(error instanceof Error)) return undefined;
  if (error.message.startsWith("ConnectionFailed")) return SQLITE.CANTOPEN;
  const code = "errcode" in error ? error.errcode : "rawCode" in error ? error.rawCode : undefined;
  return typeof code === "number" ? code & 0xff : undefined;
}

function loadNodeSqlite(): NodeSqlite | undefined {
  const { emitWarning } = process;
  // Loading it prints an "experimental" warning, which would end up in every command's stderr.
  process.emitWarning = () => {};
  try {
    return process.getBuiltinModule("node:sqlite") as NodeSqlite | undefined;
  } finally {
    process.emitWarning = emitWarning;
  }
}

async function openLibsql(path: string, readOnly: boolean): Promise<Connection> {
  const { default: Database } = await import("libsql").catch((error: unknown) => {
    const cause = messageOf(error).split("\n")[0];
    throw new KitError("unavailable", `Cannot load SQLite (${cause}). Use Node 22.13 or later, or reinstall.`);
  });
  // libsql ignores its `readonly` option.
  return new Database(readOnly ? `${pathToFileURL(resolve(path)).href}?mode=ro` : path);
}
