import fc from "fast-check";
import { expect, test } from "vitest";
import { Activity } from "../../../src/hosts/activity/activity.ts";
import { callEvent, returned } from "../../../src/hosts/transcripts/calls.ts";
import { readRecords } from "../../../src/hosts/transcripts/lines.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { writeRecords } from "../transcripts/fixtures.ts";

const call = (name, input, output = "") => callEvent({ name, input }, returned(false, output));
const EDIT = call("Write", { file_path: "a.js" });

function activityOf(steps) {
  const activity = new Activity("/project");
  for (const step of steps) activity.add(typeof step === "string" ? { kind: "user", text: step } : step);
  return activity;
}

test.each([
  [
    [
      "Good morning!",
      "What does the build do?",
      "*Can you add CSV export?",
      "yes, go ahead",
      EDIT,
      "Fix the typo too",
      EDIT,
    ],
  ],
  [["Run the tests", "*I need totals by month", "Make it use cents", EDIT]],
  [["你好", "不要改公共接口", "*实现按月汇总", EDIT, "继续", EDIT]],
  [["hallo", "*Bitte die Summen pro Monat berechnen", "Never touch vendor/", EDIT]],
  [["Fix the login", EDIT, call("Bash", { command: "git commit -am x" }), "thanks", "*Now add a logout button", EDIT]],
  [["Add a cache", EDIT, "*Forget that. Remove the slow query instead", EDIT]],
])("the goal of %j is the turn with the star", (steps) => {
  const plain = steps.map((step) => (typeof step === "string" ? step.replace("*", "") : step));
  expect(activityOf(plain).requests.goal).toBe(steps.find((step) => step[0] === "*").slice(1));
});

test("turns are kept as they were typed, and of a long one both ends", () => {
  const long = `This fails: ${"at some.js:1\n".repeat(5000)}Cents only, as agreed.`;
  const turns = activityOf(["hi", "Add totals", "Legal wäre froh über den Lizenzkopf", "save a checkpoint", long])
    .requests.turns;
  expect(turns.map(({ text }) => text)).toEqual([
    "Add totals",
    "Legal wäre froh über den Lizenzkopf",
    expect.stringMatching(/^This fails: .{1900,1990}Cents only, as agreed\.$/),
  ]);
});

test.each([
  "Don't touch src/api.ts, e.g. its types.",
  "Amounts stay in cents.",
  "use pnpm, not npm",
  "不要引入新的依赖。",
  "One more thing: no regular expressions in the new code.",
  "No globals, please",
  "each handler needs a timeout",
  "Legal wants every new file to start with the licence.",
])("among more turns than fit, %j outlasts the plain ones", (rule) => {
  const parts = (from) => Array.from({ length: 50 }, (_, index) => `Part ${from + index}`);
  const texts = activityOf([...parts(0), rule, ...parts(50)]).requests.turns.map(({ text }) => text);
  expect([texts.length, texts[0], texts[4], texts.at(-1)]).toEqual([40, "Part 0", rule, "Part 99"]);
});

test.each([
  [
    "Claude Code's tasks",
    [
      ...["Read", "It's open", "Gone"].map((subject, index) =>
        call("TaskCreate", { subject }, `Task #${index + 7} created`),
      ),
      call("TaskUpdate", { taskId: "7", status: "completed" }),
      call("TaskUpdate", { taskId: 9, status: "deleted" }),
    ],
  ],
  [
    "Codex's script",
    [
      call("exec", {
        input: `await tools.update_plan({plan: [{status: 'completed', step: 'Read'}, {step: "It's open", status: "pending"}]})`,
      }),
    ],
  ],
  [
    "Copilot's SQL",
    [
      call("sql", {
        query:
          "-- plan; it's\nINSERT INTO todos (id, title, description) VALUES\n ('a', 'Read', 'x; (y), z'),\n ('b', 'It''s open', '');",
      }),
      call("sql", { query: "update todos set status='done' where id in ('a')" }),
    ],
  ],
  [
    "a checklist in a reply",
    [
      { kind: "reply", text: "Plan:\n1. Old" },
      { kind: "reply", text: "Status\n- [x] Read\n- [ ] It's open" },
    ],
  ],
])("to-dos are read from %s", (_name, steps) => {
  expect(activityOf(steps).todoList.todos).toMatchObject([
    { text: "Read", state: "done" },
    { text: "It's open", state: "open" },
  ]);
});

test("a quick read of a short file gives every record, wherever its lines meet a chunk's edge", () => {
  const path = `${scratchFolder()}/session.jsonl`;
  const kinds = { bookkeeping: /^$/, landmark: /./ };
  const nearEdge = fc.oneof(fc.nat(50), fc.integer({ min: 262_120, max: 262_150 }));
  const property = fc.property(fc.array(fc.nat(900), { maxLength: 5 }), nearEdge, (sizes, last) => {
    const records = [...sizes, last].map((size) => ({ text: "x".repeat(size) }));
    writeRecords(path, records);
    expect([...readRecords(path, kinds, { quick: { depth: "sample" } })]).toEqual(records);
  });
  fc.assert(property, { seed: 16, numRuns: 80 });
});
