import { plural } from "../../system/text.ts";
import { judgeClaim } from "../evidence/belief.ts";
import { VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceDrifted: Rule = {
  id: "evidence-drifted",
  severity: "note",
  summary: "Code that the evidence does not cover has changed since the run.",
  reason: "Other people's commits seldom break a claim, so this is only a note. `--fresh` and `--rerun` are stricter.",
  good: VERIFIED,
  bad: { ...VERIFIED, code: { "parser.js": "v1", "report.js": "v1" } },
  *check({ supports, fresh }) {
    const drifted = supports.filter((support) => judgeClaim(support).standing === "drifted");
    if (fresh || !drifted[0]) return;
    yield {
      file: "state",
      offset: drifted[0].item.markerSpan.start,
      problem: `Other code changed since ${plural(drifted.length, "item")} passed; the covered files did not.`,
      advice: "To be sure, run the checks again:",
      command: ["verify", "--stale"],
    };
  },
};
