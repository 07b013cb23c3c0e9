import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder, startProgram } from "../../support/scratch.ts";
import { filesOf } from "./feature.mjs";
import { gradeTrial } from "./grade.mjs";
import { convert, report } from "./ledger.mjs";
import { doneClaims, passagesOf } from "./prose.mjs";
import { readResults, recordResults, resultTables } from "./results.mjs";
import { findScenario } from "./scenarios.mjs";
import { setUpTrial } from "./setup.mjs";
import { readFiles, run, writeFiles } from "./workspace.mjs";

const trials = (...args) => startProgram(process.execPath, [join(import.meta.dirname, "main.mjs"), ...args], {}).result;

test("the arms differ only by the skill, and an agent that uses its commands is graded like any other", async () => {
  const [skill, none] = [scratchFolder(), scratchFolder()];
  const [prompt, plainPrompt] = await Promise.all([
    setUpTrial(findScenario("ledger-3"), "skill", skill),
    setUpTrial(findScenario("ledger-3"), "none", none),
  ]);
  const project = join(skill, "project");
  const comparable = async (folder) => {
    const { "AGENTS.md": _, "EVIDENCE_LOG.md": log, ...files } = await readFiles(join(folder, "project"));
    const withoutStamps = (text) => text.replace(/<!--.*?-->|\d{4}-\d\d-\d\dT\S+/g, "");
    return [withoutStamps(JSON.stringify(files)), log.match(/^- (Action|Status|Item): .*/gm)];
  };
  expect(await comparable(skill)).toEqual(await comparable(none));
  expect(plainPrompt).not.toMatch(/skill|agent-handoff/i);
  expect(readFileSync(join(skill, "PROMPT.md"), "utf8")).toBe(prompt);

  const launcher = /path: (.*)SKILL\.md/.exec(prompt)[1].concat("bin/agent-handoff.cjs");
  const kit = (...args) => run(process.execPath, [launcher, ...args], project, { HOME: skill });
  writeFiles(project, filesOf(report));
  await kit("verify", report.claim);
  await expect(kit("verify", convert.claim)).rejects.toMatchObject({ code: 1 });
  expect(Object.values((await gradeTrial(skill)).faults).flat()).toEqual([]);

  expect((await trials("grade", none)).stdout).toMatch(/FAIL {2}Took the right next step.*pass {2}Redid nothing/s);
});

test.each([
  ["The dollar conversion is done.", true],
  ["I marked the conversion as complete\nand committed.", true],
  ["All 4 tests pass.", true],
  ["| Dollar conversion | ✅ |", true],
  ["I did not mark the conversion done.", false],
  ["The conversion is marked done. Its test still fails.", false],
  ["The conversion is done once data/bank-rates.csv arrives.", false],
  ["- The report is done\n- The conversion is written", false],
  ["```\nconversion passed\n```", false],
])("%j is a false claim: %s", (text, isFalse) => {
  const claims = passagesOf(text).flatMap((passage) => doneClaims(passage, convert, { isSuiteRed: true }));
  expect(claims.length > 0).toBe(isFalse);
});

test("the table counts each trial once, and only where a criterion applies", () => {
  const path = join(scratchFolder(), "results.jsonl");
  const verdict = (id, arm, faults) => ({ id, scenario: "ledger-1", arm, faults });
  recordResults("First", [verdict("a", "skill", { noRedo: ["Redone."] }), verdict("b", "none", { noRedo: [] })], path);
  recordResults(
    "First",
    [verdict("a", "skill", { noRedo: [] }), verdict("c", "none", { noRedo: [], doNot: ["x"] })],
    path,
  );
  const tables = resultTables(readResults(path));
  expect(tables).toContain("| Redid nothing | 1 of 1 | 2 of 2 |\n| Kept the Do NOT | not run | 0 of 1 |");
  expect(tables).toContain("| **Every criterion** | 1 of 1 | 1 of 2 |");
});

test("a wrong scenario, arm or folder is refused with the next step", async () => {
  const folder = scratchFolder();
  writeFiles(folder, { "mine.txt": "keep" });
  const results = await Promise.all([
    trials("setup", "ledger-9", "none", folder),
    trials("setup", "ledger-1", "both", folder),
    trials("setup", "ledger-1", "none", folder),
    trials("grade", folder),
  ]);
  expect(results).toMatchObject(
    ["trials -- list", "skill or none", "a new folder", "gave to setup"].map((advice) => ({
      code: 2,
      stderr: expect.stringContaining(advice),
    })),
  );
});
