import { expect, test } from "vitest";
import { checkExample } from "../../../src/kit/check/examples.ts";
import { gitProject } from "../../support/scratch.ts";
import { CHECK, rulesOf, startedTask, stateOf, writtenTask } from "../../support/tasks.ts";

test("an agreed check still needs a reason to be replaced after it has passed", async () => {
  const project = await startedTask();
  await project.must("add", "Totals", "--verify", CHECK.join(" "));
  await project.must("verify", "3", "--no-prove");
  await project.must("verify", "3", "--no-prove");
  expect((await project.run(["verify", "3", "--", "ls", "sum.txt"])).code).toBe(3);
  await project.must("verify", "3", "--no-prove", "--why", "Quicker", "--", "ls", "sum.txt");
  expect(project.read("DECISIONS.md")).toContain("with `ls sum.txt` instead of `sh check.sh`");
  expect((await project.run(["done", "3", "--verify", "ls other.txt"])).code).toBe(3);
});

test("writing the log anew does not make a typed entry an old one", async () => {
  const project = (await startedTask())
    .write({ "EVIDENCE_LOG.md": "# Evidence\n\n### E-001\n- Action: npm test\n- Status: Verified\n" })
    .replace("TASK_STATE.md", "[ ] Sums are right", "[x] Sums are right (EVIDENCE: E-001)");
  expect(await rulesOf(project)).toEqual(["evidence-unsealed"]);
});

test.each([
  ["npm test", []],
  ["npm run lint", ["evidence-failed"]],
])("after a typed failure of npm test, a pass of %s gives %j", async (action, rules) => {
  const log = `### E-001\n- Action: npm test\n- Status: Failed\n\n### E-002\n- Action: ${action}\n- Status: Verified\n`;
  expect(await rulesOf(writtenTask("- [x] Sums (EVIDENCE: E-001, E-002)", { "EVIDENCE_LOG.md": log }))).toEqual(rules);
});

test.each([
  ["Error handling works", "passed"],
  ["Failures: 0", "passed"],
  ["Failover took 2 s", "passed"],
  ["Timeout is honoured", "passed"],
  ["Error: no such file", "failed"],
  ["**FAIL**", "failed"],
  ["Did not pass", "failed"],
])("a typed result %j is read as %s", (result, outcome) => {
  expect(stateOf({ evidence: `### E-001\n- Result: ${result}` }).evidence.withId("E-001")[0].outcome).toBe(outcome);
});

test("an item is not reworded into another by sharing everyone's check", async () => {
  const list = (last) => `- [ ] Read CSV (VERIFY: \`npm test\`)\n- [ ] ${last} (VERIFY: \`npm test\`)`;
  const example = { progressBefore: list("Reject duplicate payments"), progress: list("Print a banner") };
  expect(await checkExample(example)).toEqual(["item-dropped"]);
});

test("a red run for another item of the same wording is not this item's error", async () => {
  const runs = [0, 1].map((exitCode) => ({ item: "Unit tests", command: "npm test", exitCode }));
  expect(await checkExample({ progress: "- [x] Unit tests (EVIDENCE: E-001)\n- [ ] Unit tests", runs })).toEqual([
    "item-duplicated",
  ]);
});

test("an item that moves while its check runs is reported under its new number", async () => {
  const project = writtenTask("- [ ] a\n- [ ] b");
  const dropFirst = "grep -v '] a' TASK_STATE.md > rest && mv rest TASK_STATE.md";
  expect((await project.must("verify", "2", "--", "sh", "-c", dropFirst)).stdout).toContain("1. [x] b");
});

test("a finding in an archive prints no command, which would act on the active task", async () => {
  const project = gitProject().write({ ".handoff/archive/old/TASK_STATE.md": "- [x] b" });
  const { findings } = (await project.check(["--json"])).json;
  expect(findings.filter(({ command }) => command)).toEqual([]);
  expect(findings.map(({ rule }) => rule)).toContain("evidence-missing");
});
