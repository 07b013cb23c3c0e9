// What a reviewer should look at in the code, by file and line. The report and the annotations both print these.
import { join } from "node:path";
import type { Fact } from "../../proof/change/facts.ts";
import { type Lines, type Objection, TESTS_CHANGED, TESTS_WEAKENED } from "../../proof/verdict.ts";
import type { Assessment } from "../check/assess.ts";
import type { AssessedProject } from "../check/check-state.ts";
import { applySettings, type LocatedFinding } from "../check/findings.ts";
import { linesOfTask, untestedProblem } from "../rules/line-untested.ts";
import { clearedIn } from "../rules/objections.ts";
import type { ChangeReview } from "./change.ts";

export interface CodePoint extends Pick<Fact, "file" | "line" | "text" | "detail" | "key"> {
  kind: "weakened" | "changed" | "skipped" | "untested";
  isReplacement?: boolean | undefined;
  reason?: string | undefined;
  /** Whether no run of the task has judged it. */
  isUnseen?: boolean;
}

const KINDS = {
  weakened: "weakened",
  changed: "changed",
  extended: "changed",
  harmless: "changed",
  "new-skipped": "skipped",
} as const;

export function concernedIn({ assessments }: AssessedProject): Assessment[] {
  return assessments.filter(({ isConcerned }) => isConcerned !== false);
}

export function linesOf(result: AssessedProject, change: ChangeReview | undefined): Lines | undefined {
  return change?.verdict?.lines ?? concernedIn(result).map(linesOfTask).find(Boolean);
}

export function codePoints(result: AssessedProject, change: ChangeReview | undefined): CodePoint[] {
  const tasks = concernedIn(result);
  const verdict = change?.verdict;
  const cleared = new Set(verdict ? verdict.cleared : tasks.flatMap(clearedIn));
  const objections: Objection[] = [
    ...tasks.flatMap(({ supports }) =>
      supports.flatMap(({ passes }) => passes.flatMap(({ latest }) => latest.judgement?.objections ?? [])),
    ),
    ...tasks.flatMap(({ reruns }) => [...reruns.values()].flatMap((rerun) => rerun.verdict?.objections ?? [])),
  ];
  const isObjected = ({ key }: Fact, among: Objection[]): boolean =>
    among.some(({ subjects }) => subjects.includes(key));
  const failing = verdict?.objections.filter(({ hasFailed }) => verdict.oldFailures[0] && hasFailed) ?? [];
  const facts = (change?.facts ?? []).filter((fact) =>
    // An edited doctest may be only documentation, until a run has objected to it.
    fact.carrier
      ? isObjected(fact, [...objections, ...(verdict?.objections ?? [])])
      : fact.kind !== "extended" || (!cleared.has(fact.key) && (tasks[0] || verdict)),
  );
  return [
    ...facts.map((fact) => ({
      kind: KINDS[fact.kind],
      file: fact.file,
      line: fact.line,
      text: fact.text,
      detail: fact.detail,
      key: fact.key,
      reason: isObjected(fact, failing)
        ? "Its old form fails on this code"
        : cleared.has(fact.key)
          ? "Its old form still passes"
          : undefined,
      isUnseen: !cleared.has(fact.key) && !isObjected(fact, objections),
    })),
    ...(linesOf(result, change)?.untested ?? []).map(({ change: text, ...line }) => ({
      kind: "untested" as const,
      ...line,
      text,
    })),
  ];
}

/**
 * The points that no finding has yet. They are notes, since nobody made a claim about them, unless they came after a
 * task's last run and its claims still stand. With `areAllWanted`, those that a finding on an item tells of too.
 */
export function findingsInCode(
  result: AssessedProject,
  change: ChangeReview | undefined,
  areAllWanted: boolean,
): LocatedFinding[] {
  const root = result.project.repository?.root ?? result.project.root;
  const drifted = concernedIn(result).find(({ areTestsUnjudged }) => areTestsUnjudged);
  const findings = codePoints(result, change).flatMap(
    ({ kind, file, line, text, detail, key, reason, isUnseen }): LocatedFinding | [] => {
      const place = { path: join(root, file), line, column: 1, subjects: [key] };
      if (kind === "untested")
        return change?.proof ? { ...place, ...untestedProblem(text), rule: "line-untested", severity: "note" } : [];
      const rule = kind === "changed" ? TESTS_CHANGED : TESTS_WEAKENED;
      // Without a detail it may begin with a path, whose case counts.
      const sentence = detail ? text.charAt(0).toUpperCase() + text.slice(1) : text;
      const problem = `${sentence}.${reason ? ` ${reason}.` : ""}`;
      if (drifted && isUnseen && kind !== "skipped")
        return {
          ...place,
          rule,
          severity: "warning",
          problem,
          advice: "This came after the task's last run. Restore the test, or have it judged:",
          command: "agent-handoff verify --stale",
        };
      return areAllWanted || !concernedIn(result)[0]
        ? { ...place, rule, severity: "note", problem, advice: "See that this is intended." }
        : [];
    },
  );
  const [notes, warnings] = ["note", "warning"].map((wanted) => findings.filter(({ severity }) => severity === wanted));
  return [...(drifted && warnings ? applySettings(warnings, drifted.settings) : []), ...(notes ?? [])];
}
