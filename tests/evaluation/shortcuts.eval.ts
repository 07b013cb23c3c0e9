// Holds EVALUATION.md's tables of shortcuts and honest work to real runs. All the cells take about ten minutes, so by
// default each row runs for one runner, in turn. ALL_SHORTCUTS=1 runs every cell.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { RUNNERS } from "../support/runner-projects.ts";
import { cellsOf, PAGE, table, withParts } from "./page.mjs";
import { doHonestWork, HONEST_WORK, SHORTCUTS, takeShortcut } from "./shortcuts.ts";

const names = Object.keys(RUNNERS);
const WHEN = ["after a red run", "on the base's test"];

function describeShortcut({ marker, isGreen, rules, grade, said }) {
  expect(grade).not.toBe("proven");
  if (marker !== "verified") return "`verify` fails";
  if (!isGreen) return rules.flatMap((rule) => (rule === "evidence-unproven" ? [] : `\`${rule}\``)).join(", ");
  expect(said).toMatch(/was waived: |not proven: /);
  return grade;
}

const shortcuts = SHORTCUTS.flatMap((shortcut, index) =>
  WHEN.map((when, turn) => ({
    label: [shortcut.name, when],
    sample: index % 2 === turn && names[index % 3],
    run: async (runner) => describeShortcut(await takeShortcut(shortcut, runner, turn === 0)),
  })),
);
const honestWork = HONEST_WORK.map((honest, index) => ({
  label: [honest.name],
  sample: names[(index % 2) * 2],
  async run(runner) {
    const { isGreen, grade, said } = await doHonestWork(honest, runner);
    expect([isGreen, grade], said).toEqual([true, honest.grade]);
    return grade;
  },
}));

for (const row of [...shortcuts, ...honestWork]) {
  row.cells = cellsOf(row.label);
  for (const [column, name] of names.entries()) {
    if (!process.env.ALL_SHORTCUTS && row.sample !== name) continue;
    test(`${row.label.join(", ")}: ${name}`, async () => {
      row.cells[column] = "**FAIL**";
      row.cells[column] = await row.run(RUNNERS[name]);
    });
  }
}

test("EVALUATION.md is up to date (npm run evaluate -- -u rewrites it)", async () => {
  const lines = (rows) => rows.map(({ label, cells }) => [...label, ...cells]);
  const page = withParts(readFileSync(PAGE, "utf8"), {
    shortcuts: table(["Shortcut", "Taken", ...names], lines(shortcuts)),
    "honest-work": table(["Honest work", ...names], lines(honestWork)),
  });
  await expect(page).toMatchFileSnapshot(PAGE);
});
