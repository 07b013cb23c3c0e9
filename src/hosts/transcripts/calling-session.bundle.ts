// The session of the agent whose shell runs this command.
import { findProject } from "../../kit/state/find.ts";
import { KitError } from "../../system/errors.ts";
import { secretsTypedIn } from "../../system/secrets/redact.ts";
import { callersIn, callerTest } from "./callers.ts";
import { recentSessions } from "./find-sessions.ts";
import { storeOf } from "./stores.ts";
import type { ReadContext, Session } from "./types.ts";

/** If one agent started another, the newest is the one that calls. A session may have started outside the project. */
export async function callingSession(context: ReadContext): Promise<Session | undefined> {
  const callers = callersIn(context.env);
  const isCaller = callerTest(callers);
  if (callers.length > 0) for await (const session of recentSessions(context, 0)) if (isCaller(session)) return session;
  const named = callers.find(({ session }) => session);
  return named?.session ? (await storeOf(named.host).find(named.session, context.env))[0] : undefined;
}

/**
 * The passwords that its user typed, in any turn. Every edit asks, so a reader gets no PATH on which to find its agent's
 * program. Only a task's start, which may take its goal from the chat, waits for that of the caller.
 */
export async function secretsOfChat(cwd: string, env: NodeJS.ProcessEnv): Promise<string[]> {
  const mayStart = env.OPENCODE && findProject(cwd).tasks.length === 0;
  const remarks: string[] = [];
  const context: ReadContext = {
    cwd,
    env: mayStart ? env : { ...env, PATH: "" },
    remark: (text) => remarks.push(text),
    quick: { depth: "requests" },
  };
  const session = await callingSession(context);
  if (!session && env.OPENCODE && remarks[0]) throw new KitError("unreadable", remarks[0]);
  const events = session ? [...(await storeOf(session.host).open(session, context))] : [];
  return events.flatMap((event) => (event.kind === "user" ? secretsTypedIn(event.text) : []));
}
