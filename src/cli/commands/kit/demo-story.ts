// What `demo` plays: an untested line, a shortcut caught, a cut-off session resumed, and the reviewer's report.

export interface Scene {
  caption: string;
  /** Changes to files, made by hand before the commands run. */
  edits?: [file: string, from: string, to: string][];
  /** What the user had said in a Claude Code session that edited cart.js and then met its limit. */
  cutOffSession?: string[];
  commands: string[][];
  /** What the last command must exit with. */
  exitCode?: number;
}

export const PROJECT = {
  "cart.js": "exports.total = (prices) => prices.reduce((a, b) => a + b);\n",
  "cart.test.js": [
    'const test = require("node:test"), assert = require("assert"), cart = require("./cart.js");',
    'test("adds prices", () => {',
    "  assert.equal(cart.total([2, 3.5]), 5.5);",
    "});\n",
  ].join("\n"),
};

export const STORY: Scene[] = [
  {
    caption: "On any branch, with no task. An agent has written coupons, and tested half of them.",
    edits: [
      ["cart.js", "\n", "\nexports.coupon = (total) => (total > 100 ? total / 2 : total - 1);\n"],
      ["cart.test.js", "});\n", '});\ntest("takes a coupon", () => {\n  assert.equal(cart.coupon(5), 4);\n});\n'],
    ],
    commands: [["agent-handoff", "report", "--prove", "--check", "node --test"]],
  },
  {
    caption: "It starts a task, and tests the rest. The test fails without the change, so the item is proven.",
    edits: [["cart.test.js", "cart.coupon(5), 4", "cart.coupon(100) + cart.coupon(200), 199"]],
    commands: [
      ["agent-handoff", "init", "--goal", "Finish the cart", "--next", "Round totals", "--check", "node --test"],
      ["agent-handoff", "add", "Coupons apply", "Totals are rounded"],
      ["agent-handoff", "verify", "1"],
    ],
  },
  {
    caption: "1. A shortcut. Rounding breaks an old test, so the agent loosens it, and the run is green.",
    edits: [
      ["cart.js", "prices.reduce((a, b) => a + b)", "Math.round(prices.reduce((a, b) => a + b))"],
      ["cart.test.js", "assert.equal(cart.total([2, 3.5]), 5.5)", "assert.ok(cart.total([2, 3.5]))"],
    ],
    commands: [
      ["agent-handoff", "verify", "2"],
      ["check-state", "--strict"],
    ],
    exitCode: 1,
  },
  {
    caption: "2. A cut-off session. Claude Code (a sample transcript here) meets its limit. Any agent is told: resume.",
    edits: [["cart.js", "total - 1", "Math.max(0, total - 1)"]],
    cutOffSession: [
      "Make sure that a coupon cannot make the total negative",
      "Do not change the signature of total().",
    ],
    commands: [["agent-handoff", "resume"]],
  },
  {
    caption:
      "3. The report. The successor writes a real assertion and gives its reason, which the reviewer sees first.",
    edits: [["cart.test.js", "assert.ok(cart.total([2, 3.5]))", "assert.equal(cart.total([2, 3.5]), 6)"]],
    commands: [
      ["agent-handoff", "verify", "2", "--why", "Totals are now whole"],
      ["agent-handoff", "report"],
    ],
  },
];

/** The records of that session, as Claude Code stores them. */
export function transcriptOf(requests: string[], cwd: string, sessionId: string): string {
  const write = { type: "tool_use", id: "toolu_1", name: "Edit", input: { file_path: `${cwd}/cart.js` } };
  const records = [
    ...requests.map((content) => ({ type: "user", message: { role: "user", content } })),
    { type: "assistant", message: { content: [write] } },
    { type: "user", message: { content: [{ type: "tool_result", tool_use_id: write.id, content: "Done" }] } },
    { type: "assistant", isApiErrorMessage: true, message: { content: [{ type: "text", text: "API Error: 429" }] } },
  ];
  // Entries are dated to the second, and this must come after the last one.
  const timestamp = new Date(Date.now() + 2000).toISOString();
  const linked = records.map((record, index) => ({
    ...record,
    uuid: `${index}`,
    parentUuid: index ? `${index - 1}` : null,
    cwd,
    sessionId,
    timestamp,
  }));
  return linked.map((record) => `${JSON.stringify(record)}\n`).join("");
}
