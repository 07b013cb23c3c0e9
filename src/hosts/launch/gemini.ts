import { homedir } from "node:os";
import { join, relative } from "node:path";
import { KitError } from "../../system/errors.ts";
import { countAt, field, textAt } from "../fields.ts";
import { type Adapter, type Launch, option, UUID } from "./adapter.ts";
import { ownCommands } from "./ask-command.ts";
import type { RunState } from "./run-state.ts";
import type { LaunchPlan } from "./types.ts";

const REFUSAL = /policy_violation|tool_not_registered|path_not_in_workspace|Path not in workspace/;

/** At the lowest priority, so that the user's own rules win. */
function shellPolicy(scope: string): string {
  return `[[rule]]\ntoolName = "run_shell_command"\ndecision = "allow"\npriority = 0\nallowRedirection = true\n${scope}\n`;
}

/** Gemini splits a list of paths at commas. One in the project's own name is avoided by a path from the project. */
function pathOption(flag: string, path: string, cwd: string): string {
  const usable = path.includes(",") ? relative(cwd, path) : path;
  if (!usable.includes(",")) return `${flag}=${usable}`;
  throw new KitError("invalid_input", `Gemini CLI cannot use a path with a comma: ${path}. Rename that folder.`);
}

function planRights({ rights, scratch, env, cwd, commands, isReviewer }: Launch): Pick<LaunchPlan, "args" | "files"> {
  if (rights === "full") return { args: ["--approval-mode=yolo"], files: {} };
  const policy = join(scratch, "gemini-policy.toml");
  // --policy replaces the user's own policies, so they are named again.
  const usersPolicies = join(env.GEMINI_CLI_HOME || env.HOME || homedir(), ".gemini", "policies");
  const scope =
    rights === "edit"
      ? `commandPrefix = ${JSON.stringify([...ownCommands({ isReviewer }), ...commands])}`
      : "allowCommandSubstitution = true";
  return {
    args: ["--approval-mode=auto_edit", ...[policy, usersPolicies].map((path) => pathOption("--policy", path, cwd))],
    files: { [policy]: shellPolicy(scope) },
  };
}

function readToolResult(event: unknown, run: RunState): void {
  const call = run.closeCall(textAt(event, "tool_id"));
  if (textAt(event, "status") === "success") run.succeeded(call);
  else if (REFUSAL.test(`${textAt(event, "error.type")} ${textAt(event, "error.message")}`)) run.refused(call);
}

function readResult(event: unknown, run: RunState): void {
  run.finished = true;
  if (textAt(event, "status") !== "success") run.error = textAt(event, "error.message") || "gemini reported an error";
  run.usage = {
    inputTokens: countAt(event, "stats.input_tokens"),
    cachedInputTokens: countAt(event, "stats.cached"),
    outputTokens: countAt(event, "stats.output_tokens"),
  };
}

export const gemini: Adapter = {
  sessionIdPattern: UUID,
  promptLimit: { size: 8 * 1024 * 1024, unit: "bytes" },
  editTools: ["write_file", "replace"],
  reportsRunningTotal: false,

  plan(launch) {
    const { args, files } = planRights(launch);
    return {
      files,
      args: [
        "--output-format=stream-json",
        // Runs in a folder that the user has not trusted, without loading that folder's hooks.
        "--skip-trust",
        ...args,
        ...option("--model", launch.model),
        ...launch.writable.map((folder) => pathOption("--include-directories", folder, launch.cwd)),
        ...option("--resume", launch.resume),
      ],
    };
  },

  // It retries for minutes, and may be stopped before it reports anything.
  onStderrLine(line, run) {
    run.apiFault = Number(/^Attempt \d+ failed with (?:status )?(\d{3})\b/.exec(line)?.[1]) || run.apiFault;
  },

  onEvent(event, run) {
    switch (textAt(event, "type")) {
      case "init":
        run.sessionId = textAt(event, "session_id");
        break;
      case "message":
        if (textAt(event, "role") === "assistant") run.extendReply(textAt(event, "content"));
        break;
      case "tool_use":
        run.apiFault = undefined;
        run.setReply("");
        run.openCall(textAt(event, "tool_id"), textAt(event, "tool_name"), field(event, "parameters"));
        break;
      case "tool_result":
        readToolResult(event, run);
        break;
      case "result":
        readResult(event, run);
    }
  },

  /** After an API error it exits with the HTTP status, modulo 256. */
  onEnd({ exitCode }, run) {
    const statuses = [400, 401, 403, 404, 429, 500, 502, 503, 504, 529];
    if (run.error) run.apiFault = statuses.find((status) => status % 256 === exitCode);
  },
};
