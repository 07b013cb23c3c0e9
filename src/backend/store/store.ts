import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { ensureIgnoredFolder, isInside, unwritable } from "../../system/files.ts";
import { EventLog } from "./event-log.ts";
import { insertEvents, type NewEvent, type StampedEvent, stampEvent } from "./events.ts";
import type { StoreLocation } from "./location.ts";
import { migrate, type Schema } from "./migrate.ts";
import { openPostgresDriver } from "./postgres-driver.ts";
import type { Driver, DriverTransaction, Sql } from "./sql.ts";
import { IN_MEMORY, openSqliteDriver } from "./sqlite-driver.ts";

export interface Transaction extends DriverTransaction {
  /** Records an audit event, which is written last and commits or rolls back with the change. */
  record(event: NewEvent): Promise<void>;
}

export interface Store extends Sql {
  readonly location: StoreLocation;
  /**
   * Commits unless `work` throws. Inside, use only the transaction, and wait for nothing but the database: after a
   * deadlock, `work` runs again.
   */
  transaction<Result>(work: (transaction: Transaction) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}

/** Creates the store if there is none, and brings its tables up to date. */
export async function openStore(location: StoreLocation, env: NodeJS.ProcessEnv, schemas: Schema[]): Promise<Store> {
  return storeOn(await openDriver(location), location, env, schemas);
}

/** Stands in for a store that does not exist yet, so that reading creates no files. */
export async function openEmptyStore(
  location: StoreLocation,
  env: NodeJS.ProcessEnv,
  schemas: Schema[],
): Promise<Store> {
  return storeOn(await openSqliteDriver(IN_MEMORY), location, env, schemas);
}

async function openDriver(location: StoreLocation): Promise<Driver> {
  const { engine, address, folder } = location;
  if (engine === "postgres") return openPostgresDriver(location);
  if (isInside(folder, address)) ensureIgnoredFolder(folder);
  try {
    mkdirSync(dirname(address), { recursive: true });
  } catch (error) {
    throw unwritable(address, error);
  }
  return openSqliteDriver(address);
}

async function storeOn(
  driver: Driver,
  location: StoreLocation,
  env: NodeJS.ProcessEnv,
  schemas: Schema[],
): Promise<Store> {
  try {
    await migrate(driver, schemas, location.label);
  } catch (error) {
    await driver.close();
    throw error;
  }
  const log = new EventLog(location.logFolder, env);
  return {
    location,
    dialect: driver.dialect,
    withBoss: driver.withBoss,
    query: (text, parameters) => driver.query(text, parameters),
    async transaction(work) {
      const { result, events } = await driver.transaction(async (transaction) => {
        const events: StampedEvent[] = [];
        const record = async (event: NewEvent): Promise<void> => {
          events.push(stampEvent(event));
        };
        const result = await work({ ...transaction, record });
        await insertEvents(transaction, events);
        return { result, events };
      });
      log.add(events);
      return result;
    },
    async close() {
      await driver.close();
      await log.flush();
    },
  };
}
