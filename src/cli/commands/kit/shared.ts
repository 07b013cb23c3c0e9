import { writtenFolderOf } from "../../../kit/state/check-folder.ts";
import type { Task } from "../../../kit/state/find.ts";
import { type Item, MARKERS } from "../../../kit/state/model.ts";
import { selectTask } from "../../../kit/state/select.ts";
import { redactSecrets } from "../../../system/secrets/redact.ts";
import { oneLine } from "../../../system/text.ts";
import type { Invocation } from "../../frame/command.ts";

export function taskOf({ options, io }: Invocation<{ task: string | undefined }>): Task {
  return selectTask({ cwd: io.cwd, task: options.task, env: io.env });
}

export function itemJson(item: Item): object {
  const { number, marker, claim, verifyCommand, verifyStep, citations } = item;
  const verify = verifyCommand ?? verifyStep;
  return {
    number,
    marker,
    text: redactSecrets(claim),
    verify: verify && redactSecrets(verify),
    folder: writtenFolderOf(item),
    evidence: citations,
  };
}

export function itemLine({ number, marker, claim }: Item): string {
  return `${number}. ${marker === "other" ? "" : `${MARKERS[marker]} `}${oneLine(redactSecrets(claim), 100)}`;
}

/** Who is writing, as far as the environment says. */
export function authorOf(env: NodeJS.ProcessEnv): string | undefined {
  const hosts = {
    CLAUDECODE: "claude",
    CODEX_THREAD_ID: "codex",
    GEMINI_CLI: "gemini",
    OPENCODE: "opencode",
    COPILOT_CLI: "copilot",
  };
  return env.AGENT_HANDOFF_AGENT || Object.entries(hosts).find(([variable]) => env[variable])?.[1];
}
