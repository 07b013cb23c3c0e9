// Telling a person who is not watching. The command is the user's own: nothing in a repository can set it.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import * as z from "zod";
import { parseJsonFile } from "../../kit/config.ts";
import { messageOf } from "../../system/errors.ts";
import { runCommand } from "../../system/run-command.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import { validate } from "../../system/validate.ts";
import type { Caller } from "../operations/operation.ts";

const TIMEOUT_SECONDS = 20;
const settings = z.strictObject({ notify: z.string().optional() });

export interface Notice {
  event: "question" | "needs-person" | "run-ended";
  message: string;
  /** What the person should run. */
  command?: string;
  project: string;
}

export function notifyCommand(env: NodeJS.ProcessEnv): string | undefined {
  if (env.AGENT_HANDOFF_NOTIFY !== undefined) return env.AGENT_HANDOFF_NOTIFY || undefined;
  // A relative folder would be one in the repository.
  const folder = [env.XDG_CONFIG_HOME, env.APPDATA].find((given) => given && isAbsolute(given));
  const path = join(folder ?? join(homeOf(env), ".config"), "agent-handoff-kit", "settings.json");
  if (!existsSync(path)) return undefined;
  return validate(settings, parseJsonFile(readTextFile(path).text, path), path).notify || undefined;
}

/** Never throws. The notice goes in variables, since its words come from agents and files. */
export async function notifyPerson({ env, notify: say }: Caller, notice: Notice): Promise<void> {
  try {
    const command = notifyCommand(env);
    if (!command) return;
    const variables = {
      AGENT_HANDOFF_EVENT: notice.event,
      AGENT_HANDOFF_MESSAGE: oneLine(redactSecrets(notice.message, env), 500),
      AGENT_HANDOFF_COMMAND: notice.command ?? "",
      AGENT_HANDOFF_PROJECT: notice.project,
    };
    // Not in the project, where `npx` or `./` would find the repository's programs.
    const request = { command, cwd: homeOf(env), env: { ...env, ...variables }, timeoutSeconds: TIMEOUT_SECONDS };
    const { exitCode, tail } = await runCommand(request);
    if (exitCode !== 0) say?.(`The notify command exited ${exitCode}. ${oneLine(redactSecrets(tail, env), 200)}`);
  } catch (error) {
    say?.(`Nobody was notified. ${messageOf(error)}`);
  }
}

function homeOf(env: NodeJS.ProcessEnv): string {
  return env.HOME || homedir();
}
