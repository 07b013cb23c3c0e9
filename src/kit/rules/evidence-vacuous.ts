import { canFail } from "../../system/shell-words.ts";
import { wasMadeFor } from "../evidence/support.ts";
import { CLAIM, excerpt, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceVacuous: Rule = {
  id: "evidence-vacuous",
  severity: "warning",
  summary: 'The command cannot fail: `true`, `echo`, `--version`, a trailing "or true", or a pipe into `tail`.',
  reason: "A check that passes whatever the code does says nothing about the code.",
  good: VERIFIED,
  bad: { ...VERIFIED, runs: [{ item: CLAIM, command: "npm test || true" }] },
  *check({ supports }) {
    for (const { item, passes } of supports) {
      const vacuous = passes.find(({ cited }) => !canFail(cited.command ?? ""))?.cited;
      if (!vacuous || passes.some(({ cited }) => wasMadeFor(cited, item) && canFail(cited.command ?? ""))) continue;
      yield {
        item,
        predicate: `rests on \`${excerpt(vacuous.command)}\`, which cannot fail.`,
        advice: "Run a command that fails when the claim is false:",
        command: ["verify", item, "--", "COMMAND"],
      };
    }
  },
};
