// Who gets which job, and for how long. The jobs table is the record on both engines; on PostgreSQL, pg-boss decides.
import type { Job } from "../jobs/job.ts";
import type { Sql } from "../store/sql.ts";
import { bossDelivery } from "./boss-delivery.ts";

export interface Offer {
  id: string;
  leaseMs: number;
}

/** What is done through a transaction's delivery commits with it. */
export interface Delivery {
  /** Never in a transaction. */
  createQueue(name: string): Promise<void>;
  offer(job: Job): Promise<void>;
  /** The oldest waiting job that no one else is taking. */
  take(queue: string): Promise<Offer | undefined>;
  /** A heartbeat. False if it came too late. */
  keep(job: Job): Promise<boolean>;
  /** Of jobs whose lease has ended by this machine's clock, those that are really lost. Never in a transaction. */
  confirmLost(overdue: Job[]): Promise<Job[]>;
  /** Ends an attempt early. */
  giveBack(job: Job): Promise<void>;
  withdraw(job: Job): Promise<void>;
}

export function deliveryOf(sql: Sql): Delivery {
  return sql.withBoss ? bossDelivery(sql.withBoss) : tableDelivery(sql);
}

/** SQLite has one writer and one clock, so the jobs table is a queue as it stands. */
function tableDelivery(sql: Sql): Delivery {
  const nothing = async (): Promise<void> => {};
  return {
    createQueue: nothing,
    offer: nothing,
    async take(queue) {
      const [oldest] = await sql.query<Offer>(
        `SELECT id, json_extract(spec, '$.pool.leaseMs') AS leaseMs FROM jobs
         WHERE status = 'queued' AND transport = 'pool' AND queue = $1 ORDER BY seq LIMIT 1`,
        [queue],
      );
      return oldest;
    },
    keep: async () => true,
    confirmLost: async (overdue) => overdue,
    giveBack: nothing,
    withdraw: nothing,
  };
}
