import { type CommandRequest, type CommandResult, commandLine, runCommand } from "../system/run-command.ts";
import { withScratchFolderIfAny } from "../system/scratch-folder.ts";
import { redactorFor } from "../system/secrets/env-files.ts";
import { printable } from "../system/text.ts";
import { readJunitFile, readJunitFiles } from "./runners/junit.ts";
import { KeptOutput } from "./runners/kept-output.ts";
import { askPytestForReport, type PytestReport } from "./runners/pytest-report.ts";
import { reportOn } from "./runners/report.ts";
import { OUTCOMES, type TestReport } from "./runners/runner.ts";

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

/** Runs a check and reads its runners' reports. What it returns is redacted; the live output is not. */
export async function captureRun(given: CommandRequest): Promise<Capture> {
  // Under this variable, `node --test` reports to a parent runner and exits 0 without running anything.
  const { NODE_TEST_CONTEXT: _, ...env } = given.env;
  const request = { ...given, env };
  return withScratchFolderIfAny("agent-handoff-pytest-", async (folder) => {
    const pytest = folder === undefined ? undefined : askPytestForReport(commandLine(request.command), request, folder);
    const capture = await runAndRead(request, pytest);
    const { exitCode, ending, tail } = capture.result;
    const mayBeOurFault = exitCode !== 0 && ending === "exited" && pytest?.isBlamedIn(tail);
    if (!mayBeOurFault) return capture;
    request.onOutput?.(Buffer.from("Running it again, without asking pytest for a JUnit file.\n"));
    return runAndRead(request, undefined);
  });
}

async function runAndRead(request: CommandRequest, pytest: PytestReport | undefined): Promise<Capture> {
  const output = new KeptOutput(commandLine(request.command));
  const startedAt = Date.now();
  const result = await runCommand({
    ...request,
    env: pytest?.env ?? request.env,
    onOutput: (chunk) => {
      output.add(chunk);
      const isAnnounced = pytest && chunk.includes("generated xml file");
      request.onOutput?.(isAnnounced ? Buffer.from(pytest.hide(chunk.toString("latin1")), "latin1") : chunk);
    },
  });
  const hide = (text: string): string => pytest?.hide(text) ?? text;
  const texts = output.texts().map(hide);
  const files = readJunitFiles(request.cwd, texts[0] ?? "", startedAt);
  const tests = reportOn(texts, files.concat((pytest && readJunitFile(pytest.path)) ?? []), request);
  // With lines missing, a suite may be taken for a test.
  if (tests && !output.isWhole) delete tests.names;
  const redact = redactorFor(request.cwd, request.env);
  for (const outcome of OUTCOMES) {
    if (tests?.names) tests.names[outcome] = tests.names[outcome].map(redact);
  }
  // Colour codes go first, or one in the middle of a secret would hide it.
  const plain = hide(result.tail).split("\r").map(printable).join("\r");
  return { result: { ...result, tail: redact(plain) }, tests };
}
