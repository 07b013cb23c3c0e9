import { scopeOfManifest } from "../../proof/tree/file-kinds.ts";
import { KitError } from "../../system/errors.ts";
import { type CommandRequest, runCommand } from "../../system/run-command.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { withoutSenderAccess } from "./agent-environment.ts";

const TIMEOUT_SECONDS = 1800;

/** After such a change, what the set-up installed may no longer do. */
export function changesDependencies(files: string[] = []): boolean {
  return files.some((path) => scopeOfManifest(path) !== undefined);
}

export async function runSetUp(command: string, place: Pick<CommandRequest, "cwd" | "env" | "signal">): Promise<void> {
  const env = withoutSenderAccess(place.env);
  const { exitCode, tail } = await runCommand({ ...place, command, env, timeoutSeconds: TIMEOUT_SECONDS });
  if (exitCode === 0) return;
  const message = `The set-up command \`${oneLine(command, 200)}\` failed with exit code ${exitCode}. ${oneLine(tail.slice(-500))}`;
  throw new KitError("failed", redactSecrets(message.trim(), place.env));
}
