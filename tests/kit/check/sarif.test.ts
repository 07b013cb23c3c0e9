import { expect, test } from "vitest";
import { writtenTask } from "../../support/tasks.ts";

const sarifOf = async (progress) => (await writtenTask(progress).check(["--format", "sarif"])).json.runs[0];
const fingerprints = async (progress) =>
  (await sarifOf(progress)).results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash);

test("each rule has help, and a region runs to the end of its line", async () => {
  const { tool, results } = await sarifOf("- [x] 解析 😀\r\n- [ ] Next");
  for (const { help, fullDescription } of tool.driver.rules) expect(help.text).toContain(fullDescription.text);
  expect(results[0].locations[0].physicalLocation.region).toEqual({
    startLine: 9,
    startColumn: 3,
    endLine: 9,
    endColumn: 12,
  });
});

test("a fingerprint survives edits around its finding, and tells findings apart", async () => {
  const [first, twin, duplicated, other] = await fingerprints("- [x] Parser\n- [x] Parser\n- [x] Totals");
  expect(new Set([first, twin, duplicated, other]).size).toBe(4);
  expect(await fingerprints("- [ ] New\n  - [x] Totals (VERIFY: `npm test`)\n- [x] Parser")).toEqual([other, first]);
});

test("a fingerprint says nothing about a secret", async () => {
  expect(await fingerprints("- [x] password: hunter2hunter2")).toEqual(
    await fingerprints("- [x] password: tiger99tiger99"),
  );
});
