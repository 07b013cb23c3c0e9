export type Severity = "error" | "warning" | "note";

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

/** The same data as `check-state --json`. */
export interface Report {
  ok: boolean;
  /** TASK_STATE.md's list items, by the marker written. */
  counts: { verified: number; completed: number; pending: number; assumption: number; other: number };
  /** The `[x]` items by what their evidence shows. One with no evidence that holds has no grade. */
  grades: { proven: number; passed: number; attested: number; waived: number };
  findings: Finding[];
}

export interface CheckOptions {
  /** Check one task instead of all. */
  task?: string;
  /** Warnings make `ok` false too. */
  strict?: boolean;
  /** Drifted evidence counts as stale. */
  fresh?: boolean;
  /** A commit to compare with. Unlike the command, the library never takes one from the environment. */
  base?: string;
  /** With no state files, resolve to an empty report instead of rejecting. */
  allowMissing?: boolean;
}

/**
 * Checks the state files of the project that `path` (by default the working directory) is in. It writes nothing and
 * runs no command from the files. For unreadable input or no state files, it rejects with an Error that has a `code`.
 */
export function checkState(path?: string, options?: CheckOptions): Promise<Report>;
