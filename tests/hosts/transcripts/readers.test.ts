import { appendFileSync, mkdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sessionsNamed } from "../../../src/hosts/transcripts/find-sessions.ts";
import { readLines } from "../../../src/hosts/transcripts/lines.ts";
import { openTranscript } from "../../../src/hosts/transcripts/open-transcript.ts";
import { openSqlite } from "../../../src/system/sqlite.ts";
import { plainProject } from "../../support/scratch.ts";
import {
  claude,
  claudeSession,
  codex,
  codexSession,
  geminiSession,
  OTHER_ID,
  SESSION_ID,
  writeRecords,
} from "./fixtures.ts";

async function read(project, id = SESSION_ID, remarks = [], quick = undefined) {
  const context = { cwd: project.root, env: project.env, quick, remark: (text) => remarks.push(text) };
  const [session] = await sessionsNamed(id, context);
  return [...(await openTranscript(session, context))];
}

/** One short line for each event. The quick search for passwords must see each of the user's turns too. */
async function outline(project, id) {
  const turns = (all) => all.flatMap(({ kind, subAgent, text }) => (kind === "user" && !subAgent ? text : []));
  const events = await read(project, id);
  expect(turns(await read(project, id, [], { depth: "requests" }))).toEqual(expect.arrayContaining(turns(events)));
  return events.map((event) => {
    const subject = event.text ?? event.command ?? event.paths?.join() ?? event.name;
    return [event.subAgent, event.kind, subject, event.outcome, event.exitCode]
      .filter((part) => part !== undefined)
      .join("|");
  });
}

describe("lines", () => {
  test("come out whole across chunk ends, also in the middle of a character", () => {
    const lines = ["é".repeat(70_000), "", `a${"語".repeat(50_000)}`, "end"];
    const path = writeRecords(plainProject().path("file"), lines);
    expect([...readLines(path)].map(({ text }) => text)).toEqual(lines);
  });

  test("stop where the file ended when it was opened", () => {
    const path = writeRecords(plainProject().path("file"), ["one", "x".repeat(200_000)]);
    const lines = readLines(path);
    lines.next();
    appendFileSync(path, "later\n");
    expect([...lines]).toHaveLength(1);
  });

  test("have a limit, which the error names", () => {
    const path = writeRecords(plainProject().path("file"), ["one"]);
    truncateSync(path, 70 * 1024 * 1024);
    expect(() => [...readLines(path)]).toThrow(/Line 2 of .* over the limit of 64 MB/);
  });
});

describe("bad input", () => {
  test("a half-written last line is skipped with a remark, and unknown records silently", async () => {
    const project = plainProject();
    claudeSession(project, [claude.user("Hi"), { type: "new-kind" }, "[1]", "null"], { tail: '{"parentUuid":"x","ty' });
    const remarks = [];
    expect(await read(project, SESSION_ID, remarks)).toMatchObject([{ kind: "user", text: "Hi" }]);
    expect(remarks).toEqual([expect.stringContaining("half-written last line")]);
  });

  test("a whole last record counts without its line end, as do a BOM and CRLF", async () => {
    const project = plainProject();
    const path = claudeSession(project, [claude.user("Hi"), claude.reply("Hello")]);
    writeFileSync(path, `\ufeff${readFileSync(path, "utf8").trimEnd().replaceAll("\n", "\r\n")}`);
    expect(await outline(project)).toEqual(["user|Hi", "reply|Hello"]);
  });

  test("damaged bookkeeping is skipped", async () => {
    const project = plainProject();
    claudeSession(project, [claude.user("Hi"), '{"type":"api-request","bo', claude.reply("Hello")]);
    expect(await outline(project)).toEqual(["user|Hi", "reply|Hello"]);
  });

  test.each(['{"parentUuid":"a","type":"user","mess', '{"type":"api-request","bo{"parentUuid":"a"}', "garbage"])(
    "a damaged line that may hold conversation is refused by its number: %s",
    async (line) => {
      const project = plainProject();
      claudeSession(project, [claude.user("Hi"), line, claude.reply("Hello")]);
      await expect(read(project)).rejects.toThrow(/Line 3 of .* is damaged/);
    },
  );
});

describe("Claude Code", () => {
  test("a command has passed only if nothing casts doubt on its exit code", async () => {
    const project = plainProject();
    claudeSession(project, [
      claude.bash("ok", "Exit code 9"),
      claude.bash("bad", "", 3),
      claude.tool("Bash", { command: "grep" }, { content: "" }, { exitMeaning: "No matches" }),
      claude.tool("Bash", { command: "serve" }, { content: "" }, { backgroundTaskId: "b1" }),
      claude.tool("Bash", { command: "denied" }, { content: "Permission denied", is_error: true }),
      claude.running("slow"),
    ]);
    expect(await outline(project)).toEqual([
      "command|ok|passed|0",
      "command|bad|failed|3",
      "command|grep|unknown",
      "command|serve|unknown",
      "command|denied|failed",
      "command|slow|running",
    ]);
  });

  test("what the user typed is a turn, also while the agent worked, and what the host injected is not", async () => {
    const project = plainProject();
    claudeSession(project, [
      claude.user("<command-name>/clear</command-name><command-args></command-args>"),
      claude.user("<command-name>/fix</command-name>\n<command-args>the parser</command-args>"),
      claude.user("Stop hook feedback", { isMeta: true }),
      { type: "attachment", attachment: { type: "skill_listing", content: "vendor text" } },
      { type: "attachment", attachment: { type: "queued_command", prompt: "Use tabs" } },
      claude.user([
        { type: "text", text: "See" },
        { type: "image", source: { data: "AAAA" } },
      ]),
      claude.user("Summary", { isCompactSummary: true }),
    ]);
    expect(await outline(project)).toEqual([
      "note|The user ran /clear.",
      "user|/fix the parser",
      "user|Use tabs",
      expect.stringMatching(/^user\|See\n\[An attachment/),
      "compaction|Summary",
    ]);
  });

  test("a rewind is marked, and the withdrawn turn stays", async () => {
    const project = plainProject();
    const again = claude.user("Use Redis", { parentUuid: `${SESSION_ID}-0` });
    claudeSession(project, [claude.reply("Ready"), claude.user("Use files"), claude.reply("Done"), again]);
    expect((await outline(project))[3]).toContain('went back to before the turn "Use files"');
  });

  test("side files are followed, and only inside the session's folder", async () => {
    const project = plainProject({ "private.txt": "not for the transcript" });
    const preview = (path) => `<persisted-output>\nOutput too large. Full output saved to: ${path}\nPreview`;
    const folder = claudeSession(project, [
      claude.bash("long", preview("/moved/tool-results/a.txt")),
      claude.bash("cat page", preview(project.path("private.txt"))),
      claude.tool("Agent", { prompt: "Look" }, { content: "Found it" }, { agentId: "a1" }),
    ]).replace(".jsonl", "");
    writeRecords(join(folder, "tool-results/a.txt"), ["all of it"]);
    writeRecords(join(folder, "subagents/agent-a1.jsonl"), [claude.user("Look"), ...claude.write("b.txt")]);
    writeRecords(join(folder, "subagents/agent-a2.jsonl"), claude.running("make"));
    const [long, forged] = await read(project);
    expect(long.output).toBe("all of it\n");
    expect(forged.output).toBe(preview(project.path("private.txt")));
    expect((await outline(project)).slice(2)).toEqual([
      "a1|user|Look",
      "a1|edit|b.txt|passed",
      "tool|Agent|passed",
      "a2|command|make|running",
    ]);
    project.write({ "repaired.jsonl": readFileSync(`${folder}.jsonl`) });
    expect(await read(project, "repaired.jsonl")).toEqual(await read(project));
  });

  test("a fork of a compacted session gets its earlier turns once, and is refused without its parent", async () => {
    const project = plainProject();
    const boundary = { type: "system", subtype: "compact_boundary", uuid: "boundary", parentUuid: null };
    const kept = { ...claude.reply("Kept"), uuid: "kept" };
    const parent = claudeSession(project, [claude.user("First"), kept, boundary, claude.user("Only in the parent")]);
    claudeSession(project, [boundary, { ...kept, requestSessionId: SESSION_ID }, claude.user("Forked")], {
      id: OTHER_ID,
    });
    expect(await outline(project, OTHER_ID)).toEqual(["user|First", "reply|Kept", "user|Forked"]);
    rmSync(parent);
    await expect(read(project, OTHER_ID)).rejects.toThrow(`session ${SESSION_ID}, which is missing`);
  });
});

describe("Codex", () => {
  const forkAt = (ordinal) => ({
    id: OTHER_ID,
    meta: { history_base: { thread_id: SESSION_ID, end_ordinal_exclusive: ordinal } },
  });

  test("a fork starts with its archived parent's turns up to the fork, and no later ones", async () => {
    const project = plainProject();
    codexSession(project, [codex.user("Before"), codex.user("After")], { folder: "archived_sessions" });
    codexSession(project, [codex.user("Forked")], forkAt(2));
    expect(await outline(project, OTHER_ID)).toEqual(["user|Before", "user|Forked"]);
  });

  test("a fork whose parent is missing, cut short or compressed is refused", async () => {
    const project = plainProject();
    codexSession(project, [codex.user("Forked")], forkAt(5));
    await expect(read(project, OTHER_ID)).rejects.toThrow("which is missing");
    const parent = codexSession(project, [codex.user("Before")]);
    await expect(read(project, OTHER_ID)).rejects.toThrow("which ends too early");
    rmSync(parent);
    writeFileSync(`${parent}.zst`, "packed");
    await expect(read(project, OTHER_ID)).rejects.toThrow("zstd -d");
  });

  test("a declined edit has failed, an unknown item is kept, and a command in flight is read from its script", async () => {
    const project = plainProject();
    codexSession(project, [
      codex.item("FileChange", { changes: { "/a": { unified_diff: "+x" } }, status: "declined" }),
      codex.item("NewKind", { note: "keep me" }),
      codex.traffic("custom_tool_call", {
        call_id: "1",
        name: "exec",
        input: 'await tools.exec_command({cmd: "echo \\"a\\""})',
      }),
    ]);
    expect(await outline(project)).toEqual(["edit|/a|failed", "tool|NewKind|passed", 'command|echo "a"|running']);
  });

  test("an older thread is read from the model's traffic", async () => {
    const project = plainProject();
    const message = (role, text) => codex.traffic("message", { role, content: [{ text }] });
    const call = (call_id, name, input, output) => [
      codex.traffic("function_call", { call_id, name, arguments: JSON.stringify(input) }),
      codex.traffic("function_call_output", { call_id, output }),
    ];
    const steps = [
      message("developer", "Vendor prompt"),
      message("user", "<environment_context>x</environment_context>"),
      message("user", "Fix it"),
      ...call("1", "exec_command", { cmd: "make" }, "Process exited with code 3\nOutput:\nExit code: 0"),
      ...call("2", "shell", { command: ["bash", "-lc", "ls"] }, '{"output":"a","metadata":{"exit_code":0}}'),
      ...call(
        "3",
        "apply_patch",
        { input: "*** Begin Patch\n*** Update File: a.ts\n" },
        "Exit code: 0\nOutput:\nSuccess",
      ),
      message("assistant", "Done"),
    ];
    codexSession(project, steps, { meta: { history_mode: "legacy" } });
    expect(await outline(project)).toEqual([
      "user|Fix it",
      "command|make|failed|3",
      "command|ls|passed|0",
      "edit|a.ts|passed|0",
      "reply|Done",
    ]);
  });
});

test("Gemini CLI: each message comes once, in its last version, and compression loses no turn", async () => {
  const project = plainProject();
  const shell = (command, status, output) => ({
    name: "run_shell_command",
    args: { command },
    status,
    result: output && [{ functionResponse: { response: { output } } }],
  });
  geminiSession(project, [
    { id: "0", type: "user", content: [{ text: "<session_context>x</session_context>" }] },
    { id: "1", type: "user", content: [{ text: "Fix it" }, { text: "<hook_context>brief</hook_context>" }] },
    { id: "2", type: "gemini", content: "On it", toolCalls: [shell("cat log", "scheduled")] },
    {
      id: "2",
      type: "gemini",
      content: "On it",
      toolCalls: [shell("cat log", "success", "Output: a\nExit Code: 7\nb\nProcess Group PGID: 1")],
    },
    { id: "3", type: "user", content: [{ text: "<state_snapshot>s</state_snapshot>" }] },
    { $patch: { removeIds: ["1", "2"] } },
    { id: "4", type: "gemini", content: "", toolCalls: [shell("make", "scheduled")] },
  ]);
  expect(await outline(project)).toEqual([
    "user|Fix it",
    "reply|On it",
    "command|cat log|passed|0",
    "compaction|<state_snapshot>s</state_snapshot>",
    "command|make|running",
  ]);
});

test("Copilot CLI: a session names its id and folder, and a command's exit code decides", async () => {
  const project = plainProject();
  writeRecords(join(project.home, ".copilot/session-state", SESSION_ID, "events.jsonl"), [
    { type: "session.start", data: { sessionId: SESSION_ID, context: { cwd: project.root } } },
    { type: "user.message", data: { content: "Fix it" } },
    { type: "tool.execution_start", data: { toolCallId: "1", toolName: "bash", arguments: { command: "make" } } },
    { type: "tool.execution_complete", data: { toolCallId: "1", success: true, shellExecution: { exitCode: 3 } } },
  ]);
  // The start of an id is looked for only among the folder's sessions.
  expect(await outline(project, SESSION_ID.slice(0, 8))).toEqual(["user|Fix it", "command|make|failed|3"]);
});

test("pi: a branch is marked, and a command that the user hid from the model stays hidden", async () => {
  const project = plainProject();
  const entry = (id, parentId, message) => ({ type: "message", id, parentId, message });
  writeRecords(join(project.home, `.pi/agent/sessions/--x--/2026_${SESSION_ID}.jsonl`), [
    { type: "session", id: SESSION_ID, cwd: project.root },
    entry("a", null, { role: "bashExecution", command: "cat .env", excludeFromContext: true }),
    entry("b", "a", { role: "user", content: "Plan A" }),
    entry("c", "a", { role: "user", content: "Plan B" }),
  ]);
  expect(await outline(project)).toEqual([
    "user|Plan A",
    expect.stringContaining('before the turn "Plan A"'),
    "user|Plan B",
  ]);
});

test("opencode: a session and its sub-agent are read while the database is open, and it stays as it was", async () => {
  const project = plainProject();
  const folder = join(project.home, ".local/share/opencode");
  mkdirSync(folder, { recursive: true });
  const database = await openSqlite(join(folder, "opencode.db"));
  database.exec(`pragma journal_mode = wal; pragma synchronous = off;
    create table session (id, parent_id, directory, revert, time_created, time_updated);
    create table message (id, session_id, time_created, data);
    create table part (id, message_id, data);
    insert into session values ('ses_main', null, '/x', null, 1, 1), ('ses_child', 'ses_main', '/x', null, 2, 2);
    insert into message values ('m1', 'ses_main', 1, '{"role":"user"}'), ('m2', 'ses_child', 2, '{"role":"assistant"}');
    insert into part values ('p1', 'm1', '{"type":"text","text":"Fix it"}'),
      ('p2', 'm2', '{"type":"tool","tool":"bash","state":{"status":"completed","input":{"command":"make"},"metadata":{"exit":3}}}');`);
  const stored = () => ["opencode.db", "opencode.db-wal"].map((name) => readFileSync(join(folder, name), "hex"));
  const before = stored();
  expect(await outline(project, "ses_main")).toEqual(["user|Fix it", "ses_child|command|make|failed|3"]);
  expect(stored()).toEqual(before);
  database.close();
});
