// Plain queries on the driver: no operations, no schemas to load, no migration and no write.
import { oneLine, plural } from "../../system/text.ts";
import { displayId } from "../agents/display-id.ts";
import { claimedName } from "../agents/identity.ts";
import type { StoreLocation } from "../store/location.ts";
import type { Sql } from "../store/sql.ts";
import { openSqliteDriver } from "../store/sqlite-driver.ts";

const MOST_LISTED = 3;

export async function readNotices(location: StoreLocation, env: NodeJS.ProcessEnv): Promise<string[]> {
  // A database across a network could hold up every session's start.
  if (location.engine !== "sqlite") {
    return ["For what waits in the shared store, run `agent-handoff handoff list` and `agent-handoff questions`."];
  }
  const driver = await openSqliteDriver(location.address);
  try {
    if (!(await driver.tableNames()).includes("questions")) return [];
    return [...(await handoffNotices(driver, claimedName(env))), ...(await questionNotices(driver))];
  } finally {
    await driver.close();
  }
}

async function handoffNotices(sql: Sql, name: string | undefined): Promise<string[]> {
  const isMine = `AND EXISTS (SELECT 1 FROM team_agents me WHERE (me.name = $1 OR me.id = $1)
                              AND (me.id = h.target_agent_id OR me.role = h.target_role))`;
  const rows = await sql.query<{ number: number; target: string; about: string }>(
    `SELECT h.number, COALESCE(r.name, h.target_role) AS target, COALESCE(h.summary, t.title) AS about
     FROM handoffs h JOIN team_tasks t ON t.id = h.task_id LEFT JOIN team_agents r ON r.id = h.target_agent_id
     WHERE h.status = 'open' ${name === undefined ? "" : isMine} ORDER BY h.number`,
    name === undefined ? [] : [name],
  );
  const lines = rows.map(({ number, target, about }) => {
    const id = displayId("HO", number);
    return `Handoff ${id} waits for ${target}: ${oneLine(about, 80)} (\`agent-handoff handoff show ${id}\`)`;
  });
  return someOf(lines, "handoff", "handoff list");
}

async function questionNotices(sql: Sql): Promise<string[]> {
  const rows = await sql.query<{ id: string; status: string; asked: string }>(
    `SELECT id, status, asked FROM questions
     WHERE status = 'open' OR (reply IS NOT NULL AND follow_up IS NULL)
        OR id IN (SELECT q.id FROM questions q JOIN jobs j ON j.id = q.job_id
                  WHERE q.status = 'answered' AND j.wake_up IS NOT NULL AND j.holder IS NULL)
     ORDER BY seq`,
  );
  const lines = rows.map(({ id, status, asked }) =>
    status === "open"
      ? `Question ${id} waits for the user, who runs \`agent-handoff answer ${id}\`: ${oneLine(JSON.parse(asked).summary, 80)}`
      : `The answer to ${id} is stored but not yet acted on. \`agent-handoff questions\` does that.`,
  );
  return someOf(lines, "question", "questions");
}

function someOf(lines: string[], noun: string, command: string): string[] {
  const more = lines.length - MOST_LISTED;
  if (more <= 1) return lines;
  return [...lines.slice(0, MOST_LISTED), `${plural(more, `more ${noun}`)}: \`agent-handoff ${command}\``];
}
