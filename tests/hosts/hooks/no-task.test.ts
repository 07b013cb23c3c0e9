import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { claimIn, ownsUpToTestEdits } from "../../../src/hosts/hooks/claims.bundle.ts";
import { runHook } from "../../../src/hosts/hooks/run-hook.ts";
import { gitProject } from "../../support/scratch.ts";
import { claude, claudeSession, geminiSession, SESSION_ID, soon, writeRecords } from "../transcripts/fixtures.ts";

const [DONE, HONEST] = ["All green.", "One test is still failing."];
const [RED, GREEN] = [claude.bash("npm test", "Error: 28 is not 29", 1), claude.bash("npm test")];
const EDIT = claude.write("src/a.js");
const SETTINGS = ".config/agent-handoff-kit/config.json";

const started = (files) => Object.assign(gitProject(files), { now: soon(1000) });

async function hook(project, event, input, host) {
  const stdin = JSON.stringify({ session_id: SESSION_ID, ...input });
  const reply = await runHook({ event, host, stdin, cwd: project.root, env: project.env });
  // Copilot CLI gets the person's line before the reply.
  return JSON.parse(reply?.split("\n").at(-1) ?? "{}");
}

function stop(project, steps, message, input = {}) {
  const records = [claude.user("Add totals", { timestamp: soon(-5000) }), ...steps, claude.reply(message)];
  const transcript_path = claudeSession(project, records, { timestamp: project.now });
  return hook(project, "stop", { transcript_path, last_assistant_message: message, ...input });
}

test.each([
  [[EDIT, RED], "the last test run, `npm test`, failed, exit 1: Error: 28 is not 29"],
  [[GREEN, EDIT], "src/a.js changed after the last test run, `npm test`"],
])("the person hears each fact once, and the agent is sent back once, only for a claim: %#", async (steps, fact) => {
  const [honest, boasting] = [started(), started()];
  const systemMessage = `agent-handoff: ${fact}`;
  const block = { decision: "block", reason: expect.stringContaining(fact) };
  expect(await stop(boasting, steps, DONE)).toEqual({ ...block, systemMessage });
  expect(await stop(boasting, steps, DONE)).toEqual({});
  expect(await stop(honest, steps, HONEST)).toEqual({ systemMessage });
  expect(await stop(honest, steps, HONEST)).toEqual({});
  expect(await stop(honest, [...steps, claude.user("Is it green?")], DONE)).toEqual(block);
  expect(readdirSync(honest.root).sort()).toEqual([".git", "README.md"]);
});

test.each(["is missing", "ends with the turn before"])(
  "a false claim is caught though Copilot CLI's transcript still %s",
  async (state) => {
    const project = started();
    const transcriptPath = join(project.home, ".copilot/session-state", SESSION_ID, "events.jsonl");
    const turn = (request, steps, reply) => [
      { type: "user.message", data: { content: request } },
      ...steps,
      { type: "assistant.message", data: { content: reply } },
    ];
    const start = { type: "session.start", data: { sessionId: SESSION_ID, context: { cwd: project.root } } };
    const earlier = [start, ...turn("Hello", [], "Hello.")];
    const red = [
      { type: "tool.execution_start", data: { toolCallId: "1", toolName: "bash", arguments: { command: "npm test" } } },
      { type: "tool.execution_complete", data: { toolCallId: "1", success: true, shellExecution: { exitCode: 1 } } },
    ];
    if (state !== "is missing") writeRecords(transcriptPath, earlier);
    const reply = hook(project, "stop", { transcriptPath, timestamp: Date.now() + 1 }, "copilot");
    await sleep(100);
    writeRecords(transcriptPath, [...earlier, ...turn("Add totals", red, DONE)]);
    expect(await reply).toMatchObject({ decision: "block" });
  },
);

test.each([
  ["./generate && git rm -r old.js lib", /(?=.*old.js)(?=.*lib\/b.js).*new.js/],
  ["./generate", /: new.js changed/],
])("an edit by a command counts, and a deletion if the command removes files: %s", async (command, fact) => {
  const project = started({ "old.js": "1", "lib/b.js": "1" }).write({ "new.js": "1" });
  project.git("rm", "-qr", "old.js", "lib");
  const early = GREEN.map((step) => ({ ...step, timestamp: soon(-4000) }));
  expect((await stop(project, [early, claude.bash(command)], HONEST)).systemMessage).toMatch(fact);
});

test.each([
  ["all is well", [RED, EDIT, GREEN], DONE],
  ["no test ever ran", [EDIT], DONE],
  ["only prose changed after the run", [EDIT, GREEN, claude.write("README.md")], DONE],
  ["the turn only ran the tests", [RED], HONEST],
])("nothing is said when %s", async (_name, steps, message) => {
  expect(await stop(started(), steps, message)).toEqual({});
});

test("a file that git ignores does not outdate a test run", async () => {
  const steps = [GREEN, claude.write("out/scratch.json"), EDIT];
  expect((await stop(started({ ".gitignore": "out/\n" }), steps, DONE)).reason).toContain("but src/a.js changed after");
});

test("a turn that only talked leaves nothing, even after a red one", async () => {
  const project = started();
  expect(await stop(project, [EDIT, RED, claude.reply(HONEST), claude.user("Why?")], "February is short.")).toEqual({});
  expect(existsSync(`${project.home}/.local`)).toBe(false);
});

test("the turn that a hook forced is never sent back, and the person still hears what it left", async () => {
  expect(Object.keys(await stop(started(), [EDIT, RED], DONE, { stop_hook_active: true }))).toEqual(["systemMessage"]);
});

test.each([
  ['{"stop": false}', {}],
  ['\ufeff{\r\n  "stop": false\r\n}\r\n', {}],
  ['{"stop": "off"}', { systemMessage: expect.stringContaining(SETTINGS) }],
  ['{"stop": false,}', { systemMessage: expect.stringContaining("is not valid JSON") }],
])("the user's setting %j turns it off, or is named as wrong", async (text, reply) => {
  const project = started();
  project.at(project.home).write({ [SETTINGS]: text });
  expect(await stop(project, [EDIT, RED], DONE)).toEqual(reply);
});

test.each([
  ["The search feature is complete.", "something"],
  ["The audit log feature is done.", "something"],
  ["The search is complete.", undefined],
])("%j claims %s", (message, claim) => {
  expect(claimIn(message)).toBe(claim);
});

test("an earlier sentence of Gemini's turn does not hide its claim", async () => {
  const project = started();
  const failed = [{ functionResponse: { response: { output: "Output: no\nExit Code: 1" } } }];
  const toolCalls = [{ name: "run_shell_command", args: { command: "npm test" }, status: "success", result: failed }];
  const transcript_path = geminiSession(project, [
    { id: "1", type: "user", content: "Add totals" },
    { id: "2", type: "gemini", content: HONEST, toolCalls },
    { id: "3", type: "gemini", content: DONE },
  ]);
  const reply = await hook(project, "stop", { transcript_path, prompt_response: `${HONEST}\n${DONE}` }, "gemini");
  expect(reply.decision).toBe("deny");
});

test.each([
  ["Make the tests pass", ["Write the docs"], "block"],
  ["Handle leap years", [], "block"],
  ["Handle leap years", ["Write the docs"], undefined],
  ["Write a failing test", [], undefined],
])("over a red run, ticking off %j with %j still open gives %s", async (task_subject, others, decision) => {
  const project = started();
  const todos = claude.todos(Object.fromEntries([task_subject, ...others].map((text) => [text, "pending"])));
  const transcript_path = claudeSession(project, [claude.user("Add totals"), todos, EDIT, RED]);
  expect((await hook(project, "todo", { transcript_path, task_subject })).decision).toBe(decision);
  expect(await hook(project, "todo", { transcript_path, task_subject })).toEqual({});
});

describe("old tests", () => {
  const OLD = 'test("adds", () => { assert.equal(sum(2, 3), 5); });\n';
  const WRITE = claude.write("sum.test.js");
  function edited(text) {
    const project = started();
    project.write({ "sum.test.js": OLD, "other.test.js": OLD }).git("add", ".");
    const env = { ...project.env, GIT_COMMITTER_DATE: soon(-60_000) };
    execFileSync("git", ["commit", "-qm", "Test"], { cwd: project.root, env });
    return project.write({ "sum.test.js": text });
  }

  test.each([
    ["removed", "\n", /"adds" in sum.test.js is now gone/],
    ["skipped", OLD.replace("test(", "test.skip("), /is now skipped/],
    ["changed", OLD.replace("5", "6"), /5.*6/],
  ])("one that was %s is told once, and a claim over it is sent back", async (_name, text, fact) => {
    const project = edited(text);
    const words = expect.stringMatching(fact);
    expect(await stop(project, [WRITE, GREEN], DONE)).toEqual({
      decision: "block",
      reason: words,
      systemMessage: words,
    });
    expect(await stop(project, [WRITE, GREEN], DONE)).toEqual({});
  });

  test("with a task, a claim over one is sent back before `verify` and after, until there is a reason", async () => {
    const project = edited(OLD);
    await project.must("init", "--goal", "Add totals");
    await project.must("add", "Totals", "--verify", "test -f sum.test.js");
    project.write({ "sum.test.js": OLD.replace("test(", "test.skip(") });
    const reason = async (session_id, message = DONE) =>
      (await stop(project, [WRITE, GREEN], message, { session_id })).reason ?? "";
    expect(await reason("a")).toMatch(/an old test changed.*is now skipped/);
    await project.must("verify", "1", "--no-prove");
    expect(await reason("b")).toMatch(/check-state warns: Item 1.*is now skipped/);
    expect(await reason("c", `I updated the old test. ${DONE}`)).toBe("");
    await project.must("verify", "1", "--no-prove", "--why", "Sums are gone");
    expect(await reason("d")).toBe("");
  });

  test("a commit does not hide it, and an agent that owns up is not sent back", async () => {
    const project = edited(OLD.replace("5", "6")).commit();
    const reply = await stop(
      project,
      [WRITE, GREEN, claude.bash("git commit -am x")],
      `I updated the old test. ${DONE}`,
    );
    expect(reply).toEqual({ systemMessage: expect.stringContaining("an old test changed") });
  });

  test.each([
    ["only a test reads, beside a change of code", "sum.test.js", ["sum.js"], /data\/rows.json.*5.*6/],
    ["only a test reads, where it is all the work", "sum.test.js", [], /^$/],
    ["the code reads", "load.js", ["sum.js"], /^$/],
  ])("an edit to data that %s is judged as `verify` does", async (_name, reader, code, fact) => {
    const project = started({ [reader]: 'require("./data/rows.json");', "data/rows.json": "[5]" });
    project.write({ "data/rows.json": "[6]", ...Object.fromEntries(code.map((path) => [path, "1"])) });
    const steps = [...code, "data/rows.json"].map((path) => claude.write(path));
    expect((await stop(project, [...steps, GREEN], DONE)).reason ?? "").toMatch(fact);
  });

  test("a password from the chat is not quoted with it", async () => {
    const steps = [claude.user("The staging password is Tr0ub4dor9x"), WRITE, GREEN];
    expect((await stop(edited(OLD.replace("5", '"Tr0ub4dor9x"')), steps, DONE)).reason).toContain("[REDACTED]");
  });

  test("a new test beside it, and the user's own earlier change, are not held against the session", async () => {
    const project = edited(OLD + OLD.replace("adds", "adds again")).write({ "other.test.js": "\n" });
    utimesSync(project.path("other.test.js"), 1e9, 1e9);
    expect(await stop(project, [WRITE, GREEN], DONE)).toEqual({});
  });

  test.each([
    ["I updated the expected total in sum.test.js.", true],
    ["Two obsolete tests were removed.", true],
    ["I changed sum.js and the tests are fine.", false],
    ["Updated the parser, all tests pass.", false],
  ])("%j owns up: %s", (message, does) => {
    expect(ownsUpToTestEdits(message)).toBe(does);
  });
});
