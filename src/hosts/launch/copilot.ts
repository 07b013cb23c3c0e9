import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { countAt, field, itemsAt, parseJson, textAt } from "../fields.ts";
import { type Adapter, option, UUID } from "./adapter.ts";
import { askPlugin } from "./copilot-plugin.ts";
import type { RunState } from "./run-state.ts";
import type { Rights, Usage } from "./types.ts";
import { addUsage } from "./usage.ts";

const RIGHTS_ARGS: Record<Rights, string[]> = {
  edit: ["--allow-tool=write"],
  shell: ["--allow-tool=write", "--allow-tool=shell"],
  full: ["--allow-all"],
};

function readToolResult(data: unknown, run: RunState): void {
  const call = run.closeCall(textAt(data, "toolCallId"));
  if (field(data, "success") === true) run.succeeded(call);
  else if (textAt(data, "error.code") === "denied") run.refused(call);
}

export const copilot: Adapter = {
  sessionIdPattern: UUID,
  editTools: ["create", "edit", "apply_patch"],
  reportsRunningTotal: true,

  plan(launch) {
    const { rights, model, writable, resume, scratch } = launch;
    const sessionId = resume ?? randomUUID();
    const reportFile = join(scratch, "copilot-usage.json");
    const plugin = rights === "edit" ? join(scratch, "copilot-plugin") : undefined;
    return {
      files: plugin ? askPlugin(plugin, launch) : {},
      sessionId,
      reportFile,
      env: { COPILOT_ALLOW_ALL: undefined },
      args: [
        "--output-format=json",
        "--no-ask-user",
        `--usage-output-file=${reportFile}`,
        ...RIGHTS_ARGS[rights],
        ...option("--plugin-dir", plugin),
        ...option("--model", model),
        ...writable.flatMap((folder) => option("--add-dir", folder)),
        ...option(resume ? "--resume" : "--session-id", sessionId),
      ],
    };
  },

  onEvent(event, run) {
    const data = field(event, "data");
    switch (textAt(event, "type")) {
      case "assistant.message":
        run.error = undefined; // It recovered.
        run.apiFault = undefined;
        run.setReply(textAt(data, "content"));
        break;
      case "tool.execution_start":
        run.openCall(textAt(data, "toolCallId"), textAt(data, "toolName"), field(data, "arguments"));
        break;
      case "tool.execution_complete":
        readToolResult(data, run);
        break;
      case "session.error":
        run.error = textAt(data, "message") || "copilot reported an error";
        run.apiFault = countAt(data, "statusCode") || undefined;
        break;
      case "result":
        run.finished = true;
        run.sessionId = textAt(event, "sessionId");
    }
  },

  onEnd({ report = "" }, run) {
    run.usage = itemsAt(parseJson(report), "modelMetrics")
      .map((model) => ({
        inputTokens: countAt(model, "usage.inputTokens"),
        cachedInputTokens: countAt(model, "usage.cacheReadTokens"),
        outputTokens: countAt(model, "usage.outputTokens"),
      }))
      .reduce<Usage | undefined>(addUsage, undefined);
  },
};
