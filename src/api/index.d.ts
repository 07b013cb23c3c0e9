import type { Report } from "../kit/check/report-types.js";

export type * from "../kit/check/report-types.js";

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
