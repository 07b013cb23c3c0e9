import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { displayId, whereReference } from "../agents/display-id.ts";
import type { Sql, SqlValue } from "../store/sql.ts";
import { TASK_PREFIX } from "../team-tasks/team-task.ts";
import type { Carried, HandoffRecord } from "./record.ts";

const PREFIX = "HO";

type Derived = "display_id" | "task" | keyof ReturnType<typeof unpack>;
type HandoffRow = Omit<HandoffRecord, Derived> & { number: number; task_number: number; carried: string };

/** Newest first. `condition` is SQL of ours on the alias `h`. */
export async function selectHandoffs(sql: Sql, condition: string, values: SqlValue[] = []): Promise<HandoffRecord[]> {
  const rows = await sql.query<HandoffRow>(
    `SELECT h.*, t.number AS task_number, t.title AS task_title, s.name AS source,
            COALESCE(r.name, h.target_role) AS target
     FROM handoffs h JOIN team_tasks t ON t.id = h.task_id JOIN team_agents s ON s.id = h.source_agent_id
     LEFT JOIN team_agents r ON r.id = h.target_agent_id
     WHERE ${condition} ORDER BY h.number DESC`,
    values,
  );
  return rows.map(({ number, task_number, ...row }) => ({
    ...row,
    ...unpack(JSON.parse(row.carried)),
    display_id: displayId(PREFIX, number),
    task: displayId(TASK_PREFIX, task_number),
  }));
}

type Lists = "completed_work" | "remaining_work" | "blockers" | "risks" | "next_steps" | "changed_files";

function unpack(carried: Carried): Pick<HandoffRecord, "carried" | "head" | "branch" | Lists> {
  const { context, errors = [] } = carried.state ?? {};
  const steps = (isNext: boolean): string[] =>
    (context?.next_steps ?? [])
      .filter(({ state }) => (state === "next") === isNext)
      .map(({ description }) => description);
  return {
    carried,
    head: carried.head ?? null,
    branch: carried.branch ?? null,
    completed_work: context?.completed_tasks.map(({ title }) => title) ?? [],
    remaining_work: steps(false),
    blockers: context?.task?.blockers ?? [],
    risks: [...errors, ...(context?.task?.assumptions ?? []).map((claim) => `Assumed: ${claim}`)],
    next_steps: steps(true),
    changed_files: context?.modified_files.map(({ path }) => path) ?? [],
  };
}

/** By display id or ULID. */
export async function readHandoff(sql: Sql, reference: string): Promise<HandoffRecord> {
  const [handoff] = await selectHandoffs(sql, ...whereReference("h", PREFIX, reference));
  if (handoff) return handoff;
  throw new KitError(
    "not_found",
    `There is no handoff record "${oneLine(reference, 60)}". \`agent-handoff handoff list --all\` shows them.`,
  );
}
