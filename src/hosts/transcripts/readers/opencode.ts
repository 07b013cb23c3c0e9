import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { KitError, messageOf } from "../../../system/errors.ts";
import { modifiedAt } from "../../../system/files.ts";
import { type Fields, fieldsOf, numberOf, stringOf, textAt } from "../../fields.ts";
import { userHome } from "../../locations.ts";
import { asSubAgent, callEvent, exited, isShellCall, returned, STILL_RUNNING } from "../calls.ts";
import { fullOutput } from "../store-files.ts";
import type { QuickRead, Session, SessionStore, TranscriptEvent } from "../types.ts";

/** The database also holds the user's logins, so only these two questions are ever put to it. */
export interface OpencodeData {
  sessions(): Fields[];
  /** With `quick`, only the latest, and before them the user's. */
  messages(sessionId: string, quick?: QuickRead): Iterable<{ info: Fields; parts: Iterable<Fields> }>;
  close(): void;
}

const SESSIONS_QUERY = "select id, parent_id, directory, revert, time_updated from session order by time_created";

export const opencodeStore: SessionStore = {
  traces(_root, env) {
    const path = databasePath(env);
    const updatedAt = Math.max(modifiedAt(path), modifiedAt(`${path}-wal`));
    return [{ updatedAt, sessions: () => sessionsWhere(env, (row) => !row.parent_id) }];
  },
  find: (id, env) => sessionsWhere(env, (row) => row.id === id),
  describe: () => undefined,
  async open({ id, path }, { env, quick }) {
    const data = await openData(path, env);
    return readSession(data, data.sessions(), id, quick);
  },
};

function databasePath(env: NodeJS.ProcessEnv): string {
  const folder = join(env.XDG_DATA_HOME || join(userHome(env), ".local/share"), "opencode");
  return resolve(folder, env.OPENCODE_DB || "opencode.db");
}

async function sessionsWhere(env: NodeJS.ProcessEnv, matches: (row: Fields) => boolean): Promise<Session[]> {
  const path = databasePath(env);
  if (!existsSync(path)) return [];
  let data: OpencodeData | undefined;
  try {
    data = await openData(path, env);
    return data.sessions().flatMap((row) => {
      const updatedAt = numberOf(row.time_updated) ?? 0;
      return matches(row)
        ? { host: "opencode", id: stringOf(row.id), path, cwd: stringOf(row.directory), updatedAt }
        : [];
    });
  } catch (error) {
    throw new KitError("unreadable", `Cannot read opencode's sessions in ${path}: ${messageOf(error)}`);
  } finally {
    data?.close();
  }
}

/** An installed skill folder has no SQLite driver before Node 22.13, and then opencode itself is asked. */
async function openData(path: string, env: NodeJS.ProcessEnv): Promise<OpencodeData> {
  try {
    const { openDatabase } = await import("./opencode-sqlite.bundle.ts");
    return await openDatabase(path, SESSIONS_QUERY);
  } catch (error) {
    const { openThroughCli } = await import("./opencode-cli.ts");
    const data = openThroughCli(SESSIONS_QUERY, env);
    if (data) return data;
    throw error;
  }
}

function* readSession(data: OpencodeData, rows: Fields[], id: string, quick?: QuickRead): Generator<TranscriptEvent> {
  const children = new Set(rows.filter((row) => row.parent_id === id).map((row) => stringOf(row.id)));
  const revert = stringOf(rows.find((row) => row.id === id)?.revert);
  for (const { info, parts } of data.messages(id, quick)) {
    const at = numberOf(fieldsOf(info.time).created);
    if (revert.includes(`"${info.id}"`)) yield { kind: "note", text: "The user has undone everything below.", at };
    for (const part of parts) {
      const child = textAt(part.state, "metadata.sessionId");
      if (children.delete(child)) yield* asSubAgent(child, readSession(data, rows, child, quick));
      const event = part.type === "tool" ? toolEvent(part, at) : textEvent(info, part, at);
      if (event) yield event;
    }
    const error = fieldsOf(info.error);
    if (error.name) yield { kind: "error", text: textAt(error, "data.message") || stringOf(error.name), at };
  }
  if (!quick) for (const child of children) yield* asSubAgent(child, readSession(data, rows, child, quick));
}

function textEvent(info: Fields, part: Fields, at: number | undefined): TranscriptEvent | undefined {
  if (part.type === "file") return { kind: "note", text: `The user attached ${stringOf(part.filename)}.`, at };
  const text = stringOf(part.type === "subtask" ? part.prompt : part.text);
  if (!text || part.type === "reasoning") return undefined;
  if (part.synthetic) return { kind: "note", text, at };
  if (info.role === "user") return { kind: "user", text, at };
  return { kind: info.summary === true ? "compaction" : "reply", text, at };
}

function toolEvent(part: Fields, at: number | undefined): TranscriptEvent {
  const state = fieldsOf(part.state);
  const metadata = fieldsOf(state.metadata);
  const call = {
    name: stringOf(part.tool),
    input: fieldsOf(state.input),
    at: numberOf(fieldsOf(state.time).end) ?? at,
  };
  if (state.status === "error") return callEvent(call, returned(true, stringOf(state.error)));
  if (state.status !== "completed") return callEvent(call, { ...STILL_RUNNING, output: stringOf(metadata.output) });
  const output = fullOutput(stringOf(state.output), stringOf(metadata.outputPath));
  return callEvent(call, isShellCall(call) ? exited(numberOf(metadata.exit), output) : returned(false, output));
}
