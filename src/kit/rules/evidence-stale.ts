import { listSome } from "../../system/text.ts";
import { judgeClaim } from "../evidence/belief.ts";
import { excerpt, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceStale: Rule = {
  id: "evidence-stale",
  severity: "warning",
  summary: "A file that the evidence covers has changed or gone since the run. With `--fresh`, any file.",
  reason: "A pass is a fact about the code that it ran on. A later pass of the same command refreshes it.",
  good: VERIFIED,
  bad: { ...VERIFIED, code: { "parser.js": "v2" } },
  *check({ supports, fresh }) {
    for (const support of supports) {
      const { item } = support;
      const { standing, weakest: pass } = judgeClaim(support);
      if (!pass || !(standing === "stale" || (fresh && standing === "drifted"))) continue;
      const { changed: paths, changedOnBase = [], absent = [], unbuilt } = pass.freshness;
      const changed = listSome([...paths, ...changedOnBase].map((path) => excerpt(path))) || "the code";
      const hint = absent[0] ? `If ${excerpt(absent[0])} was never added to git, add it. Otherwise run` : "Run";
      yield {
        item,
        predicate: `passed in ${pass.best.id}, but ${changed} ${unbuilt ? "was newer than the build that the check loaded" : "changed since"}.`,
        advice: `${unbuilt ? "Build it, and then run" : hint} the checks again:`,
        command: ["verify", "--stale"],
      };
    }
  },
};
