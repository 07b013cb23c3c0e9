// `checkpoint` and `handoff` in a project with no task: the calling session says what the task is.
import type { Checkpoint } from "../../kit/edit/checkpoint.ts";
import { editTask } from "../../kit/edit/draft.ts";
import { initTask, rootForNewTask, type StartedTask } from "../../kit/edit/init.ts";
import { KitError } from "../../system/errors.ts";
import { redactData } from "../../system/secrets/redact.ts";
import { changedAfter, filesInGit } from "../activity/changed-files.ts";
import { NEVER } from "../activity/moment.ts";
import { readActivity } from "../activity/read-activity.ts";
import { callersIn, callerTest } from "../transcripts/callers.ts";
import { recentSessions } from "../transcripts/find-sessions.ts";
import { cleanerFor } from "../transcripts/open-transcript.ts";
import { describeResult } from "../transcripts/progress.ts";
import { storeOf } from "../transcripts/stores.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";
import type { ReadContext, Session } from "../transcripts/types.ts";
import { goalOf, quotesOf, workOf } from "./findings.ts";
import { writeFound } from "./write-recovery.ts";

/** `changes` is the checkpoint to save, without the passwords that the user typed in the session. */
export async function startFromSession(
  given: ReadContext,
  first: Checkpoint,
  task: string | undefined,
): Promise<StartedTask & { changes: Checkpoint }> {
  const context = { ...given, cwd: rootForNewTask(given.cwd) };
  const session = await callingSession(context);
  const activity = session && (await readActivity(session, context));
  const clean = cleanerFor(context.cwd, given.env, activity?.typedSecrets ?? []);
  // A command has to run as it was typed.
  const changes: Checkpoint = { ...redactData(first, clean), check: first.check, setup: first.setup };
  const { goal: typed, next, by } = changes;
  if (!activity?.requests.turns.length) {
    if (typed !== undefined) return { ...(await initTask({ cwd: given.cwd, goal: typed, next, by, task })), changes };
    const cause = "This project has no task, and no request of a calling session was found to start one from.";
    throw new KitError("not_found", `${cause} Add --goal TEXT.`);
  }
  const { lastTest, standingTest: test } = activity;
  const goal = typed ?? goalOf(activity);
  const items = workOf(activity, () => true, changedAfter(activity, NEVER, await filesInGit(activity)));
  const found = { goal, items, ...quotesOf(activity, () => true) };
  const cause = test?.event.outcome === "failed" ? causeOfFailure(test.event) : "";
  const phase = test && `The session's last test run ${describeResult(test.event)}${cause}`;
  const started = await initTask({ cwd: given.cwd, goal, next, by, task, check: lastTest?.command });
  await editTask(started.task, (draft) => writeFound(draft, activity, found, { phase, by }));
  return { ...started, changes };
}

/** If one agent started another, the newest is the one that calls. A session may have started outside the project. */
async function callingSession(context: ReadContext): Promise<Session | undefined> {
  const callers = callersIn(context.env);
  const isCaller = callerTest(callers);
  if (callers.length > 0) for await (const session of recentSessions(context, 0)) if (isCaller(session)) return session;
  const named = callers.find(({ session }) => session);
  return named?.session ? (await storeOf(named.host).find(named.session, context.env))[0] : undefined;
}
