import type { Capture } from "./capture.ts";
import type { Fact } from "./change/facts.ts";
import type { OwnTest } from "./change/own-tests.ts";
import type { RedRun } from "./judge/earlier-tests.ts";
import type { EarlierReport } from "./judge/lost-tests.ts";
import type { LabRequest } from "./lab.ts";
import type { Trace } from "./trace/records.ts";
import type { Lines, StrongTest } from "./verdict.ts";

export interface Pass extends LabRequest {
  capture: Capture;
  trace: Trace | undefined;
}

/** The test side's files that differed from the base at some run. */
export type TestFiles = Map<string, string | undefined>;

/** What earlier runs of the same command found. */
export interface Past {
  reports?: EarlierReport[];
  /** `files` are undefined on another machine. */
  reds?: (RedRun & { files: TestFiles | undefined })[];
  /** The keys of the facts that need no new run: they have a reason, or passed as they were on this very source. */
  isSettled?(fact: Fact): boolean;
  /** Each stays strong while it is not edited. */
  strong?: Pick<StrongTest, "key" | "version">[];
  lines?: Lines | undefined;
  /** Whether the task has other checks, which may be what holds a line. */
  hasOtherChecks?: boolean;
  /** Given the task's tests as they are now: false spares the run without the change, and the breaks. */
  wantsStrength?(tests: OwnTest[]): boolean;
}
