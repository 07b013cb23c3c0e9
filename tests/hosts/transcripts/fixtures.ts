/** Session files in the hosts' formats, written by hand after what the real CLIs store. */
import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const SESSION_ID = "11111111-aaaa-4aaa-8aaa-000000000001";
export const OTHER_ID = "22222222-bbbb-4bbb-8bbb-000000000002";
const LONG_AGO = "2026-01-01T10:00:00.000Z";

/** A time after any checkpoint that the test has made. */
export const soon = (milliseconds = 3000) => new Date(Date.now() + milliseconds).toISOString();

export function writeRecords(path, records, tail = "") {
  mkdirSync(dirname(path), { recursive: true });
  const lines = records.map((record) => `${typeof record === "string" ? record : JSON.stringify(record)}\n`);
  writeFileSync(path, lines.join("") + tail);
  return path;
}

let count = 0;

function tool(name, input, result, details = {}) {
  const id = `toolu_${++count}`;
  const call = { type: "assistant", message: { content: [{ type: "tool_use", id, name, input }] } };
  if (!result) return [call];
  const content = [{ type: "tool_result", tool_use_id: id, ...result }];
  return [call, { type: "user", message: { content }, toolUseResult: details }];
}

export const claude = {
  tool,
  user: (content, fields = {}) => ({ type: "user", message: { role: "user", content }, ...fields }),
  reply: (text) => ({ type: "assistant", message: { content: [{ type: "text", text }] } }),
  bash: (command, output = "", exitCode = 0) =>
    tool(
      "Bash",
      { command },
      exitCode ? { content: `Exit code ${exitCode}\n${output}`, is_error: true } : { content: output },
    ),
  running: (command) => tool("Bash", { command }),
  write: (file_path, content = "x\n") => tool("Write", { file_path, content }, { content: "File created" }),
  todos: (statuses) =>
    tool(
      "TodoWrite",
      { todos: Object.entries(statuses).map(([content, status]) => ({ content, status })) },
      { content: "Done" },
    ),
  rateLimit: () => ({ ...claude.reply("API Error: 429 rate limit"), isApiErrorMessage: true }),
};

function claudePath({ home, root }, id = SESSION_ID) {
  return join(home, ".claude/projects", root.replace(/[^A-Za-z0-9]/g, "-"), `${id}.jsonl`);
}

/** Links the steps into a chain. A string is written as it is. */
export function claudeSession(project, steps, { id = SESSION_ID, tail = "", timestamp = LONG_AGO } = {}) {
  const records = steps.flat().map((step, index) => {
    const link = { parentUuid: index === 0 ? null : `${id}-${index - 1}`, uuid: `${id}-${index}` };
    return typeof step === "string" ? step : { ...link, cwd: project.root, sessionId: id, timestamp, ...step };
  });
  return writeRecords(claudePath(project, id), [{ type: "queue-operation", sessionId: id }, ...records], tail);
}

const OUTPUT = Array.from({ length: 60 }, (_, line) => `  ✓ src/token.test.ts > reads key ${line} (3 ms)`).join("\n");

/** All of it is conversation, which is the worst case: a real file is mostly records that are skipped. */
export function writeLongSession(project, megabytes, timestamp = LONG_AGO) {
  const path = claudeSession(project, [claude.user("Start"), claude.write("start.js")], { timestamp });
  let turns = 1;
  while (statSync(path).size < megabytes * 1_000_000) {
    const records = Array.from({ length: 100 }, () => [
      claude.user(`Request ${++turns}`, { parentUuid: `before-${turns}` }),
      ...claude.write(`src/file-${turns}.ts`, "export const value = 1;\n".repeat(40)),
      ...claude.bash(`npm test -- ${turns}`, OUTPUT, turns % 3),
      claude.reply("Done. ".repeat(40)),
    ]);
    appendFileSync(
      path,
      records
        .flat()
        .map((record) => `${JSON.stringify({ ...record, timestamp })}\n`)
        .join(""),
    );
  }
  return { path, turns };
}

export const codex = {
  event: (type, fields = {}) => ({ type: "event_msg", payload: { type, ...fields } }),
  item: (type, fields) => codex.event("item_completed", { item: { type, ...fields } }),
  user: (text) => codex.item("UserMessage", { content: [{ type: "text", text }] }),
  traffic: (type, fields) => ({ type: "response_item", payload: { type, ...fields } }),
};

export function codexSession(
  { home, root },
  steps,
  { id = SESSION_ID, meta = {}, folder = "sessions/2026/01/01" } = {},
) {
  const first = { type: "session_meta", payload: { id, cwd: root, history_mode: "paginated", ...meta } };
  const start = meta.history_base?.end_ordinal_exclusive ?? 0;
  const records = [first, ...steps].map((step, index) => ({ timestamp: LONG_AGO, ordinal: start + index, ...step }));
  return writeRecords(join(home, ".codex", folder, `rollout-2026-01-01T10-00-00-${id}.jsonl`), records);
}

export function geminiSession({ home, root }, records) {
  const folder = join(home, ".gemini/tmp/project");
  writeRecords(join(folder, ".project_root"), [], root);
  const header = { sessionId: SESSION_ID, projectHash: "abc", kind: "main" };
  return writeRecords(join(folder, "chats/session-2026-01-01T10-00-11111111.jsonl"), [header, ...records]);
}

/** Puts a shell script on the project's PATH, which holds no real agent. */
export function addProgram(project, name, script) {
  const folder = join(project.home, "bin");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  project.env.PATH = folder;
}
