// Reads the store without its drivers, which migrate and wait for locks and servers: a brief must do neither.

import { followLinks, isInside } from "../../system/files.ts";
import { liveness } from "../../system/process-identity.ts";
import { findRepository } from "../../system/repository.ts";
import type { Place } from "../../system/shell.ts";
import { openSqlite } from "../../system/sqlite.ts";
import { oneLine, plural } from "../../system/text.ts";
import { displayId } from "../agents/display-id.ts";
import { claimedName } from "../agents/identity.ts";
import type { JobSpec } from "../jobs/job.ts";
import type { StoreLocation } from "../store/location.ts";
import { SCHEMA } from "../store/postgres-driver.ts";
import { loadPg } from "../store/postgres-package.ts";

const MOST_LISTED = 3;
const PATIENCE_MS = 500;

interface StoreReader {
  /** Lists the tables' names, as `name`. */
  tables: string;
  query<Row>(sql: string): Promise<Row[]>;
  close(): unknown;
}

export async function readNotices({ engine, address }: StoreLocation, { cwd, env }: Place): Promise<string[]> {
  const reader = await (engine === "sqlite" ? sqliteReader(address) : postgresReader(address));
  try {
    const tables = await reader.query<{ name: string }>(reader.tables);
    if (!tables.some(({ name }) => name === "questions")) return [];
    const here = followLinks(findRepository(cwd)?.root ?? cwd);
    return [
      ...(await handoffNotices(reader, claimedName(env))),
      ...(await questionNotices(reader)),
      ...(await jobNotices(reader, here)),
      ...(await reviewNotices(reader, here)),
    ];
  } finally {
    await reader.close();
  }
}

async function sqliteReader(path: string): Promise<StoreReader> {
  const database = await openSqlite(path);
  database.exec(`PRAGMA busy_timeout = ${PATIENCE_MS}`);
  return { tables: "SELECT name FROM sqlite_master", query: async (sql) => database.all(sql), close: database.close };
}

async function postgresReader(connectionString: string): Promise<StoreReader> {
  const { Client } = await loadPg();
  const client = new Client({ connectionString, connectionTimeoutMillis: PATIENCE_MS, query_timeout: PATIENCE_MS });
  await client.on("error", () => {}).connect();
  return {
    tables: `SELECT set_config('search_path', '${SCHEMA}', false), tablename AS name FROM pg_tables WHERE schemaname = '${SCHEMA}'`,
    query: async <Row>(sql: string) => (await client.query(sql)).rows as Row[],
    close: () => client.end(),
  };
}

/** For a caller who has no name, everyone's. */
async function handoffNotices(reader: StoreReader, caller: string | undefined): Promise<string[]> {
  const rows = await reader.query<{ number: number; target: string; about: string; id: string; name: string }>(
    `SELECT h.number, COALESCE(h.target_role, a.name) AS target, COALESCE(h.summary, t.title) AS about, a.id, a.name
     FROM handoffs h JOIN team_tasks t ON t.id = h.task_id
     LEFT JOIN team_agents a ON a.id = h.target_agent_id OR a.role = h.target_role
     WHERE h.status = 'open' ORDER BY h.number`,
  );
  const lines = rows
    .filter(({ id, name }) => caller === undefined || caller === name || caller.toUpperCase() === id)
    .map(({ number, target, about }) => {
      const id = displayId("HO", number);
      return `Handoff ${id} waits for ${target}: ${oneLine(about, 80)} (\`agent-handoff handoff show ${id}\`)`;
    });
  // A role's handoff record came once for each of its holders.
  return someOf([...new Set(lines)], "handoff", "handoff list");
}

async function questionNotices(reader: StoreReader): Promise<string[]> {
  const rows = await reader.query<{ id: string; status: string; asked: string }>(
    `SELECT q.id, q.status, q.asked FROM questions q LEFT JOIN jobs j ON j.id = q.job_id
     WHERE q.status = 'open' OR (q.reply IS NOT NULL AND q.follow_up IS NULL)
        OR (q.status = 'answered' AND j.wake_up IS NOT NULL AND j.holder IS NULL)
     ORDER BY q.seq`,
  );
  const lines = rows.map(({ id, status, asked }) =>
    status === "open"
      ? `Question ${id} waits for the user's \`agent-handoff answer\`: ${oneLine(JSON.parse(asked).summary, 80)}`
      : `The answer to ${id} is stored but not yet acted on. \`agent-handoff questions\` does that.`,
  );
  return someOf(lines, "question", "questions");
}

/** A store may serve many projects. A job that waits for an answer is listed by its question. */
async function jobNotices(reader: StoreReader, here: string): Promise<string[]> {
  const rows = await reader.query<{ id: string; status: string; spec: string; holder: string | null }>(
    "SELECT id, status, spec, holder FROM jobs WHERE status IN ('queued', 'running') AND waiting_on IS NULL ORDER BY seq",
  );
  const lines = rows.flatMap(({ id, status, spec, holder }) => {
    const { workingDirectory, item, prompt } = JSON.parse(spec) as JobSpec;
    const folder = followLinks(workingDirectory);
    if (!isInside(here, folder) && !isInside(folder, here)) return [];
    const work = oneLine(item?.claim ?? prompt, 60);
    if (holder && liveness(holder) === "dead")
      return `Job ${id} has lost its supervisor (\`agent-handoff job wait\` tells what became of it): ${work}`;
    return `Job ${id} is ${status} (\`agent-handoff job wait\`), so do not redo: ${work}`;
  });
  return someOf(lines, "job", "job list");
}

async function reviewNotices(reader: StoreReader, here: string): Promise<string[]> {
  type Row = Record<"id" | "repository" | "worktree_path" | "severity" | "body", string> & {
    file_path: string | null;
    line_number: number | null;
  };
  const rows = await reader.query<Row>(
    `SELECT s.id, s.repository, s.worktree_path, c.severity, c.body, c.file_path, c.line_number
     FROM change_set_comments c JOIN change_sets s ON s.id = c.change_set_id
     WHERE c.resolved = 0 AND s.status NOT IN ('merged', 'abandoned') ORDER BY c.seq`,
  );
  const open = rows.filter((row) => [row.repository, row.worktree_path].some((path) => followLinks(path) === here));
  const lines = open.map(({ id, severity, body, file_path, line_number }) => {
    const place = file_path ? `, ${file_path}${line_number ? `:${line_number}` : ""}` : "";
    return `Open review comment on ${id} (${severity}${place}): ${oneLine(body, 100)}`;
  });
  return someOf(lines, "review comment", `changeset review ${open.at(-1)?.id}`);
}

function someOf(lines: string[], noun: string, command: string): string[] {
  const more = lines.length - MOST_LISTED;
  if (more <= 1) return lines;
  return [...lines.slice(0, MOST_LISTED), `${plural(more, `more ${noun}`)}: \`agent-handoff ${command}\``];
}
