// What a database has to offer. Features write their SQL once, in the part that SQLite and PostgreSQL share:
// `$1` parameters, TEXT and BIGINT columns, RETURNING, ON CONFLICT and partial indexes. Times are ISO 8601 text,
// flags are 0 and 1, and anything nested is JSON text.

import type { WithBoss } from "./postgres-boss.ts";

export type SqlValue = string | number | null;

/** The few phrases that differ. */
export interface Dialect {
  name: "sqlite" | "postgres";
  /** The type of a primary key that counts upwards. */
  serial: string;
  /** Ends a SELECT whose rows the transaction is about to change. */
  forUpdate: string;
}

export interface Sql {
  readonly dialect: Dialect;
  /** One statement. Numbers come back as numbers, BIGINT and COUNT too. */
  query<Row>(text: string, parameters?: readonly SqlValue[]): Promise<Row[]>;
  /** Only in a PostgreSQL transaction. Use `write`. */
  sendAhead?(text: string, parameters: readonly SqlValue[]): void;
  /** Only on PostgreSQL, where pg-boss delivers the pool's jobs. */
  readonly withBoss?: WithBoss;
}

export interface DriverTransaction extends Sql {
  /** Keeps out every other transaction that asks for this name, until this one ends. For rules that span rows. */
  lock(name: string): Promise<void>;
}

export interface Driver extends Sql {
  /** Commits unless `work` throws. Inside, use only the transaction, and wait for nothing but the database. */
  transaction<Result>(work: (transaction: DriverTransaction) => Promise<Result>): Promise<Result>;
  tableNames(): Promise<string[]>;
  /** Called once the database is known to be ours and not newer. Nothing may be written before. */
  prepareForWriting(): Promise<void>;
  /** Gives the room of deleted rows back, and leaves no trace of them. PostgreSQL does that by itself. */
  compact?(): Promise<void>;
  close(): Promise<void>;
}

/** For a statement whose answer is not needed. It may travel with the next one, and then fails the transaction there. */
export async function write(sql: Sql, text: string, parameters: readonly SqlValue[]): Promise<void> {
  if (sql.sendAhead) sql.sendAhead(text, parameters);
  else await sql.query(text, parameters);
}

/** "$3, $4, $5" for three values that follow two others. */
export function placeholders(count: number, after = 0): string {
  return Array.from({ length: count }, (_, index) => `$${after + index + 1}`).join(", ");
}

/** PostgreSQL refuses a NUL in text, and libsql silently cuts the text there. */
export function storable(value: SqlValue): SqlValue {
  return typeof value === "string" ? value.replaceAll("\0", "\ufffd") : value;
}
