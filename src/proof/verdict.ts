// What the engine concludes about a passing run, as plain data.

/** Digests of the change. */
export interface Sides {
  source: string;
  tests: string;
}

/** Something about a pass that takes a reason. */
export interface Objection {
  rule: string;
  text: string;
  /** The earlier tests that it holds against today's: `BASE`, `ELSEWHERE`, or a red run's digest. */
  against?: string | undefined;
  /** Keys for what it objects to. A reason that was given for all of them holds for later runs too. */
  subjects: string[];
  /** Their old form was run, and failed. The log does not keep this. */
  hasFailed?: true;
}

export const BASE = "base";
/** The base's tests, which this check does not run. Another check that runs them clears the objection, or takes it over. */
export const ELSEWHERE = "elsewhere";

export const TESTS_WEAKENED = "tests-weakened";
export const TESTS_CHANGED = "tests-changed";
/** A failing test was edited along with its code. That fails no gate, and proves nothing. */
export const TEST_EDITED = "test-edited";

/**
 * Why a pass is not proven. `unchanged`: no source changed. `anyway`: its tests pass without the change. `weak`: it has no
 * test of the task's that notices a break. `shared`: each such test is another item's. `doubted`: the check itself was
 * altered. `unknown`: the experiments could not tell. `untried`: none was made. `unrecognised`: the check runs no tests.
 */
export const CAUSES = [
  "unchanged",
  "anyway",
  "weak",
  "shared",
  "doubted",
  "unknown",
  "untried",
  "unrecognised",
] as const;

export interface Shortfall {
  verdict: (typeof CAUSES)[number];
  why: string;
}

/** A test that the task added or changed, that fails without the change, and that notices a break in it. */
export interface StrongTest {
  name: string;
  /** The same for as long as its title is. */
  key: string;
  /** Changes when it is edited, or anything that it rests on. */
  version: string;
}

export const LINE_KEY_LENGTH = 4;

export interface UntestedLine {
  file: string;
  line: number;
  /** The break that no test noticed. */
  change: string;
  /** Whether that has the form "a → b". A removal and a flaw do not. */
  isReplacement?: boolean | undefined;
  /** The same for as long as the line's text is. */
  key: string;
}

/** Of the changed lines that do something. The rest of `total` were not tried. */
export interface Lines {
  total: number;
  /** Keys. */
  held: string[];
  untested: UntestedLine[];
}

/** What the run without the change and the breaks showed. */
export interface Strength {
  strong: StrongTest[];
  /** What stands in the way of an item that gets none of those. */
  shortfall: Shortfall | undefined;
  /** The tests that fail without the change, strong or not. */
  flips: string[];
  lines: Lines | undefined;
}

export interface Verdict extends Strength {
  /** Undefined without a base. */
  sides: Sides | undefined;
  objections: Objection[];
  /** The keys of the edits whose old form was seen to pass. */
  cleared: string[];
  /** The base's tests that fail on today's source. */
  oldFailures: string[];
  /** For whoever is watching. */
  remarks: string[];
}
