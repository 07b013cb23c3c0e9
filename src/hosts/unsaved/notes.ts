// The accounts that hooks save in .handoff/local/. They outlast a transcript, and know what a quick read skips.
import { join } from "node:path";
import { localFolder, type Project } from "../../kit/state/find.ts";
import { listFolder, modifiedAt, writeFileAtomic } from "../../system/files.ts";
import { readFields } from "../fields.ts";
import { KEPT_MS, removeOldFiles, safeName } from "../locations.ts";
import type { ConversationEnd } from "../transcripts/progress.ts";
import type { ReadContext } from "../transcripts/types.ts";

const NOTES_FOLDER = ".handoff/local/sessions";
const VERSION = 1;
const OWN_FILE = /^[a-z]+-[\w-]+\.json$/;

export interface Account {
  host: string;
  id: string;
  /** The time of its last event. */
  endedAt: number;
  /** A reply's text is left out. */
  ending: ConversationEnd;
  goal: string;
  /** The user's other turns, oldest first. */
  requests: string[];
  todos: string[];
  files: string[];
  /** Its last failing command, and those that never returned. */
  problems: string[];
  /** Part of the transcript was not read. */
  hasGap: boolean;
  /** The summary of the last compaction, where the host gave it to a hook. */
  summary?: string | undefined;
  /** A task was started after it, with Last Updated `startedAs`, and holds none of its work since `since`. */
  passedOver?: { since: number; startedAs: string } | undefined;
}

/** Where to look for unsaved work, and from when. `cwd` is the project's root. */
export interface Search extends ReadContext {
  /** The time of the last checkpoint. */
  since: number;
  /** The time of the newest evidence. Whoever ran that check saved the work of the turns that had finished. */
  verifiedAt?: number | undefined;
  hasTask: boolean;
  /** By their paths from the repository's root, if git has been asked already. */
  uncommitted?: string[] | undefined;
  /** Git is not asked, since it can take seconds. */
  isHurried?: boolean;
}

/** Without reading a task: any write to one, or to an archive, counts as a checkpoint. */
export function searchIn({ root, tasks, archives }: Project, env: NodeJS.ProcessEnv): Search {
  const saves = [...tasks, ...archives].map(({ files }) => modifiedAt(files.state));
  // With no checkpoint to go by, older work is no longer what "resume" means.
  const since = Math.max(Date.now() - KEPT_MS, ...saves);
  return { cwd: root, since, hasTask: tasks.length > 0, env, remark: () => {}, quick: { depth: "sample" } };
}

function notePath(root: string, { host, id }: Pick<Account, "host" | "id">): string {
  return join(root, NOTES_FOLDER, `${host}-${safeName(id)}.json`);
}

export function saveNote(root: string, note: Account): void {
  localFolder(root);
  removeOldFiles(join(root, NOTES_FOLDER), OWN_FILE);
  writeFileAtomic(notePath(root, note), `${JSON.stringify({ version: VERSION, ...note }, null, 2)}\n`, 0o600);
}

export function readNote(root: string, session: Pick<Account, "host" | "id">): Account | undefined {
  return noteIn(notePath(root, session));
}

/** Those that were saved after that time, the latest ending first. */
export function notesSince(root: string, time: number): Account[] {
  const folder = join(root, NOTES_FOLDER);
  return listFolder(folder)
    .flatMap(
      (name) => (OWN_FILE.test(name) && modifiedAt(join(folder, name)) > time && noteIn(join(folder, name))) || [],
    )
    .sort((a, b) => b.endedAt - a.endedAt);
}

/** Undefined if there is none that this version can read. The transcript then has to do alone. */
function noteIn(path: string): Account | undefined {
  const { version, constraints, ...note } = readFields(path);
  const isWhole = note.ending && [note.requests, note.todos, note.files, note.problems].every(Array.isArray);
  if (version !== VERSION || !isWhole) return undefined;
  // 0.2.0 kept the turns that sounded like constraints apart.
  return { ...note, requests: [constraints ?? [], note.requests].flat() } as Account;
}

/** How a session ended, given how its transcript does. A host may tell an error only to the hook. */
export function endingWith(note: Account | undefined, ending: ConversationEnd, endedAt: number): ConversationEnd {
  return note?.ending.kind === "error" && ending.kind === "unfinished" && note.endedAt >= endedAt
    ? note.ending
    : ending;
}

/** Adds what only the note knows, such as the part that was not read. */
export function withNote(account: Account, note: Account | undefined): Account {
  if (!note) return account;
  const { summary, passedOver } = note;
  const merged = { ...account, summary, passedOver, ending: endingWith(note, account.ending, account.endedAt) };
  if (!account.hasGap) return merged;
  return {
    ...merged,
    goal: note.goal || account.goal,
    requests: [...new Set([...note.requests, ...account.requests])],
    todos: account.todos.length > 0 ? account.todos : note.todos,
  };
}
