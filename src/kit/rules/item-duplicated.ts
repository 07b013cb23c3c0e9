import { gistOf } from "../../system/wording.ts";
import { excerpt } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const itemDuplicated: Rule = {
  id: "item-duplicated",
  severity: "note",
  summary: "Two items in one list say the same.",
  reason: "It happens when two branches each add the item. The work is then done twice, or one copy stays open.",
  good: { progress: "- [ ] Read CSV files\n- [ ] Read OFX files" },
  bad: { progress: "- [ ] Read CSV files\n- [ ] Reads the CSV files" },
  *check({ state: { items } }) {
    const firsts = new Map<string, number>();
    const reported = new Set<string>();
    const parents: number[] = [];
    for (const item of items) {
      const { claim, depth, number, start } = item;
      parents[depth] = number;
      const key = `${parents[depth - 1]} ${gistOf(claim)}`;
      const first = firsts.get(key);
      if (first === undefined) firsts.set(key, number);
      else if (!reported.has(key)) {
        reported.add(key);
        yield {
          offset: start,
          problem: `Item ${number}, "${excerpt(claim, 60)}", is a duplicate of item ${first}.`,
          advice: "Reword it if it is not. Otherwise drop one of them:",
          command: ["drop", item, "--why", `Same as item ${first}`],
        };
      }
    }
  },
};
