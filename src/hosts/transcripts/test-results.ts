// What a command's output says, for when its exit code says nothing.
import { firstError, namesFailingTest } from "../../proof/runners/first-error.ts";
import { findSummaries } from "../../proof/runners/summaries.ts";
import { isExitCodeHidden, mayRunTests } from "../../proof/runners/test-command.ts";
import { printable } from "../../system/text.ts";
import type { CommandEvent } from "./types.ts";

/** A runner's summary is at the end, and its first failure as a rule not far above. */
const READ_CHARACTERS = 64 * 1024;
/** For a summary that `tail` has cut, or that of a runner which we do not know. */
const FAILED_COUNT = /\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)\b|^(?:#|ℹ) fail [1-9]|^npm (?:ERR!|error) /m;

/** After `| tail`, `|| true` or `; echo`, the line's exit code is not the one that matters. */
export function withTrueOutcome(event: CommandEvent): CommandEvent {
  if (event.outcome === "running" || !isExitCodeHidden(event.command, event.outcome === "passed")) return event;
  const output = mayRunTests(event.command) ? printable(event.output.slice(-READ_CHARACTERS)) : "";
  const tallies = findSummaries([output], { cwd: ".", env: {} }).flatMap((all) => all.map(({ tally }) => tally));
  const hasPassed = tallies.some(({ passed }) => passed > 0);
  const hasFailed =
    tallies.some(({ failed }) => failed > 0) ||
    FAILED_COUNT.test(output.slice(-300)) ||
    (!hasPassed && output.split("\n").some(namesFailingTest));
  const outcome = hasFailed ? "failed" : hasPassed ? "passed" : "unknown";
  return { ...event, outcome, exitCode: undefined, isExitCodeHidden: true };
}

/** ": " and the first error, to follow a result. Empty if the command printed nothing. */
export function causeOfFailure({ output }: CommandEvent): string {
  const cause = firstError(output.slice(-READ_CHARACTERS).replace(/^Exit code \d+\n|<shellId: .*>\s*$/g, ""));
  return cause ? `: ${cause}` : "";
}
