// The review as markdown that takes half a minute to read: what needs a person comes before what went well.
import { BASE_IS_MISSING } from "../../proof/change/base.ts";
import { firstFew, listSome, oneLine, plural } from "../../system/text.ts";
import { describeProgress } from "../check/task-view.ts";
import { escapeCode, escapeText } from "../markdown/escape.ts";
import { maskLiterals } from "../markdown/inline.ts";
import { type Attention, LABELS, type Review, type ReviewedItem } from "./review.ts";

/** With the lengths below, this keeps the report inside the megabyte of a job summary. */
const MOST_LINES = 100;
/** Of each kind of point in the code, the rest are folded. */
const MOST_UNFOLDED = 6;

/** Whole sections from elsewhere: one that goes before the review's own, and those that follow them. */
export interface Additions {
  first?: string | undefined;
  last?: string[];
}

export function formatReview(review: Review, { first, last = [] }: Additions = {}): string {
  const { tasks, attention, items, decisions, unreadFiles, untracedChecks } = review;
  if (tasks.length + attention.length === 0 && !review.change) return "This change touches no task.";
  const where = (task: string): string => (tasks.length > 1 && task ? `${code(task)} ` : "");
  const goals = tasks.map(
    ({ name, goal, ended }) => `${where(name)}${text(goal ?? "No goal is written")}${ended ? ` (${text(ended)})` : ""}`,
  );
  const claims = items.flatMap((item) => (item.marker === "verified" ? where(item.task) + describeClaim(item) : []));
  const choices = decisions.map(
    ({ task, text: said, why }) => `${where(task)}${text(said)}${why ? ` (why: ${text(why)})` : ""}`,
  );
  const isBlind = review.change?.base === null || review.proof?.passed === false;
  const allClear = isBlind
    ? ""
    : tasks[0] || review.proof
      ? "Nothing needs your eye."
      : "No old test was removed, skipped or changed. `report --prove` shows what the tests hold.";
  const caveat =
    untracedChecks.length > 0 &&
    `The reads of ${listSome(untracedChecks.map(code))} were not traced, and may include these.`;
  return [
    goals.length === 1 ? `## Goal: ${goals[0]}` : section("Goals", goals),
    summarise(review),
    attention.length === 0 && !first && allClear,
    first,
    describeAttention(attention, where),
    attention.some(({ isReplacement }) => isReplacement) &&
      "Each `a → b` is a trial edit that the tests did not notice. Where it matters, add a test that would.",
    describeProof(review.proof),
    section("Claims", claims),
    section("Decisions", choices),
    section(`Changed source that no check ${caveat ? "is known to have " : ""}read`, (unreadFiles ?? []).map(code)),
    caveat,
    ...last,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function summarise({ ok, progress, change, lines, tasks: [task, other] }: Review): string {
  const next = !other && !task?.ended && task?.nextStep && `Next step: ${text(task.nextStep)}`;
  const untried = lines ? lines.total - lines.held - lines.untested : 0;
  return [
    task
      ? `${describeProgress(progress)}. \`check-state --strict\` ${ok ? "passes" : "**fails**"}.`
      : change?.base && `${plural(change.files, "file")} of code or tests changed since ${code(change.base)}.`,
    change?.base === null && `**Could not tell what changed**: ${BASE_IS_MISSING}.`,
    lines &&
      `Tests hold ${lines.held} of ${plural(lines.total, "changed line")}${untried > 0 ? `; ${untried} not tried` : ""}.`,
    next,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Points in the code stand together by kind and file. */
function describeAttention(attention: Attention[], where: (task: string) => string): string {
  const isInCode = ({ file, kind }: Attention): boolean =>
    file !== undefined && kind !== "finding" && kind !== "waiver";
  const isFolded = (point: Attention): boolean =>
    isInCode(point) && attention.filter(({ kind }) => kind === point.kind).indexOf(point) >= MOST_UNFOLDED;
  const linesFor = (points: Attention[]): string[] =>
    points.flatMap((point) => {
      if (!isInCode(point)) return where(point.task) + describePoint(point);
      const group = points.filter(({ kind, file }) => kind === point.kind && file === point.file);
      if (group[0] !== point) return [];
      const lines = group.map(({ kind, line, text: said, detail = said, reason }) => {
        return `line ${line}: ${kind === "untested" ? code(said) : text(detail, 1200)}${reason ? `. ${reason}` : ""}`;
      });
      return `**${LABELS[point.kind]}** in ${code(point.file ?? "")}:\n${list(lines, "  ")}`;
    });
  const folded = attention.filter(isFolded);
  const rest =
    folded[0] && `\n\n<details><summary>${folded.length} more</summary>\n\n${list(linesFor(folded))}\n\n</details>`;
  return section("Needs your eye", linesFor(attention.filter((point) => !folded.includes(point)))) + (rest ?? "");
}

function describeProof(proof: Review["proof"]): string {
  if (!proof) return "";
  const { check, passed, result, flips, oldFailures, why } = proof;
  const named = (names: string[]): string => listSome(names.map(code), 10);
  const lines = [
    passed
      ? `${code(check)} passes (${text(result)})`
      : `${code(check)} **does not pass** (${text(result)}), so nothing more was tried`,
    flips[0] && `Without the change, these fail: ${named(flips)}`,
    oldFailures[0] && `With the change, these old tests fail as they were: ${named(oldFailures)}`,
    why && `${flips[0] ? "But" : "Not proven:"} ${text(why)}`,
  ];
  return section("What the tests show", lines);
}

function describePoint({ kind, item, text: subject, reason }: Attention): string {
  const number = item === undefined || kind === "waiver" || kind === "finding" ? "" : ` (item ${item})`;
  const label = kind === "waiver" || kind === "dropped" ? "Reason: " : "";
  return `**${LABELS[kind]}**${number}: ${text(subject, 1200)}${reason ? `\n  - ${label}${text(reason)}` : ""}`;
}

function describeClaim({ number, text: claim, grade, standing, command, flips = [], flipCount }: ReviewedItem): string {
  const verdict = [grade ?? "not verified", standing === "stale" && "stale"].filter(Boolean).join(", ");
  const failing = flips[0] ? `these fail: ${listSome(flips.map(code), 5, flipCount)}` : "it fails";
  const basis = grade === "proven" && `Without the change, ${failing}`;
  return `**${verdict}** (item ${number}): ${text(claim)}${command ? `, by ${code(command)}` : ""}${basis ? `\n  - ${basis}` : ""}`;
}

function section(heading: string, given: (string | null | undefined)[]): string {
  const lines = given.flatMap((line) => line || []);
  return lines.length === 0 ? "" : `### ${heading}\n\n${list(lines)}`;
}

function list(lines: string[], indent = ""): string {
  return firstFew(lines, MOST_LINES, "; `--json` lists all")
    .map((line) => `${indent}- ${line}`)
    .join("\n");
}

/** Code hosts also read a lone `~`, `$`, `@name`, `#12`, `GH-12`, `:tada:` and bare addresses as markup. */
function text(words: string, maxLength = 600): string {
  const escaped = escapeText(oneLine(words, maxLength));
  const masked = maskLiterals(escaped);
  return escaped.replace(
    /\bGH-\d+|(?<![\w:]):(?:[a-z+-]|\d+[a-z:])(?:[a-z\d+-]|\\?_)*:|:100:|[~$#@]|:(?=\/\/)|(?<=www)\./gi,
    (mark, at: number) => {
      if (masked[at] !== mark[0]) return mark;
      // These two are looked for after escapes are read, and are left alone only in code.
      return mark.length > 1 ? `\`${mark.replaceAll("\\", "")}\`` : `\\${mark}`;
    },
  );
}

export { text as asText };

function code(words: string): string {
  return escapeCode(oneLine(words, 200));
}
