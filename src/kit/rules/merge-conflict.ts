import { findConflict } from "../markdown/conflicts.ts";
import { FILE_KINDS, FILE_NAMES } from "../state/find.ts";
import type { Rule } from "./rule.ts";

export const mergeConflict: Rule = {
  id: "merge-conflict",
  severity: "error",
  summary: "A file holds git's conflict markers.",
  reason: "The file tells two stories at once, so the task's other findings are held back until it is resolved.",
  good: { progress: "- [ ] Read CSV\n- [ ] Read OFX" },
  bad: { progress: "<<<<<<< HEAD\n- [ ] Read CSV\n=======\n- [ ] Read OFX\n>>>>>>> ofx" },
  *check({ state: { documents } }) {
    for (const file of FILE_KINDS) {
      const conflict = documents[file] && findConflict(documents[file]);
      if (!conflict) continue;
      const isLog = file === "evidence" || file === "decisions";
      const advice = isLog
        ? "If both sides only added entries, `check-state --fix` keeps them all. Resolve TASK_STATE.md first."
        : "Resolve it, keeping the items of both sides. For a conflict in a log, then run `check-state --fix`.";
      yield { file, offset: conflict.start, problem: `${FILE_NAMES[file]} has an unresolved merge conflict.`, advice };
    }
  },
};
