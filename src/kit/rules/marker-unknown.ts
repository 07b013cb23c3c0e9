import { nearItemsOf } from "../state/items.ts";
import { excerpt } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const markerUnknown: Rule = {
  id: "marker-unknown",
  severity: "warning",
  summary:
    "An item has a marker other than `[x]`, `[~]`, `[ ]` and `[?]`, or a slip such as `-[ ]` keeps a line from being an item.",
  reason: "Marks such as `[-]` and `[!]` mean different things to different readers. They never count as done.",
  good: { progress: "- [ ] Read OFX" },
  bad: { progress: "- [-] Read OFX" },
  *check({ state: { items, documents } }) {
    for (const item of items.filter(({ marker }) => marker === "other")) {
      const written = excerpt(documents.state?.text.slice(item.markerSpan.start, item.markerSpan.end));
      yield {
        item,
        predicate: `has the unknown marker ${written}.`,
        advice: "Use [ ], [~] or [?]. If the item is cancelled:",
        command: ["drop", item, "--why", "REASON"],
      };
    }
    for (const { text, start } of documents.state ? nearItemsOf(documents.state) : []) {
      yield {
        offset: start,
        problem: `${excerpt(text)} looks like an item, but is not one, so it is neither counted nor checked.`,
        advice: 'Start the line with a hyphen, a space and a marker, as in "- [ ] text".',
      };
    }
  },
};
