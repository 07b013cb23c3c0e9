// The accounts that hooks save in .handoff/local/. They outlast a transcript, and know what a quick read skips.
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { localFolder } from "../../kit/state/find.ts";
import { listFolder, writeFileAtomic } from "../../system/files.ts";
import { fieldsOf, numberOf, parseFields, stringOf } from "../fields.ts";
import { modifiedAt } from "../transcripts/store-files.ts";
import type { Account } from "./account.ts";
import { REMEMBERED_MS } from "./search.ts";

const NOTES_FOLDER = ".handoff/local/sessions";
const VERSION = 1;
const OWN_FILE = /^[a-z]+-[\w-]+\.json$/;

export interface Note extends Account {
  /** The summary of the last compaction, where the host gave it to a hook. */
  summary?: string | undefined;
}

export function notePath(root: string, { host, id }: Pick<Account, "host" | "id">): string {
  return join(root, NOTES_FOLDER, `${host}-${id.replace(/[^\w-]/g, "_").slice(0, 120)}.json`);
}

export function saveNote(root: string, note: Note): void {
  localFolder(root);
  for (const path of notePaths(root)) if (Date.now() - modifiedAt(path) > REMEMBERED_MS) rmSync(path, { force: true });
  writeFileAtomic(notePath(root, note), `${JSON.stringify({ version: VERSION, ...note }, null, 2)}\n`, 0o600);
}

export function notePaths(root: string): string[] {
  const folder = join(root, NOTES_FOLDER);
  return listFolder(folder).flatMap((name) => (OWN_FILE.test(name) ? join(folder, name) : []));
}

/** Undefined if there is none that this version can read. The transcript then has to do alone. */
export function readNote(path: string): Note | undefined {
  const data = modifiedAt(path) ? parseFields(readFileSync(path, "utf8")) : undefined;
  if (data?.version !== VERSION) return undefined;
  const texts = (name: string): string[] => (Array.isArray(data[name]) ? data[name].map(stringOf) : []);
  const { kind, text } = fieldsOf(data.ending);
  return {
    host: stringOf(data.host),
    id: stringOf(data.id),
    endedAt: numberOf(data.endedAt) ?? 0,
    ending: { kind: kind === "replied" || kind === "error" ? kind : "unfinished", text: stringOf(text) },
    goal: stringOf(data.goal),
    requests: texts("requests"),
    constraints: texts("constraints"),
    todos: texts("todos"),
    files: texts("files"),
    problems: texts("problems"),
    hasGap: data.hasGap === true,
    summary: stringOf(data.summary) || undefined,
  };
}

/** Adds what only the note knows: the part that was not read, and an error that the host left out of its transcript. */
export function withNote(account: Account, note: Note | undefined): Note {
  if (!note) return account;
  const isLastWord =
    note.ending.kind === "error" && account.ending.kind === "unfinished" && note.endedAt >= account.endedAt;
  const merged = { ...account, summary: note.summary, ending: isLastWord ? note.ending : account.ending };
  if (!account.hasGap) return merged;
  return {
    ...merged,
    goal: note.goal || account.goal,
    constraints: [...new Set([...note.constraints, ...account.constraints])],
    todos: account.todos.length > 0 ? account.todos : note.todos,
  };
}
