import type { TestReport } from "../../proof/runners/runner.ts";
import type { Objection, Verdict } from "../../proof/verdict.ts";
import type { Severity } from "../check/report-types.d.ts";
import type { Belief } from "../evidence/belief.ts";
import type { Support } from "../evidence/support.ts";
import type { Decision } from "../state/decisions.ts";
import type { FileKind } from "../state/find.ts";
import type { Proof } from "../state/judgement.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";

export interface CheckSettings {
  rules: Record<string, Severity | "off">;
  blockerMaxAgeDays: number;
  /** Whether `verify` makes the extra runs: all, none, or if undefined as many as fit in their time. */
  prove?: boolean | undefined;
  /** False keeps a check's reads from being traced. */
  trace?: boolean | undefined;
}

/** Everything a rule may look at. Rules read no files and start no processes. */
export interface RuleContext {
  state: State;
  /** One for each `[x]`. */
  supports: Support[];
  settings: CheckSettings;
  now: number;
  /** Whether drifted evidence counts as stale. */
  fresh: boolean;
  /** The task's items at the base, or else at HEAD, if they were different. */
  previous: { items: Item[]; label: string } | undefined;
  /** What `--rerun` saw, by `runKey`. */
  reruns: Map<string, Rerun>;
  /** What `--prove` found for each item. */
  reproved: Map<Item, Proof>;
  /** `--require-proof` and `--require-done`. */
  required: { proof?: boolean | undefined; done?: boolean | undefined };
}

export interface Rerun {
  passed: boolean;
  result: string;
  tests: TestReport | undefined;
  /** With `--prove`. */
  verdict?: Verdict | undefined;
}

/** For the rules that are about the check itself, and run once however many tasks there are. */
export interface ProjectContext {
  settings: CheckSettings;
  baseSettings: CheckSettings | undefined;
  /** Each rule's own severity. */
  defaults: Record<string, Severity>;
  /** The pull request's base, if this clone does not have it. */
  missingBase: string | undefined;
  deletedTasks?: DeletedTask[] | undefined;
}

/** A task that the base has, and the change neither keeps nor archives. */
export interface DeletedTask {
  /** Where its TASK_STATE.md was. */
  path: string;
  open: Item[];
  since: string;
}

/** An item is printed as whatever names it on a command line. */
export type Word = string | Item;

/**
 * What is wrong: a sentence, or what follows "Item 3 …" in one. Items with the same `predicate` are listed together, also
 * where the sentence is worded otherwise.
 */
export type Problem = ProblemDetails &
  (
    | { problem: string; predicate?: string; waiver?: undefined }
    /** `waiver` is the reason that clears it. The item is then graded waived. */
    | { problem?: undefined; item: Item; predicate: string; waiver?: Decision | undefined }
  );

interface ProblemDetails {
  /** What to do. It leads into `command`, if there is one. */
  advice: string;
  /** The words after `agent-handoff`. Capitals stand for what only the user knows. */
  command?: Word[] | undefined;
  /** The item at fault. The place is then its marker, unless `file` is given. */
  item?: Item | undefined;
  /** TASK_STATE.md by default. */
  file?: FileKind | undefined;
  offset?: number | undefined;
  /** A place in the code instead, from the repository's root. */
  at?: { file: string; line: number } | undefined;
  /** For a rule about the project, a file that belongs to no task. */
  path?: string | undefined;
  /** Reported as a note, whatever the rule's severity. */
  isOnlyNote?: boolean | undefined;
  /** An error whatever the settings, since a flag asked for it. */
  isRequired?: boolean | undefined;
  /** The keys of the edits to tests that it is about. */
  subjects?: string[];
}

/** A small task, given by how it differs from a sound one. */
export interface Example {
  /** The lines under Progress, and any sections after it. */
  progress?: string;
  /** Whole files, or `null` for a missing one. */
  files?: Partial<Record<FileKind, string | null>>;
  /** Captured as E-001, E-002 and so on, while `parser.js` held "v1". */
  runs?: {
    item: string;
    command: string;
    exitCode?: number;
    outsideGit?: true;
    unproven?: string;
    objection?: Objection;
    /** A break in line 1 of `parser.js` that no test noticed. */
    survivor?: string;
  }[];
  /** A change made to EVIDENCE_LOG.md by hand. */
  editLog?: [from: string, to: string];
  /** Typed at the end of EVIDENCE_LOG.md. */
  typedEvidence?: string;
  /** Typed at the end of DECISIONS.md. */
  decisions?: string;
  /** The code now, if it has changed since the runs. */
  code?: Record<string, string>;
  /** The lines under Progress at the base. */
  progressBefore?: string;
  /** The `rules` in config.json, which the base does not have. */
  severities?: CheckSettings["rules"];
  missingBase?: string;
  requireDone?: true;
}

export interface Rule {
  id: string;
  severity: Severity;
  /** When it is reported, in a line. */
  summary: string;
  reason: string;
  good: Example;
  bad: Example;
  check?(context: RuleContext): Iterable<Problem>;
  /** Like `check`, for a rule about how far claims are believed. It runs after the others, and changes no belief. */
  review?(context: RuleContext & { beliefs: Map<Item, Belief> }): Iterable<Problem>;
  checkProject?(context: ProjectContext): Iterable<Problem>;
}
