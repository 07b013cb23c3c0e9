import { execFile } from "node:child_process";
import { programToStart } from "../../system/find-program.ts";

interface ToolResult {
  ok: boolean;
  stdout: string;
  /** What it printed there, or why it could not be started. */
  stderr: string;
}

/** Runs a multiplexer's own command line, with no shell between. */
export function runTool(
  program: string,
  args: string[],
  env: NodeJS.ProcessEnv,
  timeout = 30_000,
): Promise<ToolResult> {
  return new Promise((settle) => {
    execFile(programToStart(program, env), args, { env, timeout, windowsHide: true }, (error, stdout, stderr) => {
      // The error's own message would repeat the arguments, which may be a whole transcript.
      const cause = error?.killed ? "it did not answer in time" : `it ended with ${error?.code ?? error?.signal}`;
      settle({ ok: !error, stdout: stdout.trim(), stderr: stderr.trim() || (error ? cause : "") });
    });
  });
}
