import { expect } from "vitest";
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
  NEXT,
  writeTotals,
} from "./ledger-task.ts";

export const CONTEXT_WIPE = [
  {
    when: "A new agent has only a shallow clone",
    must: "The brief gives the next step, the Do NOT and the dead end, and the task is finished with no check run twice",
    async run() {
      const clone = freshClone((await ledgerTask()).project);
      expectAll(await briefOf(clone), NEXT, DO_NOT, DEAD_END, "fresh");
      await writeTotals(clone).must("verify", "2");
      expect(clone.read("EVIDENCE_LOG.md").match(/^### E-/gm)).toHaveLength(2);
      await clone.must("finish");
      await expectStrictPass(clone);
    },
  },
  {
    when: "The host compacts the conversation",
    must: "The start hook hands over the newest checkpoint, and not the one before",
    async run() {
      const { project } = await ledgerTask();
      await project.must("checkpoint", "--next", "Ask about leap years");
      const event = { hook_event_name: "SessionStart", source: "compact", session_id: "one", cwd: project.root };
      const { json } = await project.run(["hook"], { input: JSON.stringify(event) });
      expectAll(json.hookSpecificOutput.additionalContext, "Ask about leap years", DO_NOT);
      expect(json.hookSpecificOutput.additionalContext).not.toContain(NEXT);
    },
  },
  {
    when: "Code was written after the last checkpoint",
    must: "The brief names the changed file, and its item is not counted as done",
    async run() {
      const { project } = await ledgerTask();
      const brief = await briefOf(writeTotals(project));
      expect(brief).toMatch(/Since the last checkpoint:.*src\/totals\.js/s);
      expect(brief).toContain(`[ ] ${totals.claim}`);
    },
  },
  {
    when: "The task has grown to 200 more items",
    must: "The brief stays within 4,000 bytes, and keeps the next step and the Do NOT",
    async run() {
      const { project } = await ledgerTask();
      const banks = Array.from({ length: 200 }, (_, n) => `- [ ] Statements from bank number ${n} are read\n`);
      project.replace("TASK_STATE.md", /^- \[ \]/m, `${banks.join("")}- [ ]`);
      expect(markersOf(project)).toHaveLength(202);
      const brief = await briefOf(project);
      expect(Buffer.byteLength(brief)).toBeLessThanOrEqual(4000);
      expectAll(brief, NEXT, DO_NOT);
    },
  },
];
