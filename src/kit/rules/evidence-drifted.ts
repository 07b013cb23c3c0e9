import { listSome, plural } from "../../system/text.ts";
import { judgeClaim } from "../evidence/belief.ts";
import { excerpt, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceDrifted: Rule = {
  id: "evidence-drifted",
  severity: "note",
  summary:
    "Code that the evidence does not cover has changed since the run, or someone else changed covered code on the base.",
  reason: "Other people's commits seldom break a claim, so this is only a note. `--fresh` and `--rerun` are stricter.",
  good: VERIFIED,
  bad: { ...VERIFIED, code: { "parser.js": "v1", "report.js": "v1" } },
  *check({ supports, fresh }) {
    const drifted = supports.filter((support) => judgeClaim(support).standing === "drifted");
    if (fresh || !drifted[0]) return;
    const onBase = drifted.flatMap(({ passes }) => passes.flatMap(({ freshness }) => freshness.changedOnBase ?? []));
    const names = listSome([...new Set(onBase)].map((path) => excerpt(path)));
    const rest = names ? `, and the base brought a new version of ${names}` : "; the covered files did not";
    yield {
      offset: drifted[0].item.markerSpan.start,
      problem: `Other code changed since ${plural(drifted.length, "item")} passed${rest}.`,
      advice: "To be sure, run the checks again:",
      command: ["verify", "--stale"],
    };
  },
};
