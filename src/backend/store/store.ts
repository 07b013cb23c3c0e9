import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { ensureIgnoredFolder, isInside, unwritable } from "../../system/files.ts";
import type { Place } from "../../system/shell.ts";
import { EventLog } from "./event-log.ts";
import { insertEvents, type NewEvent, type StampedEvent, stampEvent } from "./events.ts";
import { locateStore, type StoreLocation } from "./location.ts";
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
  compact(): Promise<void>;
  close(): Promise<void>;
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

/** Brings its tables up to date. `inMemory` stands in for a store that does not exist, so that reading creates no files. */
export async function openStore(place: Place, schemas: Schema[], inMemory = false): Promise<Store> {
  const location = locateStore(place);
  const driver = await (inMemory ? openSqliteDriver(IN_MEMORY) : openDriver(location));
  try {
    await migrate(driver, schemas, location.label);
  } catch (error) {
    await driver.close();
    throw error;
  }
  const log = new EventLog(location.logFolder, place.env);
  return {
    location,
    dialect: driver.dialect,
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
    compact: async () => driver.compact?.(),
    async close() {
      await driver.close();
      await log.flush();
    },
  };
}
