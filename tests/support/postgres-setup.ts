// Vitest's global set-up. It only reserves a folder: the first test that needs PostgreSQL starts it there.
import { Cluster, clusterFolder, postgresAbsence } from "./postgres-cluster.ts";

export default function setup(project) {
  if (postgresAbsence && process.env.AGENT_HANDOFF_REQUIRE_POSTGRES) {
    throw new Error(`AGENT_HANDOFF_REQUIRE_POSTGRES is set, but ${postgresAbsence}.`);
  }
  if (postgresAbsence) {
    console.warn(`The PostgreSQL tests are skipped: ${postgresAbsence}.`);
    return undefined;
  }
  const folder = clusterFolder();
  project.provide("postgresFolder", folder);
  return () => new Cluster(folder).remove();
}
