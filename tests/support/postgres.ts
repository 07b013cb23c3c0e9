// Databases for tests, in one cluster that all test files share.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, inject, onTestFinished } from "vitest";
import { SCHEMAS } from "../../src/backend/assembly.ts";
import { randomId } from "../../src/backend/store/ids.ts";
import { openStore } from "../../src/backend/store/store.ts";
import { withLock } from "../../src/system/lock.ts";
import { Cluster, postgresAbsence } from "./postgres-cluster.ts";

/** Has the tables already, since copying them is quicker than creating them. */
const TEMPLATE = "migrated";

export const describeWithPostgres = describe.skipIf(postgresAbsence);

export async function sharedCluster() {
  const cluster = new Cluster(inject("postgresFolder"));
  const ready = join(cluster.folder, "ready");
  if (existsSync(ready)) return cluster;
  await withLock(join(cluster.folder, "lock"), async () => {
    if (existsSync(ready)) return;
    await cluster.create();
    await cluster.query(`CREATE DATABASE ${TEMPLATE}`);
    const env = { HOME: cluster.folder, AGENT_HANDOFF_DB: cluster.url(TEMPLATE) };
    const store = await openStore({ cwd: cluster.folder, env }, SCHEMAS);
    await store.close();
    writeFileSync(ready, "");
  });
  return cluster;
}

/** The URL of a database without records, which lasts for the current test. A blank one has no tables either. */
export async function newDatabase({ isBlank = false } = {}) {
  const cluster = await sharedCluster();
  const name = randomId("test_");
  await cluster.query(`CREATE DATABASE ${name} TEMPLATE ${isBlank ? "template0" : TEMPLATE}`);
  onTestFinished(() => cluster.query(`DROP DATABASE ${name} WITH (FORCE)`));
  return cluster.url(name);
}
