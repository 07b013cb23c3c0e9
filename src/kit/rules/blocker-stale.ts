import { findDate, mentionsDate } from "../state/dates.ts";
import { excerpt } from "./advice.ts";
import type { Rule } from "./rule.ts";

const DAY_MS = 86_400_000;

export const blockerStale: Rule = {
  id: "blocker-stale",
  severity: "warning",
  summary: "A blocker is over 7 days old (`blockerMaxAgeDays`), by its own date or else by Last Updated.",
  reason: "An old blocker has usually been lifted or forgotten. One whose date cannot be read is not called stale.",
  good: { progress: "- [ ] Read CSV\n\n## Blockers\n\nNone." },
  bad: { progress: "- [ ] Read CSV\n\n## Blockers\n\n- Waiting for sample files (since 2020-01-15)" },
  *check({ state: { blockers, lastUpdated = "" }, settings, now }) {
    for (const { text, file, start } of blockers) {
      const own = findDate(/\bsince\b.*/s.exec(text)?.[0] ?? "") ?? findDate(text);
      const since = own ?? (mentionsDate(text) ? undefined : findDate(lastUpdated));
      const days = Math.floor((now - (since ?? now)) / DAY_MS);
      if (days <= settings.blockerMaxAgeDays) continue;
      yield {
        file,
        offset: start,
        problem: `The blocker "${excerpt(text, 60)}" is ${days} days old.`,
        advice: "If it still holds, give it today's date. If not, remove it:",
        command: ["checkpoint", "--unblock", excerpt(text, 200).replace(/…$/, "")],
      };
    }
  },
};
