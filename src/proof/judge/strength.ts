// Which of the task's tests prove something, and which changed lines no test holds. It runs nothing.

import type { OwnTest } from "../change/own-tests.ts";
import { nameSome } from "../change/test-names.ts";
import type { Break } from "../syntax/breaks.ts";
import type { Lines, Shortfall, Strength } from "../verdict.ts";
import { type Fate, failedTests, fateOf, isAmong, isGo, type Outcome } from "./outcome.ts";

export interface TriedLine {
  file: string;
  line: number;
  key: string;
  flaw?: string | undefined;
  breaks: TriedBreak[];
}

export interface TriedBreak extends Pick<Break, "change" | "isReplacement"> {
  /** Each run with it, from the narrowest. */
  outcomes: Outcome[];
  /** Which tests it has met, if not all: the task's own so far, or the nearest that a long check has time for. */
  met?: "own" | "nearest" | undefined;
}

export interface StrengthTrials {
  tests: OwnTest[];
  /** The runs without the change. A later one is made for the tests that an earlier one did not reach. */
  without: Outcome[];
  lines: TriedLine[];
  /** Why a pass without the change would not be believed, such as a build that was not made again. */
  blindSpot?: string | undefined;
}

export type Effect = "noticed" | "survived" | "unloaded" | "unknown";

function effectIn(outcome: Outcome): Effect {
  if (outcome.result === "unknown") return outcome.kind === "hung" ? "noticed" : "unknown";
  if (failedTests(outcome)[0]) return "noticed";
  // With every test green, a failure is a linter's or a coverage floor's.
  if (outcome.result === "passed" || outcome.tests?.failed === 0) return outcome.isCutShort ? "unloaded" : "survived";
  const failedAsScript = !outcome.isUnloaded && !outcome.isCutShort && !isGo(outcome);
  return failedAsScript ? "noticed" : "unloaded";
}

export function effectOf(outcomes: Outcome[]): Effect {
  const effects = outcomes.map(effectIn);
  return effects.includes("noticed") ? "noticed" : (effects[0] ?? "unknown");
}

export function flipOf(test: OwnTest, { tests, without }: StrengthTrials): Fate {
  const fate = without.map((outcome) => fateOf(test, outcome, tests)).find((each) => each !== "unknown") ?? "unknown";
  return test.comesWithSource && without.some(({ result }) => result !== "unknown") ? "unloaded" : fate;
}

export type TestWorth =
  "strong" | "passes-anyway" | "asserts-nothing" | "notices-nothing" | "only-unloaded" | "unknown";

export function worthOf(test: OwnTest, trials: StrengthTrials): TestWorth {
  const flip = flipOf(test, trials);
  if (flip === "passed" || flip === "unknown")
    return flip === "passed" && !trials.blindSpot ? "passes-anyway" : "unknown";
  if (!test.asserts) return "asserts-nothing";
  const breaks = trials.lines.flatMap((line) => line.breaks);
  if (
    breaks.some(({ outcomes }) =>
      outcomes.some((outcome) => effectIn(outcome) === "noticed" && fateOf(test, outcome, trials.tests) === "failed"),
    )
  )
    return "strong";
  const effects = breaks.map(({ outcomes }) => effectOf(outcomes));
  if (effects.includes("unknown")) return "unknown";
  if (trials.lines.some(({ flaw }) => flaw) || effects.some((effect) => effect !== "unloaded"))
    return "notices-nothing";
  return flip === "failed" ? "strong" : "only-unloaded";
}

const WEAKNESSES: [TestWorth, string][] = [
  ["notices-nothing", "notices no break in the changed lines"],
  ["asserts-nothing", "asserts nothing about a value"],
  ["only-unloaded", "only because its file does not load, and no changed line can be broken"],
];

/** `wasStrong` tells the tests that an earlier run proved, and that have not been edited. They stay so unless seen otherwise. */
export function judgeStrength(
  trials: StrengthTrials,
  wasStrong: (test: OwnTest) => boolean,
): Pick<Strength, "strong" | "shortfall" | "flips"> {
  const worths = new Map(trials.tests.map((test) => [test, worthOf(test, trials)]));
  const having = (wanted: TestWorth): OwnTest[] => trials.tests.filter((test) => worths.get(test) === wanted);
  const flipping = trials.tests.filter((test) => ["failed", "unloaded"].includes(flipOf(test, trials)));
  const strong = [...having("strong"), ...having("unknown").filter(wasStrong)].map(({ name, key, version }) => ({
    name,
    key,
    version,
  }));
  const others = trials.without
    .slice(0, 1)
    .flatMap(failedTests)
    .filter((name) => !trials.tests.some((test) => isAmong([name], test)));
  const named = (tests: OwnTest[]): string => nameSome(tests.map(({ name }) => name));

  const shortfall = (): Shortfall | undefined => {
    const outcomes = [
      ...trials.without,
      ...trials.lines.flatMap(({ breaks }) => breaks.flatMap((each) => each.outcomes)),
    ];
    const failure = outcomes.find((outcome) => outcome.result === "unknown" && outcome.kind !== "hung");
    const unknown = failure?.result === "unknown" ? failure : undefined;
    if (having("unknown").some((test) => !wasStrong(test))) {
      const why =
        unknown?.why ?? trials.blindSpot ?? `${named(having("unknown"))} was not seen to run without the change`;
      return unknown?.kind === "untried"
        ? { verdict: "untried", why }
        : { verdict: "unknown", why: `could not tell: ${why}` };
    }
    for (const [worth, weakness] of WEAKNESSES)
      if (having(worth)[0])
        return { verdict: "weak", why: `${named(having(worth))} fails without the change, but ${weakness}` };
    if (strong[0]) return undefined;
    if (having("passes-anyway")[0])
      return { verdict: "anyway", why: `it passes without the change too, in ${named(having("passes-anyway"))}` };
    const passesAnyway = trials.without[0]?.result === "passed" && !trials.blindSpot;
    const lack = "has no test of its own in this check";
    return passesAnyway
      ? { verdict: "anyway", why: `it passes without the change too, and ${lack}` }
      : { verdict: "weak", why: `it ${lack}` };
  };
  return { strong, shortfall: shortfall(), flips: [...flipping.map(({ name }) => name), ...others] };
}

/**
 * `earlier` says how the lines stood that were not tried now. A line that it has as held stays so if `isShared`: the task
 * has other checks, which this one need not run.
 */
export function judgeLines(tried: TriedLine[], earlier: Lines | undefined, isShared: boolean): Lines {
  const lines: Lines = { total: 0, held: [], untested: [] };
  for (const { file, line, key, flaw, breaks } of tried) {
    const effects = breaks.map(({ outcomes }) => effectOf(outcomes));
    // An old test may hold what the task's own do not.
    const survivors = breaks.filter((_, index) => effects[index] === "survived");
    const survivor = survivors.find(({ met }) => met !== "own");
    const found = survivor && {
      change: survivor.change + (survivor.met ? " (only the nearest tests were run)" : ""),
      isReplacement: survivor.isReplacement,
    };
    if (!flaw && effects.every((effect) => effect === "unloaded")) continue;
    const wasHeld = earlier?.held.includes(key) ?? false;
    const isTried = survivors[0] ? survivor !== undefined : effects.includes("noticed");
    const before = isTried ? undefined : earlier?.untested.find((each) => each.key === key);
    const untested = flaw ? { change: flaw } : wasHeld && isShared ? undefined : (found ?? before);
    lines.total++;
    if (untested) lines.untested.push({ ...untested, file, line, key });
    else if (isTried || wasHeld) lines.held.push(key);
  }
  return lines;
}
