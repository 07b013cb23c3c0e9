/** What one agent passes to the next. Dates are ISO 8601 by convention, and are not checked. */
export interface HandoffContext {
  version: "1";
  sourceJobId?: string;
  completed_tasks: { id: string; title: string; completedAt: string; summary?: string; verify?: string }[];
  decisions: { description: string; decidedAt: string; rationale?: string }[];
  modified_files: { path: string; changeType: "added" | "modified" | "deleted" | "renamed"; note?: string }[];
  next_steps: {
    order: number;
    description: string;
    context?: string;
    suggestedAgent?: string;
    /** The command that checks it. */
    verify?: string;
    /** "written": done but not verified. "next": the very next step, which is not an item of its own. */
    state?: "written" | "next";
    notes?: string[];
  }[];
  workingContext?: { workingDirectory?: string; gitBranch?: string; gitHeadSha?: string };
  /** What the state files hold beyond that. Other readers of the format ignore it. */
  task?: {
    goal?: string;
    request?: string;
    setup?: string;
    scope?: string[];
    assumptions?: string[];
    blockers?: string[];
    deadEnds?: string[];
    doNot?: string[];
    notes?: string[];
  };
}

/** Fills in the version, and an empty list for each that is left out. */
export function createHandoffContext(fields?: Partial<Omit<HandoffContext, "version">>): HandoffContext;

/** Gives a `contextPayload`. Throws over 512,000 bytes of JSON, or 51,200 compressed. */
export function serializeContext(context: HandoffContext): string;

/** Throws an error whose `code` is "invalid_input", "limit_exceeded" or "unsupported_version". */
export function deserializeContext(payload: string): HandoffContext;
