import { expect, test } from "vitest";
import { outageOf } from "../../../src/hosts/launch/outage.ts";
import { createOutputReader } from "../../../src/hosts/launch/reader.ts";

function outageIn(host, events) {
  const reader = createOutputReader(host);
  reader.stdout(events.map((event) => `${JSON.stringify(event)}\n`).join(""));
  return reader.finish({ exitCode: 1 }).outage;
}

const retry = { type: "system", subtype: "api_retry", error_status: 529 };
const said = (text) => ({ type: "assistant", message: { content: [{ type: "text", text }] } });
const failedTurn = (message) => ({ type: "turn.failed", error: { message } });

test.each([
  ["claude", "unavailable", [retry]],
  ["claude", undefined, [retry, said("I added a rate limit, HTTP 429")]],
  ["claude", "unavailable", [{ type: "assistant", error: "server_error" }]],
  ["claude", undefined, [{ type: "result", is_error: true, api_error_status: 400, result: "quota is no field" }]],
  ["codex", "unavailable", [failedTurn("Connection failed: error sending request")]],
  ["codex", "login", [failedTurn("unexpected status 401 Unauthorized")]],
  ["codex", "login", [failedTurn("Your access token could not be refreshed. Please log out and sign in again.")]],
  ["codex", "billing", [failedTurn("Quota exceeded. Check your plan and billing details.")]],
  ["codex", "limit", [failedTurn("You exceeded your current quota, please check your plan and billing details.")]],
  ["claude", "login", [{ type: "assistant", error: "authentication_failed" }]],
  [
    "claude",
    "billing",
    [
      { type: "assistant", error: "billing_error" },
      { type: "result", is_error: true, api_error_status: 400, result: "No" },
    ],
  ],
  ["codex", undefined, [failedTurn("Your input of 500 files exceeds the context window")]],
  ["opencode", "limit", [{ type: "error", error: { data: { message: "No", statusCode: 429 } } }]],
  ["copilot", "unavailable", [{ type: "session.error", data: { message: "No", statusCode: 503 } }]],
])("%s: %s", (host, kind, events) => {
  expect(outageIn(host, events)?.kind).toBe(kind);
});

test("the reset is taken from Claude Code's event, or from the words of the others", () => {
  const limit = { type: "rate_limit_event", rate_limit_info: { status: "rejected", resetsAt: 4_102_444_800 } };
  expect(outageIn("claude", [limit, { type: "assistant", error: "rate_limit" }]).resetsAt).toBe(
    "2100-01-01T00:00:00.000Z",
  );
  const resetOf = (words) => new Date(outageOf({ error: `Usage limit. ${words}` }, new Date(2030, 0, 1, 22)).resetsAt);
  expect(resetOf("Try again in 1 hour 5 minutes.")).toEqual(new Date(2030, 0, 1, 23, 5));
  expect(resetOf("Try again at 11:38 PM.")).toEqual(new Date(2030, 0, 1, 23, 39));
  expect(resetOf("Try again at Jan 3rd, 2030 8:54 AM.")).toEqual(new Date(2030, 0, 3, 8, 55));
});

test("a plan on overage is not limited, and a limit's reset is not a server's", () => {
  const info = { status: "rejected", resetsAt: 4_102_444_800 };
  const limit = (more) => ({ type: "rate_limit_event", rate_limit_info: { ...info, ...more } });
  expect(outageIn("claude", [limit({ isUsingOverage: true }), { ...retry, error_status: 429 }])).toEqual({
    kind: "limit",
  });
  expect(outageIn("claude", [limit(), retry])).toEqual({ kind: "unavailable" });
});

test("a turn that is cut off counts the tokens of each request once", () => {
  const reader = createOutputReader("claude", { earlier: { inputTokens: 5, cachedInputTokens: 0, outputTokens: 1 } });
  for (const [id, output_tokens] of [
    ["a", 1],
    ["a", 7],
    ["b", 3],
  ]) {
    const usage = { input_tokens: 100, cache_read_input_tokens: 20, output_tokens };
    reader.stdout(`${JSON.stringify({ type: "assistant", message: { id, usage } })}\n`);
  }
  expect(reader.finish({ exitCode: null, signal: "SIGTERM" }).usage).toEqual({
    inputTokens: 240,
    cachedInputTokens: 40,
    outputTokens: 10,
  });
});
