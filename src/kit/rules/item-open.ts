import { MARKERS } from "../state/model.ts";
import { VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const itemOpen: Rule = {
  id: "item-open",
  severity: "error",
  summary: "With `--require-done`: an item is not `[x]`, or is `[x]` and not believed.",
  reason: "An honest task is usually unfinished, so this is only for teams that gate a merge on the whole of it.",
  good: { ...VERIFIED, requireDone: true },
  bad: { requireDone: true },
  *review({ state, beliefs, required }) {
    for (const item of required.done ? state.items : []) {
      const belief = beliefs.get(item);
      // A hand-written log passes as it is.
      if (belief?.isBelieved || belief?.standing === "reported") continue;
      const how = belief
        ? `[x], but ${belief.standing}`
        : item.marker === "other"
          ? "of unknown state"
          : MARKERS[item.marker];
      yield {
        item,
        predicate: `is ${how}, and --require-done wants every item done.`,
        advice: "Drop it with a reason, or finish it:",
        command: verifyCommandFor(state, item),
        isRequired: true,
      };
    }
  },
};
