import { nextStepSection } from "../state/load.ts";
import { describeUnknownHeadings } from "./headings.ts";
import type { Rule } from "./rule.ts";

export const nextStepMissing: Rule = {
  id: "next-step-missing",
  severity: "error",
  summary: "The next step is absent, empty or a placeholder, and some item is not yet verified.",
  reason: "Without one concrete step, the successor starts by working everything out again.",
  good: { files: { handoff: "## Immediate Next Step\n\nHandle quoted commas in `parser.js`." } },
  bad: { files: { handoff: "## Immediate Next Step\n\n..." } },
  *check({ state: { nextStep, items, documents } }) {
    if (nextStep || (items.length > 0 && items.every(({ marker }) => marker === "verified"))) return;
    const section = nextStepSection(documents);
    const unknown = describeUnknownHeadings("nextStep", [documents.handoff, documents.state]);
    yield {
      file: (section ? section.document === documents.handoff : documents.handoff) ? "handoff" : "state",
      offset: section?.title.outerStart,
      problem: section
        ? `The next step is empty or still a placeholder.${unknown}`
        : `There is no next step. Recognised headings include Immediate Next Step, Next Step, Next action, Resume here, 下一步, Следующий шаг.${unknown}`,
      advice: "Name one concrete action:",
      command: ["checkpoint", "--next", "TEXT"],
    };
  },
};
