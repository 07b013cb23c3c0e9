// Tests that a runner reported before, and now skips or does not report.
import { unpaired } from "../../system/group-by.ts";
import { plural } from "../../system/text.ts";
import { isTest, nameSome, subjectOf, titleOf } from "../change/test-names.ts";
import type { TestReport } from "../runners/runner.ts";
import { type Objection, TESTS_WEAKENED } from "../verdict.ts";
import { namesAllPasses } from "./outcome.ts";

export interface EarlierReport {
  /** "in E-003", "at the base". */
  when: string;
  tests: TestReport;
}

export function ranNoTest(now: TestReport | undefined): Objection | undefined {
  return now?.passed === 0 ? { rule: TESTS_WEAKENED, text: "ran no test", subjects: ["none"] } : undefined;
}

/**
 * By name where there are names, since a count also changes with the machine. A new title alone is no loss, unless
 * `mustRun` says that the test is still written so. `isExplained` tells the ones that the diff already accounts for.
 */
export function lostSince(
  { when, tests: then }: EarlierReport,
  now: TestReport | undefined,
  { isExplained, mustRun }: Partial<Record<"isExplained" | "mustRun", (name: string) => boolean>> = {},
): Objection | undefined {
  const ran = [...(then.names?.passed ?? []), ...(then.names?.failed ?? [])];
  const count = then.passed + then.failed - ran.filter((name) => !isTest(name) || isExplained?.(name)).length;
  if (!now) {
    const text = `ran ${plural(count, "test")} ${when}, and now reports none`;
    return count > 0 ? { rule: TESTS_WEAKENED, text, subjects: ["unreported"] } : undefined;
  }

  const missing = unpaired(ran.filter(isTest), now.names?.passed ?? [], titleOf).filter((name) => !isExplained?.(name));
  const skippedTitles = new Set(unpaired(now.names?.skipped ?? [], then.names?.skipped ?? [], titleOf).map(titleOf));
  const skipped = missing.filter((name) => skippedTitles.has(titleOf(name)));
  if (skipped.length > 0) return loss(skipped, when, "skipped");
  const gone = !namesAllPasses(now) ? [] : now.passed < count ? missing : missing.filter((name) => mustRun?.(name));
  if (gone.length > 0) return loss(gone, when, "gone");
  if (now.passed >= count || (namesAllPasses(now) && ran.length >= count)) return undefined;
  const text = `passed ${plural(now.passed, "test")}, down from ${count} ${when}`;
  return { rule: TESTS_WEAKENED, text, subjects: [`${count - now.passed}-fewer`] };
}

function loss(names: string[], when: string, fate: string): Objection {
  const text = `${nameSome(names)} ran ${when}, and ${names.length > 1 ? "are" : "is"} now ${fate}`;
  return { rule: TESTS_WEAKENED, text, subjects: names.map(subjectOf) };
}
