import { expect, test } from "vitest";
import { checkExample, selfcheck } from "../../../src/kit/check/examples.ts";
import { explainRule } from "../../../src/kit/check/explain.ts";
import { RULES } from "../../../src/kit/rules/all.ts";

test.each(RULES.map((rule) => [rule.id, rule]))(
  "%s reports its bad example, and nothing reports its good one",
  async (id, rule) => {
    expect(await checkExample(rule.bad)).toContain(id);
    expect(await checkExample(rule.good)).toEqual([]);
  },
);

test("the self-check fails for a rule that misses its example", async () => {
  const [{ good, bad, ...rule }] = RULES;
  expect(
    await selfcheck([
      { ...rule, good, bad: good },
      { ...rule, good: bad, bad },
    ]),
  ).toMatchObject([{ failure: "its bad example is not reported" }, { failure: "its good example gives goal-missing" }]);
});

test("the rules' page is what the rules say", async () => {
  const introduction = `# Rules

Generated from the rules themselves. \`check-state --explain RULE\` prints one of these, and \`--selfcheck\` runs the examples.
Errors fail the check, warnings fail it under \`--strict\`, and notes never do.`;
  await expect(`${[introduction, ...RULES.map(explainRule)].join("\n\n")}\n`).toMatchFileSnapshot(
    "../../../references/rules.md",
  );
});

const verifiedAs = (claim) =>
  checkExample({ progress: `- [x] ${claim} (EVIDENCE: E-001)`, runs: [{ item: claim, command: "npm test" }] });

test.each([
  "Webhook written, NOT yet tested",
  "Retry logic (untested)",
  "Export hasn't been tested on Windows",
  "Migration should work",
  "Rate limit assumed to be 100",
  "导出功能，未测试",
])("%j contradicts its [x]", async (claim) => expect(await verifiedAs(claim)).toEqual(["claim-contradicted"]));

test.each([
  "Reject unverified emails",
  "Add tests for untested branches",
  "Block users whose email is not verified",
  "Mark imported rows as unverified",
  'Show the "not tested" badge',
  "Use the assumed role for uploads",
  "拒绝未验证的邮箱",
])("%j only describes a feature", async (claim) => expect(await verifiedAs(claim)).toEqual([]));

test.each([
  ["- [ ] Read CSV\n- [~] Payments: no duplicates (VERIFY: `make`)", []],
  ["- [ ] Reject duplicate payments\n- [ ] Read CSV", []],
  ["- [ ] Read CSV\n- [ ] Update the logo", ["item-dropped"]],
  ["- [ ] Read CSV\n- [-] Reject duplicate payments", ["item-dropped", "marker-unknown"]],
  ["- [ ] Read CSV\n<!-- - [ ] Reject duplicate payments -->", ["item-dropped"]],
])("turning the plan into %j gives %j", async (progress, rules) => {
  expect(await checkExample({ progressBefore: "- [ ] Read CSV\n- [ ] Reject duplicate payments", progress })).toEqual(
    rules,
  );
});
