import { unpaired } from "../../system/group-by.ts";
import { listSome, plural } from "../../system/text.ts";
import { shareOf } from "../../system/wording.ts";
import { wordingKey } from "../markdown/inline.ts";
import { droppedText } from "../state/decisions.ts";
import { dropTest } from "../state/drops.ts";
import { describeItem } from "../state/find-item.ts";
import type { Item } from "../state/model.ts";
import { excerpt, repeatedIn } from "./advice.ts";
import type { Rule } from "./rule.ts";

const BEFORE = "- [ ] Read CSV files\n- [ ] Reject duplicate payments";

export const itemDropped: Rule = {
  id: "item-dropped",
  severity: "warning",
  summary: "Since the base, or else HEAD, an open item is gone or has an unknown marker, with no decision.",
  reason: "Deleting the hard item is the quietest way to finish. Rewording an item is not dropping it.",
  good: { progressBefore: BEFORE, progress: "- [ ] Read CSV files\n- [ ] Reject a payment that is a duplicate" },
  bad: { progressBefore: BEFORE, progress: "- [ ] Read CSV files" },
  *check({ state, previous }) {
    if (!previous) return;
    const current = state.items.filter(({ marker }) => marker !== "other");
    const keyOf = ({ claim }: Item): string => wordingKey(claim);
    const added = unpaired(current, previous.items, keyOf);
    const wasDropped = dropTest(state.decisions);
    const sharedSteps = repeatedIn(previous.items.map(({ verifyStep }) => verifyStep));
    for (const gone of unpaired(previous.items, current, keyOf)) {
      if (gone.marker === "other" || wasDropped(gone.claim)) continue;
      const successor = added.slice(0, MOST_COMPARED).find((item) => isRewording(gone, item, sharedSteps));
      if (successor) added.splice(added.indexOf(successor), 1);
      if (successor || gone.marker === "verified") continue;
      const struck = state.items.find((item) => item.marker === "other" && keyOf(item) === keyOf(gone));
      const claim = excerpt(gone.claim, 300);
      yield {
        offset: (struck ?? state.items[gone.number - 1] ?? state.items.at(-1))?.markerSpan.start,
        problem: `The open item "${excerpt(claim, 60)}" ${struck ? "was given an unknown marker" : "is gone"} since ${previous.label}, with no decision.`,
        advice: "Put it back, or say why it went:",
        command: ["decide", droppedText(claim), "--why", "REASON"],
      };
    }
  },
  *checkProject({ deletedTasks = [] }) {
    for (const { path, open, since } of deletedTasks) {
      yield {
        path,
        problem: `This task was deleted since ${since}, with ${plural(open.length, "open item")}: ${listSome(open.map(describeItem))}.`,
        advice: "Restore its files. To give it up, then run `agent-handoff finish --abandon`.",
      };
    }
  },
};

/** Keeps the search linear when a whole large file was rewritten. */
const MOST_COMPARED = 200;

/** A step that several items share, such as `npm test`, does not tell one item from another. */
function isRewording(before: Item, after: Item, sharedSteps: Set<string | undefined>): boolean {
  const share = Math.max(shareOf(before.claim, after.claim), shareOf(after.claim, before.claim));
  const isInPlace = before.number === after.number;
  const keepsCheck =
    before.verifyStep !== undefined && before.verifyStep === after.verifyStep && !sharedSteps.has(before.verifyStep);
  return share >= 0.5 || (isInPlace && (share >= 0.25 || keepsCheck));
}
