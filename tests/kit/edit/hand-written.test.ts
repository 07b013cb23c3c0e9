import { describe, expect, test } from "vitest";
import { plainProject } from "../../support/scratch.ts";
import { rulesOf, stateOf, writtenTask } from "../../support/tasks.ts";

const NOW = /\d{4}-\d\d-\d\dT[\d:]+Z/;

describe("a checkpoint replaces only what the section says", () => {
  test.each([
    ["## Phase: Build\n- [ ] a\n\nNotes", "## Phase: New\n- [ ] a\n\nNotes"],
    ["## Phase\nBuild\n- [ ] a", "## Phase\nNew\n- [ ] a"],
    ["## Phase\n- [ ] a", "## Phase\n\nNew\n\n- [ ] a"],
    ["## Phase\n1. Build\n2. [ ] a", "## Phase\nNew\n\n2. [ ] a"],
    ["## Phase\n- Build\n    - [ ] a", "## Phase\n\nNew\n\n- Build\n    - [ ] a"],
    ["## Phase\nBuild\n### Risks\nMany", "## Phase\nNew\n### Risks\nMany"],
    ["Phase: Build\nOwner: the web team", "Phase: New\nOwner: the web team"],
    ["**Phase:**\n- [ ] a", "**Phase:** New\n- [ ] a"],
    ["## Last Updated\n2026-01-01\n\nShared box\n- [ ] a", "## Last Updated\nNOW\n\nShared box\n- [ ] a"],
    ["Last updated: 2026-01-01\nBranch: csv", "Last updated: NOW\nBranch: csv"],
    ["## Updated\n- 2026-01-02 b\n- 2026-01-01 a", "## Updated\n\nNOW\n\n- 2026-01-02 b\n- 2026-01-01 a"],
    ["Updated: parser.js", "Updated: parser.js"],
  ])("%j", async (before, after) => {
    const project = plainProject({ "TASK_STATE.md": `${before}\n` });
    await project.must("checkpoint", ...(before.includes("Phase") ? ["--phase", "New"] : []));
    expect(project.read("TASK_STATE.md").replace(NOW, "NOW")).toContain(`${after}\n`);
  });
});

describe("verifying an item keeps its writer's remarks", () => {
  test.each([
    ["- [ ] a (see E-009 for the trace)", "- [x] a (see E-009 for the trace) (EVIDENCE: E-001)"],
    ["- [ ] a (E-009)", "- [x] a (EVIDENCE: E-001)"],
    ["- [ ] a, evidence: E-009. Keep the flag", "- [x] a, EVIDENCE: E-001. Keep the flag"],
    ["- [~] a (VERIFY: `test -d .` on Linux)", "- [x] a (VERIFY: `test -d .` on Linux) (EVIDENCE: E-001)"],
  ])("%j", async (before, after) => {
    const project = writtenTask(before);
    await project.must("verify", "1", "--", "test", "-d", ".");
    expect(project.read("TASK_STATE.md")).toContain(`${after}\n`);
    expect(await rulesOf(project)).toEqual([]);
  });
});

test.each([
  ["`make` and `make test`", "make && make test"],
  ["run `make`, then run `make test`", "make && make test"],
  ["`curl localhost` returns `200`", "curl localhost"],
  ["`src/app.ts` has no TODO", undefined],
])("the step %s runs %s", (step, command) => {
  expect(stateOf({ state: `- [~] a (VERIFY: ${step})` }).items[0].verifyCommand).toBe(command);
});

test.each(["Schema", "Format", "Template: welcome email", "Legend"])("work under a heading %s is counted", (title) => {
  const progress = title === "Legend" ? "- [x] a\n- [x] b" : "- [x] a\n- [ ] b";
  expect(stateOf({ state: `## ${title}\n${progress}` }).items).toHaveLength(2);
});

test.each([
  "- [?] Amounts are in euros (assume yes, confirm)",
  "- [x] Sums (EVIDENCE: E-001), not tested",
  "- [x] Sums (EVIDENCE: E-001, not tested)",
])("one printed command settles %s", async (item) => {
  const project = writtenTask(item, { "EVIDENCE_LOG.md": "### E-001\n- Attested by: the reviewer\n" });
  const [{ command }] = (await project.check(["--json"])).json.findings;
  await project.must(...command.split(" ").slice(1));
  expect(await rulesOf(project)).toEqual([]);
});

test("the first decision goes under Entries", async () => {
  const project = plainProject();
  await project.must("init", "--goal", "G");
  await project.replace("DECISIONS.md", /$/, "\n## Entries\n").must("decide", "Use UTC", "--why", "Simple");
  expect(project.read("DECISIONS.md")).toContain("## Entries\n\n### D-001\n");
});

test("a marker in bold is still a marker", () => {
  expect(stateOf({ state: "- **[x]** Sums" }).items).toMatchObject([{ marker: "verified", claim: "Sums" }]);
  expect(stateOf({ state: "- **[x]** Verified\n- **[~]** Written\n- **[ ]** Pending" }).items).toEqual([]);
});

test.each(["None identified", "No known issues", "Nothing blocking right now.", "None so far ✅", "| What |\n|---|"])(
  "%j is not a blocker",
  (text) => expect(stateOf({ state: `## Blockers\n${text}` }).blockers).toEqual([]),
);

test.each([
  ["| What | Since |\n|---|---|\n| VPN | 2020-01-01 |\n| Keys | 2020-01-02 |\n", "| What | Since |\n|---|---|\n"],
  ["- VPN\n- VPN token\n\n## Last Updated\n2020-01-01", "None.\n"],
])("each printed command lifts its own blocker in %j", async (blockers, left) => {
  const project = writtenTask(`- [ ] a\n\n## Blockers\n${blockers}`);
  const { findings } = (await project.check(["--json"])).json;
  expect(findings).toHaveLength(2);
  for (const { command } of findings)
    await project.must("checkpoint", "--unblock", /--unblock '?([^']*)/.exec(command)[1]);
  expect(project.read("TASK_STATE.md")).toContain(`## Blockers\n${left}`);
});

test("finishing a hand-written task leaves the project's own decisions where they are", async () => {
  const project = plainProject({ "TASK_STATE.md": "## Goal\nG\n", "docs/DECISIONS.md": "- Use UTC\n" });
  await project.must("finish", "--abandon");
  expect(project.read("docs/DECISIONS.md")).toBe("- Use UTC\n");
});
