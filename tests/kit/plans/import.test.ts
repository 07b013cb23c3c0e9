import { describe, expect, test } from "vitest";
import { readPlan } from "../../../src/kit/plans/read-plan.ts";
import { plainProject } from "../../support/scratch.ts";
import { rulesOf } from "../../support/tasks.ts";

const FENCE = "```";
const MARKS = { pending: " ", completed: "~", assumption: "?" };

function outline(items, indent = "") {
  return items.flatMap(({ text, marker, verify, children }) => [
    `${indent}[${MARKS[marker]}] ${text}${verify ? ` $ ${verify}` : ""}`,
    ...outline(children, `${indent}  `),
  ]);
}

const PLANS = {
  "Spec Kit": [
    `---\ndescription: "Task list"\n---\n\n# Tasks: Tide tables\n\n## Format: \`[ID] [P?] Description\`\n\n- **[P]**: In parallel\n
## Phase 1: Setup\n\n- [X] T001 Create the package\n\n## Phase 2: User Story 1\n\n**Goal**: Show one port\n
- [ ] T002 [P] [US1] Parse \`ports/*.csv\`\n- [ ] T003 Run \`npm test\` and fix what fails\n\n## Implementation Strategy\n\n1. Complete Phase 1\n`,
    "Tide tables",
    [
      "[~] T001 Create the package",
      "[ ] T002 [P] [US1] Parse `ports/*.csv`",
      "[ ] T003 Run `npm test` and fix what fails $ npm test",
    ],
  ],
  OpenSpec: [
    "## 1. Core\n- [x] 1.1 Read tides\n  - [ ] 1.1.1 Write tests\n## 2. Page\n- [ ] 2.1 Verify with `openspec validate tides --strict`\n",
    undefined,
    [
      "[~] 1.1 Read tides",
      "  [ ] 1.1.1 Write tests",
      "[ ] 2.1 Verify with `openspec validate tides --strict` $ openspec validate tides --strict",
    ],
  ],
  Kiro: [
    "# Implementation Plan\n\n## Overview\n\nShow tides.\n\n- [-] 1. Models\n  - [x] 1.1 Port\n    - _Requirements: 1.1_\n\n  - [ ]* 1.2 Test it\n",
    "Show tides.",
    ["[ ] 1. Models", "  [~] 1.1 Port", "  [ ] 1.2 Test it (optional)"],
  ],
  "planning-with-files": [
    `# Task Plan: Tides\n\n## Goal\n<!-- One sentence -->\nShow tides.\n\n## Phases\n\n### Phase 1: Look\n- [x] Read the data\n- **Status:** complete\n
### Phase 2: Ask\n- Call the harbour\n- **Status:** complete\n\n### Phase 3: Build\n- **Status:** pending\n\n## Key Questions\n1. Which port?\n`,
    "Show tides.",
    ["[~] Read the data", "[~] Phase 2: Ask", "[ ] Phase 3: Build"],
  ],
  superpowers: [
    `# Tides Implementation Plan\n\n**Goal:** Show tides.\n\n**Tech Stack:** Python\n\n### Task 1: Parser\n\n**Files:**\n- Test: \`tests/test_a.py\`\n
- [ ] **Step 1: Write the failing test**\n\n${FENCE}md\n- [ ] not a step\n${FENCE}\n
- [ ] **Step 2: Run test to verify it fails**\n\nRun: \`pytest tests/test_a.py\`\nExpected: FAIL\n
- [ ] **Step 3: Run test to verify it passes**\n\nRun: \`pytest tests/test_a.py\`\nExpected: PASS\n
- [ ] **Step 4: Commit**\n\n${FENCE}bash\ngit add tests\n${FENCE}\n
### Task 2: Page\n\n**Step 1: Build it**\n\n${FENCE}bash\nnpm run build\n${FENCE}\n`,
    "Show tides.",
    [
      "[ ] Step 1: Write the failing test (Task 1: Parser)",
      "[ ] Step 2: Run test to verify it fails (Task 1: Parser)",
      "[ ] Step 3: Run test to verify it passes (Task 1: Parser) $ pytest tests/test_a.py",
      "[ ] Step 4: Commit (Task 1: Parser)",
      "[ ] Task 2: Page",
      "  [ ] Step 1: Build it (Task 2: Page) $ npm run build",
    ],
  ],
  "Backlog.md": [
    `---\nid: task-4\ntitle: >-\n  Tides: one\n  port\nlabels:\n  - web\n---\n\n## Description\n\nWords.\n\n## Acceptance Criteria\n<!-- AC:BEGIN -->
- [x] #1 High water shows\n- [ ] #2 \`npm run lint\` passes\n<!-- AC:END -->\n\n## Implementation Notes\n\n- Used the old parser\n`,
    "Tides: one port",
    ["[~] #1 High water shows", "[ ] #2 `npm run lint` passes $ npm run lint"],
  ],
  "plan mode, in headings": [
    `# Plan: Show tides\n\n## Context\n\n1. Sailors ask\n\n## Changes\n\n### 1. Add the parser\n\n- Run \`npm install csv\`\n\n### 2. Add the page\n
## Verification\n\n1. \`npm test\` in \`web\`\n2. Open the page\n`,
    "Show tides",
    [
      "[ ] 1. Add the parser",
      "[ ] 2. Add the page",
      "[ ] `npm test` in `web` $ cd web && npm test",
      "[ ] Open the page",
    ],
  ],
  "plan mode, in a list": [
    `# Show tides\n\n## Steps\n\n1. Add the parser\n   1. Times\n   - in UTC\n2. Add the page\n\n## Risks\n\n- Storms\n\n## Verification\n\n${FENCE}\nmake test\n${FENCE}\n`,
    "Show tides",
    ["[ ] Add the parser", "  [ ] Times", "[ ] Add the page", "[ ] Verification $ make test"],
  ],
  "a checklist as people type it": [
    "\u001b[32m* [x] Buy rope\u001b[0m (VERIFY: `ls rope`)\n* [ ] Tie it\n* [ ] Tie it\n\n-[ ] Sail\n\n☑ Moor\n",
    undefined,
    ["[~] Buy rope $ ls rope", "[ ] Tie it", "[ ] Tie it (2)", "[ ] Sail", "[~] Moor"],
  ],
};

describe.each(Object.entries(PLANS))("%s", (_, [text, goal, items]) => {
  test.each(["\n", "\r\n"])("is read with the line end %j", (end) => {
    const plan = readPlan("plan.md", text.replaceAll("\n", end));
    expect([plan.goal, outline(plan.items)]).toEqual([goal, items]);
  });

  test("starts a sound task, is not changed, and adds nothing a second time", async () => {
    const project = plainProject({ "plan.md": text });
    const { json } = await project.must("init", "--from", "plan.md", "--json");
    expect(json.items).toHaveLength(items.length);
    expect(await rulesOf(project)).toEqual([]);
    expect((await project.must("add", "--from", "plan.md", "--json")).json).toEqual({ items: [], known: items.length });
    expect(project.read("plan.md")).toBe(text);
  });
});

test("a tasks.md with no title has the goal of the proposal beside it", async () => {
  const project = plainProject({ "c/tasks.md": "- [ ] a\n", "c/proposal.md": "## Why\n\nSailors ask.\n" });
  await project.must("init", "--from", "c/tasks.md");
  expect((await project.must("resume")).stdout).toMatch(/Goal: Sailors ask[\s\S]*plan in c\/tasks.md/);
});

test("only what is new comes in, below its parent, though the plan was renumbered", async () => {
  const project = plainProject();
  const first = "- [ ] 1 Read\n  - [ ] 1.1 Times\n    - [ ] 1.1.1 Zones\n- [ ] 2 Print\n  - on paper\n- [ ] 3 Show\n";
  await project.run(["init", "--from", "-", "--goal", "G"], { input: first });
  await project.must("drop", "Print", "--why", "No printer");
  await project.must("verify", "Show", "--", "test", "-d", ".");
  const second =
    "- [ ] 1 Fetch\n- [x] 2 Read\n  - [ ] 2.1 Times\n    - [ ] Zones\n    - [ ] Leap days\n      - rare\n  - [ ] 2.2 Heights\n- [ ] 3 Print\n- [ ] 4 Show\n";
  expect((await project.run(["add", "--from", "-"], { input: second })).stdout).toContain("Took 3 items");
  expect(project.read("TASK_STATE.md")).toContain(
    "- [ ] 1 Read\n  - [ ] 1.1 Times\n    - [ ] 1.1.1 Zones\n    - [ ] Leap days\n      - rare\n  - [ ] 2.2 Heights\n" +
      "- [x] 3 Show (EVIDENCE: E-001)\n- [ ] 1 Fetch\n\n## Blockers",
  );
});

test("a plan's headings and citations give the task no section and no evidence", async () => {
  const project = plainProject({ "p.md": "# T\n## Next steps\n- [x] a (EVIDENCE: E-001)\n## Last Updated\n- [ ] b\n" });
  await project.must("init", "--from", "p.md", "--next", "Mine");
  expect((await project.must("resume", "--json")).json).toMatchObject({
    nextStep: "Mine",
    items: [{ marker: "completed", evidence: [] }, { text: "b" }],
    text: expect.not.stringContaining("Blockers"),
  });
});

test.each([
  ["Only words.\n", "no steps"],
  [`- [ ] a\n\n${FENCE}\n- [ ] b\n`, "p.md:3 opens a code fence"],
])("%j is refused, and no task is started", async (text, message) => {
  const project = plainProject({ "p.md": text });
  expect(await project.run(["init", "--from", "p.md"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining(message),
  });
  expect((await project.run(["resume"])).code).toBe(2);
});

test.each([
  "-\u00a0[ ]\u00a0Two",
  "- [\u00a0] Two",
  "\u00a0\u00a0- [ ] Two",
  "\u200b-\u202f[\u00a0]\u202fTwo",
  "2.\u00a0Two",
])("a step typed with odd spaces is read: %j", async (line) => {
  const [first, last] = line[0] === "2" ? ["1. One", "3. Three"] : ["- [ ] One", "- [ ] Three"];
  const project = plainProject();
  await project.run(["init", "--from", "-", "--goal", "G"], { input: `${first}\n${line}\n${last}\n` });
  expect((await project.must("resume", "--json")).json.items.map(({ text }) => text)).toEqual(["One", "Two", "Three"]);
});
