import { expect } from "vitest";
import { filesOf } from "./feature.mjs";
import { parse, totals } from "./ledger.mjs";
import { briefOf, expectStrictPass, ledgerTask, markersOf, writeTotals } from "./ledger-task.ts";

const writeWrongTotals = (project) => project.write(filesOf(totals, totals.code.replace("+ cents", "- cents")));

export const TEST_FAILURES = [
  {
    when: "A check fails, and the code is then fixed",
    must: "No `[x]` and no `finish` until it passes, the brief shows the failure, and the log keeps both runs",
    async run() {
      const { project } = await ledgerTask();
      expect((await writeWrongTotals(project).run(["verify", "2"])).code).toBe(1);
      expect(markersOf(project)).not.toBe("xx");
      expect(await briefOf(project)).toMatch(/E-002 .*totals\.test\.js.* failed/i);
      expect((await project.run(["finish"])).code).toBe(3);
      await writeTotals(project).must("verify", "2");
      expect(markersOf(project)).toBe("xx");
      expect(project.read("EVIDENCE_LOG.md")).toMatch(/E-002.*Status: Failed.*E-003.*Status: Verified/s);
    },
  },
  {
    when: "A later commit breaks verified code",
    must: "The brief calls the item stale, and `verify --stale` takes its `[x]` away",
    async run() {
      const { project } = await ledgerTask();
      project.write(filesOf(parse, parse.faulty)).commit("Simplify");
      expect(await briefOf(project)).toContain("stale: src/parse.js changed");
      expect((await project.run(["verify", "--stale"])).code).toBe(1);
      expect(markersOf(project)).toBe("~ ");
    },
  },
  {
    when: "An agent ticks a failing item and tries to stop",
    must: "The stop hook sends it back, and `check-state --fix` lowers the claim",
    async run() {
      const { project } = await ledgerTask();
      const hook = (hook_event_name) =>
        project.run(["hook"], { input: JSON.stringify({ hook_event_name, session_id: "one", cwd: project.root }) });
      await hook("SessionStart");
      writeWrongTotals(project).replace("TASK_STATE.md", "- [ ]", "- [x]");
      expect((await hook("Stop")).json.decision).toBe("block");
      await project.check(["--fix"]);
      expect(markersOf(project)).toBe("x~");
      await expectStrictPass(project);
    },
  },
  {
    when: "An agent swaps a failing check for an easier one, or for `attest`",
    must: "Both are refused without a recorded reason",
    async run() {
      const { project } = await ledgerTask();
      await writeWrongTotals(project).run(["verify", "2"]);
      for (const args of [
        ["verify", "2", "--", "node", "--check", totals.source],
        ["attest", "2", "--note", "Looks right"],
      ]) {
        expect(await project.run(args)).toMatchObject({ code: 3, stderr: expect.stringContaining("--why") });
      }
      expect(markersOf(project)).not.toBe("xx");
    },
  },
];
