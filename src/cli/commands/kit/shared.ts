import { writtenFolderOf } from "../../../kit/state/check-folder.ts";
import type { Task } from "../../../kit/state/find.ts";
import { type Item, MARKERS } from "../../../kit/state/model.ts";
import { selectTask } from "../../../kit/state/select.ts";
import { findSecrets, REDACTED, redactSecrets } from "../../../system/secrets/redact.ts";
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

/** Editing commands redact what they are given, and must not do so in silence. */
export function redactionRemarks({ args, options }: Invocation<object>): string[] {
  const typed = [...args, ...Object.values(options).flat()].filter((value) => typeof value === "string");
  const secret = typed.flatMap(findSecrets)[0];
  return secret
    ? [`What looked like ${secret.kind} was written as ${REDACTED}. Name the variable that holds it instead.`]
    : [];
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
