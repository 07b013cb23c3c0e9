import { firstFew } from "../../system/text.ts";
import type { HandoffContext } from "./handoff-context.ts";

const MOST_FILES = 100;

/** The context as a part of a prompt. */
export function renderContext(context: HandoffContext): string {
  const { task = {}, modified_files: files, workingContext } = context;
  const steps = context.next_steps.toSorted((a, b) => a.order - b.order);
  const changes = files.map(({ path, changeType, note }) => withDetail(`${changeType}: ${path}`, note));
  const sections: [string, (string | undefined)[] | undefined][] = [
    ["Goal", [task.goal]],
    ["The user asked", [task.request]],
    ["Scope", task.scope],
    ["Decisions to keep to", context.decisions.map((decision) => withDetail(decision.description, decision.rationale))],
    ["Do not", task.doNot],
    ["Tried, and did not work", task.deadEnds],
    ["Completed", context.completed_tasks.map(({ title, summary }) => withDetail(title, summary))],
    [
      "Still open",
      steps.map((step) => [withDetail(step.description, step.context), ...(step.notes ?? [])].join("\n- ")),
    ],
    ["Assumed, not confirmed", task.assumptions],
    ["Blockers", task.blockers],
    ["Notes", task.notes],
    ["Files changed so far", firstFew(changes, MOST_FILES)],
    ["Branch and commit", [[workingContext?.gitBranch, workingContext?.gitHeadSha].filter(Boolean).join(" at ")]],
  ];
  const parts = sections.flatMap(([title, entries = []]) => {
    const lines = entries.flatMap((entry) => (entry ? [`- ${entry.replaceAll("\n", "\n  ")}`] : []));
    return lines.length > 0 ? [`${title}:\n${lines.join("\n")}`] : [];
  });
  if (parts.length === 0) return "";
  return ["## Context from the sender", "This is background. Your job is what was asked above.", ...parts].join("\n\n");
}

function withDetail(text: string, detail: string | undefined): string {
  return detail ? `${text} (${detail})` : text;
}
