// Results from outside: reported through the API, or read from the pull request. Each is about one commit.

import { insertRow, type Sql } from "../store/sql.ts";
import type { CheckRun } from "./model.ts";

export async function saveCheckRun(sql: Sql, id: string, commit: string, run: CheckRun): Promise<void> {
  const row = { change_set_id: id, head_commit: commit, ...run };
  await insertRow(sql, "change_set_check_runs", row, "change_set_id, head_commit, name");
}

export function checkRunsOf(sql: Sql, id: string, commit: string): Promise<CheckRun[]> {
  return sql.query<CheckRun>(
    "SELECT name, status, output FROM change_set_check_runs WHERE change_set_id = $1 AND head_commit = $2 ORDER BY name",
    [id, commit],
  );
}
