// Results from outside: reported through the API, or read from the pull request. Each is about one commit.
import type { Sql } from "../store/sql.ts";
import type { CheckRun } from "./model.ts";

export async function saveCheckRun(sql: Sql, id: string, commit: string, run: CheckRun): Promise<void> {
  await sql.query(
    `INSERT INTO change_set_check_runs (change_set_id, head_commit, name, status, output) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (change_set_id, head_commit, name) DO UPDATE SET status = excluded.status, output = excluded.output`,
    [id, commit, run.name, run.status, run.output],
  );
}

export function checkRunsOf(sql: Sql, id: string, commit: string): Promise<CheckRun[]> {
  return sql.query<CheckRun>(
    "SELECT name, status, output FROM change_set_check_runs WHERE change_set_id = $1 AND head_commit = $2 ORDER BY name",
    [id, commit],
  );
}
