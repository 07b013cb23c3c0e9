import type { Root } from "mdast";
import type { Plugin } from "unified";

export interface Options {
  /** Warnings are fatal too. */
  strict?: boolean;
  /** Drifted evidence counts as stale. */
  fresh?: boolean;
}

/**
 * Reports check-state's findings for the file being processed, if it is one of a task's state files. The file's own
 * text is used, saved or not; the other three are read from disk.
 */
declare const remarkCheckState: Plugin<[(Readonly<Options> | null | undefined)?], Root>;

export default remarkCheckState;
