// Which items a run takes, in what order, and what it keeps from the run before it.
import type { Assessment } from "../../kit/check/assess.ts";
import { checkOf } from "../../kit/evidence/plan.ts";
import { dropTest } from "../../kit/state/drops.ts";
import { projectAt, type Task } from "../../kit/state/find.ts";
import { describeItem, findItem } from "../../kit/state/find-item.ts";
import type { State } from "../../kit/state/load.ts";
import type { Item } from "../../kit/state/model.ts";
import { predecessorsOf } from "../../kit/state/order.ts";
import { taskLabel } from "../../kit/state/select.ts";
import { messageOf } from "../../system/errors.ts";
import { REDACTED } from "../../system/secrets/redact.ts";
import { canFail } from "../../system/shell-words.ts";
import { oneLine, shellQuote } from "../../system/text.ts";
import { isInFlight, type Run, type RunItem } from "./record.ts";

/** `chosen` are claims. Without them, every open item. `kept` are items of the last run, and `isResumed` says that it goes on. */
export function planItems(
  { state, beliefs }: Assessment,
  chosen?: string[],
  kept: RunItem[] = [],
  isResumed = false,
): RunItem[] {
  // What a run has let in makes the items before it stale. Each landing has checked those, and its end refreshes them.
  const isLanding = kept.some(({ state }) => state === "applying");
  const isDone = (item: Item): boolean => {
    const { isBelieved = false, standing } = beliefs.get(item) ?? {};
    return isBelieved || (isLanding && standing === "stale");
  };
  const planned = state.items.flatMap((item): RunItem[] => {
    const before = kept.find(({ claim }) => claim === item.claim);
    const isAsked = chosen?.includes(item.claim);
    const { number } = item;
    // Whatever was asked for now: its job is running, or its change is being checked.
    if (before && isInFlight(before)) return [{ ...before, number }];
    if (before?.state === "verified" && isResumed && item.marker === "verified") return [{ ...before, number }];
    const waitsForPerson = before?.state === "held" || (before?.state === "failed" && isResumed);
    if (waitsForPerson && before.jobId && !isDone(item)) return [{ ...before, number }];
    if (chosen && !isAsked) return [];
    if (isDone(item)) return isAsked ? [{ number, claim: item.claim, after: [], state: "verified" }] : [];
    const { earlier, failures, hasConflicted } =
      before?.state === "pending" || before?.state === "limited" ? before : {};
    return [{ ...planItem(state, item, isDone), earlier, ...(isResumed && { failures, hasConflicted }) }];
  });
  for (const item of planned) skipIfUnreachable(state, item, planned);
  return planned;
}

function planItem(state: State, item: Item, isDone: (item: Item) => boolean): RunItem {
  const { number, claim, marker } = item;
  const check = checkOf(state, item)?.command;
  const planned: RunItem = { number, claim, check, after: [], state: "pending", isWritten: marker !== "pending" };
  const skip = (reason: string, command?: string): RunItem => ({
    ...planned,
    state: "skipped",
    reason,
    command: command && commandFor(state.task, command),
  });
  if (marker === "assumption")
    return skip("It is an assumption, for a person to settle.", `attest ${number} --note TEXT`);
  if (marker === "other") return skip("Its marker is unknown. `check-state` says more.");
  if (!check) return skip("It has no check.", `verify ${number} -- COMMAND`);
  if (!canFail(check)) return skip("Its check cannot fail.", `verify ${number} --why TEXT -- COMMAND`);
  if (check.includes(REDACTED)) return skip("Its check held a secret, which was not stored.");
  try {
    // Its job finds it again by its words.
    findItem(state, claim);
    const others = predecessorsOf(item).filter((words) => !isGivenUp(state, words));
    const open = others.map((words) => findItem(state, words)).filter((other) => !isDone(other));
    return { ...planned, after: open.map((other) => other.claim) };
  } catch (error) {
    return skip(oneLine(messageOf(error), 200));
  }
}

/** An item may be named by its number, or by a few of its words. A dropped one's words may be a few of another's. */
function isGivenUp({ items, decisions }: State, words: string): boolean {
  if (/^\d+$/.test(words) || items.some(({ claim }) => claim === words)) return false;
  if (decisions.some(({ isLive, dropped }) => isLive && dropped?.startsWith(words))) return true;
  return !items.some(({ claim }) => claim.toLowerCase().includes(words.toLowerCase())) && dropTest(decisions)(words);
}

function skipIfUnreachable(state: State, item: RunItem, planned: RunItem[]): void {
  if (item.state !== "pending") return;
  const ahead = new Set(item.after);
  for (const claim of ahead)
    for (const next of planned.find((one) => one.claim === claim)?.after ?? []) ahead.add(next);
  const absent = item.after.find((claim) => !planned.some((one) => one.claim === claim));
  const reason = ahead.has(item.claim)
    ? "It waits for itself, through its After: lines."
    : absent && `It waits for item ${describeItem(findItem(state, absent))}, which is not in this run.`;
  if (reason) Object.assign(item, { state: "skipped", reason });
}

/** Names the task only where the command would otherwise be refused. */
export function commandFor(task: Task, words: string): string {
  const flag = projectAt(task.root, undefined).tasks.length > 1 ? ` --task ${shellQuote(taskLabel(task))}` : "";
  return `agent-handoff ${words.replace(/(?= -- )|$/, flag)}`;
}

export function retryCommand(task: Task, { agents, pool }: Run["settings"], number?: number): string {
  const words = ["run", number, "--agent", agents.join(","), pool && "--pool"];
  return commandFor(task, words.filter(Boolean).join(" "));
}

/** The change to an item that waits for one which cannot go on. */
export function skipBehindStuck({ after }: RunItem, items: RunItem[]): Partial<RunItem> | undefined {
  const stuck = items.find(({ claim, state }) => after.includes(claim) && /held|failed|skipped/.test(state));
  return stuck && { state: "skipped", reason: `It waits for item ${stuck.number}.`, command: undefined };
}

/** The state files have the last word: a person may have settled an item since, or a later change may have undone it. */
export function reconcile(items: RunItem[], { state, beliefs, findings }: Assessment): RunItem[] {
  return items.flatMap((planned): RunItem[] => {
    const item = state.items.find(({ claim }) => claim === planned.claim);
    if (!item) return planned.state === "verified" ? [planned] : [];
    const { number } = item;
    const belief = beliefs.get(item);
    if (belief?.isBelieved) {
      const reason = planned.state === "verified" ? planned.reason : undefined;
      return [{ ...planned, number, state: "verified", grade: belief.grade ?? undefined, reason, command: undefined }];
    }
    if (planned.state !== "verified") return [{ ...planned, number }];
    const finding = findings.find((found) => found.item === item && found.severity !== "note");
    const reason = `Its change is in the tree, but it is not verified there. ${finding?.problem ?? ""}`.trim();
    const command = finding?.command ?? commandFor(state.task, `verify ${number}`);
    return [{ ...planned, number, state: "failed", grade: undefined, reason, command }];
  });
}
