import { type CommandRequest, type CommandResult, commandLine, runCommand, Tail } from "../system/run-command.ts";
import { withScratchFolder, withScratchFolderIfAny } from "../system/scratch-folder.ts";
import { redactorFor } from "../system/secrets/env-files.ts";
import { printable } from "../system/text.ts";
import { ANNOUNCEMENT, type Asking, askForNames, REPORTS_PREFIX } from "./runners/ask-for-names.ts";
import { readJunitFiles } from "./runners/junit.ts";
import { KeptOutput } from "./runners/kept-output.ts";
import { reportOn } from "./runners/report.ts";
import { byOutcome, type TestReport } from "./runners/runner.ts";

export interface Capture {
  result: CommandResult;
  tests: TestReport | undefined;
}

/** The shell's codes for a program that is missing or may not be started. */
export function couldNotRun({ exitCode }: Pick<CommandResult, "exitCode">): boolean {
  return exitCode === 126 || exitCode === 127;
}

/** A pipe or a wrapper may lose the exit code, so the runner's own report counts too. */
export function hasPassed({ result, tests }: Capture): boolean {
  return result.exitCode === 0 && !tests?.failed;
}

/** How an experiment is started, and where what it writes at a path ends up. */
export interface Elsewhere {
  wrap?: ((request: CommandRequest, reportsFolder: string) => CommandRequest) | undefined;
  writtenAt?: (path: string) => string;
}

/** Runs a check and reads its runners' reports. What it returns is redacted; the live output is not. */
export async function captureRun(given: CommandRequest, elsewhere?: Elsewhere): Promise<Capture> {
  // Under this variable, `node --test` reports to a parent runner and exits 0 without running anything.
  const { NODE_TEST_CONTEXT: _, ...env } = given.env;
  // npm's look for a newer npm would count as a server that the check asked, and its notice would end the output.
  const request = { ...given, env: { ...env, npm_config_update_notifier: "false" } };
  const runAsking = async (folder: string): Promise<Capture> => {
    const asking = askForNames(commandLine(request.command), request, folder, elsewhere !== undefined);
    const asked = { ...request, env: asking.env };
    const capture = await runAndRead(request, elsewhere?.wrap?.(asked, folder) ?? asked, asking, elsewhere);
    const { exitCode, ending, tail } = capture.result;
    if (elsewhere || exitCode === 0 || ending !== "exited" || !asking.isBlamedIn(tail)) return capture;
    request.onOutput?.(Buffer.from("Running it again, without asking the runner for its tests' names.\n"));
    return runAndRead(request, request);
  };
  return elsewhere
    ? withScratchFolder(REPORTS_PREFIX, runAsking)
    : withScratchFolderIfAny(REPORTS_PREFIX, (folder) => (folder ? runAsking(folder) : runAndRead(request, request)));
}

async function runAndRead(
  request: CommandRequest,
  started: CommandRequest,
  asking?: Asking,
  elsewhere?: Elsewhere,
): Promise<Capture> {
  const [output, shown] = [new KeptOutput(commandLine(request.command)), new Tail()];
  const show = (chunk: Buffer): void => {
    if (chunk.length === 0) return;
    shown.add(chunk);
    request.onOutput?.(chunk);
  };
  const startedAt = Date.now();
  const result = await runCommand({
    ...started,
    onOutput: (chunk) => {
      output.add(chunk);
      show(asking?.sift(chunk) ?? chunk);
    },
  });
  if (asking) show(asking.sift(undefined));
  const texts = output.texts().map((text) => (text.includes(REPORTS_PREFIX) ? text.replace(ANNOUNCEMENT, "") : text));
  const files = readJunitFiles(request.cwd, texts[0] ?? "", startedAt, elsewhere?.writtenAt);
  const tests = reportOn(texts, [...files, ...(asking?.reports() ?? [])], request);
  // With lines missing, a suite may be taken for a test.
  if (tests && !output.isWhole) delete tests.names;
  const redact = redactorFor(request.cwd, request.env);
  const names = tests?.names;
  if (names) tests.names = byOutcome((outcome) => names[outcome].map(redact));
  // Colour codes go first, or one in the middle of a secret would hide it.
  const plain = shown.text().split("\r").map(printable).join("\r");
  return { result: { ...result, outputBytes: shown.total, tail: redact(plain) }, tests };
}
