import { CLAIM, excerpt, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

export const evidenceUnproven: Rule = {
  id: "evidence-unproven",
  severity: "note",
  summary:
    "The check passes, and the item has no test of its own that fails without the change and notices a break in it. With `--require-proof` this is an error, and covers attested items too.",
  reason:
    "A suite that passed before the work began says nothing of the work. A refactoring is rightly only passed, so this is a note. Where no proof was asked for or due, as with a check that runs no tests, only `--require-proof` reports it.",
  good: VERIFIED,
  bad: { ...VERIFIED, runs: [{ item: CLAIM, command: "npm test", unproven: "it passes without the change too" }] },
  *review({ beliefs, required }) {
    for (const [item, { grade, why, proof, standing }] of beliefs) {
      const isDue = grade === "passed" && standing !== "unsupported" && proof && proof.verdict !== "unrecognised";
      if (!isDue && !(required.proof && (grade === "passed" || grade === "attested"))) continue;
      const wasTried = grade === "attested" || (proof && !["untried", "unrecognised"].includes(proof.verdict));
      yield {
        item,
        predicate: `is ${grade}, not proven: ${excerpt(why, 700)}.`,
        advice: wasTried
          ? "Unless it changes no behaviour, give it a test that fails when its code is absent or wrong."
          : "To find out:",
        command: wasTried ? undefined : ["verify", item, "--prove"],
        isRequired: required.proof,
      };
    }
  },
};
