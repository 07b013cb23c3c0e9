// The data of `check-state --json`. The library ships this file as its types, so it imports nothing.

export type Severity = "error" | "warning" | "note";

/**
 * Each item has one. The first four are grades, and mean that it is verified on this code. `stale`, `unsupported` and
 * `reported` are an `[x]` that is not. `failing`: its last run failed. `written`: `[~]`. `unknown`: no marker of ours.
 */
export type ItemStatus =
  | ("proven" | "passed" | "attested" | "waived")
  | ("stale" | "unsupported" | "reported")
  | ("failing" | "written" | "pending" | "assumed" | "unknown");

/** How many items there are, how many of them are verified, and how many have each status. */
export type Progress = Record<"total" | "verified" | ItemStatus, number>;

export interface TaskSummary {
  name: string;
  goal: string | null;
  /** Null if none is written, or if nobody chose one and the work is done. */
  nextStep: string | null;
  progress: Progress;
  /** `progress` in words. */
  summary: string;
}

export interface Finding {
  rule: string;
  severity: Severity;
  /** From the project's root, with forward slashes. */
  file: string;
  line: number;
  column: number;
  /** What is wrong, then what to do. */
  message: string;
  /** The command that the message ends with, if it has one. */
  command?: string;
}

/** The counts are over the active tasks that were checked. */
export interface Report {
  ok: boolean;
  /** The items by the marker written, whether or not it holds. */
  counts: Record<"verified" | "completed" | "pending" | "assumption" | "other", number>;
  progress: Progress;
  grades: Pick<Progress, "proven" | "passed" | "attested" | "waived">;
  tasks: TaskSummary[];
  findings: Finding[];
}
