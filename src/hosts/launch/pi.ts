import { join } from "node:path";
import { countAt, field, itemsAt, textAt } from "../fields.ts";
import { type Adapter, UUID } from "./adapter.ts";
import { guardSource, REFUSAL_PREFIX } from "./pi-guard.ts";
import type { RunState } from "./run-state.ts";
import { addUsage } from "./usage.ts";

function readAssistantMessage(message: unknown, run: RunState): void {
  const stopReason = textAt(message, "stopReason");
  const failed = stopReason === "error" || stopReason === "aborted";
  // Set by each message, since pi retries after an error.
  run.error = failed ? textAt(message, "errorMessage") || `pi stopped: ${stopReason}` : undefined;
  run.finished = stopReason === "stop";
  const texts = itemsAt(message, "content").filter((block) => textAt(block, "type") === "text");
  run.setReply(texts.map((block) => textAt(block, "text")).join("\n"));
  run.usage = addUsage(run.usage, {
    inputTokens: countAt(message, "usage.input", "usage.cacheRead", "usage.cacheWrite"),
    cachedInputTokens: countAt(message, "usage.cacheRead"),
    outputTokens: countAt(message, "usage.output"),
    // 0 stands for a model with no known price.
    costUsd: countAt(message, "usage.cost.total") || undefined,
  });
}

function readToolResult(event: unknown, run: RunState): void {
  const call = run.closeCall(textAt(event, "toolCallId"));
  if (field(event, "isError") !== true) run.succeeded(call);
  else if (textAt(event, "result.content.0.text").startsWith(REFUSAL_PREFIX)) run.refused(call);
}

export const pi: Adapter = {
  sessionIdPattern: UUID,
  editTools: ["write", "edit"],
  reportsRunningTotal: false,

  plan(launch) {
    const { rights, scratch, model, resume } = launch;
    // pi does not read --flag=value.
    const args = [
      "-p",
      "--mode",
      "json",
      ...(model ? ["--model", model] : []),
      ...(resume ? ["--session", resume] : []),
    ];
    if (rights === "full") return { args };
    const guard = join(scratch, "pi-guard.js");
    // With no shell, the agent needs the search tools that pi leaves off by default.
    const tools = rights === "edit" ? ["--tools", "read,write,edit,bash,grep,find,ls"] : [];
    return { args: [...args, ...tools, "--extension", guard], files: { [guard]: guardSource(launch) } };
  },

  onEvent(event, run) {
    switch (textAt(event, "type")) {
      case "session":
        run.sessionId = textAt(event, "id");
        break;
      case "message_end":
        if (textAt(event, "message.role") === "assistant") readAssistantMessage(field(event, "message"), run);
        break;
      case "tool_execution_start":
        run.openCall(textAt(event, "toolCallId"), textAt(event, "toolName"), field(event, "args"));
        break;
      case "tool_execution_end":
        readToolResult(event, run);
    }
  },
};
