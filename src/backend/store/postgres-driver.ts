import { createHash } from "node:crypto";
import { Socket } from "node:net";
import type { CustomTypesConfig, Pool, PoolClient, PoolConfig } from "pg";
import { KitError } from "../../system/errors.ts";
import type { StoreLocation } from "./location.ts";
import { explainPostgresError, isDeadlock } from "./postgres-errors.ts";
import { loadPg } from "./postgres-package.ts";
import { type Dialect, type Driver, type DriverTransaction, type Sql, type SqlValue, storable } from "./sql.ts";

/** Our tables keep to this schema, so the database may hold others. */
export const SCHEMA = "agent_handoff";

const DIALECT: Dialect = {
  name: "postgres",
  serial: "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY",
  forUpdate: "FOR UPDATE",
  forUpdateSkipLocked: "FOR UPDATE SKIP LOCKED",
};
const SESSION_SETUP = [
  `SET search_path = ${SCHEMA}`,
  // A process that freezes in a transaction, as on a laptop that goes to sleep, must not keep its locks.
  "SET idle_in_transaction_session_timeout = '30s'",
  "SET default_transaction_isolation = 'read committed'",
].join("; ");
const DEADLOCK_TRIES = 5;
const MOST_PREPARED_STATEMENTS = 500;

const [BOOLEAN, BIGINT, NUMERIC] = [16, 20, 1700];

export async function openPostgresDriver({ address, label }: StoreLocation): Promise<Driver> {
  const pg = await loadPg();
  const config: PoolConfig = {
    connectionString: address,
    fallback_application_name: "agent-handoff",
    connectionTimeoutMillis: 10_000,
    query_timeout: 60_000,
    keepAlive: true,
  };
  requireValidUrl(() => new pg.Client(config));
  // Asked for a password that it lacks, pg leaves the socket open, and with it this process for another minute.
  const sockets = new Set<Socket>();
  function stream(): Socket {
    const socket = new Socket();
    sockets.add(socket.once("close", () => sockets.delete(socket)));
    return socket;
  }
  const pool = new pg.Pool({ ...config, stream, pipeline: true, onConnect: (client) => client.query(SESSION_SETUP) });
  // A connection that breaks says so by an event as well as by failing its query. Unheard, it would end the process.
  pool.on("error", () => {}).on("connect", (client) => client.on("error", () => {}));
  const nameOf = statementNamer();
  const types = likeSqlite(pg.types);

  function explain(error: unknown): never {
    throw explainPostgresError(label, error);
  }

  function sqlOn(connection: Pool | PoolClient): Sql {
    return {
      dialect: DIALECT,
      async query<Row>(text: string, parameters: readonly SqlValue[] = []) {
        const query = { text, values: parameters.map(storable), types, name: nameOf(text) };
        return (await connection.query(query).catch(explain)).rows as Row[];
      },
    };
  }

  async function transactOnce<Result>(work: (transaction: DriverTransaction) => Promise<Result>): Promise<Result> {
    const client = await pool.connect().catch(explain);
    const sql = sqlOn(client);
    let firstFailure: unknown;
    // A claim's cost is mostly its round trips, so statements that are sent without waiting leave in one packet.
    const query: Sql["query"] = (text, parameters) => {
      const { stream } = client.connection;
      stream.cork();
      process.nextTick(() => stream.uncork());
      return sql.query(text, parameters);
    };
    const sendAhead = (text: string, parameters: readonly SqlValue[]): void => {
      query(text, parameters).catch((error: unknown) => {
        firstFailure ??= error;
      });
    };
    let isBroken = false;
    try {
      sendAhead("BEGIN", []);
      const result = await work({ ...sql, query, sendAhead, lock: (name) => lock(sql, name) });
      // After a failed statement, PostgreSQL answers a COMMIT by rolling back, and calls that a success.
      const { command } = await client.query("COMMIT").catch(explain);
      if (command !== "COMMIT") throw new KitError("internal", "A transaction went on after a failed statement.");
      return result;
    } catch (error) {
      isBroken = await client.query("ROLLBACK").then(
        () => firstFailure !== undefined,
        () => true,
      );
      // The statements behind a failed one say only that the transaction is over.
      throw firstFailure ?? error;
    } finally {
      client.release(isBroken);
    }
  }

  const sql = sqlOn(pool);
  return {
    ...sql,
    async transaction(work) {
      for (let tries = 1; ; tries++) {
        try {
          return await transactOnce(work);
        } catch (error) {
          if (!isDeadlock(error) || tries === DEADLOCK_TRIES) throw error;
        }
      }
    },
    async tableNames() {
      const rows = await sql.query<{ tablename: string }>("SELECT tablename FROM pg_tables WHERE schemaname = $1", [
        SCHEMA,
      ]);
      return rows.map(({ tablename }) => tablename);
    },
    async prepareForWriting() {
      // Even with IF NOT EXISTS, creating takes a right that the schema's users need not have.
      if ((await sql.query("SELECT 1 FROM pg_namespace WHERE nspname = $1", [SCHEMA])).length > 0) return;
      await transactOnce(async (transaction) => {
        await transaction.lock("migrations");
        await transaction.query(`CREATE SCHEMA IF NOT EXISTS ${SCHEMA}`);
      });
    },
    async close() {
      if (!pool.ending) await pool.end();
      for (const socket of sockets) socket.unref();
    },
  };
}

function requireValidUrl(parse: () => unknown): void {
  try {
    parse();
  } catch (error) {
    // A certificate file that the URL names may be missing. Any other message could repeat the password.
    if (error instanceof Error && "syscall" in error) throw error;
    throw new KitError(
      "invalid_input",
      "AGENT_HANDOFF_DB is not a valid URL. Write postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
        "with %-escapes for characters such as # and / in the password.",
    );
  }
}

async function lock(sql: Sql, name: string): Promise<void> {
  const key = createHash("sha256").update(`${SCHEMA}:${name}`).digest().readBigInt64BE();
  await sql.query("SELECT pg_advisory_xact_lock($1)", [String(key)]);
}

/** A named statement is planned once for each connection. For a claim, planning costs more than running. */
function statementNamer(): (text: string) => string | undefined {
  const names = new Map<string, string>();
  return (text) => {
    if (!names.has(text) && names.size < MOST_PREPARED_STATEMENTS) names.set(text, `s${names.size}`);
    return names.get(text);
  };
}

/** Numbers as numbers, and truth as 1 and 0. */
function likeSqlite(usual: CustomTypesConfig): CustomTypesConfig {
  return {
    getTypeParser(type, format) {
      if (type === BIGINT || type === NUMERIC) return Number;
      return type === BOOLEAN ? (text: string) => Number(text === "t") : usual.getTypeParser(type, format);
    },
  };
}
