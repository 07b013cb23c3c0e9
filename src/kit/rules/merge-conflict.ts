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
      const advice =
        "`check-state --fix` resolves it if what both sides meant is plain, and otherwise says what is not.";
      yield { file, offset: conflict.start, problem: `${FILE_NAMES[file]} has an unresolved merge conflict.`, advice };
    }
  },
};
