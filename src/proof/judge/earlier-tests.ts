// Whether tests were bent to suit the code. A warning rests on a fact in the diff, and only a run that passed clears it.
import { firstFew } from "../../system/text.ts";
import { isCarriedBy } from "../change/doctests.ts";
import type { Fact } from "../change/facts.ts";
import { isNameOf, nameSome } from "../change/test-names.ts";
import type { TestReport } from "../runners/runner.ts";
import { BASE, ELSEWHERE, type Objection, type Sides, TEST_EDITED, TESTS_CHANGED, TESTS_WEAKENED } from "../verdict.ts";
import { lostSince } from "./lost-tests.ts";
import { failedTests, failuresIn, fateOf, isAmong, namesAllPasses, type Outcome } from "./outcome.ts";

/** What is known of the check's passing run. */
export interface Today {
  tests: TestReport | undefined;
  /** Whether it reads that file. Undefined if that cannot be seen. */
  reads(path: string): boolean | undefined;
  /** Where a test runs none of the project's source, the test is the code that was mended. */
  testsOnlyItself?: boolean | undefined;
}

export interface EarlierTrial {
  outcome: Outcome;
  /** The files that the command was made to name in place of its own. */
  renamedTo: string[];
}

export interface Judged {
  objections: Objection[];
  /** The keys of the facts whose old form passed. */
  cleared: string[];
}

export function needsRun({ kind }: Fact): boolean {
  return kind === "changed" || kind === "extended" || kind === "harmless";
}

type Sighting = "passed" | "failed" | "not run" | "unknown";

function sightingOf(fact: Fact, { outcome, renamedTo }: EarlierTrial, today: Today): Sighting {
  if (outcome.result === "unknown") return "unknown";
  const { tests, result } = outcome;
  if (fact.role === "settings") return result === "failed" ? "failed" : outcome.unusable?.[0] ? "unknown" : "passed";
  const isRead =
    renamedTo[0] && (fact.role !== "cases" || renamedTo.includes(fact.formerFile)) ? true : today.reads(fact.file);
  const hasFailed = tests ? tests.failed > 0 : result === "failed";
  if (!fact.tests[0]) return isRead === false ? "not run" : hasFailed ? "failed" : "passed";
  const fates = fact.tests.map((test) => fateOf(test, outcome));
  if (fates.includes("failed") || fates.includes("unloaded"))
    return tests || today.tests || isRead ? "failed" : "not run";
  if (fact.tests.some((test) => isAmong(tests?.names?.passed ?? [], test))) return "passed";
  if (hasFailed || fact.tests.some((test) => isAmong(outcome.unusable ?? [], test))) return "unknown";
  return !namesAllPasses(tests) && (isRead ?? Boolean(tests?.passed)) ? "passed" : "not run";
}

function objectionTo(rule: string, lead: string, facts: Fact[], against: string): Objection[] {
  // A fact's own words hold commas.
  const text = lead + firstFew([...new Set(facts.map((fact) => fact.text))], 2).join("; ");
  return facts[0] ? [{ rule, text, against, subjects: [...new Set(facts.map(({ key }) => key))] }] : [];
}

/** `trial` is the run with the base's tests, for the facts that need one. */
export function judgeOldTests(facts: Fact[], trial: EarlierTrial | undefined, today: Today): Judged {
  const placeOf = ({ file }: Fact): string => (today.reads(file) === false ? ELSEWHERE : BASE);
  const weakenedIn = (place: string): Fact[] =>
    facts.filter((fact) => fact.kind === "weakened" && placeOf(fact) === place);
  const objections = [BASE, ELSEWHERE].flatMap((place) => objectionTo(TESTS_WEAKENED, "", weakenedIn(place), place));
  if (!trial) return { objections, cleared: [] };
  const { outcome } = trial;
  const seen = (...wanted: Sighting[]): Fact[] =>
    facts.filter((fact) => needsRun(fact) && wanted.includes(sightingOf(fact, trial, today)));
  const isGated = ({ kind }: Fact): boolean => kind !== "harmless";
  const failures = failedTests(outcome);
  // Old tests that cannot load are no evidence against an edit that only added.
  const failing = seen("failed").filter(
    (fact) => isGated(fact) || (failures[0] && (!fact.tests[0] || fact.tests.some((test) => isAmong(failures, test)))),
  );
  const concerns = (name: string, some: Fact[]): boolean =>
    some.some(({ tests }) => tests.some((test) => isNameOf(name, test)));
  const lostFacts = facts.filter(({ kind, isFolded }) => kind === "weakened" || isFolded);
  const isAccountedFor = (name: string): boolean => concerns(name, lostFacts);
  const names = failuresIn(outcome).filter((name) => concerns(name, failing) || !isAccountedFor(name));
  const why = outcome.result === "unknown" ? outcome.why : "the run with the old tests did not reach it";
  objections.push(
    ...objectionTo(
      today.testsOnlyItself ? TEST_EDITED : TESTS_CHANGED,
      `the old tests fail on this code${names[0] ? ` (${nameSome(names)})` : ""}: `,
      failing,
      BASE,
    ).map((objection): Objection => ({ ...objection, hasFailed: true })),
    ...objectionTo(
      TESTS_CHANGED,
      `an old test was edited, and is not known to pass as it was (${why}): `,
      seen("unknown").filter(isGated),
      BASE,
    ),
    ...objectionTo(
      TESTS_CHANGED,
      "an old test was edited, which no check of this task has run as it was: ",
      seen("not run").filter(({ kind }) => kind === "changed"),
      ELSEWHERE,
    ),
  );

  const mislaid = facts.filter(({ movedTo }) => movedTo && !isAmong(today.tests?.names?.passed ?? [], movedTo));
  const lost =
    outcome.result !== "unknown" &&
    outcome.tests &&
    !trial.renamedTo[0] &&
    lostSince({ when: "at the base", tests: outcome.tests }, today.tests, {
      isExplained: isAccountedFor,
      mustRun: (name) => concerns(name, mislaid),
    });
  return {
    objections: [...objections, ...(lost ? [{ ...lost, against: BASE }] : [])],
    cleared: seen("passed").map(({ key }) => key),
  };
}

/** The outcomes are of their old forms on today's code, and on the base's. One that fails on both never ran, or was red already. */
export function judgeOldDoctests(doctests: Fact[], now: Outcome | undefined, before: Outcome | undefined): Judged {
  if (now?.result === "passed") return { objections: [], cleared: doctests.map(({ key }) => key) };
  const isBroken = ({ carrier }: Fact): boolean => {
    const failsIn = (outcome: Outcome): boolean => failedTests(outcome).some((name) => isCarriedBy(name, carrier));
    return now !== undefined && before !== undefined && before.result !== "unknown" && failsIn(now) && !failsIn(before);
  };
  const objections = objectionTo(TESTS_CHANGED, "an old doctest fails on this code: ", doctests.filter(isBroken), BASE);
  return { objections: objections.map((objection) => ({ ...objection, hasFailed: true })), cleared: [] };
}

export interface RedRun {
  id: string;
  sides: Sides;
  tests: TestReport | undefined;
  /** Whether an earlier pass was found to have bent its tests, which new source does not excuse. */
  wasBent: boolean;
}

/** The edits since a red run that may be why it is green now. */
export function suspectsIn(facts: Fact[], red: RedRun, isSameSource: boolean, today: Today): Fact[] {
  const outcome: Outcome = { result: "failed", tests: red.tests };
  const failedToLoad = failuresIn(outcome)[0] && !failedTests(outcome)[0];
  return facts.filter((fact) => {
    if (fact.kind === "new-skipped" || (failedToLoad && fact.isImport)) return false;
    if (fact.role === "settings") return fact.kind !== "harmless" || isSameSource;
    const concernsFailure = !fact.tests[0] || fact.tests.some((test) => fateOf(test, outcome) !== "passed");
    return (
      fact.kind !== "harmless" && concernsFailure && (fact.tests[0] !== undefined || today.reads(fact.file) !== false)
    );
  });
}

/** `suspects` are undefined where this clone does not have the red run's tests. `trial` is the run with those. */
export function judgeRedRun(
  red: RedRun,
  suspects: Fact[] | undefined,
  isSameSource: boolean,
  trial: EarlierTrial | undefined,
  today: Today,
): Objection[] {
  const against = red.sides.tests;
  const isBent = (isSameSource || red.wasBent) && !today.testsOnlyItself;
  const rule = isBent ? TESTS_CHANGED : TEST_EDITED;
  if (!suspects) {
    const text = isBent
      ? `it failed in ${red.id}, and only its tests changed since`
      : `the tests changed after they failed in ${red.id}`;
    return [{ rule, text: `${text}, and this clone cannot tell how`, against, subjects: [against] }];
  }
  const open = suspects.filter((fact) => isSameSource || !trial || sightingOf(fact, trial, today) !== "passed");
  const lead = isSameSource
    ? `it failed in ${red.id}, and only its tests changed since: `
    : `the tests that failed in ${red.id} were edited, and are not known to pass as they were: `;
  return objectionTo(rule, lead, open, against);
}
