// What a command's output says, for when its exit code says nothing.
import type { Tally } from "../../proof/runners/runner.ts";
import { findSummaries } from "../../proof/runners/summaries.ts";
import { oneLine, printable } from "../../system/text.ts";
import { isExitCodeHidden, mayRunTests } from "./test-command.ts";
import type { CommandEvent } from "./types.ts";

/** A runner's summary is at the end, and its first failure as a rule not far above. */
const READ_CHARACTERS = 64 * 1024;
const FAILING_TEST = /^\s*(?:not ok\b(?!.*# (?:TODO|SKIP))|FAIL(?:ED)?\b|--- FAIL|[✖✗×] ).*/m;
/** For a summary that `tail` has cut, or that of a runner which we do not know. */
const FAILED_COUNT = /\b[1-9]\d* (?:tests? )?fail(?:ed|ing|ures?)\b|^(?:#|ℹ) fail [1-9]|^npm (?:ERR!|error) /m;
const ERROR_LINE =
  /^.{0,200}?(?:\b\w*(?:Error|Exception)\b|\b(?:error|fatal|panic(?:ked)?)\b|not found|No such file|错误|失败).*/m;

/** After `| tail`, `|| true` or `; echo`, the line's exit code is not the one that matters. */
export function withTrueOutcome(event: CommandEvent): CommandEvent {
  if (event.outcome === "running" || !isExitCodeHidden(event.command, event.outcome === "passed")) return event;
  const output = mayRunTests(event.command) ? printable(event.output.slice(-READ_CHARACTERS)) : "";
  const tallies = talliesIn(output);
  const hasPassed = tallies.some(({ passed }) => passed > 0);
  const hasFailed =
    tallies.some(({ failed }) => failed > 0) ||
    FAILED_COUNT.test(output.slice(-300)) ||
    (!hasPassed && FAILING_TEST.test(output));
  const outcome = hasFailed ? "failed" : hasPassed ? "passed" : "unknown";
  return { ...event, outcome, exitCode: undefined, isExitCodeHidden: true };
}

/** The failing tests by name and the first error, or else the last thing that it printed. */
export function causeOfFailure(output: string): string {
  const text = output.slice(-READ_CHARACTERS).replace(/^Exit code \d+\n/, "");
  const named = talliesIn(text).flatMap(({ names }) => names?.failed ?? []);
  const tests = named.length > 0 ? named.slice(0, 3).join("; ") : FAILING_TEST.exec(text)?.[0];
  const lines = [...new Set([tests, ERROR_LINE.exec(text)?.[0]])].flatMap((line) => (line ? oneLine(line, 200) : []));
  return lines.join(" · ") || oneLine(text.trimEnd().split("\n").slice(-3).join(" "), 200);
}

function talliesIn(output: string): Tally[] {
  if (!output) return [];
  return findSummaries([output], { cwd: ".", env: {} })
    .flat()
    .map(({ tally }) => tally);
}
