import { plural } from "../../system/text.ts";
import { judgeClaim } from "../evidence/belief.ts";
import { CLAIM, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const stalenessUnknown: Rule = {
  id: "staleness-unknown",
  severity: "note",
  summary: "The run or this check was outside git, so a change to the code cannot be seen.",
  reason: "Git's list of files is what tells code from build output.",
  good: VERIFIED,
  bad: { ...VERIFIED, runs: [{ item: CLAIM, command: "npm test", outsideGit: true }] },
  *check({ supports }) {
    const unknown = supports.filter((support) => judgeClaim(support).standing === "unchecked");
    if (!unknown[0]) return;
    yield {
      file: "state",
      offset: unknown[0].item.markerSpan.start,
      problem: `Staleness is unknown for ${plural(unknown.length, "item")}: that needs a repository that git can read.`,
      advice: "`check-state --rerun` runs the commands again.",
    };
  },
};
