import { stripVTControlCharacters } from "node:util";
import { oneLine } from "../../system/text.ts";
import { parseJson } from "../fields.ts";
import { ADAPTERS } from "./adapters.ts";
import { LineSplitter } from "./lines.ts";
import { outageOf } from "./outage.ts";
import { RunState } from "./run-state.ts";
import type { HeadlessHost, OutputReader, ProcessEnd, TurnResult, Usage } from "./types.ts";
import { usageSince } from "./usage.ts";

const MAX_EVENT_LENGTH = 16_000_000;
const MAX_STDERR_LINE_LENGTH = 64_000;
const MAX_REASON_LENGTH = 1000;
const STACK_FRAME = /^\s+at /;

/** The exit code alone is not enough: pi exits 0 after an API error, and all do after every edit was refused. */
function failureOf(host: HeadlessHost, run: RunState, end: ProcessEnd, stderrTail: string): string | undefined {
  const lastWords = stderrTail.trim() && `: ${oneLine(stderrTail)}`;
  if (run.error) return oneLine(run.error, MAX_REASON_LENGTH);
  if (end.signal) return `${host} was stopped by ${end.signal}`;
  if (end.exitCode !== 0) return `${host} exited with code ${end.exitCode}${lastWords}`;
  if (run.firstRefusedEdit && !run.hasEdited) return `every edit was refused, starting with: ${run.firstRefusedEdit}`;
  if (!run.finished) return `${host} ended before it finished its turn${lastWords}`;
  return undefined;
}

/** After a resume, pass as `earlier` the sum of the session's earlier runs, to get the usage of this run alone. */
export function createOutputReader(host: HeadlessHost, { earlier }: { earlier?: Usage } = {}): OutputReader {
  const adapter = ADAPTERS[host];
  const run = new RunState(adapter.editTools);
  let stderrTail = "";
  const events = new LineSplitter(MAX_EVENT_LENGTH, (line) => {
    if (line.startsWith("{")) adapter.onEvent(parseJson(line), run);
  });
  const remarks = new LineSplitter(MAX_STDERR_LINE_LENGTH, (styled) => {
    const line = stripVTControlCharacters(styled);
    adapter.onStderrLine?.(line, run);
    if (!STACK_FRAME.test(line)) stderrTail = `${stderrTail} ${line.trim()}`.slice(-MAX_REASON_LENGTH);
  });

  return {
    stdout: (chunk) => events.write(chunk),
    stderr: (chunk) => remarks.write(chunk),
    get sessionId(): string | undefined {
      return run.sessionId || undefined;
    },
    get isFinished(): boolean {
      return run.finished;
    },
    finish(end): TurnResult {
      events.endLine();
      remarks.endLine();
      adapter.onEnd?.(end, run);
      const reason = failureOf(host, run, end, stderrTail);
      const outage = reason === undefined ? undefined : outageOf(run);
      const reported = run.usage && earlier && adapter.reportsRunningTotal ? usageSince(run.usage, earlier) : run.usage;
      const usage = reported ?? run.usageSoFar;
      const sessionId = run.sessionId || undefined;
      const { reply, refusals, unheard } = run;
      const [edited, commands] = [[...run.edited], [...run.commands]];
      return { ok: reason === undefined, reason, outage, reply, sessionId, usage, refusals, unheard, edited, commands };
    },
  };
}
