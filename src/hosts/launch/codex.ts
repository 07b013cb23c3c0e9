import { countAt, field, itemsAt, textAt } from "../fields.ts";
import { type Adapter, option, UUID } from "./adapter.ts";
import type { RunState } from "./run-state.ts";

const PATCH_TOOL = "apply_patch";

function readItem(item: unknown, run: RunState): void {
  const type = textAt(item, "type");
  if (type === "agent_message") run.setReply(textAt(item, "text"));
  if (type === "command_execution") run.succeeded(run.call(type, item));
  if (type !== "file_change") return;
  const calls = itemsAt(item, "changes").map((change) => run.call(PATCH_TOOL, change));
  if (textAt(item, "status") === "completed") for (const call of calls) run.succeeded(call);
  else run.refused(calls[0] ?? { label: PATCH_TOOL, isEdit: true });
}

export const codex: Adapter = {
  sessionIdPattern: UUID,
  promptLimit: { size: 1_048_576, unit: "characters" },
  editTools: [PATCH_TOOL],
  reportsRunningTotal: true,

  plan: ({ rights, model, writable, resume }) => ({
    args: [
      "exec",
      "--json",
      "--skip-git-repo-check",
      // Codex edits through its sandbox, which also runs commands, so `edit` and `shell` are the same here.
      `--sandbox=${rights === "full" ? "danger-full-access" : "workspace-write"}`,
      "--config=approval_policy=never",
      // Otherwise it retries an unreachable provider for ever.
      "--config=features.unbounded_connection_retries=false",
      // A login shell resets the PATH (Debian's /etc/profile does), and `agent-handoff ask` would not be found.
      "--config=allow_login_shell=false",
      ...option("--model", model),
      ...writable.flatMap((folder) => option("--add-dir", folder)),
      // Last, since the sandbox falls back to read-only unless it is named before `resume`.
      ...(resume ? ["resume", resume] : []),
      "-",
    ],
  }),

  onEvent(event, run) {
    // Events and items of type "error" are left out: they can be mere retries or warnings.
    switch (textAt(event, "type")) {
      case "thread.started":
        run.sessionId = textAt(event, "thread_id");
        break;
      case "item.completed":
        readItem(field(event, "item"), run);
        break;
      case "turn.failed":
        run.error = textAt(event, "error.message") || "codex reported a failed turn";
        break;
      case "turn.completed":
        run.finished = true;
        run.usage = {
          inputTokens: countAt(event, "usage.input_tokens"),
          cachedInputTokens: countAt(event, "usage.cached_input_tokens"),
          outputTokens: countAt(event, "usage.output_tokens"),
        };
    }
  },

  /** A patch outside the writable folders leaves no event, only this log line (0.177). */
  onStderrLine(line, run) {
    const label = /error=(patch rejected: [^;]{0,200})/.exec(line)?.[1];
    if (label) run.refused({ label, isEdit: true });
  },
};
