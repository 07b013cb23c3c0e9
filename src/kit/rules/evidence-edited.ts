import { RECENT_ENTRIES } from "../state/evidence-log.ts";
import { describeItem } from "../state/find-item.ts";
import { CLAIM, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceEdited: Rule = {
  id: "evidence-edited",
  severity: "error",
  summary: `An entry no longer matches its seal. Every cited entry and the newest ${RECENT_ENTRIES} are checked.`,
  reason: "An entry says what happened. Formatting it, renumbering it or adding a field of your own keeps the seal.",
  good: { ...VERIFIED, editLog: ["- Status", "* Status"] },
  bad: {
    ...VERIFIED,
    runs: [{ item: CLAIM, command: "npm test", exitCode: 1 }],
    editLog: ["Exit code: 1", "Exit code: 0"],
  },
  *check({ state: { evidence: log }, supports }) {
    const advice = "Undo the edit, or delete the entry and verify again.";
    const reported = new Set<number>();
    for (const { item, relied } of supports) {
      for (const { id, start } of relied.filter((evidence) => log.isEdited(evidence))) {
        reported.add(start);
        const problem = `${id}, which item ${describeItem(item)} cites, was changed after it was recorded.`;
        yield { item, file: "evidence", offset: start, problem, predicate: `cites ${id}, which was changed.`, advice };
      }
    }
    for (const entry of log.entries.slice(-RECENT_ENTRIES)) {
      if (reported.has(entry.start) || !log.isEdited(log.read(entry))) continue;
      yield {
        file: "evidence",
        offset: entry.start,
        problem: `${entry.id} was changed after it was recorded.`,
        advice,
      };
    }
  },
};
