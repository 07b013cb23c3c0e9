// Turns what a session did into the words of the state files. Nothing here is ever verified.
import { listSome, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import type { Moment } from "../activity/moment.ts";
import { asksForChange } from "../activity/wording.ts";
import { describeResult } from "../transcripts/progress.ts";

const MOST_FILES = 12;
const MOST_WISHES = 5;
const LONGEST_GOAL = 600;
const EARLIER = "The step noted before was: ";
const CHECK_ITEMS = "Check the recovered items against `git diff`, then verify them.";

export interface RecoveredItem {
  marker: "pending" | "completed" | "assumption";
  text: string;
  /** A test command that the session ran. */
  verify?: string | undefined;
}

/**
 * The agent's own to-dos, or without any, one item for all its edits. `unexplained` are uncommitted files that no
 * recorded edit touched: a command's work, or someone else's.
 */
export function itemsOf(activity: Activity, isNew: (fact: Moment) => boolean, unexplained: string[]): RecoveredItem[] {
  const { todoList, files, requests, lastTest, progress } = activity;
  const verify = lastTest?.command;
  const purpose = `"${oneLine(requests.goal, 100)}"`;
  const todos = todoList.todos.filter((todo) => todo.state === "open" || isNew(todo));
  const items = todos.map(
    ({ text, state }): RecoveredItem => ({ marker: state === "done" ? "completed" : "pending", text, verify }),
  );
  const edited = files.values.filter(isNew).map(({ path }) => path);
  if (items.length === 0 && edited.length > 0) {
    const edits = `Edits to ${listSome(edited, MOST_FILES)}`;
    items.push(
      verify
        ? { marker: "completed", text: `${edits} for ${purpose}`, verify }
        : { marker: "assumption", text: `${edits} do what was asked in ${purpose}; no test was run` },
    );
  }
  if (unexplained.length > 0 && todos.length === 0) {
    const text = `Uncommitted changes to ${listSome(unexplained, MOST_FILES)} belong to this task; no recorded edit made them`;
    items.push({ marker: "assumption", text, verify });
  }
  for (const command of progress.inFlight) {
    items.push({ marker: "assumption", text: `${quoted(command)} did no harm; it was running when the session ended` });
  }
  return items.length > 0 ? items : [{ marker: "assumption", text: `Nothing was changed yet for ${purpose}` }];
}

/** A long request is kept whole under Request, so its start is enough here. */
export function goalOf({ requests: { goal } }: Activity): string {
  // In quotes, a request such as "..." or "[see picture]" is not taken for a placeholder.
  return `Do what the user asked: "${oneLine(goal, goal.length > LONGEST_GOAL ? 200 : LONGEST_GOAL)}"`;
}

/** The user's newest turns after the request. No list of words knows every way to put a constraint. */
export function wishesOf({ requests }: Activity, isNew: (fact: Moment) => boolean): string[] {
  const turns = requests.all.values;
  return turns
    .slice(turns.findIndex(({ text }) => text === requests.goal) + 1)
    .filter((turn) => isNew(turn) && !turn.isOnlyConstraint)
    .slice(-MOST_WISHES)
    .map(({ text }) => oneLine(text, 400));
}

/** `earlier` is the next step of the last checkpoint. */
export function nextStepOf({ progress, lastTest, todoList, requests }: Activity, earlier: string | undefined): string {
  const [inFlight] = progress.inFlight;
  const todo = todoList.todos.find(({ state }) => state === "open");
  // A turn that asks for no change is a remark on the work, and not what is left to finish.
  const request =
    requests.all.values.findLast(({ text, isOnlyConstraint }) => !isOnlyConstraint && asksForChange(text))?.text ??
    requests.goal;
  // Of a step that `recover` wrote, only what it carried over is still worth keeping.
  const kept = earlier?.includes("Check the recovered items") ? earlier.split(EARLIER)[1] : earlier;
  const steps = [
    inFlight && `Find out what ${quoted(inFlight)} did, since it never returned.`,
    lastTest?.event.outcome === "failed" &&
      `Run ${quoted(lastTest.command)} and fix what fails: its last run ${describeResult(lastTest.event)}.`,
    todo && `Go on with "${oneLine(todo.text, 200)}".`,
    progress.ending.kind !== "replied" && `Finish the request that was cut off: "${oneLine(request, 200)}".`,
    CHECK_ITEMS,
    kept && `${EARLIER}${oneLine(kept, 300)}`,
  ];
  return steps.filter(Boolean).join(" ");
}

function quoted(command: string): string {
  return `\`${oneLine(command, 200).replaceAll("`", "'")}\``;
}
