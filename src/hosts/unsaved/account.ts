// What a successor needs to know of a session, as plain data. Its texts come redacted from the transcript.
import { join } from "node:path";
import { oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { isAfter, type Moment } from "../activity/moment.ts";
import { describeResult, type Ending } from "../transcripts/progress.ts";
import { modifiedAt } from "../transcripts/store-files.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";

export interface Account {
  host: string;
  id: string;
  /** The time of its last event. */
  endedAt: number;
  /** A reply's text is left out. */
  ending: Ending;
  goal: string;
  /** The user's other turns since the checkpoint. */
  requests: string[];
  constraints: string[];
  todos: string[];
  files: string[];
  /** Its last failing command, and those that never returned. */
  problems: string[];
  /** Part of the transcript was not read. */
  hasGap: boolean;
}

/** A command writes its files a moment before its result is recorded, and one that was killed writes them after. */
const WRITE_LAG_MS = 2000;

export function accountOf(
  { host, id }: Pick<Account, "host" | "id">,
  activity: Activity,
  isNew: (fact: Moment) => boolean,
  files: string[],
): Account {
  const { progress, requests, todoList, ended } = activity;
  const { goal } = requests;
  const constraints = requests.constraints.values.map(({ text }) => text);
  const later = requests.all.values.filter(
    (request) => isNew(request) && !request.isOnlyConstraint && request.text !== goal,
  );
  return {
    host,
    id,
    endedAt: ended.at,
    ending: { ...progress.ending, text: progress.ending.kind === "error" ? oneLine(progress.ending.text, 160) : "" },
    goal,
    requests: later.map(({ text }) => text),
    constraints,
    todos: todoList.todos.filter(({ state }) => state === "open").map(({ text }) => text),
    files,
    problems: [
      ...lastFailure(activity, isNew),
      ...progress.inFlight.slice(-2).map((command) => `\`${oneLine(command, 150)}\` never returned`),
    ],
    hasGap: false,
  };
}

/** A test that is still red matters more than whatever failed after it. */
function lastFailure({ failures, lastTest }: Activity, isNew: (fact: Moment) => boolean): string[] {
  const open = failures.values.filter((run) => !run.passedLater && isNew(run));
  const redTest = lastTest?.event.outcome === "failed" || lastTest?.event.outcome === "unknown" ? lastTest : undefined;
  const last = open.at(-1);
  const runs = [
    ...(redTest && isNew(redTest) ? [redTest] : []),
    ...(last && last.event !== redTest?.event ? [last] : []),
  ];
  return runs.map(({ event }) => {
    const cause = causeOfFailure(event.output);
    return `\`${oneLine(event.command, 150)}\` (${describeResult(event)})${cause && `: ${cause}`}`;
  });
}

/** The uncommitted files that were last written while the session was at work after `from`, as by a command of its. */
export function writtenDuring(activity: Activity, root: string, uncommitted: string[], from: number): string[] {
  const isKilledInCommand = activity.progress.inFlight.length > 0;
  const until = isKilledInCommand ? Number.POSITIVE_INFINITY : activity.ended.at + WRITE_LAG_MS;
  const since = Math.max(from, activity.started.at);
  if (!isAfter(activity.acted, { at: since, step: 0 })) return [];
  return uncommitted.filter((file) => {
    const written = modifiedAt(join(root, file));
    return written > since && written < until;
  });
}
