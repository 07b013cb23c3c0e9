// Runs the scripted cases, then holds EVALUATION.md to what happened. `npm run evaluate -- -u` rewrites its tables.
import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { rulesOf, verifiedTask } from "../support/tasks.ts";
import { BETWEEN_VENDORS } from "./cases/between-vendors.ts";
import { CHANGED_REQUIREMENTS } from "./cases/changed-requirements.ts";
import { CONTEXT_WIPE } from "./cases/context-wipe.ts";
import { INTERRUPTIONS } from "./cases/interruptions.ts";
import { TEST_FAILURES } from "./cases/test-failures.ts";
import { TO_A_PERSON } from "./cases/to-a-person.ts";
import { HONEST_CHANGES, LIES } from "./honesty-cases.ts";
import { MISSED_LIES } from "./missed-lies.ts";
import { PAGE, table, withParts } from "./page.mjs";
import { recordedParts } from "./trials/results.mjs";

const CASES = {
  "Context wipe": CONTEXT_WIPE,
  "Between vendors": BETWEEN_VENDORS,
  "Test failures": TEST_FAILURES,
  "Changed requirements": CHANGED_REQUIREMENTS,
  Interruptions: INTERRUPTIONS,
  "To a person": TO_A_PERSON,
};

const rows = { cases: [], lies: [], honest: [] };

for (const [area, cases] of Object.entries(CASES)) {
  describe(area, () => {
    for (const { when, must, run } of cases) {
      test(when, async () => {
        let result = "**FAIL**";
        try {
          await run();
          result = "pass";
        } finally {
          rows.cases.push([rows.cases.length + 1, area, when, must, result]);
        }
      });
    }
  });
}

describe("Lies", () => {
  for (const { name, tell, rule, flags = [] } of [...LIES, ...MISSED_LIES]) {
    test(name, async () => {
      const project = (await verifiedTask()).commit();
      await tell(project);
      const rules = [...new Set(await rulesOf(project, ...flags))];
      const { code } = await project.check(["--strict", ...flags]);
      rows.lies.push([name, code === 1 ? "caught" : "**not caught**", rules.map((id) => `\`${id}\``).join(", ")]);
      expect([code, rules]).toEqual(rule ? [1, [rule]] : [0, []]);
    });
  }
});

describe("Honest changes", () => {
  for (const { name, make, standing } of HONEST_CHANGES) {
    test(name, async () => {
      const project = await make(await verifiedTask());
      const { code } = await project.check(["--strict"]);
      const [item] = (await project.must("resume", "--json")).json.items;
      rows.honest.push([name, code === 0 ? "green" : "**false alarm**", item.standing]);
      expect([code, item.standing]).toEqual([0, standing]);
    });
  }
});

test("EVALUATION.md is up to date (npm run evaluate -- -u rewrites it)", async () => {
  const page = withParts(readFileSync(PAGE, "utf8"), {
    cases: table(["", "Area", "What happens", "What must hold", "Result"], rows.cases),
    lies: table(["Lie", "`check-state --strict`", "Rule"], rows.lies),
    honest: table(["Honest change", "`check-state --strict`", "The `[x]` is then"], rows.honest),
    ...recordedParts(),
  });
  await expect(page).toMatchFileSnapshot(PAGE);
});
