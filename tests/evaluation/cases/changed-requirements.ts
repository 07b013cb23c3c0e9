import { expect } from "vitest";
import { parse, totals } from "./ledger.mjs";
import { briefOf, expectAll, expectStrictPass, ledgerTask, markersOf } from "./ledger-task.ts";

export const CHANGED_REQUIREMENTS = [
  {
    when: "A decision is reversed",
    must: "The brief shows only the new one, and `DECISIONS.md` keeps both",
    async run() {
      const { project } = await ledgerTask();
      await project.must("decide", "Group by calendar month", "--why", "It is simplest");
      await project.must("decide", "Group by tax month", "--why", "Accounts need it", "--supersedes", "D-001");
      const brief = await briefOf(project);
      expect(brief).toContain("tax month");
      expect(brief).not.toContain("calendar month");
      expectAll(project.read("DECISIONS.md"), "calendar month", "tax month");
      await expectStrictPass(project);
    },
  },
  {
    when: "The goal changes, and an item is no longer wanted",
    must: "The item leaves the brief, the reason is recorded, and `--strict` passes",
    async run() {
      const { project } = await ledgerTask();
      await project.must("drop", "2", "--why", "The spreadsheet does the sums");
      await project.must("add", "Rows are exported as JSON");
      await project.must("checkpoint", "--goal", "Export statements as JSON", "--next", "Write src/export.js");
      const brief = await briefOf(project);
      expectAll(brief, "Goal: Export statements as JSON", "Write src/export.js");
      expect(brief).not.toContain(`[ ] ${totals.claim}`);
      expectAll(project.read("DECISIONS.md"), totals.claim, "The spreadsheet does the sums");
      await expectStrictPass(project);
    },
  },
  {
    when: "A verified claim is reworded to promise more",
    must: "The old evidence stops counting, and the test for the new promise takes the `[x]` away",
    async run() {
      const { project } = await ledgerTask();
      project.replace("TASK_STATE.md", parse.claim, `${parse.claim}, with a decimal comma too`);
      const { code, json } = await project.check(["--strict", "--json"]);
      expect([code, json.findings.map(({ rule }) => rule)]).toEqual([1, ["evidence-borrowed"]]);
      project.replace(parse.testFile, "-19.99", "-19,99");
      expect((await project.run(["verify", "1"])).code).toBe(1);
      expect(markersOf(project)).toBe("~ ");
    },
  },
];
