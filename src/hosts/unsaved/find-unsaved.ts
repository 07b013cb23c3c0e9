// Finds the work that the last session did after the last checkpoint.
import { messageOf } from "../../system/errors.ts";
import type { Activity } from "../activity/activity.ts";
import { isAfter, NEVER } from "../activity/moment.ts";
import { readActivity } from "../activity/read-activity.ts";
import { uncommittedFiles } from "../activity/uncommitted.ts";
import type { Caller } from "../transcripts/callers.ts";
import { callerTest } from "../transcripts/callers.ts";
import { recentSessions } from "../transcripts/find-sessions.ts";
import { type Presence, presenceOf } from "../transcripts/running.ts";
import { modifiedAt } from "../transcripts/store-files.ts";
import type { Session } from "../transcripts/types.ts";
import { accountOf, writtenDuring } from "./account.ts";
import { type Note, notePath, notePaths, readNote, withNote } from "./notes.ts";
import type { Search } from "./search.ts";

/** Sessions that only talked are passed over, up to this many. */
const MOST_READ = 6;

interface Reading {
  account: Note;
  /** It edited, saved or was cut off at work, so it is the session that a successor follows. */
  didWork: boolean;
  isUnsaved: boolean;
  hasUncommittedEdits: boolean;
  wasCompacted: boolean;
}

export interface Unsaved extends Reading {
  presence: Presence;
  /** False if the host keeps no transcript that we can read, so that the note is all there is. */
  hasTranscript: boolean;
}

interface Sessions {
  /** The last session of another agent, if it left something unsaved. */
  other?: Unsaved | undefined;
  own?: Session | undefined;
}

/** A brief matters more than this part of it, so a failure is only remarked on. */
export function findUnsaved(search: Search, callers: Caller[]): Promise<Sessions> {
  return lastSessions(search, callers).catch((error) => {
    search.remark(`The agents' sessions could not be read: ${messageOf(error)}`);
    return {};
  });
}

async function lastSessions(search: Search, callers: Caller[]): Promise<Sessions> {
  const isCaller = callerTest(callers);
  const seen = new Set(callers.map(({ session }) => session));
  let own: Session | undefined;
  let last: { session: Session; reading: Reading } | undefined;
  for await (const session of recentSessions({ ...search, cwd: search.root }, search.since)) {
    // Closing a session writes to its file, so the newest file need not hold the newest work.
    if (seen.size > MOST_READ + callers.length || (last && session.updatedAt <= last.reading.account.endedAt)) break;
    seen.add(session.id);
    if (isCaller(session)) {
      own ??= session;
      continue;
    }
    const reading = await readSession(session, search).catch((error) => {
      search.remark(`Session ${session.id} could not be read: ${messageOf(error)}`);
      return undefined;
    });
    if (reading?.didWork && reading.account.endedAt > (last?.reading.account.endedAt ?? -1))
      last = { session, reading };
  }
  const orphan = newestNote(search, Math.max(search.since, last?.reading.account.endedAt ?? 0), seen);
  if (orphan) {
    const facts = { didWork: true, isUnsaved: true, hasUncommittedEdits: true, wasCompacted: false };
    return { own, other: { account: orphan, ...facts, presence: "unknown", hasTranscript: false } };
  }
  if (!last?.reading.isUnsaved) return { own };
  return { own, other: { ...last.reading, presence: presenceOf(last.session, search.env), hasTranscript: true } };
}

/** Of a session whose transcript was not found. */
function newestNote({ root }: Search, after: number, seen: Set<string | undefined>): Note | undefined {
  return notePaths(root)
    .flatMap((path) => (modifiedAt(path) > after && readNote(path)) || [])
    .filter(({ id, endedAt, files }) => endedAt > after && files.length > 0 && !seen.has(id))
    .sort((a, b) => b.endedAt - a.endedAt)[0];
}

/** Quick unless `isWhole`: a long session is sampled, and its note fills in the rest. */
export async function readSession(session: Session, search: Search, isWhole = false): Promise<Reading> {
  const { root, hasTask, verifiedAt = 0 } = search;
  let hasGap = false;
  const onGap = (): void => {
    hasGap = true;
  };
  const activity = await readActivity(session, root, {
    ...search,
    quick: isWhole ? undefined : { depth: "sample", onGap },
  });
  // What was not read may have been anything.
  if (hasGap) activity.acted = activity.ended;
  const isCutOff = activity.progress.ending.kind !== "replied";
  // `verify` saves the work of a finished turn. Of one that was cut off, the rest of the request is still open.
  const saved = isCutOff ? activity.checkpointed : activity.recorded;
  const since = isCutOff ? search.since : Math.max(search.since, verifiedAt);
  const isNew = activity.newerThan(since, saved);
  const edited = activity.files.values.filter(isNew).map(({ path }) => path);
  const needsGit = hasTask ? isNew(activity.acted) : edited.length > 0 || isNew(activity.acted);
  const uncommitted = needsGit ? await uncommittedFiles(root, search.uncommitted) : undefined;
  const written = writtenDuring(activity, root, uncommitted ?? [], Math.max(since, saved.at));
  const files = [...new Set([...edited.reverse(), ...written])];
  const account = withNote(
    { ...accountOf(session, activity, isNew, files), hasGap },
    readNote(notePath(root, session)),
  );

  const hasUncommittedEdits = files.some((file) => uncommitted?.includes(file) ?? true);
  const hasNewTodos = activity.todoList.todos.some((todo) => todo.state === "open" && isNew(todo));
  const wasAtWork = isCutOff && (isNew(activity.acted) || hasNewTodos || hasNewWords(activity, isNew));
  const leftWork = hasTask
    ? files.length > 0 || (activity.lastTest?.event.outcome === "failed" && isNew(activity.lastTest))
    : hasUncommittedEdits;
  const hasEdited = activity.files.values.length > 0 || files.length > 0;
  const leftWords = hasEdited && (hasNewTodos || (hasTask && activity.requests.constraints.values.some(isNew)));
  const isUnsaved = wasAtWork || leftWork || leftWords;
  const didWork = isUnsaved || hasEdited || isAfter(activity.recorded, NEVER);
  return { account, didWork, isUnsaved, hasUncommittedEdits, wasCompacted: activity.wasCompacted };
}

/** A limit often strikes on the first answer to a new request, in a session that had been working. */
function hasNewWords({ requests, files, acted }: Activity, isNew: (fact: Activity["acted"]) => boolean): boolean {
  return (files.values.length > 0 || acted !== NEVER) && requests.all.values.some(isNew);
}
