import { countAt, field, itemsAt, textAt } from "../fields.ts";
import { type Adapter, option, UUID } from "./adapter.ts";
import { ownCommands } from "./ask-command.ts";
import { describeCall, type RunState } from "./run-state.ts";
import type { Rights, Usage } from "./types.ts";
import { addUsage } from "./usage.ts";

const EDIT_TOOLS = ["Write", "Edit", "MultiEdit", "NotebookEdit"];

const RIGHTS_ARGS: Record<Rights, string[]> = {
  edit: ["--permission-mode=acceptEdits"],
  shell: ["--permission-mode=acceptEdits", "--allowedTools=Bash"],
  full: ["--permission-mode=bypassPermissions"],
};

/** As settings, since --allowedTools would split a rule at the commas and spaces after a bracket. */
function allowing(commands: readonly string[]): string {
  const allow = commands.map((command) => `Bash(${command.replace(/[\\()]/g, "\\$&")})`);
  return JSON.stringify({ permissions: { allow } });
}

/** The latest request counts: a retry that got through clears it. */
function readFault(event: unknown, run: RunState): void {
  const word = textAt(event, "error");
  const kind = word === "rate_limit" ? "limit" : word === "server_error" ? "unavailable" : undefined;
  run.apiFault = countAt(event, "api_error_status", "error_status") || kind;
}

function readBlock(block: unknown, run: RunState): void {
  const type = textAt(block, "type");
  if (type === "text") run.setReply(textAt(block, "text"));
  if (type === "tool_use") {
    run.openCall(textAt(block, "id"), describeCall(textAt(block, "name"), field(block, "input"), EDIT_TOOLS));
  }
}

function readToolResult(block: unknown, run: RunState): void {
  if (textAt(block, "type") !== "tool_result") return;
  const call = run.closeCall(textAt(block, "tool_use_id"));
  if (field(block, "is_error") !== true) run.succeeded(call);
}

/** Summed by model, because that covers the same requests as the cost does. */
function usageOf(result: unknown): Usage | undefined {
  return itemsAt(result, "modelUsage")
    .map((model) => ({
      inputTokens: countAt(model, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
      cachedInputTokens: countAt(model, "cacheReadInputTokens"),
      outputTokens: countAt(model, "outputTokens"),
      costUsd: countAt(model, "costUSD"),
    }))
    .reduce<Usage | undefined>(addUsage, undefined);
}

function readResult(result: unknown, run: RunState): void {
  run.finished = true;
  run.usage = usageOf(result);
  for (const denial of itemsAt(result, "permission_denials")) {
    run.refused(describeCall(textAt(denial, "tool_name"), field(denial, "tool_input"), EDIT_TOOLS));
  }
  const text = textAt(result, "result");
  // `subtype` stays "success" after an API error.
  if (field(result, "is_error") === true) {
    run.apiFault = countAt(result, "api_error_status") || run.apiFault;
    run.error = text || itemsAt(result, "errors").join("; ") || `claude failed: ${textAt(result, "terminal_reason")}`;
  } else if (text) {
    run.setReply(text);
  }
}

export const claude: Adapter = {
  sessionIdPattern: UUID,
  reportsRunningTotal: true,

  plan: ({ rights, model, writable, resume, commands, isReviewer, givesUpEarly, env }) => ({
    env: givesUpEarly ? { CLAUDE_CODE_MAX_RETRIES: env.CLAUDE_CODE_MAX_RETRIES ?? "2" } : {},
    args: [
      "-p",
      "--output-format=stream-json",
      "--verbose",
      ...RIGHTS_ARGS[rights],
      ...(rights === "edit" ? ownCommands({ isReviewer }).map((own) => `--allowedTools=Bash(${own}:*)`) : []),
      ...option("--settings", rights === "edit" && commands.length > 0 ? allowing(commands) : undefined),
      ...option("--model", model),
      ...writable.flatMap((folder) => option("--add-dir", folder)),
      ...option("--resume", resume),
    ],
  }),

  onEvent(event, run) {
    run.sessionId ||= textAt(event, "session_id");
    const type = textAt(event, "type");
    const blocks = itemsAt(event, "message.content");
    // An API error is printed as a message from a model named <synthetic>.
    if (type === "assistant" && textAt(event, "message.model") !== "<synthetic>") {
      for (const block of blocks) readBlock(block, run);
    }
    if (type === "assistant" || textAt(event, "subtype") === "api_retry") readFault(event, run);
    if (textAt(event, "rate_limit_info.status") === "rejected") {
      run.resetsAt = new Date(countAt(event, "rate_limit_info.resetsAt") * 1000);
    }
    if (type === "user") for (const block of blocks) readToolResult(block, run);
    if (type === "result") readResult(event, run);
  },
};
