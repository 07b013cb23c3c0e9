import { plural } from "../../system/text.ts";
import { judgeClaim } from "../evidence/belief.ts";
import { CLAIM, excerpt, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const stalenessUnknown: Rule = {
  id: "staleness-unknown",
  severity: "note",
  summary:
    "The run or this check was outside git, or a covered submodule is not checked out, so a change cannot be seen.",
  reason: "Git's list of files is what tells code from build output.",
  good: VERIFIED,
  bad: { ...VERIFIED, runs: [{ item: CLAIM, command: "npm test", outsideGit: true }] },
  *check({ supports }) {
    const unknown = supports.filter((support) => judgeClaim(support).standing === "unchecked");
    if (!unknown[0]) return;
    const [unreachable] = judgeClaim(unknown[0]).weakest?.freshness.changed ?? [];
    const cause = unreachable
      ? `${excerpt(unreachable)} is in a submodule that is not checked out`
      : "that needs a repository that git can read";
    yield {
      offset: unknown[0].item.markerSpan.start,
      problem: `Staleness is unknown for ${plural(unknown.length, "item")}: ${cause}.`,
      advice: "`check-state --rerun` runs the commands again.",
    };
  },
};
