import { findSections } from "../state/sections.ts";
import type { Rule } from "./rule.ts";

const NEXT = "## Immediate Next Step\n\nHandle quoted commas.";

export const sectionRepeated: Rule = {
  id: "section-repeated",
  severity: "warning",
  summary: "A file has more than one goal or next step.",
  reason: "Only one is read, and it may not be the one that its writer meant.",
  good: { files: { handoff: NEXT } },
  bad: { files: { handoff: `${NEXT}\n\n## Next Step\n\nAdd OFX.` } },
  *check({ state: { documents } }) {
    for (const [file, kind] of [
      ["state", "goal"],
      ["state", "nextStep"],
      ["handoff", "nextStep"],
    ] as const) {
      const [read, ...others] = findSections(documents[file], kind);
      if (!read || !others[0]) continue;
      const { line } = read.document.positionAt(read.title.outerStart);
      yield {
        file,
        offset: others[0].title.outerStart,
        problem: `This file has ${others.length + 1} ${kind === "goal" ? "goal" : "next-step"} sections. The one on line ${line} was read.`,
        advice:
          kind === "goal"
            ? "Keep one, and give each other task its own files with `agent-handoff init --task NAME`."
            : "Keep one.",
      };
    }
  },
};
