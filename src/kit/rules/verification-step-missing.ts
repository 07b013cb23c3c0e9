import { isTestCommand } from "../../proof/runners/test-command.ts";
import type { Rule } from "./rule.ts";

/** Code that has arguments or follows "run", or a package manager outside code. A file name alone is not a command. */
const MENTIONS_COMMAND = /`[\w./-]+ [^`]+`|(?:\brun|运行|执行)\s*`|^`[^`]+`$|```|\b(?:npm|npx|pnpm|yarn|cargo)\b/im;

function mentionsCommand(step: string): boolean {
  // "Just check it" asks for no program.
  const words =
    step
      .toLowerCase()
      .replace(/\bjust\b/g, "")
      .match(/[\w./=-]*\w/g) ?? [];
  return MENTIONS_COMMAND.test(step) || words.some((_, at) => isTestCommand(words.slice(at, at + 5).join(" ")));
}

export const verificationStepMissing: Rule = {
  id: "verification-step-missing",
  severity: "warning",
  summary: "A `[~]` has no verification step. For a lone `[~]`, a command in the next step will do.",
  reason: "Whoever takes over needs to know how to turn written work into verified work.",
  good: { progress: "- [~] Totals by month (VERIFY: `npm test -- totals`)" },
  bad: { progress: "- [~] Totals by month" },
  *check({ state: { items, nextStep = "" } }) {
    const written = items.filter(({ marker }) => marker === "completed");
    if (written.length === 1 && mentionsCommand(nextStep)) return;
    for (const item of written.filter(({ verifyStep }) => !verifyStep)) {
      yield {
        item,
        predicate: "is written but does not say how to verify it.",
        advice: "Give it a check:",
        command: ["done", item, "--verify", "COMMAND"],
      };
    }
  },
};
