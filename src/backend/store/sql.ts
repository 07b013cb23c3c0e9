// What a database has to offer. Features write their SQL once, in the part that SQLite and PostgreSQL share:
// `$1` parameters, TEXT and BIGINT columns, RETURNING, ON CONFLICT and partial indexes. Times are ISO 8601 text,
// flags are 0 and 1, and anything nested is JSON text.

export type SqlValue = string | number | null;

/** The few phrases that differ. */
export interface Dialect {
  name: "sqlite" | "postgres";
  /** The type of a primary key that counts upwards. */
  serial: string;
  /** Ends a SELECT whose rows the transaction is about to change. */
  forUpdate: string;
  /** The same, passing over rows that another transaction is about to change. */
  forUpdateSkipLocked: string;
}

export interface Sql {
  readonly dialect: Dialect;
  /** One statement. Numbers come back as numbers, BIGINT and COUNT too. */
  query<Row>(text: string, parameters?: readonly SqlValue[]): Promise<Row[]>;
  /** Only in a PostgreSQL transaction. Use `write`. */
  sendAhead?(text: string, parameters: readonly SqlValue[]): void;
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

/** A row's keys are our own column names, never anything from outside. */
export type Row = Record<string, SqlValue | undefined>;

/** With `key`, a row that has the same values in those columns is overwritten. */
export async function insertRow<Given extends Partial<Record<keyof Given, SqlValue>>>(
  sql: Sql,
  table: string,
  row: Given,
  key?: string,
): Promise<Given> {
  const columns = Object.keys(row).map((column) => `"${column}"`);
  const overwrite = key
    ? `ON CONFLICT (${key}) DO UPDATE SET ${columns.map((column) => `${column} = excluded.${column}`).join(", ")}`
    : "";
  const values = Object.values<SqlValue | undefined>(row).map((value) => value ?? null);
  await sql.query(
    `INSERT INTO ${table} (${columns.join(", ")}) VALUES (${placeholders(columns.length)}) ${overwrite}`,
    values,
  );
  return row;
}

/** Gives the changed row, or undefined if none matches `where`. A column that is undefined in `change` stays as it is. */
export async function updateRow<Changed>(
  sql: Sql,
  table: string,
  where: Row,
  change: Row,
): Promise<Changed | undefined> {
  const values: SqlValue[] = [];
  const equal = ([column, value]: [string, SqlValue | undefined]): string =>
    `"${column}" = $${values.push(value ?? null)}`;
  const set = Object.entries(change)
    .filter(([, value]) => value !== undefined)
    .map(equal);
  const conditions = Object.entries(where).map((entry) => (entry[1] === null ? `"${entry[0]}" IS NULL` : equal(entry)));
  const [changed] = await sql.query<Changed>(
    `UPDATE ${table} SET ${set.join(", ")} WHERE ${conditions.join(" AND ")} RETURNING *`,
    values,
  );
  return changed;
}
