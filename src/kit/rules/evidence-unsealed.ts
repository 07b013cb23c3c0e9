import { VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceUnsealed: Rule = {
  id: "evidence-unsealed",
  severity: "warning",
  summary:
    "An `[x]` rests on an inline note, or on an unattested entry typed into a log that `init` made or after a captured one.",
  reason:
    "Anyone can type that tests passed. Older hand-written logs pass as they are, and are shown as only reported.",
  good: VERIFIED,
  bad: {
    ...VERIFIED,
    runs: [],
    typedEvidence: "### E-001\n\n- Action: npm test\n- Result: all pass\n- Status: Verified",
  },
  *check({ state, supports }) {
    // Writing the whole log anew loses its header, but TASK_STATE.md still says that `init` began the task.
    const beganWithInit = state.header.start !== undefined;
    for (const { item, relied } of supports) {
      const typed = relied.every(({ kind }) => kind === "typed")
        ? relied.find((entry) => beganWithInit || state.evidence.expectsSeal(entry))
        : undefined;
      if (!typed && !item.inlineEvidence) continue;
      const basis = typed ? `${typed.id}, which was typed by hand` : "a note instead of an entry in the log";
      yield {
        item,
        predicate: `rests on ${basis}.`,
        advice: "Attest it if no command can show it. Otherwise capture a real run:",
        command: verifyCommandFor(state, item),
      };
    }
  },
};
