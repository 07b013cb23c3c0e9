// Turns what a session did into the words of the state files. Nothing here is ever verified.

import { listSome, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import type { IsNew } from "../activity/moment.ts";
import { toQuote } from "../activity/requests.ts";
import { asksForChange } from "../activity/wording.ts";
import { describeResult } from "../transcripts/progress.ts";

const MOST_FILES = 12;
const LONGEST_GOAL = 600;

export interface RecoveredItem {
  marker: "pending" | "completed" | "assumption";
  text: string;
  /** A test command that the session ran. */
  verify?: string | undefined;
  /** It stands for edits, so it may be new work though an item of the same words is verified. */
  isOfEdits?: boolean;
}

/** The agent's own to-dos, or without any, one item for all its edits. */
export function workOf(activity: Activity, isNew: IsNew, edited: string[]): RecoveredItem[] {
  const verify = activity.lastTest?.command;
  const todos = activity.todoList.todos.filter((todo) => todo.state === "open" || isNew(todo));
  if (todos.length > 0 || edited.length === 0)
    return todos.map(({ text, state }) => ({ marker: state === "done" ? "completed" : "pending", text, verify }));
  const text = `Edits to ${listSome(edited, MOST_FILES)} for "${oneLine(activity.requests.goal, 60)}"`;
  return [{ marker: "completed", text, verify, isOfEdits: true }];
}

/** `unexplained` are uncommitted files that no recorded edit touched: a command's work, or someone else's. */
export function itemsOf(activity: Activity, isNew: IsNew, changed: string[], unexplained: string[]): RecoveredItem[] {
  const { todoList, requests, lastTest, progress } = activity;
  const edited = changed.filter((path) => !unexplained.includes(path)).reverse();
  const items = workOf(activity, isNew, edited);
  const [edits] = todoList.todos.length === 0 && !lastTest ? items : [];
  if (edits) Object.assign(edits, { marker: "assumption", text: `${edits.text} do what was asked; no test was run` });
  if (unexplained.length > 0 && todoList.todos.length === 0) {
    const text = `Uncommitted changes to ${listSome(unexplained, MOST_FILES)} belong to this task; no recorded edit made them`;
    items.push({ marker: "assumption", text, verify: lastTest?.command });
  }
  for (const command of progress.inFlight) {
    items.push({ marker: "assumption", text: `${quoted(command)} did no harm; it was running when the session ended` });
  }
  const nothing = `Nothing was changed yet for "${oneLine(requests.goal, 100)}"`;
  return items.length > 0 ? items : [{ marker: "assumption", text: nothing }];
}

/** What is written of a session. */
export interface Found {
  /** Only if the task has none. */
  goal?: string | undefined;
  items: RecoveredItem[];
  nextStep?: string | undefined;
  /** In the user's and the agent's own words. */
  words?: string[];
  deadEnds?: string[];
}

/** A long request is kept whole under Request, so its start is enough here. */
export function goalOf({ requests: { goal } }: Activity): string {
  // In quotes, a request such as "..." or "[see picture]" is not taken for a placeholder.
  return `Do what the user asked: "${oneLine(goal, goal.length > LONGEST_GOAL ? 200 : LONGEST_GOAL)}"`;
}

/** The user's other turns that the brief is to hold, and what the agent tried in vain. */
export function quotesOf({ requests, deadEnds }: Activity, isNew: IsNew): Pick<Found, "words" | "deadEnds"> {
  return { words: toQuote(requests.others, 800), deadEnds: deadEnds.values.filter(isNew).map(({ text }) => text) };
}

/** `earlier` is the next step that someone last chose. It ends the new one. */
export function nextStepOf(activity: Activity, earlier: string | undefined): string {
  const { progress, standingTest: test, todoList, requests } = activity;
  const [inFlight] = progress.inFlight;
  const todo = todoList.todos.find(({ state }) => state === "open");
  // A turn that asks for no change is a remark on the work, and not what is left to finish.
  const request = requests.turns.findLast(({ text }) => asksForChange(text))?.text ?? requests.goal;
  const steps = [
    inFlight && `Find out what ${quoted(inFlight)} did, since it never returned.`,
    test?.event.outcome === "failed" &&
      `Run ${quoted(test.command)} and fix what fails: its last run ${describeResult(test.event)}.`,
    todo && `Go on with "${oneLine(todo.text, 200)}".`,
    progress.ending.kind !== "replied" &&
      `Finish the request that was cut off${request === requests.goal && !earlier ? "" : `: "${oneLine(request, 200)}"`}.`,
    "Check and verify the recovered items.",
    earlier && `The step noted before was: ${earlier}`,
  ];
  return steps.filter(Boolean).join(" ");
}

function quoted(command: string): string {
  return `\`${oneLine(command, 200).replaceAll("`", "'")}\``;
}
