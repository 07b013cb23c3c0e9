import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listFolder } from "../../../system/files.ts";
import { type Fields, fieldsOf, numberOf, stringOf, textAt, timeOf } from "../../fields.ts";
import { hostHome } from "../../locations.ts";
import { asSubAgent, callEvent, exited, isShellCall, OpenCalls, returned } from "../calls.ts";
import { peekRecord, readRecords } from "../lines.ts";
import { fileStore, fullOutput } from "../store-files.ts";
import type { LineKinds, SessionStore, TranscriptEvent } from "../types.ts";

const LINES: LineKinds = {
  bookkeeping: /^\{"type":"(system\.message|session\.usage_record|session\.shutdown|hook\.\w+)"(?!.*\{"type":"\w+\.)/,
  landmark: /^\{"type":"(?:user\.message|session\.compaction_complete)"|"toolName":"sql"/,
};

export const copilotStore: SessionStore = fileStore("copilot", {
  files: (env) => {
    const sessions = join(hostHome("copilot", env), "session-state");
    return listFolder(sessions)
      .map((name) => join(sessions, name, "events.jsonl"))
      .filter((path) => existsSync(path));
  },
  mayHold: (path, id) => basename(dirname(path)) === id,
  identify(path) {
    const start = peekRecord(path, ({ type }) => type === "session.start");
    return start && { id: textAt(start, "data.sessionId"), cwd: textAt(start, "data.context.cwd") };
  },
  startsWithFolder: true,
  *read({ path }, context) {
    const calls = new OpenCalls();
    for (const record of readRecords(path, LINES, context)) {
      const subAgent = stringOf(record.agentId ?? fieldsOf(record.data).parentToolCallId);
      yield* subAgent ? asSubAgent(subAgent, recordEvents(record, calls)) : recordEvents(record, calls);
    }
    yield* calls.abandon();
  },
});

function* recordEvents(record: Fields, calls: OpenCalls): Generator<TranscriptEvent> {
  const at = timeOf(record.timestamp);
  const data = fieldsOf(record.data);
  switch (record.type) {
    case "user.message":
      return yield { kind: "user", text: stringOf(data.content), at };
    case "assistant.message":
      if (data.content) yield { kind: "reply", text: stringOf(data.content), at };
      return;
    case "tool.execution_start": {
      const input = typeof data.arguments === "string" ? { input: data.arguments } : fieldsOf(data.arguments);
      return calls.start(data.toolCallId, { name: stringOf(data.toolName), input, at });
    }
    case "tool.execution_complete": {
      const call = calls.take(data.toolCallId, at);
      const exitCode = numberOf(fieldsOf(data.shellExecution).exitCode);
      const hasRun = isShellCall(call) && (data.success || exitCode);
      return yield callEvent(call, hasRun ? exited(exitCode, outputOf(data)) : returned(!data.success, outputOf(data)));
    }
    case "session.resume":
      return yield* calls.abandon();
    case "session.compaction_complete":
      return yield { kind: "compaction", text: stringOf(data.summaryContent), at };
    case "session.error":
      return yield { kind: "error", text: stringOf(data.message), at };
    case "abort":
      return yield { kind: "error", text: "Interrupted by the user.", at };
  }
}

function outputOf(data: Fields): string {
  const seen = textAt(data, "result.content") || textAt(data, "error.message");
  // Without this flag, the path in the text would be whatever the command printed.
  const isMoved = fieldsOf(fieldsOf(data.toolTelemetry).properties).largeOutputHandled === "true";
  return fullOutput(seen, isMoved ? /^Output too large.*? Saved to: (.+)/.exec(seen)?.[1] : undefined);
}
