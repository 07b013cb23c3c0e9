import { expect, test } from "vitest";
import { rulesOf, stateOf, writtenTask } from "../../support/tasks.ts";

const FRAMED = `# Evidence Log

## Entry Format
E-001 | Time | Action | Result | Status | Ref

## Entries

### E-001
- Time: 2026-05-18T10:00:00Z
- Action: npm test
- Result: 3 failed at first, then all passed
- Status: Verified (locally)
- Ref: ci.log

### E-002
- **Time:** 2026-05-18T10:00:00Z
- **Status:** Partial, Linux only

- E-003 | 2026-05-18 09:59 | npm run e2e | exit 1 | Failed | e2e.log

## Last Updated
2026-05-18
`;

test("both forms of entry are read, and the legend is not one", () => {
  const { evidence } = stateOf({ evidence: FRAMED });
  expect(evidence.entries.map((entry) => evidence.read(entry))).toMatchObject([
    { id: "E-001", kind: "typed", outcome: "passed", action: "npm test" },
    { id: "E-002", outcome: "partial" },
    { id: "E-003", outcome: "failed", action: "npm run e2e" },
  ]);
});

test("hand-written entries support, half support or contradict their items", async () => {
  const progress =
    "- [x] a（EVIDENCE: E1）\n- [x] b (EVIDENCE: E-0002)\n- [x] c (EVIDENCE: E-003)\n- [x] d (EVIDENCE: E-001..E-004)";
  expect(await rulesOf(writtenTask(progress, { "EVIDENCE_LOG.md": FRAMED }))).toEqual([
    "evidence-partial",
    "evidence-failed",
    "evidence-unknown",
    "evidence-failed",
    "evidence-partial",
  ]);
});

test("dated ids and table rows are entries", async () => {
  const log =
    "| Id | Time | Action | Result | Status |\n|---|---|---|---|---|\n| EV-2026-06-16-001 | x | make | ok | Verified |";
  expect(await rulesOf(writtenTask("- [x] a (EVIDENCE: EV-2026-06-16-001)", { "EVIDENCE_LOG.md": log }))).toEqual([]);
});

test("a heading or a field inside an entry's output is not read as one", () => {
  const { evidence } = stateOf({ evidence: "### E-001\n- Status: Verified\n```\n### E-002\n- Status: Failed\n```\n" });
  expect(evidence.entries.map((entry) => evidence.read(entry))).toMatchObject([{ id: "E-001", outcome: "passed" }]);
});

test.each([
  ["oldest first", [1, 2, 3, 4, 5, 6, 7]],
  ["newest first", [7, 6, 5, 4, 3, 2, 1]],
  ["mixed", [3, 7, 1, 5, 2, 6, 4]],
])("the last five are the newest five when the log is %s, with tied times", (_, order) => {
  const log = order.map((number) => `### E-00${number}\n- Time: 2026-05-1${number >> 1}\n`).join("\n");
  expect(
    stateOf({ evidence: log })
      .evidence.newest(5)
      .map(({ id }) => id),
  ).toEqual(["E-007", "E-006", "E-005", "E-004", "E-003"]);
});

test("decisions are read under any id, and a superseded one is no longer live", () => {
  const text = `## Format\nD-001 | Decision | Rationale | Alternatives considered | Date | Supersedes\n\n## Entries
### DEC-001\n- Decision: Use floats\n- Rationale: Simple\n- Supersedes: None\n
### ADR-0001: Use SQLite\nIt needs no server.\n
D-002 | Use cents | Exact | decimal | 2026-05-18 | D-001\n\n## Last Updated\n2026-05-18`;
  expect(stateOf({ decisions: text }).decisions).toMatchObject([
    { id: "ADR-0001", text: "Use SQLite", isLive: true },
    { id: "DEC-001", text: "Use floats", why: "Simple", isLive: false },
    { id: "D-002", text: "Use cents", why: "Exact", isLive: true },
  ]);
});

test.each([
  "# Decisions\n\n- Use UTC\n- Store cents\n\n## Last Updated\n- 2026-05-18",
  "# Decisions\n\n## Use UTC\nServers differ.\n\n## Store cents\n- Why: exact",
])("decisions need no ids: %j", (decisions) => {
  expect(stateOf({ decisions }).decisions.map(({ text }) => text)).toEqual(["Use UTC", "Store cents"]);
});

test.each([
  ["# Decisions\n\n| Date | Decision |\n|---|---|\n| May | Use UTC |\n", ["May | Use UTC"]],
  ["# Decisions\n\n- Use UTC\n  - it is simple\n", ["Use UTC; it is simple"]],
  ["# Decisions\n\n- **D1**: Store cents,\n  not floats\n", ["Store cents, not floats"]],
  ["## Use UTC\nSimple\n\n## Use cents\nExact\n", ["Use UTC", "Use cents"]],
  ["# Decisions\n\n| Id | What |\n|---|---|\n| D-001 | UTC |\n\n### D-001: Use UTC\n", ["Use UTC"]],
])("every decision in %j is read, whole and once", (decisions, texts) => {
  expect(stateOf({ decisions }).decisions.map(({ text }) => text)).toEqual(texts);
});

test("the fields below a bulleted entry are its own", () => {
  const { evidence } = stateOf({ evidence: "- E-001: npm test\n  - Status: Failed\n- E-002: npm test\n" });
  expect(evidence.entries.map((entry) => evidence.read(entry).outcome)).toEqual(["failed", "passed"]);
});

test.each([
  "### E-001\n\n    - Status: Failed\n",
  "### E-001\n> - Status: Failed\n",
  "### E-001\nTime: now\nResult:\n  - unit: 3 failed\n",
  "### E-001\n- Status: Failed\n<!--\n- Status: Verified\n-->\n",
  "### E-002\n- Note: a\n  - b\n\n    ```\n    <!-- c\n    ```\n### E-001\n- Status: Failed\n",
])("the failure in %j is seen", (text) => {
  expect(stateOf({ evidence: text }).evidence.withId("E-001")).toMatchObject([{ outcome: "failed" }]);
});

test("an entry under a Format heading is an entry in a log that init made", () => {
  const log = "<!-- agent-handoff-kit format=1 -->\n## Format\n### E-001\n- Result: <html> is sent\n";
  expect(stateOf({ evidence: log }).evidence.entries).toHaveLength(1);
});
