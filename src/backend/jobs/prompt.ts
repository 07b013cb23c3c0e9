import { renderContext } from "../bridge/render-context.ts";
import type { Criterion, CriterionResult, Job, JobSpec } from "./job.ts";

const MOST_LINES = 30;

/** Everything that the receiver is told, on any transport. The sender's words come first, unchanged. */
export function buildPrompt({ spec }: Pick<Job, "spec">): string {
  return [
    spec.prompt,
    spec.item && itemSection(spec.item.claim),
    spec.criteria.length > 0 && criteriaSection(spec.criteria),
    spec.context && renderContext(spec.context),
    ...(spec.instructions ?? []),
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** For an agent that goes on with a job whose session it does not have. */
export function earlierTurnsPrompt({ progress: { earlierTurns } }: Job): string[] {
  const heading = "## So far\n\nThis job has already begun, and its changes are in your folder. Go on from there.";
  return earlierTurns ? [heading, ...earlierTurns] : [];
}

export const GO_ON_PROMPT = "Your last turn was cut short by a limit or an outage. Go on where you stopped.";

/** What the sender's side will run in any case, the agent may run too. */
export function allowedCommands({ criteria, setUp, commands = [] }: JobSpec): string[] {
  return [...criteria.flatMap(({ command }) => command ?? []), ...(setUp ? [setUp.command] : []), ...commands];
}

export function repairPrompt(failures: CriterionResult[]): string {
  return [
    "The work is not done yet: these checks were run after your turn, and failed.",
    ...failures.map(
      ({ command, exitCode, output }) => `$ ${command}\n${output.trim()}\n(exit code ${exitCode ?? "none"})`,
    ),
    "Fix the cause and leave the checks as they are. They will be run again.",
  ].join("\n\n");
}

/** Undefined if the tests hold every line that was tried. */
export function untestedPrompt(checks: CriterionResult[]): string | undefined {
  const found = checks.flatMap(({ untested = [] }) =>
    untested.map(({ file, line, change }) => `- ${file}:${line}: ${change}`),
  );
  if (found.length === 0) return undefined;
  return [
    "Your checks pass, but they still pass when any one of these changed lines is made wrong:",
    [...new Set(found)].slice(0, MOST_LINES).join("\n"),
    "Add tests that would notice, or remove code that is not needed. If a line cannot be tested, say why and leave it.",
  ].join("\n\n");
}

function itemSection(claim: string): string {
  return [
    "## Your item",
    claim,
    "Work on this item only. The sender records the outcome, so leave TASK_STATE.md and EVIDENCE_LOG.md as they are.",
  ].join("\n\n");
}

function criteriaSection(criteria: Criterion[]): string {
  const lines = criteria.map(({ id, description, required, command, folder }) => {
    const check =
      command === undefined ? "" : `\n  Checked afterwards by running${folder ? `, in ${folder}` : ""}: ${command}`;
    return `- ${id} (${required ? "required" : "optional"}): ${description}${check}`;
  });
  return ["## Definition of Done", lines.join("\n"), "If you cannot meet one, say so plainly."].join("\n\n");
}
