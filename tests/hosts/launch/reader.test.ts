import { describe, expect, test } from "vitest";
import { createOutputReader } from "../../../src/hosts/launch/reader.ts";
import { HEADLESS_HOSTS } from "../../../src/hosts/launch/types.ts";
import { addUsage } from "../../../src/hosts/launch/usage.ts";

const lines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join("");

function read(host, output, { exitCode = 0, stderr = "", earlier = undefined } = {}) {
  const reader = createOutputReader(host, { earlier });
  reader.stdout(output);
  reader.stderr(stderr);
  return reader.finish({ exitCode });
}

const piMessage = (fields) => ({ type: "message_end", message: { role: "assistant", ...fields } });

/** The shortest successful run of each host. */
const SUCCESS = {
  claude: (text) => lines({ type: "result", session_id: "id", is_error: false, result: text }),
  codex: (text) =>
    lines(
      { type: "thread.started", thread_id: "id" },
      { type: "item.completed", item: { type: "agent_message", text } },
      { type: "turn.completed", usage: { input_tokens: 50, output_tokens: 5 } },
    ),
  gemini: (content) =>
    lines(
      { type: "init", session_id: "id" },
      { type: "message", role: "assistant", content },
      { type: "result", status: "success" },
    ),
  copilot: (content) => lines({ type: "assistant.message", data: { content } }, { type: "result", sessionId: "id" }),
  opencode: (text) =>
    lines({ type: "text", sessionID: "id", part: { text } }, { type: "step_finish", part: { reason: "stop" } }),
  pi: (text) =>
    lines({ type: "session", id: "id" }, piMessage({ stopReason: "stop", content: [{ type: "text", text }] })),
};

describe.each(HEADLESS_HOSTS)("%s", (host) => {
  test("is read a byte at a time, with CRLF and no last line end", () => {
    const reader = createOutputReader(host);
    const output = SUCCESS[host]("完了 🎉").trim().replaceAll("\n", "\r\n");
    for (const byte of Buffer.from(output)) reader.stdout(Buffer.of(byte));
    expect(reader.finish({ exitCode: 0 })).toMatchObject({ ok: true, reply: "完了 🎉", sessionId: "id" });
  });

  test("is read past banners, broken lines and unknown or misshapen events", () => {
    const noise = `Welcome\n{"type":\n${lines(null, [], { type: "new" }, { type: "assistant", message: 7 }, { type: {} })}`;
    expect(read(host, noise + SUCCESS[host]("Done"))).toMatchObject({ ok: true, reply: "Done" });
  });

  test("has not succeeded if it exits 0 without finishing, or finishes and exits 1", () => {
    expect(read(host, "").reason).toBe(`${host} ended before it finished its turn`);
    expect(read(host, SUCCESS[host]("Done"), { exitCode: 1 }).reason).toBe(`${host} exited with code 1`);
  });

  test("has a huge reply cut, and says where", () => {
    const { reply } = read(host, SUCCESS[host]("x".repeat(1_000_001)));
    expect(reply.slice(999_999)).toBe("x\n[reply cut after 1000000 characters]");
  });
});

test("the session id is there before the run ends", () => {
  const reader = createOutputReader("codex");
  expect(reader.sessionId).toBeUndefined();
  reader.stdout(lines({ type: "thread.started", thread_id: "early" }));
  expect(reader.sessionId).toBe("early");
});

test("a line longer than any string can be is skipped", () => {
  const reader = createOutputReader("claude");
  const chunk = "x".repeat(10_000_000);
  for (let count = 0; count < 60; count++) reader.stdout(chunk);
  reader.stdout(`\n${SUCCESS.claude("Done")}`);
  expect(reader.finish({ exitCode: 0 })).toMatchObject({ ok: true, reply: "Done" });
});

test("a crash is explained by the end of stderr, without colours or stack frames", () => {
  const stderr = `${"noise\n".repeat(5000)}\x1b[31mNo key\x1b[0m\n    at main (x.js:1)\n`;
  const { reason } = read("gemini", "", { exitCode: 41, stderr });
  expect(reason).toMatch(/^gemini exited with code 41: .*No key$/);
  expect(reason.length).toBeLessThan(1100);
});

test("refusals are listed up to a limit, and fail a run only if no edit went through", () => {
  const edit = (status) => ({
    type: "item.completed",
    item: { type: "file_change", status, changes: [{ path: "a" }] },
  });
  const refused = lines(edit("failed")).repeat(50);
  expect(read("codex", refused + SUCCESS.codex("Done")).reason).toContain("apply_patch a");
  const outcome = read("codex", refused + lines(edit("completed")) + SUCCESS.codex("Done"));
  expect(outcome.ok).toBe(true);
  expect(outcome.refusals).toHaveLength(20);
});

test.each([
  ["codex", { type: "error", message: "Reconnecting" }],
  ["copilot", { type: "session.error", data: { message: "500" } }],
  ["opencode", { type: "error", error: { name: "ContextOverflowError" } }],
  ["pi", piMessage({ stopReason: "error", errorMessage: "500" })],
])("an error that %s recovers from is no failure", (host, error) => {
  expect(read(host, lines(error) + SUCCESS[host]("Done")).ok).toBe(true);
});

test("Claude Code's limits are reported although they come with no result text", () => {
  const output = lines({ type: "result", is_error: true, errors: ["Reached maximum number of turns (1)"] });
  expect(read("claude", output).reason).toBe("Reached maximum number of turns (1)");
});

test("Gemini's reply is what it said after its last tool call", () => {
  const said = (content) => ({ type: "message", role: "assistant", content });
  const output = lines(said("Let me look."), { type: "tool_use" }, said("It ")) + SUCCESS.gemini("works.");
  expect(read("gemini", output).reply).toBe("It works.");
});

test("a total that cannot include the earlier runs is never made negative", () => {
  const earlier = { inputTokens: 900, cachedInputTokens: 0, outputTokens: 1 };
  expect(read("codex", SUCCESS.codex("Done"), { earlier }).usage).toMatchObject({ inputTokens: 50, outputTokens: 5 });
});

test("usage adds up, and has a cost only if some part does", () => {
  const tokens = { inputTokens: 3, cachedInputTokens: 2, outputTokens: 1 };
  expect(addUsage(tokens, tokens)).toStrictEqual({ inputTokens: 6, cachedInputTokens: 4, outputTokens: 2 });
  expect(addUsage({ ...tokens, costUsd: 0.1 }, { ...tokens, costUsd: 0.2 }).costUsd).toBe(0.3);
  expect(addUsage(undefined, tokens)).toBe(tokens);
});
