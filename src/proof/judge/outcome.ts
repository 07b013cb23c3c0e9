// What one experiment showed, and what that says of one test.
import { isNameOf, isOpenEnded, isSameFile, isTest, type TestRef } from "../change/test-names.ts";
import { type Names, splitName, type TestReport, totalOf } from "../runners/runner.ts";

export interface Ran {
  result: "passed" | "failed";
  tests: TestReport | undefined;
  /** Whether it failed before any test could: the code did not compile or load. */
  isUnloaded?: boolean | undefined;
  /** Whether it ended with fewer tests than the unaltered run, as a runner does that stops at a failure. */
  isCutShort?: boolean | undefined;
  /** The tests that fail unaltered too, and so tell nothing. They are taken out of `tests`. */
  unusable?: string[] | undefined;
}

export interface Unknown {
  result: "unknown";
  why: string;
  /** `hung`: it ran much longer than unaltered. `untried`: it was not started, or was ended for want of time. */
  kind?: "hung" | "untried" | undefined;
}

/** `only` is the one test that it was narrowed to. */
export type Outcome = (Ran | Unknown) & { only?: TestRef };
export type Fate = "passed" | "failed" | "unloaded" | "unknown";

export function failuresIn(outcome: Outcome): string[] {
  return outcome.result === "unknown" ? [] : (outcome.tests?.names?.failed ?? []);
}

export function isGo(outcome: Outcome): boolean {
  return outcome.result !== "unknown" && /\bgo test/.test(outcome.tests?.runner ?? "");
}

/** The tests that failed by themselves, and not with a file or a Go package that did not load. */
export function failedTests(outcome: Outcome): string[] {
  return failuresIn(outcome).filter((name) => isTest(name) && !(isGo(outcome) && !name.includes(" ")));
}

export function namesAllPasses(tests: TestReport | undefined): tests is TestReport & { names: Names } {
  return tests !== undefined && tests.names?.passed.length === tests.passed;
}

/** An unaltered run may fail a coverage floor, or a test that needs the network, and still show what other tests do. */
export function isSound(control: Outcome): control is Ran {
  if (control.result === "unknown") return false;
  const { tests } = control;
  return tests ? tests.passed > 0 && failedTests(control).length >= tests.failed : control.result === "passed";
}

/** A failure counts only as far as the unaltered run did not have it. */
export function comparedWith(control: Outcome, outcome: Outcome): Outcome {
  if (outcome.result === "unknown") return outcome;
  if (control.result === "unknown") return { ...control, kind: control.kind === "untried" ? "untried" : undefined };
  if (!isSound(control))
    return {
      result: "unknown",
      why: "the check fails there unaltered too, as one does that needs the network or a running service",
    };
  const { tests } = outcome;
  if (!tests) return { ...outcome, isUnloaded: outcome.isUnloaded || control.tests !== undefined };
  const unusable = failuresIn(control);
  const failed = failuresIn(outcome).filter((name) => !unusable.includes(name));
  const own = {
    ...tests,
    failed: tests.failed - (failuresIn(outcome).length - failed.length),
    names: tests.names && { ...tests.names, failed },
  };
  const isAsControl = control.result === "failed" && own.failed === 0 && own.passed > 0;
  const isCutShort = totalOf(tests) < totalOf(control.tests ?? tests);
  return { ...outcome, result: isAsControl ? "passed" : outcome.result, tests: own, isCutShort, unusable };
}

/** `others` are declared beside it. A title that is all placeholder stands for no name that one of theirs explains. */
export function isAmong(names: string[], test: TestRef, others: TestRef[] = []): boolean {
  const isOthers = (name: string): boolean =>
    isOpenEnded(test) && others.some((other) => !isOpenEnded(other) && isNameOf(name, other));
  return names.some((name) => (test.file === "" ? name === test.title : isNameOf(name, test) && !isOthers(name)));
}

export function fateOf(test: TestRef, outcome: Outcome, others: TestRef[] = []): Fate {
  if (outcome.result === "unknown" || isAmong(outcome.unusable ?? [], test)) return "unknown";
  const { tests, result, isUnloaded, isCutShort } = outcome;
  // Where nothing is named, the check speaks for its tests as one.
  if (!tests || (tests.failed > 0 && !failuresIn(outcome)[0]))
    return result === "passed" ? "passed" : isUnloaded ? "unloaded" : "failed";
  const own = failedTests(outcome);
  if (test.title === undefined && isAmong(failuresIn(outcome), test)) return isUnloaded ? "unloaded" : "failed";
  if (isAmong(own, test, others)) return "failed";
  if (isAmong(tests.names?.passed ?? [], test, others)) return "passed";
  const isItsFile = (name: string): boolean =>
    test.file.endsWith(".go") || isSameFile(splitName(name).file ?? name, test.file);
  if (failuresIn(outcome).some((name) => !own.includes(name) && isItsFile(name))) return "unloaded";
  return isCutShort || (outcome.only ?? test) !== test ? "unknown" : "passed";
}
