// The one view of a task. Every surface prints it, so that none has counts or a next step of its own.
import { groupBy } from "../../system/group-by.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import type { Standing } from "../evidence/belief.ts";
import { GRADES, type GradeJson, gradeJson } from "../evidence/grade.ts";
import type { Item, Marker } from "../state/model.ts";
import { currentNextStep } from "../state/next-step.ts";
import { taskLabel } from "../state/select.ts";
import type { Assessment } from "./assess.ts";
import type { LocatedFinding } from "./findings.ts";
import type { ItemStatus, Progress, TaskSummary } from "./report-types.d.ts";

export type { ItemStatus, Progress, TaskSummary };

const OPEN = ["stale", "unsupported", "reported", "failing", "written", "pending", "assumed", "unknown"] as const;

export interface ItemView extends GradeJson {
  number: number;
  marker: Marker;
  text: string;
  status: ItemStatus;
  standing?: Standing | undefined;
  /** How many tests flip, of which `flips` has the first. */
  flipCount?: number | undefined;
  /** Its verification step, which may be in words. */
  verify?: string | undefined;
  /** The command that it passed, or else the one that it is to pass. */
  command?: string | undefined;
  evidence: string[];
  /** Its errors and warnings. */
  problems: ProblemView[];
}

export type ProblemView = Pick<LocatedFinding, "rule" | "problem" | "command">;

/** All its text has had secrets taken out. */
export interface TaskView extends TaskSummary {
  items: ItemView[];
  blockers: string[];
  /** The errors and warnings that belong to no item. */
  problems: ProblemView[];
}

const BY_MARKER = { completed: "written", pending: "pending", assumption: "assumed", other: "unknown" } as const;

export function statusOfItem(item: Item, { state, beliefs }: Assessment): ItemStatus {
  if (item.marker !== "verified") {
    const isFailing = item.marker !== "assumption" && state.evidence.latestFailure(item.claim);
    return isFailing ? "failing" : BY_MARKER[item.marker];
  }
  const { isBelieved, grade, standing } = beliefs.get(item) ?? {};
  if (isBelieved) return grade ?? "passed";
  return standing === "stale" || standing === "reported" ? standing : "unsupported";
}

export function isVerified(status: ItemStatus): status is (typeof GRADES)[number] {
  return GRADES.some((grade) => grade === status);
}

/** Over all the tasks given. */
export function progressOf(assessments: Assessment[]): Progress {
  const progress = Object.fromEntries(["total", "verified", ...GRADES, ...OPEN].map((key) => [key, 0])) as Progress;
  for (const assessment of assessments) {
    for (const item of assessment.state.items) {
      const status = statusOfItem(item, assessment);
      progress.total++;
      progress[status]++;
      if (isVerified(status)) progress.verified++;
    }
  }
  return progress;
}

/** "3 of 6 verified (2 proven, 1 attested); 1 stale, 2 pending" */
export function describeProgress(progress: Progress): string {
  if (progress.total === 0) return "No items yet";
  const tally = (statuses: readonly ItemStatus[]): string =>
    statuses.flatMap((status) => (progress[status] > 0 ? `${progress[status]} ${status}` : [])).join(", ");
  const [grades, open] = [tally(GRADES), tally(OPEN)];
  return `${progress.verified} of ${progress.total} verified${grades && ` (${grades})`}${open && `; ${open}`}`;
}

/** A hand-written log passes as it is, so what it reports as done is not left to do. */
export function isComplete({ total, verified, reported }: Progress): boolean {
  return total > 0 && verified + reported === total;
}

export function summariseTask(assessment: Assessment): TaskSummary {
  const { state } = assessment;
  const progress = progressOf([assessment]);
  return {
    name: taskLabel(state.task),
    goal: safe(state.goal) ?? null,
    nextStep: safe(currentNextStep(state, isComplete(progress))) ?? null,
    progress,
    summary: describeProgress(progress),
  };
}

/** An item's status says already that it is open. */
export function needsMending({ severity, rule }: LocatedFinding): boolean {
  return severity !== "note" && rule !== "assumption-open" && rule !== "item-open";
}

export function viewTask(assessment: Assessment): TaskView {
  const { state, beliefs, findings } = assessment;
  const byItem = groupBy(findings.filter(needsMending), ({ item }) => item);
  const problemsOf = (item?: Item): ProblemView[] =>
    (byItem.get(item) ?? []).map(({ rule, problem, command }) => ({ rule, problem: redactSecrets(problem), command }));
  const viewItem = (item: Item): ItemView => {
    const belief = beliefs.get(item);
    return {
      number: item.number,
      marker: item.marker,
      text: redactSecrets(item.claim),
      status: statusOfItem(item, assessment),
      standing: belief?.standing,
      ...gradeJson(belief),
      flipCount: belief?.grade === "proven" ? belief.proof?.flipKeys.length : undefined,
      verify: safe(item.verifyCommand ?? item.verifyStep),
      command: safe(belief?.weakest?.cited.command ?? item.verifyCommand),
      evidence: item.citations,
      problems: problemsOf(item),
    };
  };
  return {
    ...summariseTask(assessment),
    items: state.items.map(viewItem),
    blockers: [...new Set(state.blockers.map(({ text }) => redactSecrets(text)))],
    problems: problemsOf(),
  };
}

export function safe(text: string | undefined): string | undefined {
  return text && redactSecrets(text);
}
