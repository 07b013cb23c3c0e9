import { oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { changedAfter, filesInGit } from "../activity/changed-files.ts";
import { type IsNew, laterOf } from "../activity/moment.ts";
import { readActivity } from "../activity/read-activity.ts";
import { asksForWords } from "../activity/wording.ts";
import { describeResult } from "../transcripts/progress.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";
import type { Session } from "../transcripts/types.ts";
import { type Account, readNote, type Search, withNote } from "./notes.ts";

export interface AccountReading {
  account: Account;
  activity: Activity;
  isUnsaved: boolean;
}

/** With `search.quick`, a long session is sampled, and its note fills in the rest. */
export async function readAccount(session: Session, search: Search): Promise<AccountReading> {
  const { hasTask, verifiedAt = 0 } = search;
  const activity = await readActivity(session, search);
  const { progress, requests, todoList, standingTest: test } = activity;
  const isCutOff = progress.ending.kind !== "replied";
  // `verify` saves the work of a finished turn. Of one that was cut off, the rest of the request is still open.
  const saved = isCutOff ? activity.checkpointed : activity.recorded;
  const since = isCutOff ? search.since : Math.max(search.since, verifiedAt);
  const isNew = activity.newerThan(since, saved);
  const hasActed = isNew(activity.hasGap ? activity.ended : activity.acted);
  const inGit = hasActed && !search.isHurried ? await filesInGit(activity, search.uncommitted) : [];
  const files = changedAfter(activity, laterOf({ at: since, step: Number.POSITIVE_INFINITY }, saved), inGit);
  const todos = todoList.todos.filter(({ state }) => state === "open");
  const account = {
    host: session.host,
    id: session.id,
    endedAt: activity.ended.at,
    ending: { ...progress.ending, text: progress.ending.kind === "error" ? oneLine(progress.ending.text, 160) : "" },
    goal: requests.goal,
    requests: requests.others,
    todos: todos.map(({ text }) => text),
    files,
    problems: problemsOf(activity, isNew),
    hasGap: activity.hasGap,
  };

  const hasEdited = activity.files.values.length > 0;
  const words = requests.turns.filter(isNew);
  // A limit often strikes on the first answer to a new request, in a session that had been working.
  const wasAtWork = hasActed || todos.some(isNew) || (words.length > 0 && (hasEdited || activity.acted.step > 0));
  const isRed = test?.event.outcome === "failed" && isNew(test);
  const hasNewWords = todos.some(isNew) || (hasTask && words.some(({ text }) => !asksForWords(text)));
  const isUnsaved = files.length > 0 || (isCutOff && wasAtWork) || (hasTask && isRed) || (hasEdited && hasNewWords);
  return { account: withNote(account, readNote(search.cwd, session)), activity, isUnsaved };
}

/** A test that is still red matters more than whatever failed after it. */
function problemsOf({ failures, standingTest: test, progress }: Activity, isNew: IsNew): string[] {
  const redTest = test && /failed|unknown/.test(test.event.outcome) && isNew(test) ? test : undefined;
  const last = failures.values.findLast((run) => !run.passedLater && isNew(run));
  return [
    ...[...new Set([redTest?.event, last?.event])].flatMap((event) =>
      event ? `\`${oneLine(event.command, 150)}\` (${describeResult(event)})${causeOfFailure(event)}` : [],
    ),
    ...progress.inFlight.slice(-2).map((command) => `\`${oneLine(command, 150)}\` never returned`),
  ];
}
