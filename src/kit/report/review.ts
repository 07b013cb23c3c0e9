// What a reviewer needs to know of a change's tasks, as plain data. It runs no command.

import { holdsTests } from "../../proof/change/sides.ts";
import { languageOf } from "../../proof/syntax/parse.ts";
import { isSource } from "../../proof/tree/file-kinds.ts";
import { relativePath } from "../../system/files.ts";
import { redactData } from "../../system/secrets/redact.ts";
import type { Assessment } from "../check/assess.ts";
import { type CheckResult, isOk } from "../check/check-state.ts";
import type { LocatedFinding } from "../check/findings.ts";
import {
  type ItemView,
  needsMending,
  type Progress,
  progressOf,
  type TaskSummary,
  viewTask,
} from "../check/task-view.ts";
import { readCodeAt } from "../evidence/code.ts";
import { fingerprintOf } from "../evidence/freshness.ts";
import { changedByTask } from "../evidence/task-changes.ts";
import type { Decision } from "../state/decisions.ts";
import { taskLabel } from "../state/select.ts";
import type { ChangeProof, ChangeReview } from "./change.ts";
import { type CodePoint, codePoints, concernedIn, linesOf } from "./points.ts";

export type ReviewedItem = ItemView & { task: string };

/** The kinds of point, in the order in which they are shown. */
export const LABELS = {
  weakened: "Test weakened",
  finding: "Fails the gate",
  waiver: "Waived",
  changed: "Test changed",
  skipped: "New test skipped",
  untested: "No test holds",
  unproven: "Only passed",
  attestation: "Attested",
  assumption: "Assumed",
  dropped: "Dropped",
  "not-done": "Not done",
  blocker: "Blocked",
};
const KINDS = Object.keys(LABELS);

export interface Attention extends Pick<CodePoint, "detail" | "isReplacement"> {
  task: string;
  kind: keyof typeof LABELS;
  item?: number | undefined;
  /** From the repository's root. */
  file?: string | undefined;
  line?: number | undefined;
  text: string;
  reason?: string | undefined;
}

type KeyedAttention = Attention & { subjects?: string[] | undefined };

export interface Review {
  /** Whether `check-state --strict` passes. */
  ok: boolean;
  /** The first task's. */
  goal: string | null;
  tasks: (TaskSummary & { ended: string | null })[];
  /** Over all the tasks. */
  progress: Progress;
  attention: Attention[];
  /** Null outside git. `base` is null if this clone does not have it. */
  change: { base: string | null; files: number } | null;
  /** Of the changed lines that do something. Null until some have been broken. */
  lines: { total: number; held: number; untested: number } | null;
  /** With `--prove`. */
  proof: ChangeProof | null;
  items: ReviewedItem[];
  decisions: { task: string; id: string | null; text: string; why: string | null }[];
  /** Changed source files that no passing check is known to have read. Null outside git. */
  unreadFiles: string[] | null;
  /** The commands whose reads could not all be seen, and which may have read some of those. */
  untracedChecks: string[];
}

export async function buildReview(result: CheckResult, change: ChangeReview | undefined): Promise<Review> {
  const assessments = concernedIn(result);
  const nameOf = ({ state: { task } }: Assessment): string =>
    [relativePath(result.project.root, task.root), taskLabel(task)].filter(Boolean).join(": ");
  const views = assessments.map((each) => ({
    ...viewTask(each),
    name: nameOf(each),
    ended: each.state.header.ended ?? null,
  }));
  const tasks = views.map(({ items: _items, blockers: _blockers, problems: _problems, ...task }) => task);
  const own = new Set(result.assessments.flatMap(({ findings }) => findings));
  const aboutProject = result.findings.filter((finding) => !own.has(finding) && finding.severity !== "note");
  const attention: KeyedAttention[] = [
    ...aboutProject.map((finding) => ({ task: "", ...pointOf(finding) })),
    ...assessments.flatMap((each, at) =>
      attentionTo(each, views[at]?.blockers).map((point) => ({ task: nameOf(each), ...point })),
    ),
  ];
  for (const { isUnseen: _, key, ...point } of codePoints(result, change)) {
    // A warning has said it already only if it quotes it: it quotes few of its subjects, and as they were at its run.
    const quoting = attention.find(
      ({ text, subjects }) => subjects?.includes(key) && text.toLowerCase().includes(point.text.toLowerCase()),
    );
    if (quoting) Object.assign(quoting, { file: quoting.file ?? point.file, line: quoting.line ?? point.line });
    else attention.push({ task: "", ...point });
  }
  const lines = linesOf(result, change);
  // The check that `--prove` ran may have changed files.
  const current = change?.proof ? { ...result, tree: undefined } : result;
  const review: Review = {
    change: change ? { base: change.base ?? null, files: change.changedFiles } : null,
    lines: lines ? { total: lines.total, held: lines.held.length, untested: lines.untested.length } : null,
    proof: change?.proof ?? null,
    ok: isOk(result.findings, true),
    goal: tasks[0]?.goal ?? null,
    tasks,
    attention: attention
      .map(({ subjects: _, ...point }) => point)
      .sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind)),
    progress: progressOf(assessments),
    items: views.flatMap(({ name, items }) => items.map((item) => ({ task: name, ...item }))),
    decisions: assessments.flatMap((each) =>
      otherDecisions(each).map(({ id, text, why }) => ({ task: nameOf(each), id: id ?? null, text, why: why ?? null })),
    ),
    ...(await findUnread(current, assessments, lines !== undefined)),
  };
  return redactData(review);
}

/** These have a point of their own. */
const SHOWN_APART = ["evidence-unproven", "line-untested", "waived"];

function pointOf({ rule, problem, item, subjects }: LocatedFinding): Omit<KeyedAttention, "task"> {
  return { kind: "finding", item: item?.number, text: `${rule}: ${problem}`, subjects };
}

function attentionTo(
  { state, findings, beliefs, supports }: Assessment,
  blockers: string[] = [],
): Omit<KeyedAttention, "task">[] {
  const points = findings.filter((each) => needsMending(each) && !SHOWN_APART.includes(each.rule)).map(pointOf);
  for (const { item, relied } of supports) {
    const { waivers = [], standing, grade, why } = beliefs.get(item) ?? {};
    if (grade === "passed" && standing !== "unsupported")
      points.push({ kind: "unproven", item: item.number, text: item.claim, reason: why });
    for (const { problem, decision, subjects } of waivers)
      points.push({
        kind: "waiver",
        item: item.number,
        text: problem,
        reason: decision.why ?? decision.text,
        subjects,
      });
    const word = standing === "attested" || standing === "reported" ? relied.at(-1) : undefined;
    const reason =
      word &&
      `${word.attestedBy ? `On the word of ${word.attestedBy}` : "Typed by hand"}: ${word.result || word.action}`;
    if (word) points.push({ kind: "attestation", item: item.number, text: item.claim, reason });
  }
  for (const { number, marker, claim } of state.items.filter((item) => item.marker !== "verified")) {
    const failure = state.evidence.latestFailure(claim);
    const reason = failure
      ? `Its last run failed (${failure.id}, ${failure.result})`
      : marker === "completed"
        ? "Written, not verified"
        : undefined;
    points.push({ kind: marker === "assumption" ? "assumption" : "not-done", item: number, text: claim, reason });
  }
  for (const { dropped, isLive, why } of state.decisions)
    if (dropped && isLive) points.push({ kind: "dropped", text: dropped, reason: why });
  return [...points, ...blockers.map((text) => ({ kind: "blocker" as const, text }))];
}

function otherDecisions({ state, beliefs }: Assessment): Decision[] {
  const shown = new Set([...beliefs.values()].flatMap(({ waivers }) => waivers.map(({ decision }) => decision)));
  return state.decisions.filter((decision) => decision.isLive && !shown.has(decision) && !decision.dropped);
}

async function findUnread(
  { project, base, tree: known }: CheckResult,
  assessments: Assessment[],
  areLinesKnown: boolean,
): Promise<Pick<Review, "unreadFiles" | "untracedChecks">> {
  const [read, untraced, changed] = [new Set<string>(), new Set<string>(), new Set<string>()];
  const { repository } = project;
  const tree = assessments.length > 0 ? (known ?? (await readCodeAt(project.root))) : undefined;
  if (!tree || !repository) return { unreadFiles: null, untracedChecks: [] };
  for (const { state, supports } of assessments) {
    const paths = await (base ? tree.changedSince(base.commit) : changedByTask(state, repository, tree));
    for (const path of paths ?? []) changed.add(path);
    for (const { best } of supports.flatMap(({ passes }) => passes)) {
      const { basis, files } = fingerprintOf(best, state.task.root) ?? {};
      if (basis === "reads" && files) for (const { path } of files) read.add(path);
      else untraced.add(best.command ?? "");
    }
  }
  // An untraced check most likely ran the changed tests, and naming them would bury the source. Breaks tell
  // more of a file than a trace would have.
  const isKnown = (path: string): boolean => holdsTests(path) || (areLinesKnown && languageOf(path) !== undefined);
  const isInDoubt = (path: string): boolean => !read.has(path) && (untraced.size === 0 || !isKnown(path));
  const unreadFiles = [...changed].filter((path) => isSource(path) && tree.ids.has(path) && isInDoubt(path)).sort();
  return { unreadFiles, untracedChecks: unreadFiles.length > 0 ? [...untraced] : [] };
}
