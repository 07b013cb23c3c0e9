import { findSections } from "../state/sections.ts";
import type { Rule } from "./rule.ts";

export const noItems: Rule = {
  id: "no-items",
  severity: "warning",
  summary: "TASK_STATE.md has no marked items. Straight after `init` this is only a note.",
  reason: "Status in headings, tables or emoji cannot be checked, and 0 of 0 must not look like a pass.",
  good: { progress: "- [ ] Read CSV" },
  bad: { progress: "✅ CSV import is done" },
  *check({ state: { items, documents, header } }) {
    if (items.length > 0 || !documents.state) return;
    const progress = findSections(documents.state, "progress")[0];
    yield {
      offset: progress?.title.outerStart,
      isOnlyNote: header.format !== undefined && progress?.blocks.length === 0,
      problem: "There are no items, so nothing was verified.",
      advice: 'Write each piece of work as a list item such as "- [ ] text":',
      command: ["add", "TEXT"],
    };
  },
};
