import { recentSessions } from "../transcripts/find-sessions.ts";
import { openTranscript } from "../transcripts/open-transcript.ts";
import type { ReadContext, Session } from "../transcripts/types.ts";
import { Activity } from "./activity.ts";

const MOST_PREDECESSORS = 4;

/**
 * What a session did in the project at `root`. One that was only told to resume is read after the sessions that it
 * took over from, since the request and its constraints are there.
 */
export async function readActivity(session: Session, root: string, context: ReadContext): Promise<Activity> {
  const chain = [session];
  let activity = await readOneSession(session, root, context);
  if (!activity.requests.isContinuation) return activity;
  for await (const earlier of recentSessions({ ...context, cwd: root }, 0)) {
    if (earlier.id === session.id || earlier.updatedAt > session.updatedAt) continue;
    chain.unshift(earlier);
    // Damage in a predecessor is no reason to refuse the session that was asked for.
    activity = await readChain(chain, root, context).catch(() => activity);
    const isRooted = !activity.requests.isContinuation && activity.requests.all.values.length > 0;
    if (isRooted || chain.length > MOST_PREDECESSORS) break;
  }
  return activity;
}

export function readOneSession(session: Session, root: string, context: ReadContext): Promise<Activity> {
  return readChain([session], root, context);
}

async function readChain(chain: Session[], root: string, context: ReadContext): Promise<Activity> {
  const activity = new Activity(root);
  for (const session of chain) {
    activity.cwd = session.cwd ?? root;
    for (const event of (await openTranscript(session, context))()) activity.add(event);
  }
  return activity;
}
