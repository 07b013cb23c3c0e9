// The review as markdown that takes half a minute to read: what needs a person comes before what went well.
import { listSome, oneLine, plural } from "../../system/text.ts";
import { describeProgress } from "../check/task-view.ts";
import { escapeCode, escapeText } from "../markdown/escape.ts";
import { maskLiterals } from "../markdown/inline.ts";
import type { Attention, Review, ReviewedItem } from "./review.ts";

/** With the lengths below, this keeps the report inside the megabyte of a job summary. */
const MOST_LINES = 100;

const LABELS: Record<Attention["kind"], string> = {
  finding: "Fails the gate",
  waiver: "Waived",
  attestation: "Attested",
  assumption: "Assumed",
  dropped: "Dropped",
  "not-done": "Not done",
  blocker: "Blocked",
};

export function formatReview(review: Review): string {
  const { tasks, attention, items, decisions, unreadFiles, untracedChecks } = review;
  if (tasks.length + attention.length === 0) return "This change touches no task.";
  const where = (task: string): string => (tasks.length > 1 && task ? `${code(task)} ` : "");
  const goals = tasks.map(
    ({ name, goal, ended }) => `${where(name)}${text(goal ?? "No goal is written")}${ended ? ` (${text(ended)})` : ""}`,
  );
  const claims = items.filter(({ marker }) => marker === "verified");
  const unproven = review.progress.passed;
  const allClear =
    unproven > 0
      ? `There is no warning or waiver, but read the checks of the ${plural(unproven, "claim")} that only passed.`
      : "Nothing needs your eye.";
  const caveat =
    untracedChecks.length > 0 &&
    `The reads of ${listSome(untracedChecks.map(code))} were not traced, and may include these.`;
  return [
    goals.length === 1 ? `## Goal: ${goals[0]}` : section("Goals", goals),
    summarise(review),
    section(
      "Needs your eye",
      attention.map((point) => where(point.task) + describePoint(point)),
    ) || allClear,
    section(
      "Claims",
      claims.map((item) => where(item.task) + describeClaim(item)),
    ),
    section(
      "Decisions",
      decisions.map((each) => `${where(each.task)}${text(each.text)}${each.why ? ` (why: ${text(each.why)})` : ""}`),
    ),
    section(`Changed source that no check ${caveat ? "is known to have " : ""}read`, (unreadFiles ?? []).map(code)),
    caveat,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function summarise({ ok, progress, tasks: [task, other] }: Review): string {
  const next = !other && !task?.ended && task?.nextStep ? ` Next step: ${text(task.nextStep)}` : "";
  return `${describeProgress(progress)}. \`check-state --strict\` ${ok ? "passes" : "**fails**"}.${next}`;
}

function describePoint({ kind, item, text: subject, reason }: Attention): string {
  const number = item === undefined || kind === "waiver" || kind === "finding" ? "" : ` (item ${item})`;
  const label = kind === "waiver" || kind === "dropped" ? "Reason: " : "";
  return `**${LABELS[kind]}**${number}: ${text(subject, 1200)}${reason ? `\n  - ${label}${text(reason)}` : ""}`;
}

function describeClaim({
  number,
  text: claim,
  grade,
  gradeReason,
  standing,
  command,
  flips = [],
  flipCount = 0,
}: ReviewedItem): string {
  const verdict = [grade ?? "not verified", standing === "stale" && "stale"].filter(Boolean).join(", ");
  const shown = flips.slice(0, 5);
  const more = flipCount > shown.length ? ` and ${flipCount - shown.length} more` : "";
  const basis =
    grade === "proven"
      ? `Without the change, ${shown[0] ? `these fail: ${shown.map(code).join(", ")}${more}` : "it fails"}`
      : grade === "passed" && `Not proven: ${text(gradeReason ?? "")}`;
  return `**${verdict}** (item ${number}): ${text(claim)}${command ? `, by ${code(command)}` : ""}${basis ? `\n  - ${basis}` : ""}`;
}

function section(heading: string, lines: string[]): string {
  const shown =
    lines.length > MOST_LINES
      ? [...lines.slice(0, MOST_LINES), `and ${lines.length - MOST_LINES} more; \`--json\` lists all`]
      : lines;
  return lines.length === 0 ? "" : `### ${heading}\n\n${shown.map((line) => `- ${line}`).join("\n")}`;
}

/** Code hosts also read a lone `~`, `$`, `@name`, `#12` and bare addresses as markup. */
function text(words: string, maxLength = 600): string {
  const escaped = escapeText(oneLine(words, maxLength));
  const masked = maskLiterals(escaped);
  return escaped.replace(/[~$#@]|:(?=\/\/)|(?<=www)\./g, (mark, at: number) =>
    masked[at] === mark ? `\\${mark}` : mark,
  );
}

function code(words: string): string {
  return escapeCode(oneLine(words, 200));
}
