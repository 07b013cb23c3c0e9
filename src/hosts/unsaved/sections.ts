// How the brief tells of unsaved work.
import type { BriefSection } from "../../kit/brief/fit.ts";
import { timestamp } from "../../kit/state/dates.ts";
import { listSome, oneLine, shellQuote } from "../../system/text.ts";
import { AGENT_KINDS } from "../agent-kinds.ts";
import type { Account } from "./account.ts";
import type { Unsaved } from "./find-unsaved.ts";

const MOST_CONSTRAINTS = 12;
const MOST_TODOS = 12;
const MOST_REQUESTS = 6;

/** Whether the state files say this already. */
type IsSaved = (text: string) => boolean;

export type Told = Pick<Unsaved, "account" | "presence" | "hasTranscript">;

export function unsavedSections(unsaved: Told, hasTask: boolean, isSaved: IsSaved): BriefSection[] {
  const { account, hasTranscript } = unsaved;
  const { host, id, goal, requests, todos, files, problems, hasGap } = account;
  const name = AGENT_KINDS.find((kind) => kind.id === host)?.name ?? oneLine(host, 20);
  const session = `--session ${shellQuote(oneLine(id, 80))}`;
  const rest = hasTranscript
    ? `\`agent-handoff recover ${session}\` saves it; \`transfer --dry-run\` in place of \`recover\` gives the whole conversation.`
    : "Its transcript was not found, so see `git diff` for the rest.";
  const opening = [
    `${name} worked here ${hasTask ? "after the last checkpoint" : "and saved no task"}, and ${describeEnding(unsaved)}.`,
    `None of it is verified. ${rest}`,
    hasGap && "It is long, so only its start and its end were read for this.",
  ];
  const later = requests.filter((text) => !isSaved(text));
  return [
    { ...section(1, "\nUNSAVED WORK:", "unsaved work", [opening.filter(Boolean).join(" ")]), isInline: true },
    { ...section(1, "It was asked:", "request", goal && !isSaved(goal) ? [quoted(goal, 900)] : []), isInline: true },
    ...constraintSections(account, isSaved),
    section(
      1,
      "Its open to-dos:",
      "to-dos",
      some(
        todos.filter((text) => !isSaved(text)),
        MOST_TODOS,
      ),
    ),
    section(1, "Its last failing or unfinished commands:", "failures", problems),
    section(1, "It changed:", "changed files", files.length > 0 ? [listSome(files, 10)] : []),
    section(
      2,
      "The user also said, newest first:",
      "requests",
      some(
        later.reverse().map((text) => quoted(text, 240)),
        MOST_REQUESTS,
      ),
    ),
  ];
}

/** After a compaction the agent has its own summary, but that often drops what the user ruled out. */
export function constraintSections({ constraints }: Account, isSaved: IsSaved): BriefSection[] {
  const lines = constraints.filter((text) => !isSaved(text)).map((text) => quoted(text, 400));
  const half = MOST_CONSTRAINTS / 2;
  const omitted = lines.splice(half, lines.length - MOST_CONSTRAINTS).length;
  if (omitted > 0) lines.splice(half, 0, `and ${omitted} more`);
  return [section(1, "The user's constraints, in their own words:", "constraints", lines)];
}

function describeEnding({ account: { ending, endedAt }, presence }: Told): string {
  const time = timestamp(endedAt);
  const stillOpen = presence === "running" ? " (its session is still open)" : "";
  if (ending.kind === "error") return `was cut off at ${time} by ${quoted(ending.text, 160)}${stillOpen}`;
  if (ending.kind === "replied") return `finished its turn at ${time}${stillOpen}`;
  if (presence === "running")
    return `is still running (last active ${time}), so ask the user before you touch its files`;
  const doubt = presence === "unknown" ? ", unless it is still running, which cannot be seen from here" : "";
  return `was cut off in the middle of a turn at ${time}${doubt}`;
}

function section(tier: number, title: string, noun: string, lines: string[]): BriefSection {
  return { tier, title, noun, file: "the session", lines: lines.map((line) => oneLine(line)) };
}

function quoted(text: string, mostCharacters: number): string {
  return `"${oneLine(text, mostCharacters)}"`;
}

function some(lines: string[], most: number): string[] {
  return lines.length > most ? [...lines.slice(0, most), `and ${lines.length - most} more`] : lines;
}
