// What a command's output says, for when its exit code says nothing.
import { firstError, namesFailingTest } from "../../proof/runners/first-error.ts";
import { reportOn } from "../../proof/runners/report.ts";
import { isExitCodeHidden, isTestCommand, mayRunTests, testCommandIn } from "../../proof/runners/test-command.ts";
import { commandsOf } from "../../system/shell-words.ts";
import { printable } from "../../system/text.ts";
import type { CommandEvent } from "./types.ts";

/** A runner's summary is at the end, and its first failure as a rule not far above. */
const READ_CHARACTERS = 64 * 1024;
/** For a summary that `tail` has cut, or that of a runner which we do not know. */
const FAILED_COUNT = /\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)\b|^(?:#|ℹ) fail [1-9]|^npm (?:ERR!|error) /m;
/** Most green runs hold no such word, and are spared the runners' patterns. */
const MAY_HAVE_FAILED = /(?<!\b0 )(?:fail|error)(?!\w*:? +0\b)/i;

/**
 * After `| tail`, `|| true` or `; echo`, the line's exit code is not the one that matters. A script can lose it too, so
 * as in `verify`, a runner's report of a failure outweighs exit 0.
 */
export function withTrueOutcome(event: CommandEvent): CommandEvent {
  const { command } = event;
  const isHidden = event.outcome !== "running" && isExitCodeHidden(command, event.outcome === "passed");
  const end = event.output.slice(-READ_CHARACTERS);
  if (!isHidden && !(event.outcome === "passed" && MAY_HAVE_FAILED.test(end) && runsOneTest(command))) return event;
  const output = mayRunTests(command) ? printable(end) : "";
  const { passed = 0, failed = 0 } = reportOn([output], [], { cwd: ".", env: {} }) ?? {};
  if (!isHidden && failed === 0) return event;
  const hasFailed =
    failed > 0 || FAILED_COUNT.test(output.slice(-300)) || (passed === 0 && output.split("\n").some(namesFailingTest));
  const outcome = hasFailed ? "failed" : passed > 0 ? "passed" : "unknown";
  return { ...event, outcome, exitCode: undefined, isExitCodeHidden: true };
}

/** Of two runs in a line, the first may be meant to fail, as before a fix. */
function runsOneTest(line: string): boolean {
  return Boolean(testCommandIn(line)) && commandsOf(line).filter(({ text }) => isTestCommand(text)).length === 1;
}

/** ": " and the first error, to follow a result. Empty if the command printed nothing. */
export function causeOfFailure({ output }: CommandEvent): string {
  const cause = firstError(output.slice(-READ_CHARACTERS).replace(/^Exit code \d+\n|<shellId: .*>\s*$/g, ""));
  return cause ? `: ${cause}` : "";
}
