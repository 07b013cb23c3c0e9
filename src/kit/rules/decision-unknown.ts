import { maskLiterals } from "../markdown/inline.ts";
import { textBlockAt } from "../markdown/outline.ts";
import { HYPHEN, idKey } from "../state/ids.ts";
import type { Rule } from "./rule.ts";

const CITES = "- [ ] Convert times as D-001 says";
const CITING = /(?:\b(?:see|per|as|decisions?|decided in|supersedes)|决策|见):?\s*$/i;

export const decisionUnknown: Rule = {
  id: "decision-unknown",
  severity: "warning",
  summary: "A file points to a decision that DECISIONS.md does not hold.",
  reason: "The successor is told that there is a reason, and cannot read it.",
  good: { progress: CITES, decisions: "### D-001\n\n- Decision: Use UTC" },
  bad: { progress: CITES },
  *check({ state: { decisions, documents } }) {
    const known = new Set(decisions.flatMap(({ id }) => (id ? [idKey(id)] : [])));
    const advice = "Correct the id, or record the decision with `agent-handoff decide`.";
    // ADRs usually live in a folder of their own.
    const prefixes = decisions.some(({ id }) => id?.startsWith("ADR")) ? "D|DEC|ADR" : "D|DEC";
    const reference = new RegExp(`(?<![\\w/.-])(?:${prefixes})${HYPHEN}\\d{2,9}(?:-\\d+)*\\b`, "g");
    for (const file of ["state", "handoff"] as const) {
      const document = documents[file];
      for (const { 0: line, index: start } of document?.text.matchAll(/^.*(?:D|DEC|ADR)\W\d.*/gm) ?? []) {
        for (const { 0: id, index } of maskLiterals(line).matchAll(reference)) {
          if (known.has(idKey(id)) || !document || !textBlockAt(document, start + index)) continue;
          // "The D-100 tax form" is a name. A citation is padded, is numbered near the log's ids, or is introduced.
          const isNear = Number(id.split(/\W/)[1]) <= 2 * known.size;
          if (!/\W0/.test(id) && !isNear && !CITING.test(line.slice(Math.max(0, index - 20), index))) continue;
          yield { file, offset: start + index, problem: `DECISIONS.md does not hold ${id}.`, advice };
        }
      }
    }
    for (const { supersedes, start } of decisions) {
      for (const id of supersedes.filter((other) => !known.has(idKey(other)))) {
        yield {
          file: "decisions",
          offset: start,
          problem: `This decision supersedes ${id}, which is not in the file.`,
          advice,
        };
      }
    }
  },
};
