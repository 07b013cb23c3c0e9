import type { Lines } from "../../proof/verdict.ts";
import { linesIn } from "../state/judgement.ts";
import { CLAIM, excerpt, VERIFIED } from "./advice.ts";
import type { Rule, RuleContext } from "./rule.ts";

export const lineUntested: Rule = {
  id: "line-untested",
  severity: "note",
  summary: "A changed line was made wrong, and the check still passed.",
  reason:
    "No test holds that line, so it may be unfinished or wrong. Some breaks change nothing that matters, so this is a note for the agent and the reviewer.",
  good: VERIFIED,
  bad: { ...VERIFIED, runs: [{ item: CLAIM, command: "npm test", survivor: "a < b → a <= b" }] },
  *review(context) {
    for (const { file, line, change } of linesOfTask(context)?.untested ?? []) {
      yield { at: { file, line }, ...untestedProblem(change) };
    }
  },
};

export function untestedProblem(change: string): { problem: string; advice: string } {
  return { problem: `No test holds this line: \`${excerpt(change, 200)}\`.`, advice: "Add a test that would notice." };
}

/** As `--prove` has just found them, or else as the log has them. */
export function linesOfTask({ supports, reruns }: Pick<RuleContext, "supports" | "reruns">): Lines | undefined {
  const verdicts = [...reruns.values()].flatMap(({ verdict }) => verdict ?? []);
  if (verdicts[0]) return verdicts.findLast(({ lines }) => lines)?.lines;
  return linesIn([...new Set(supports.flatMap(({ passes }) => passes.map(({ latest }) => latest)))]);
}
