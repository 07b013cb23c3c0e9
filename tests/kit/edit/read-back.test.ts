import { expect, test } from "vitest";
import { rulesOf, writtenTask } from "../../support/tasks.ts";

test.each([
  ["an open backtick would swallow the step", "- [ ] Quote with ` marks", ["done", "1", "--verify", "make test"]],
  ["a list would no longer start", "Plan:\n1. [ ] a\n2. [ ] b", ["drop", "1", "--why", "Not needed"]],
  ["a rule would make a heading", "- [ ] a\n\n## Current Phase\n- One\n---", ["checkpoint", "--phase", "Two"]],
])("an edit is refused, with no file changed, where %s", async (_, progress, command) => {
  const project = writtenTask(progress);
  const files = () => ["TASK_STATE.md", "DECISIONS.md"].map((file) => project.read(file));
  const before = files();
  const { code, stderr } = await project.run(command);
  expect([code, files()]).toEqual([3, before]);
  expect(stderr).toMatch(/Nothing was changed.*TASK_STATE\.md:\d+/);
});

test.each(["[x] keys arrive", "[ ] keys arrive", "[-] keys", "☐ keys", "-[x] keys"])(
  "the blocker, phase or scope %j is no item",
  async (text) => {
    const project = writtenTask();
    await project.must("checkpoint", `--blocker=${text}`, `--phase=${text}`, `--in=${text}`);
    expect((await project.check(["--json"])).json.counts).toMatchObject({ verified: 0, pending: 1, other: 0 });
    expect(await rulesOf(project)).toEqual([]);
    expect((await project.must("resume")).stdout).toContain(`${text} (since`);
  },
);

test.each([
  ["- [~] a\n  - (VERIFY: `test -d .`)", ["verify", "1"], "- [x] a (EVIDENCE: E-001)\n"],
  ["- [ ] a; verify: look; evidence: none", ["done", "1", "--step", "read"], "- [~] a; VERIFY: read; evidence: none\n"],
])("an edit of %j leaves no scrap that would be misread", async (progress, command, result) => {
  const project = writtenTask(progress);
  await project.must(...command);
  expect(project.read("TASK_STATE.md").slice(-result.length)).toBe(result);
});
