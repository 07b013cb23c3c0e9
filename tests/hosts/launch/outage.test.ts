import { expect, test } from "vitest";
import { createOutputReader } from "../../../src/hosts/launch/index.ts";
import { outageOf } from "../../../src/hosts/launch/outage.ts";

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
  ["codex", undefined, [failedTurn("unexpected status 401 Unauthorized")]],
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
