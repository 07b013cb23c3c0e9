// The quickest look at how sessions ended. A project with no task pays for it at every start, so it stands alone.

import type { Project } from "../../kit/state/find.ts";
import { callerTest } from "../transcripts/callers.ts";
import { recentSessions } from "../transcripts/find-sessions.ts";
import { Progress } from "../transcripts/progress.ts";
import { storeOf } from "../transcripts/stores.ts";
import type { ReadContext, Session } from "../transcripts/types.ts";
import { notePaths, readNote } from "../unsaved/notes.ts";
import { searchIn } from "../unsaved/search.ts";
import { ownSession } from "./own-session.ts";
import { callersOf, type HookContext } from "./protocol.ts";
import { memoryFile, recall } from "./session-memory.ts";

const MOST_READ = 4;
/** A host goes on writing for a moment after a turn's last event. */
const SETTLE_MS = 2000;

/** False if the last session of the project surely finished its turn, or has been spoken of. */
export async function mayBeCutOff(context: HookContext, project: Project): Promise<boolean> {
  const { cwd, env } = context;
  const search = searchIn(project, env);
  const isNews = (id: string, at: number): boolean => (recall(memoryFile(id, env))?.announcedAt ?? -1) < at;
  const notes = notePaths(project.root).flatMap((path) => readNote(path) ?? []);
  if (
    notes.some(({ id, ending, endedAt }) => ending.kind !== "replied" && endedAt > search.since && isNews(id, endedAt))
  )
    return true;
  const isCaller = callerTest(callersOf(context));
  let [latest, left] = [0, MOST_READ];
  for await (const session of recentSessions({ ...search, cwd }, search.since)) {
    if (isCaller(session)) continue;
    if (session.updatedAt <= latest || left-- === 0) break;
    const { isFinished, at } = await endingOf(session, env);
    if (at === undefined) continue;
    if (!isFinished) return isNews(session.id, at);
    latest = Math.max(latest, Math.min(at, session.updatedAt - SETTLE_MS));
  }
  return false;
}

export async function hasFinished(context: HookContext): Promise<boolean> {
  const session = await ownSession(context);
  return !session || (await endingOf(session, context.env)).isFinished;
}

/** `at` is undefined for a session in which nothing was said. */
async function endingOf(
  session: Session,
  env: NodeJS.ProcessEnv,
): Promise<{ isFinished: boolean; at?: number | undefined }> {
  const context: ReadContext = { env, remark: () => {}, quick: { depth: "ending" } };
  const progress = new Progress();
  let at: number | undefined;
  // No text leaves here, so none needs redacting.
  for (const event of (await storeOf(session.host).open(session, context))()) {
    progress.add(event);
    if (event.kind !== "note") at = Math.max(event.at ?? 0, at ?? 0);
  }
  return { isFinished: at === undefined || progress.ending.kind === "replied", at };
}
