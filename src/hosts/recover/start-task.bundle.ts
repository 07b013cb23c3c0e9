// `checkpoint` and `handoff` in a project with no task: the calling session says what the task is.
import type { Checkpoint } from "../../kit/edit/checkpoint.ts";
import { editTask } from "../../kit/edit/draft.ts";
import { initTask, rootForNewTask, type StartedTask } from "../../kit/edit/init.ts";
import { KitError } from "../../system/errors.ts";
import { changedAfter, filesInGit } from "../activity/changed-files.ts";
import { NEVER } from "../activity/moment.ts";
import { readActivity } from "../activity/read-activity.ts";
import { callingSession } from "../transcripts/calling-session.bundle.ts";
import { describeResult } from "../transcripts/progress.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";
import type { ReadContext } from "../transcripts/types.ts";
import { goalOf, quotesOf, workOf } from "./findings.ts";
import { writeFound } from "./write-recovery.ts";

export async function startFromSession(
  given: ReadContext,
  { goal: typed, next, by }: Checkpoint,
  task: string | undefined,
): Promise<StartedTask> {
  const context = { ...given, cwd: rootForNewTask(given.cwd) };
  const session = await callingSession(context);
  const activity = session && (await readActivity(session, context));
  if (!activity?.requests.turns.length) {
    if (typed !== undefined) return initTask({ cwd: given.cwd, goal: typed, next, by, task });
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
  return started;
}
