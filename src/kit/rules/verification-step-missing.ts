import { describeItem } from "../state/find-item.ts";
import type { Rule } from "./rule.ts";

/** Code that has arguments or follows "run", or a well-known runner outside code. A file name alone is not a command. */
const MENTIONS_COMMAND =
  /`[\w./-]+ [^`]+`|(?:\brun|运行|执行)\s*`|^`[^`]+`$|```|\b(?:npm|npx|pnpm|yarn|pytest|cargo|go test|make test|node --test)\b/im;

export const verificationStepMissing: Rule = {
  id: "verification-step-missing",
  severity: "warning",
  summary: "A `[~]` has no verification step. For a lone `[~]`, a command in the next step will do.",
  reason: "Whoever takes over needs to know how to turn written work into verified work.",
  good: { progress: "- [~] Totals by month (VERIFY: `npm test -- totals`)" },
  bad: { progress: "- [~] Totals by month" },
  *check({ state: { items, nextStep = "" } }) {
    const written = items.filter(({ marker }) => marker === "completed");
    if (written.length === 1 && MENTIONS_COMMAND.test(nextStep)) return;
    for (const item of written.filter(({ verifyStep }) => !verifyStep)) {
      yield {
        item,
        problem: `Item ${describeItem(item)} is written but does not say how to verify it.`,
        advice: "Give it a check:",
        command: ["done", item, "--verify", "COMMAND"],
      };
    }
  },
};
