import { recentSessions } from "../transcripts/find-sessions.ts";
import { openTranscript } from "../transcripts/open-transcript.ts";
import type { ReadContext, Session } from "../transcripts/types.ts";
import { Activity } from "./activity.ts";

const MOST_PREDECESSORS = 4;

/**
 * What a session did in the project whose root is `context.cwd`. One that was only told to resume is read after the
 * sessions that it took over from, since the user's words are there.
 */
export async function readActivity(session: Session, context: ReadContext): Promise<Activity> {
  const chain = [session];
  let activity = await readChain(chain, context);
  if (!activity.requests.isContinuation) return activity;
  for await (const earlier of recentSessions({ ...context, from: undefined }, 0)) {
    if (earlier.id === session.id || earlier.updatedAt > session.updatedAt) continue;
    chain.unshift(earlier);
    // Damage in a predecessor is no reason to refuse the session that was asked for.
    activity = await readChain(chain, context).catch(() => activity);
    const isRooted = !activity.requests.isContinuation && activity.requests.turns.length > 0;
    if (isRooted || chain.length > MOST_PREDECESSORS) break;
  }
  return activity;
}

export async function readChain(chain: Session[], context: ReadContext): Promise<Activity> {
  const activity = new Activity(context.cwd);
  const quick = context.quick && { ...context.quick, onGap: () => Object.assign(activity, { hasGap: true }) };
  for (const session of chain) {
    activity.begin(session.cwd);
    const events = await openTranscript(session, { ...context, quick }, activity.typedSecrets);
    for (const event of events) activity.add(event);
  }
  return activity;
}
