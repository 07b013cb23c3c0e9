import { type CommandRequest, type CommandResult, runCommand } from "../../system/run-command.ts";
import { printable } from "../../system/text.ts";
import { redactSecrets } from "../text/redact.ts";
import { type TestCount, TestCounter } from "./test-counts.ts";

/** Runs a check, counting its tests. The output in the result is redacted; the live output is not. */
export async function captureRun(
  request: CommandRequest,
): Promise<{ result: CommandResult; tests: TestCount | undefined }> {
  const counter = new TestCounter();
  // Under this variable, `node --test` reports to a parent runner and exits 0 without running anything.
  const { NODE_TEST_CONTEXT: _, ...env } = request.env;
  const result = await runCommand({
    ...request,
    env,
    onOutput: (chunk) => {
      counter.add(chunk);
      request.onOutput?.(chunk);
    },
  });
  // Colour codes go first, or one in the middle of a secret would hide it.
  const plain = result.tail.split("\r").map(printable).join("\r");
  return { result: { ...result, tail: redactSecrets(plain, request.env) }, tests: counter.finish() };
}
