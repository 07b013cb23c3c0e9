// What an item's pass showed. Its standing says whether that still holds.

import { splitName } from "../../proof/runners/runner.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { Decision } from "../state/decisions.ts";
import type { Proof } from "../state/judgement.ts";
import type { Support } from "./support.ts";

export const GRADES = ["proven", "passed", "attested", "waived"] as const;
export type Grade = (typeof GRADES)[number];

/** A warning that a reason cleared. */
export interface Waiver {
  rule: string;
  problem: string;
  /** What the warning said after the item's name. */
  predicate: string;
  subjects?: string[] | undefined;
  decision: Decision;
}

export interface Grading {
  /** Null for an `[x]` with no pass or word of its own behind it. */
  grade: Grade | null;
  /** Why it is no more than passed or attested. */
  why: string | undefined;
  /** Where the extra runs ended. Undefined for an attestation, and for an entry of release 0.1.0. */
  proof: Proof | undefined;
  waivers: Waiver[];
}

/** The rules whose finding leaves it true that the check passed. */
const SAYS_PASSED = [
  "tests-changed",
  "tests-weakened",
  "failure-bypassed",
  "claim-file-absent",
  "evidence-vacuous",
  "claim-contradicted",
];

/** `proof` is the item's share of the tests, from the log or from `check-state --prove`. */
export function gradeClaim(
  { passes, relied }: Support,
  faults: readonly string[],
  waivers: Waiver[],
  proof?: Proof,
): Grading {
  const graded = (grade: Grade | null, why?: string): Grading => ({ grade, why, proof, waivers });
  if (relied.length === 0 || faults.some((rule) => !SAYS_PASSED.includes(rule))) return graded(null);
  if (waivers.length > 0) return graded("waived");
  if (passes.length === 0) {
    const by = relied.findLast(({ attestedBy }) => attestedBy)?.attestedBy;
    return graded("attested", by ? `it rests on the word of ${by}` : "its entry was typed by hand");
  }
  if (faults[0]) return graded("passed", `it has a ${faults[0]} finding`);
  return proof?.verdict === "proven"
    ? graded("proven")
    : graded("passed", proof?.why ?? "its entry is older than proofs");
}

/** "proven by "adds", "rounds"", or "passed: it passes without the change too". Users' text in it is not yet redacted. */
export function describeGrade({ grade, why, proof, waivers }: Grading, mostFlips = 3): string {
  if (grade === "waived")
    return `waived: ${[...new Set(waivers.map(({ rule, decision }) => `${rule}, ${reasonIn(decision)}`))].join("; ")}`;
  if (grade !== "proven") return grade === null ? "no grade" : `${grade}: ${oneLine(why ?? "", 400)}`;
  const names = (proof?.flips ?? [])
    .slice(0, mostFlips)
    .map((name) => `"${oneLine(splitName(name).title || name, 60)}"`);
  return names[0]
    ? `proven by ${listSome(names, mostFlips, proof?.flipKeys.length)}`
    : "proven: it fails without the change";
}

export interface GradeJson {
  grade: Grade | null;
  /** For `passed` and `attested`. */
  gradeReason?: string | undefined;
  /** For `proven`: the first few tests that fail without the change. */
  flips?: string[] | undefined;
  waivers?: { rule: string; message: string; reason: string; decision?: string | undefined }[] | undefined;
}

export function gradeJson(grading: Grading | undefined): GradeJson {
  const { grade = null, why, proof, waivers = [] } = grading ?? {};
  return {
    grade,
    gradeReason: why && redactSecrets(why),
    flips: grade === "proven" ? proof?.flips : undefined,
    waivers:
      waivers[0] &&
      waivers.map(({ rule, problem, decision }) => ({
        rule,
        message: problem,
        reason: redactSecrets(decision.why ?? decision.text),
        decision: decision.id,
      })),
  };
}

export function reasonIn({ id, text, why }: Decision): string {
  return `"${why ?? text}"${id ? ` (${id})` : ""}`;
}
