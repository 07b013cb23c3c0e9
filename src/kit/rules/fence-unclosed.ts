import { findConflict } from "../markdown/conflicts.ts";
import { outlineOf } from "../markdown/outline.ts";
import { FILE_KINDS } from "../state/find.ts";
import type { Rule } from "./rule.ts";

export const fenceUnclosed: Rule = {
  id: "fence-unclosed",
  severity: "error",
  summary: "A code fence or an HTML comment never closes.",
  reason: "Everything after it is hidden from the check, open items included.",
  good: { progress: "- [ ] Read CSV\n\n~~~\nsample\n~~~\n\n- [ ] Read OFX" },
  bad: { progress: "- [ ] Read CSV\n\n~~~\nsample\n\n- [ ] Read OFX" },
  *check({ state: { documents } }) {
    for (const file of FILE_KINDS) {
      // Conflict markers cut an entry's fence in two, and `merge-conflict` reports them.
      const unclosed = documents[file] && !findConflict(documents[file]) && outlineOf(documents[file]).unclosed;
      if (!unclosed) continue;
      const what = unclosed.kind === "code" ? "code fence" : "comment";
      yield {
        file,
        offset: unclosed.start,
        problem: `This ${what} never closes, which hides the rest of ${unclosed.depth > 0 ? "its list item" : "the file"}.`,
        advice: "Close it.",
      };
    }
  },
};
