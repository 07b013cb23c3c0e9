// pg-boss, started on first use. It does nothing in the background: the pool asks it to expire leases when one is due.
import type { PoolConfig } from "pg";
import type { Db, PgBoss } from "pg-boss";
import { explainPostgresError } from "./postgres-errors.ts";
import { loadPg, loadPgBoss } from "./postgres-packages.ts";

export const BOSS_SCHEMA = "agent_handoff_queue";

/** Runs pg-boss calls. One that is given `options` joins the transaction that this came from, if any. */
export type WithBoss = <Result>(work: (boss: PgBoss, options: { db: Db }) => Promise<Result>) => Promise<Result>;

export interface LazyBoss {
  on(db: Db): WithBoss;
  stop(): Promise<void>;
}

export function lazyBoss(config: PoolConfig, label: string): LazyBoss {
  let started: Promise<RunningBoss> | undefined;
  return {
    on: (db) => async (work) => {
      started ??= start(config, label).catch((error: unknown) => {
        started = undefined;
        throw error;
      });
      return work((await started).boss, { db });
    },
    async stop() {
      await (await started?.catch(() => undefined))?.stop();
    },
  };
}

interface RunningBoss {
  boss: PgBoss;
  stop(): Promise<void>;
}

async function start(config: PoolConfig, label: string): Promise<RunningBoss> {
  const [{ Pool }, { PgBoss }] = await Promise.all([loadPg(), loadPgBoss()]);
  // Connections of its own: it looks up queues while our transactions may hold all of ours.
  const pool = new Pool({ ...config, max: 2 }).on("error", () => {});
  const executeSql: Db["executeSql"] = (text, values) =>
    pool.query(text, values).catch((error: unknown) => {
      throw explainPostgresError(label, error);
    });
  const boss = new PgBoss({
    db: { executeSql },
    schema: BOSS_SCHEMA,
    supervise: false,
    schedule: false,
    registerInstance: false,
    reindex: false,
    monitorIntervalSeconds: 1,
    openTelemetry: { enabled: false },
  });
  // Its timers only refresh caches. If the database is away, the next call says so.
  boss.on("error", () => {});
  const stop = async (): Promise<void> => {
    await boss.stop({ graceful: false }).catch(() => {});
    await pool.end();
  };
  try {
    await boss.start();
    // If the database went away during the start, pg-boss goes on without its list of queues and fails every call.
    await boss.getQueues();
  } catch (error) {
    await stop();
    throw error;
  }
  return { boss, stop };
}
