import { expect, test } from "vitest";
import { lengthenLog } from "../../bench/sample-tasks.ts";
import { CHECK, rulesOf, startedTask, stateOf, verifiedTask } from "../../support/tasks.ts";

test("a long log gives the same findings and brief as a short one", async () => {
  const project = await startedTask();
  await project.must("add", "金额以分计 à\u00a0l’unité");
  await project.must("verify", "3", "--no-prove", "--", "sh", "-c", "echo '✔ 通过'; sh check.sh");
  await project.must("verify", "1", "--no-prove", "--", ...CHECK);
  await project.run(["verify", "1", "--", "sh", "-c", "echo ✘; false", "--why", "w"]);
  project
    .replace("TASK_STATE.md", "[ ] Rounding is even", "[x] Rounding is even (EVIDENCE: E-050)")
    .replace("TASK_STATE.md", "[~] Sums", "[x] Sums");
  const typed = "\n## 记录\n\n- E-050：失败，未通过\n\n### 🧪 E-051 — 部分\n\n登录 密码：Xk29fjq1 и Пароль: Xk29fjq2\n";
  const outputsWith = async (padding) => {
    project.replace("EVIDENCE_LOG.md", /(?:\n## 记录[\s\S]*)?$/, typed + padding);
    return [
      (await project.check(["--json"])).json,
      (await project.check()).stdout,
      (await project.must("resume")).stdout,
    ];
  };
  const short = await outputsWith("\n## Notes\n");
  expect(short[0].findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(["evidence-failed", "secret"]));
  expect(short[2]).toContain("金额以分计 à l’unité (fresh");
  expect(await outputsWith(`\n## Notes\n${`${"文字".repeat(100)}\n`.repeat(2000)}`)).toEqual(short);
});

test("in a long log, a secret typed between two old entries is found, and so is an edit to an old cited one", async () => {
  const project = lengthenLog(await verifiedTask(), 4000);
  expect(project.read("EVIDENCE_LOG.md").length).toBeGreaterThan(1_000_000);
  expect(await rulesOf(project)).toEqual([]);
  project
    .replace("EVIDENCE_LOG.md", "### E-777\n", "The password: tr0ub4dor-3\n\n$&")
    .replace("EVIDENCE_LOG.md", "3 passed", "4 passed");
  expect(await rulesOf(project)).toEqual(["evidence-edited", "secret"]);
});

test.each(["\n", "\r\n"])(
  "among plain passes, a failure, a merged entry and a one-line entry are found (%j)",
  (end) => {
    const fields = (status = "Verified", more = "") =>
      `- Time: now\n- Action: \`npm test\`\n- Status: ${status}\n${more}- Seal: v2:0123456789abcdef\n`;
    const bodies = [
      fields(),
      fields("Failed"),
      fields("Verified", "- Status: Failed\n"),
      fields() + fields("Failed"),
      fields("Verified", "- E-009 | now | Tried it | broken | Failed\n"),
      fields("Verified", "- Output:\n  ```text\n  Status: Failed\n  ```\n"),
      fields(),
    ];
    const text = bodies.map((body, index) => `### E-00${index + 1}\n\n${body}`).join("\n");
    const { evidence: log } = stateOf({ evidence: text.replaceAll("\n", end) });
    expect(log.entries.map(({ id }) => Number(id.slice(2)))).toEqual([1, 2, 3, 4, 4, 5, 6, 7, 9]);
    expect(log.failures().map(({ id }) => id)).toEqual(["E-004", "E-003", "E-002"]);
  },
);
