import { KitError } from "../../system/errors.ts";
import { insertRow, type Sql } from "../store/sql.ts";
import type { Dependency, TeamTask } from "./team-task.ts";

/** Under the team's lock, or two links that are each harmless could close a cycle together. */
export async function linkTeamTasks(sql: Sql, task: TeamTask, on: TeamTask, kind: Dependency["kind"]): Promise<void> {
  const cycle = await sql.query(
    `WITH RECURSIVE needed (id) AS (
       SELECT id FROM team_tasks WHERE id = $1
       UNION SELECT d.prerequisite_id FROM task_dependencies d JOIN needed ON d.task_id = needed.id
     ) SELECT id FROM needed WHERE id = $2`,
    [on.id, task.id],
  );
  if (cycle.length > 0) {
    const cause =
      task.id === on.id ? "a task cannot depend on itself" : `${on.display_id} already depends on ${task.display_id}`;
    throw new KitError("refused", `That would make a cycle: ${cause}. Nothing was changed.`);
  }
  const link = { task_id: task.id, prerequisite_id: on.id, kind };
  await insertRow(sql, "task_dependencies", link, "task_id, prerequisite_id");
}

export async function unlinkTeamTasks(sql: Sql, task: TeamTask, on: TeamTask): Promise<void> {
  const removed = await sql.query(
    "DELETE FROM task_dependencies WHERE task_id = $1 AND prerequisite_id = $2 RETURNING kind",
    [task.id, on.id],
  );
  if (removed.length > 0) return;
  throw new KitError(
    "not_found",
    `${task.display_id} does not depend on ${on.display_id}. See \`agent-handoff task show ${task.display_id}\`.`,
  );
}
