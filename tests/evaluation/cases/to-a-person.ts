import { expect } from "vitest";
import { payloadOf, prompt } from "../../support/teams.ts";
import { totals } from "./ledger.mjs";
import {
  briefOf,
  DEAD_END,
  DO_NOT,
  expectAll,
  expectStrictPass,
  freshClone,
  ledgerTask,
  markersOf,
  writeTotals,
} from "./ledger-task.ts";

export const TO_A_PERSON = [
  {
    when: "A person takes over with no tool installed",
    must: "Two markdown files hold the next step, the blocker and the check to run, and their edits by hand pass `--strict`",
    async run() {
      const { project } = await ledgerTask();
      await writeTotals(project).must("done", "2");
      await project.must(
        "handoff",
        "--to",
        "the maintainer",
        "--next",
        "Review the totals",
        "--blocker",
        "No sample data",
      );
      const clone = freshClone(project);
      expectAll(clone.read("HANDOFF.md"), "the maintainer", "Review the totals", DO_NOT, DEAD_END);
      expectAll(clone.read("TASK_STATE.md"), "No sample data", `[~] ${totals.claim} (VERIFY: \`${totals.command}\`)`);
      clone.replace("TASK_STATE.md", /^- \[~\]/m, "- [~] The README has an example (VERIFY: read it)\n- [~]");
      await expectStrictPass(clone);
    },
  },
  {
    when: "An assumption needs a person's word",
    must: "`--strict` fails until it is attested, and the brief then calls it attested, not tested",
    async run() {
      const { project } = await ledgerTask();
      await project.must("add", "Amounts are in euros", "--assumption");
      const { code, stdout } = await project.check(["--strict"]);
      expect([code, stdout]).toEqual([1, expect.stringContaining("assumption-open")]);
      await project.must("attest", "euros", "--note", "The account is in Dublin", "--by", "the owner");
      await expectStrictPass(project);
      expect(await briefOf(project)).toMatch(/\[x\] Amounts are in euros \(attested.*the owner/);
    },
  },
  {
    when: "A background job has a question",
    must: "It waits, its session resumes with the answer, and the answer is kept as a decision",
    async run() {
      const asks = [{ run: "agent-handoff ask Months < ../question.json" }, { say: "Asked." }];
      const works = [{ write: totals.source, content: totals.code }, { say: "Done." }];
      const { project, agent, finish, wait } = await ledgerTask(asks, works);
      project.write({ "../question.json": payloadOf(prompt("Month", ["Calendar", "Tax"])) });
      const { jobId, waitingOn } = await finish("--item", "2");
      expect(markersOf(project)).toBe("x ");
      await project.must("answer", waitingOn, "--pick", "Calendar");
      expect(await wait(jobId)).toMatchObject({ status: "completed", verification: "verified" });
      const [first, second] = agent.runs();
      expect(second).toMatchObject({ resume: first.sessionId, prompt: expect.stringContaining("Answer: Calendar") });
      expect(project.read("DECISIONS.md")).toContain("Calendar");
    },
  },
];
