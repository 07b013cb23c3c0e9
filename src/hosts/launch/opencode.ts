import { join } from "node:path";
import { countAt, field, textAt } from "../fields.ts";
import { type Adapter, type Launch, option } from "./adapter.ts";
import { ownCommands } from "./ask-command.ts";
import type { RunState } from "./run-state.ts";
import { addUsage } from "./usage.ts";

const REFUSAL = /rule which prevents you|rejected permission/;

/** opencode allows nearly everything unless told otherwise. The last rule that matches wins. */
function permissions({ rights, writable, commands, isReviewer }: Launch): object {
  if (rights === "full") return {};
  const folders = Object.fromEntries(writable.map((folder) => [join(folder, "*"), "allow"]));
  const paths = { external_directory: { "*": "deny", ...folders } };
  if (rights === "shell") return paths;
  const own = ownCommands({ isReviewer }).map((command) => `${command} *`);
  const allowed = Object.fromEntries([...own, ...commands].map((command) => [command, "allow"]));
  return { ...paths, bash: { "*": "deny", ...allowed }, webfetch: "deny", websearch: "deny" };
}

function readToolUse(part: unknown, run: RunState): void {
  // A call of a tool that a rule has removed arrives as a successful call of the tool "invalid".
  const isRemoved = textAt(part, "tool") === "invalid" && /unavailable tool/.test(textAt(part, "state.input.error"));
  const tool = textAt(part, isRemoved ? "state.input.tool" : "tool");
  const call = run.call(tool, field(part, "state.input"));
  if (isRemoved || REFUSAL.test(textAt(part, "state.error"))) run.refused(call);
  else if (textAt(part, "state.status") === "completed") run.succeeded(call);
}

function readStepEnd(part: unknown, run: RunState): void {
  // There is no closing event. A run that ends on a tool call was cut short, as after a rejected permission.
  const reason = textAt(part, "reason");
  run.finished = reason !== "tool-calls" && reason !== "length";
  run.apiFault = undefined;
  if (reason === "stop") run.error = undefined; // It recovered.
  run.usage = addUsage(run.usage, {
    inputTokens: countAt(part, "tokens.input", "tokens.cache.read", "tokens.cache.write"),
    cachedInputTokens: countAt(part, "tokens.cache.read"),
    outputTokens: countAt(part, "tokens.output", "tokens.reasoning"),
    // 0 stands for a model with no known price.
    costUsd: countAt(part, "cost") || undefined,
  });
}

function describeError(error: unknown): string {
  const message = textAt(error, "data.message") || textAt(error, "name") || "opencode reported an error";
  const status = countAt(error, "data.statusCode");
  return status ? `${message} (HTTP ${status})` : message;
}

export const opencode: Adapter = {
  sessionIdPattern: /^ses_\w+$/,
  editTools: ["write", "edit", "multiedit", "patch", "apply_patch"],
  reportsRunningTotal: false,

  plan: (launch) => ({
    env: { OPENCODE_PERMISSION: JSON.stringify(permissions(launch)) },
    args: [
      "run",
      "--format=json",
      `--dir=${launch.cwd}`,
      ...(launch.rights === "edit" ? [] : ["--auto"]),
      ...option("--model", launch.model),
      ...option("--session", launch.resume),
    ],
  }),

  onEvent(event, run) {
    run.sessionId ||= textAt(event, "sessionID");
    const part = field(event, "part");
    switch (textAt(event, "type")) {
      case "step_start":
        run.finished = false;
        break;
      case "text":
        if (field(part, "synthetic") !== true) run.setReply(textAt(part, "text"));
        break;
      case "tool_use":
        readToolUse(part, run);
        break;
      case "step_finish":
        readStepEnd(part, run);
        break;
      case "error":
        run.error = describeError(field(event, "error"));
        run.apiFault = countAt(event, "error.data.statusCode") || undefined;
    }
  },
};
