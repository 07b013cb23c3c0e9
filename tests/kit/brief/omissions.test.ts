import { utimesSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { firstError } from "../../../src/proof/runners/first-error.ts";
import { gitProject, plainProject } from "../../support/scratch.ts";
import { rulesOf, startedTask, writtenTask } from "../../support/tasks.ts";

const brief = async (project, ...args) => (await project.must("resume", ...args)).stdout;
const many = (count, line) => Array.from({ length: count }, (_, index) => line(index + 1)).join("\n");
const UNVERIFIED = many(
  80,
  (n) => `- [~] Column ${n} of the report is read from the new table (VERIFY: \`make c${n}\`)`,
);

test.each([
  ["TASK_STATE.md", "## Blockers", "## Risks\n\n- Disk fills up\n\n## Blockers", "Risks: Disk fills up"],
  ["TASK_STATE.md", "## Goal", "Disk fills up\n\n## Goal", "Task State: Disk fills up"],
  ["TASK_STATE.md", "\n## Blockers", "\nDisk fills up\n\n## Blockers", "Progress: Disk fills up"],
  ["TASK_STATE.md", /$/, "Disk fills up\n", "Last Updated: Disk fills up"],
  ["HANDOFF.md", /$/, "\n## 风险\n\n- [ ] Disk fills up\n", "风险: [ ] Disk fills up"],
  ["HANDOFF.md", /$/, "\n## Scope\n\nDisk fills up\n", "Scope: Disk fills up"],
])("what is typed in %s near %j is in the brief", async (file, place, typed, shown) => {
  const project = await startedTask();
  expect(await brief(project)).not.toContain("Also in");
  expect(await brief(project.replace(file, place, typed))).toContain(`Also in ${file}:\n- ${shown}\n`);
});

test.each([4000, 1200])(
  "in %d bytes a long task still has its pending work, newest decision and sections",
  async (budget) => {
    const sections = ["Risks", "Budget", "Owners", "Rollout"].map((name) => `## ${name}\n${"words ".repeat(200)}`);
    const project = writtenTask(`${UNVERIFIED}\n${many(40, (n) => `- [ ] Chart ${n}`)}\n\n${sections.join("\n")}`, {
      "DECISIONS.md": many(30, (n) => `### D-${n}\n- Decision: Choice ${n}\n`),
    });
    const text = await brief(project, "--budget", String(budget));
    expect(Buffer.byteLength(text)).toBeLessThanOrEqual(budget);
    for (const part of ["[ ] Chart 1\n", "Choice 30", "Risks", "Budget", "Owners", "Rollout"])
      expect(text).toContain(part);
  },
);

describe.each([
  ["dated headings", (day, text) => `## 2026-03-${day} ${text}\n\nWe talked, as on 2020-01-01.\n`],
  ["date fields", (day, text) => `## ${text}\n\n- Date: March ${day}, 2026\n`],
  ["a dated list", (day, text) => `- 2026/03/${day}: ${text}`],
  ["a table", (day, text) => `| ${text} | 2026-03-${day} |`],
])("decisions as %s", (form, entry) => {
  const entries = [entry(11, "Oldest"), entry(12, "Middle"), entry(25, "Newest")];
  test.each([[[0, 1, 2]], [[2, 1, 0]], [[1, 2, 0]]])("in the order %j come newest first", async (order) => {
    const head = form === "a table" ? "| What | When |\n|---|---|\n" : "";
    const file = `# Decisions\n\n${head}${order.map((index) => entries[index]).join("\n")}\n`;
    expect(await brief(writtenTask(undefined, { "DECISIONS.md": file }))).toMatch(/Newest.*\n.*Middle.*\n.*Oldest/);
  });
});

test("decisions in no known order are not called newest first, and keep both ends", async () => {
  const file = `# Decisions\n\n${many(200, (n) => `- Use layout ${n} for the monthly export`)}\n`;
  const text = await brief(writtenTask(undefined, { "DECISIONS.md": file }));
  for (const part of ["\nDecisions:\n", "layout 1 ", "layout 200 "]) expect(text).toContain(part);
});

test.each([false, true])("the newest day's next step is taken (newest on top: %s)", async (isOnTop) => {
  const days = ["## 2026-03-01\n### Next step\nOld step", "## 2026-03-09\n### Next\nNew step"];
  const project = writtenTask(undefined, { "HANDOFF.md": (isOnTop ? days.toReversed() : days).join("\n\n") });
  expect(await brief(project)).toContain("Next step: New step");
});

test("when the files disagree on the next step, the newer is taken and the other is shown", async () => {
  const project = await startedTask();
  const age = () => utimesSync(project.path("HANDOFF.md"), new Date(0), new Date(0));
  project.replace("TASK_STATE.md", "## Blockers", "## Next\n\nAsk the bank\n\n## Blockers");
  age();
  expect(await brief(project)).toMatch(/Next step: Ask the bank[\s\S]*disagree.*HANDOFF.md says: Write the sum/);
  await project.must("checkpoint", "--next", "Round");
  age();
  expect(await brief(project)).toMatch(/Next step: Round[\s\S]*disagree.*TASK_STATE.md says: Ask the bank/);
});

test.each([
  ["TASK_STATE.md", "Round", "", ["add", "More"]],
  ["HANDOFF.md", "Ask the bank", "", ["note", "Mind the VPN"]],
  ["HANDOFF.md", "Ask the bank", "", ["handoff"]],
  ["HANDOFF.md", "Ask the bank", "<!-- agent-handoff-kit format=2 -->\n", ["handoff"]],
])("with an older %s, the next step stays %j after header %j and %j", async (older, step, header, edit) => {
  const project = plainProject({
    "TASK_STATE.md": `${header}## Goal\n\nG\n\n## Progress\n\n- [ ] a\n\n## Next\n\nAsk the bank\n`,
    "HANDOFF.md": "## Next\n\nRound\n",
  });
  for (const file of ["TASK_STATE.md", "HANDOFF.md"]) utimesSync(project.path(file), 1e9, file === older ? 1e9 : 1.1e9);
  expect(await brief(project)).toContain(`Next step: ${step}\n`);
  await project.must(...edit);
  expect(await brief(project)).toContain(`Next step: ${step}\n`);
  await project.must("checkpoint", "--next", "Ship");
  expect(await brief(project)).toMatch(/Next step: Ship\n[\s\S]*TASK_STATE.md says: Ask the bank\n/);
  expect(project.read("TASK_STATE.md").match(/overruled/g)).toHaveLength(1);
});

test.each(["- No VPN", "No VPN\nfor now", "| What |\n|---|\n| No VPN |"])(
  "the blocker %j keeps its age",
  async (text) => {
    const project = writtenTask(`- [ ] a\n\n## Blockers\n\n${text}\n\n## Last Updated\n\n2020-02-03`);
    await project.must("handoff");
    expect(await rulesOf(project)).toEqual(["blocker-stale"]);
    expect(await brief(project)).toContain("No VPN (since 2020-02-03)");
  },
);

test("it has the branch, and the work that another machine would not get", async () => {
  const project = gitProject();
  project.git("clone", "-q", ".", "../clone");
  const clone = project.at("../clone");
  clone.git("switch", "-qc", "totals");
  await clone.must("init", "--goal", "G");
  expect(await brief(clone)).toContain("Git: branch totals\n");
  clone.commit().commit().write({ "sum.js": "" });
  expect(await brief(clone)).toContain("Git: branch totals; 2 commits not pushed; uncommitted: sum.js\n");
});

test("it has the first error of a check that fails, until the check passes", async () => {
  const project = (await startedTask()).write({ "t.js": 'console.log("start"); null.total;' });
  await project.run(["verify", "1", "2", "--", "node", "t.js"]);
  expect(await brief(project)).toMatch(/Failing now:\n- E-001 `node t.js`: TypeError: Cannot read .*'total'\)\n\n/);
  await project.write({ "t.js": "1 + 1" }).must("verify", "1", "2", "--no-prove");
  expect(await brief(project)).not.toContain("Failing now");
});

test("the first error is kept though much output follows it", async () => {
  const project = await startedTask();
  await project.run(["verify", "1", "--", "sh", "-c", "echo 'Error: no rates'; seq 100; echo 'Error: gave up'; false"]);
  expect(await brief(project)).toMatch(/Failing now:\n.*`: Error: no rates\n/);
});

test.each([
  ["ok 1 - a\nnot ok 2 - sums\n  error: |-\n  name: 'x'\nnot ok 3 - b", "not ok 2 - sums"],
  ["def test():\n>   assert f()\nE   assert 1 == 2\nFAILED t.py::test", "FAILED t.py::test: E assert 1 == 2"],
  ["> tsc\na.ts(1,2): error TS2304: No name.\nnpm error code 2", "a.ts(1,2): error TS2304: No name."],
  ["checking\ntotals differ\nmake: *** [all] Error 1", "totals differ"],
  ["", undefined],
])("the first error of %j", (output, error) => expect(firstError(output)).toBe(error));

test("it has the jobs in flight and the review comments that are open", async () => {
  const project = gitProject();
  const job = (await project.must("job", "run", "Port the parser", "--agent", "claude", "--pool")).stdout.trim();
  const id = (await project.must("changeset", "new", "Tidy")).stdout.trim();
  const comment = (await project.must("changeset", "comment", id, "Rename the flag")).stdout.trim();
  await project.must("init", "--goal", "G");
  expect(await brief(project)).toMatch(
    new RegExp(`Job ${job} is queued.*Port the parser\\n.*on ${id}.*Rename the flag`),
  );
  await project.must("job", "cancel", job);
  await project.must("changeset", "comment", id, "--resolve", comment);
  expect(await brief(project)).not.toContain("Attention");
});
