import { KitError } from "../../system/errors.ts";
import { type Dialect, type Driver, insertRow, type Sql } from "./sql.ts";

/** One feature's tables. Its version is the number of its steps, so a released step is never changed or removed. */
export interface Schema {
  feature: string;
  /** Each step gives single statements. */
  steps: ((dialect: Dialect) => string[])[];
}

const VERSIONS_TABLE = "handoff_schema_versions";

/** Brings every feature's tables up to date in one transaction. `label` names the database in messages. */
export async function migrate(driver: Driver, schemas: readonly Schema[], label: string): Promise<void> {
  const tables = await driver.tableNames();
  const isOurs = tables.includes(VERSIONS_TABLE);
  if (!isOurs && tables.length > 0) {
    throw new KitError(
      "unreadable",
      `${label} is another program's database and was left as it is. Point AGENT_HANDOFF_DB at a new one.`,
    );
  }
  const found = isOurs ? await readVersions(driver, schemas, label) : new Map<string, number>();
  await driver.prepareForWriting();
  if (schemas.every(({ feature, steps }) => found.get(feature) === steps.length)) return;

  await driver.transaction(async (transaction) => {
    await transaction.lock("migrations");
    await transaction.query(
      `CREATE TABLE IF NOT EXISTS ${VERSIONS_TABLE} (feature TEXT PRIMARY KEY, version BIGINT NOT NULL)`,
    );
    // Another process may have migrated while this one waited.
    const versions = await readVersions(transaction, schemas, label);
    for (const { feature, steps } of schemas) {
      const statements = steps.slice(versions.get(feature) ?? 0).flatMap((step) => step(driver.dialect));
      for (const statement of statements) await transaction.query(statement);
      await insertRow(transaction, VERSIONS_TABLE, { feature, version: steps.length }, "feature");
    }
  });
}

async function readVersions(sql: Sql, schemas: readonly Schema[], label: string): Promise<Map<string, number>> {
  const rows = await sql.query<{ feature: string; version: number }>(`SELECT feature, version FROM ${VERSIONS_TABLE}`);
  for (const { feature, version } of rows) {
    const known = schemas.find((schema) => schema.feature === feature)?.steps.length ?? 0;
    if (version > known) {
      throw new KitError(
        "unsupported_version",
        `The store at ${label} was written by a newer agent-handoff-kit (its ${feature} tables have version ${version}; ` +
          `this release knows ${known}) and was left as it is. Upgrade agent-handoff-kit.`,
      );
    }
  }
  return new Map(rows.map(({ feature, version }) => [feature, version]));
}
