// A task's view with the entries behind each item, as `status` and the page give it. No command of the task's is run.
import { type Assessment, assessTask } from "../../kit/check/assess.ts";
import { type ItemView, progressOf, type TaskView, viewTask } from "../../kit/check/task-view.ts";
import { citedEvidence } from "../../kit/evidence/support.ts";
import type { Evidence } from "../../kit/state/evidence-log.ts";
import type { Task } from "../../kit/state/find.ts";
import { fieldSource } from "../../kit/state/log-fields.ts";
import type { Item } from "../../kit/state/model.ts";
import { taskLabel } from "../../kit/state/select.ts";
import { messageOf } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";

const MOST_ITEMS = 500;

export type EntryView = ReturnType<typeof viewEntry>;

export interface TaskDetail extends TaskView {
  /** The first few hundred. `progress` counts them all. */
  items: (ItemView & { entries: EntryView[] })[];
}

/** One unreadable task must not hide the others, nor the questions and jobs. */
export async function detailTask(task: Task): Promise<{ detail: TaskDetail; assessment?: Assessment }> {
  try {
    const assessment = await assessTask(task);
    const view = viewTask(assessment);
    const items = view.items
      .slice(0, MOST_ITEMS)
      .map((item, index) => ({ ...item, entries: entriesOf(assessment.state.items[index] as Item, assessment) }));
    return { detail: { ...view, items }, assessment };
  } catch (error) {
    const problems = [{ rule: "unreadable", problem: redactSecrets(messageOf(error)), command: "check-state" }];
    const empty = { goal: null, nextStep: null, progress: progressOf([]), items: [], blockers: [] };
    return { detail: { name: taskLabel(task), summary: "It cannot be read", problems, ...empty } };
  }
}

function entriesOf(item: Item, { state, supports }: Assessment): EntryView[] {
  const support = supports.find((candidate) => candidate.item === item);
  // A later pass of the same command is what keeps an item fresh, so that is the run to show.
  const current = (cited: Evidence): Evidence => support?.passes.find((pass) => pass.cited === cited)?.best ?? cited;
  const cited = (support?.relied ?? citedEvidence(state.evidence, item)).map(current);
  const failure = state.evidence.latestFailure(item.claim);
  return [...cited.filter(({ id }) => id !== failure?.id), ...(failure ? [failure] : [])].map(viewEntry);
}

function viewEntry({ id, kind, outcome, time, action, command, result, attestedBy, fields }: Evidence) {
  const safe = (text: string | undefined): string | undefined => text && redactSecrets(text);
  return {
    id,
    kind,
    outcome,
    action: redactSecrets(command ?? action),
    result: redactSecrets(result),
    time: safe(time),
    attestedBy: safe(attestedBy),
    output: safe(outputOf(fields)),
  };
}

/** The end of the output, without its fence and indentation. */
function outputOf(fields: Evidence["fields"]): string | undefined {
  const source = fieldSource(fields, "output");
  const [, body, indent = ""] = /^\s*`{3,}.*\n([\s\S]*)\n( *)`{3,}\s*$/.exec(source ?? "") ?? [];
  return body?.replace(new RegExp(`^${indent}`, "gm"), "") ?? source;
}
