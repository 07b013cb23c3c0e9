import { describe, expect, test } from "vitest";
import { allowedPattern } from "../../../src/hosts/launch/ask-command.ts";
import { planLaunch } from "../../../src/hosts/launch/plan.ts";
import { HEADLESS_HOSTS } from "../../../src/hosts/launch/types.ts";

const plan = (host, request = {}) =>
  planLaunch(host, { prompt: "Work", cwd: "/project", env: { HOME: "/home/a" }, scratch: "/scratch", ...request });

describe.each(HEADLESS_HOSTS)("%s", (host) => {
  test("gets its prompt on stdin, so that no prompt can change its arguments", () => {
    const { stdin, args } = plan(host, { prompt: "--yolo $(id)\n" });
    expect(stdin).toBe("--yolo $(id)\n");
    expect(args.join(" ")).not.toMatch(/yolo|bypass|danger|allow-all/);
  });

  test("does not inherit the session of the agent that starts it", () => {
    const env = { CLAUDECODE: "1", CODEX_THREAD_ID: "t", PI_SESSION_ID: "p", PWD: "/old", ANTHROPIC_API_KEY: "k" };
    const { OPENCODE_PERMISSION: _, ...passed } = plan(host, { env }).env;
    expect(passed).toEqual({ PWD: "/project", ANTHROPIC_API_KEY: "k" });
  });

  test.each([
    [{ prompt: " \n" }, "prompt is empty"],
    [{ model: "--yolo" }, "not a model name"],
    [{ model: "" }, "not a model name"],
    [{ model: "a\0b" }, "not a model name"],
    [{ resume: "latest" }, "session id"],
    [{ resume: "" }, "session id"],
  ])("refuses %j", (request, message) => {
    expect(() => plan(host, request)).toThrow(message);
  });
});

test("a prompt that a host would take for its own command reaches it as text", () => {
  expect(plan("claude", { prompt: "/etc/hosts is wrong" }).stdin).toBe("Task:\n/etc/hosts is wrong");
});

test("a prompt that the host would refuse or cut is refused with the limit", () => {
  expect(plan("codex", { prompt: "x".repeat(1_048_576) }).stdin).toHaveLength(1_048_576);
  expect(() => plan("codex", { prompt: "x".repeat(1_048_577) })).toThrow("codex takes 1048576");
  expect(() => plan("gemini", { prompt: "語".repeat(3_000_000) })).toThrow("9000000 bytes");
});

test("only folders outside the project are added", () => {
  const { args } = plan("codex", { writable: ["/project/.handoff/local", "/project-store"] });
  expect(args.filter((arg) => arg.startsWith("--add-dir"))).toEqual(["--add-dir=/project-store"]);
});

test("a path that Gemini would split at its comma is refused", () => {
  expect(() => plan("gemini", { writable: ["/a,b"] })).toThrow("comma: /a,b");
});

test("Copilot's session id is known before it starts, and an inherited variable gives it no more rights", () => {
  const { args, sessionId, env } = plan("copilot", { env: { COPILOT_ALLOW_ALL: "true" } });
  expect(args).toContain(`--session-id=${sessionId}`);
  expect(env).not.toHaveProperty("COPILOT_ALLOW_ALL");
});

test.each([
  ["agent-handoff ask", true],
  [`agent-handoff ask "Which one?" --json < .handoff/q.json`, true],
  ["agent-handoff ask 'Is $5; fine?'", true],
  ["agent-handoff asking", false],
  ["agent-handoff verify 1", false],
  ["agent-handoff ask x; ls", false],
  ["agent-handoff ask x\nls", false],
  ["agent-handoff ask x | ls", false],
  ["agent-handoff ask x > file", false],
  ['agent-handoff ask "$(ls)"', false],
  ['agent-handoff ask "`ls`"', false],
  ["agent-handoff ask <(ls)", false],
  ["ls && agent-handoff ask", false],
  ["npm test -- (a|b)", true],
  ["npm test -- a", false],
  ["npm test -- (a|b); ls", false],
])("%j counts as a plain ask, or as the job's check: %s", (command, expected) => {
  expect(allowedPattern({ commands: ["npm test -- (a|b)"] }).test(command)).toBe(expected);
});
