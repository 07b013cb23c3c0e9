import { countAt, field, itemsAt, textAt } from "../fields.ts";
import { type Adapter, option, UUID } from "./adapter.ts";
import { ownCommands } from "./ask-command.ts";
import type { RunState } from "./run-state.ts";
import type { Outage, Rights, Usage } from "./types.ts";
import { addUsage } from "./usage.ts";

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

const FAULTS = new Map<string, Outage["kind"]>([
  ["rate_limit", "limit"],
  ["server_error", "unavailable"],
  ["authentication_failed", "login"],
  ["billing_error", "billing"],
]);

/** The latest request counts: a retry that got through clears it. */
function readFault(event: unknown, run: RunState): void {
  run.apiFault =
    FAULTS.get(textAt(event, "error")) ?? (countAt(event, "api_error_status", "error_status") || undefined);
}

/** A plan whose limit is reached goes on working if its owner pays for overage. */
function readLimit(info: unknown, run: RunState): void {
  const isLimited = textAt(info, "status") === "rejected" && field(info, "isUsingOverage") !== true;
  run.resetsAt = isLimited ? new Date(countAt(info, "resetsAt") * 1000) : undefined;
}

/** Each block of a message is an event of its own, with the usage of the whole. */
function readMessage(message: unknown, run: RunState): void {
  run.finished = false;
  for (const block of itemsAt(message, "content")) readBlock(block, run);
  if (!field(message, "usage")) return;
  const id = textAt(message, "id");
  if (!id || run.lastRequest?.id !== id) run.lastRequest = { id, before: run.usageSoFar };
  run.usageSoFar = addUsage(run.lastRequest.before, {
    inputTokens: countAt(
      message,
      "usage.input_tokens",
      "usage.cache_read_input_tokens",
      "usage.cache_creation_input_tokens",
    ),
    cachedInputTokens: countAt(message, "usage.cache_read_input_tokens"),
    outputTokens: countAt(message, "usage.output_tokens"),
  });
}

function readBlock(block: unknown, run: RunState): void {
  const type = textAt(block, "type");
  if (type === "text") run.setReply(textAt(block, "text"));
  if (type === "tool_use") {
    run.openCall(textAt(block, "id"), textAt(block, "name"), field(block, "input"));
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
    run.refused(run.call(textAt(denial, "tool_name"), field(denial, "tool_input")));
  }
  const text = textAt(result, "result");
  // `subtype` stays "success" after an API error.
  if (field(result, "is_error") === true) {
    if (typeof run.apiFault !== "string") run.apiFault = countAt(result, "api_error_status") || run.apiFault;
    run.error = text || itemsAt(result, "errors").join("; ") || `claude failed: ${textAt(result, "terminal_reason")}`;
  } else if (text) {
    run.setReply(text);
  }
}

export const claude: Adapter = {
  sessionIdPattern: UUID,
  editTools: ["Write", "Edit", "MultiEdit", "NotebookEdit"],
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
    // An API error is printed as a message from a model named <synthetic>.
    if (type === "assistant" && textAt(event, "message.model") !== "<synthetic>") {
      readMessage(field(event, "message"), run);
    }
    if (type === "assistant" || textAt(event, "subtype") === "api_retry") readFault(event, run);
    if (field(event, "rate_limit_info")) readLimit(field(event, "rate_limit_info"), run);
    if (type === "user") for (const block of itemsAt(event, "message.content")) readToolResult(block, run);
    if (type === "result") readResult(event, run);
  },
};
