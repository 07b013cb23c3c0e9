// Runs the rules, and turns what they report into findings with a place and a severity.

import { join } from "node:path";
import { groupBy } from "../../system/group-by.ts";
import { findRepository } from "../../system/repository.ts";
import { shellJoin } from "../../system/text.ts";
import { CONFIG_FILE } from "../config.ts";
import { type Belief, judgeClaim } from "../evidence/belief.ts";
import { creditItems } from "../evidence/credit.ts";
import type { Document } from "../markdown/document.ts";
import { RULES } from "../rules/all.ts";
import type { CheckSettings, Problem, ProjectContext, RuleContext, Word } from "../rules/rule.ts";
import { FILE_NAMES } from "../state/find.ts";
import { describeItem, referenceTo } from "../state/find-item.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import type { Severity } from "./report-types.d.ts";

export interface LocatedFinding extends Pick<Problem, "predicate" | "subjects"> {
  rule: string;
  severity: Severity;
  /** Absolute. */
  path: string;
  line: number;
  column: number;
  problem: string;
  advice: string;
  /** The whole command line that the advice leads into. */
  command?: string | undefined;
  item?: Item | undefined;
  /** A flag asked for it, so no setting lowers it. */
  isRequired?: boolean | undefined;
  /** For showing the source line. Undefined if the file is missing. */
  source?: { document: Document; offset: number } | undefined;
}

export function noReruns(): Pick<RuleContext, "reruns" | "reproved"> {
  return { reruns: new Map(), reproved: new Map() };
}

/** With the rules' own severities. `taskName` goes into the printed commands. */
export function runRules(
  context: RuleContext,
  taskName: string | undefined,
): { findings: LocatedFinding[]; beliefs: Map<Item, Belief> } {
  const checked = RULES.flatMap((rule) => Array.from(rule.check?.(context) ?? [], (found) => ({ rule, ...found })));
  const byItem = groupBy(checked, ({ item }) => item);
  const proofs = creditItems(context.supports);
  const beliefs = new Map<Item, Belief>();
  for (const support of context.supports) {
    const { item } = support;
    const own = byItem.get(item) ?? [];
    const faults = own.flatMap(({ rule: { id }, waiver }) => (waiver || id === "evidence-stale" ? [] : id));
    const waivers = own.flatMap((found) =>
      found.waiver ? { ...found, rule: found.rule.id, problem: sentenceOf(found), decision: found.waiver } : [],
    );
    beliefs.set(item, judgeClaim(support, faults, waivers, context.reproved.get(item) ?? proofs.get(item)));
  }
  const reviewed = RULES.flatMap((rule) =>
    Array.from(rule.review?.({ ...context, beliefs }) ?? [], (found) => ({ rule, ...found })),
  );
  const findings = [...checked.filter(({ waiver }) => !waiver), ...reviewed].map(
    ({ rule, ...found }): LocatedFinding => {
      const severity = found.isRequired ? "error" : found.isOnlyNote ? "note" : rule.severity;
      return { rule: rule.id, severity, ...place(context.state, found, taskName) };
    },
  );
  return { findings, beliefs };
}

const ABOUT_ARCHIVE = {
  advice: "The task is archived. Undo the edit, or move its files back, settle this and finish it again.",
  command: undefined,
};

function place(state: State, found: Problem, taskName: string | undefined): Omit<LocatedFinding, "rule" | "severity"> {
  const { predicate, subjects, item, isRequired, at, file = "state" } = found;
  // No command reaches an archive, and its item's number would name an item of the active task.
  const { advice, command: words } = state.task.archived && found.command ? ABOUT_ARCHIVE : found;
  const command = words && commandLineFor(words, state.items, taskName);
  const said = { problem: sentenceOf(found), predicate, subjects, advice, command, item, isRequired };
  const { root, files } = state.task;
  if (at) return { ...said, path: join(findRepository(root)?.root ?? root, at.file), line: at.line, column: 1 };
  const document = state.documents[file];
  const offset = found.offset ?? (found.file ? undefined : item?.markerSpan.start);
  if (!document || offset === undefined) return { ...said, path: files[file], line: 1, column: 1 };
  return { ...said, path: files[file], ...document.positionAt(offset), source: { document, offset } };
}

function sentenceOf(found: Problem): string {
  return found.problem === undefined ? `Item ${describeItem(found.item)} ${found.predicate}` : found.problem;
}

function commandLineFor(given: Word[], items: Item[], taskName: string | undefined): string {
  const words = given.map((word) => (typeof word === "string" ? word : referenceTo(items, word)));
  if (taskName !== undefined)
    words.splice(words.includes("--") ? words.indexOf("--") : words.length, 0, "--task", taskName);
  return shellJoin(["agent-handoff", ...words]);
}

export function runProjectRules(
  root: string,
  context: Omit<ProjectContext, "defaults">,
  stateFile = join(root, FILE_NAMES.state),
): LocatedFinding[] {
  const defaults = Object.fromEntries(RULES.map(({ id, severity }) => [id, severity]));
  return RULES.flatMap(({ id, severity, checkProject }) =>
    [...(checkProject?.({ ...context, defaults }) ?? [])].map((found) => {
      const path = found.path ?? (found.file ? stateFile : join(root, CONFIG_FILE));
      return { rule: id, severity, path, line: 1, column: 1, problem: sentenceOf(found), advice: found.advice };
    }),
  );
}

/** Gives findings the severities that the project chose, and puts them in the order of the files. */
export function applySettings(findings: LocatedFinding[], { rules }: CheckSettings): LocatedFinding[] {
  const hasConflict = findings.some(({ rule }) => rule === "merge-conflict") && rules["merge-conflict"] !== "off";
  return findings
    .filter(({ rule }) => !hasConflict || rule === "merge-conflict" || rule === "secret")
    .flatMap((finding) => {
      const isFixed =
        finding.isRequired ||
        finding.rule === "severity-lowered" ||
        (finding.rule === "waived" && rules.waived === "off") ||
        (finding.rule === "no-items" && finding.severity === "note");
      const severity = isFixed ? finding.severity : (rules[finding.rule] ?? finding.severity);
      return severity === "off" ? [] : [{ ...finding, severity }];
    })
    .sort((a, b) => (a.path === b.path ? a.line - b.line || a.column - b.column : a.path < b.path ? 1 : -1));
}

export function messageOfFinding({ problem, advice, command }: LocatedFinding): string {
  return `${problem} ${advice}${command ? ` \`${command}\`` : ""}`;
}
