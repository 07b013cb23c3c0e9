import { writtenFolderOf } from "../../../kit/state/check-folder.ts";
import type { Task } from "../../../kit/state/find.ts";
import { type Item, MARKERS } from "../../../kit/state/model.ts";
import { selectTask } from "../../../kit/state/select.ts";
import { knownSecrets } from "../../../system/secrets/env-files.ts";
import {
  findSecrets,
  REDACTED,
  redactSecrets,
  SHORTEST_SECRET,
  withoutValues,
} from "../../../system/secrets/redact.ts";
import { oneLine } from "../../../system/text.ts";
import type { Command, Invocation } from "../../frame/command.ts";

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
  return secret ? [remarkOn(secret.kind)] : [];
}

/** These options hold a command or look something up, as the arguments of these commands do. That would no longer work. */
const KEPT_AS_TYPED = ["verify", "check", "setup", "covers", "from", "task", "remove", "unblock", "after", "test"];
const NAMING_ITEMS = ["done", "attest", "drop", "verify"];

/** A password in the environment or a .env file may look like any word, and so is known only by its value. */
export function withoutKnownSecrets(command: Command): Command {
  return {
    ...command,
    async run(invocation) {
      const { args, options, io } = invocation;
      let secrets: string[] | undefined;
      let wasFound = false;
      const clean = <Value>(value: Value): Value => {
        if (Array.isArray(value)) return value.map(clean) as Value;
        if (typeof value !== "string" || value.length < SHORTEST_SECRET) return value;
        secrets ??= knownSecrets(io.cwd, io.env);
        const rest = withoutValues(value, secrets);
        wasFound ||= rest !== value;
        return rest as Value;
      };
      const entries = Object.entries(options).map(([name, value]) => [
        name,
        KEPT_AS_TYPED.includes(name) ? value : clean(value),
      ]);
      const output = await command.run({
        ...invocation,
        args: NAMING_ITEMS.includes(command.name) ? args : clean(args),
        options: Object.fromEntries(entries),
      });
      return wasFound
        ? { ...output, remarks: [...(output.remarks ?? []), remarkOn("a secret of this project")] }
        : output;
    },
  };
}

function remarkOn(kind: string): string {
  return `What looked like ${kind} was written as ${REDACTED}. Name the variable that holds it instead.`;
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
