// How the brief tells of unsaved work.
import type { BriefSection } from "../../kit/brief/fit.ts";
import { timestamp } from "../../kit/state/dates.ts";
import { firstFew, listSome, oneLine, shellQuote } from "../../system/text.ts";
import { bothEnds, toQuote } from "../activity/requests.ts";
import { AGENT_KINDS } from "../agent-kinds.ts";
import { describeEnding } from "../transcripts/progress.ts";
import type { Unsaved } from "./find-unsaved.ts";

const MOST_TODOS = 12;

/** `isSaved` tells whether the state files say this already. */
export function unsavedSections(
  unsaved: Unsaved,
  hasTask: boolean,
  isSaved: (text: string) => boolean,
): BriefSection[] {
  const { host, id, goal, requests, files, problems, hasGap } = unsaved.account;
  const name = AGENT_KINDS.find((kind) => kind.id === host)?.name ?? oneLine(host, 20);
  const opening = [
    `${name} worked here ${hasTask ? "after the last checkpoint" : "and saved no task"}, and ${describeState(unsaved)}.`,
    "None of it is verified.",
    unsaved.hasTranscript
      ? `\`agent-handoff recover --session ${shellQuote(oneLine(id, 80))}\` saves it; \`transfer --dry-run\` in place of \`recover\` gives the whole conversation.`
      : "Its transcript was not found, so see `git diff` for the rest.",
    ...(hasGap ? ["It is long, so only its start and its end were read for this. Run `resume` after `recover`."] : []),
  ];
  const open = unsaved.account.todos.filter((text) => !isSaved(text));
  const todos = firstFew(open, MOST_TODOS);
  return [
    { ...section(1, "\nUNSAVED WORK:", "unsaved work", [opening.join(" ")]), isInline: true },
    { ...section(1, "It was asked:", "request", isSaved(goal) ? [] : [`"${bothEnds(goal, 900)}"`]), isInline: true },
    wordsSection("The user also said", requests, isSaved),
    section(1, "Its open to-dos:", "to-dos", todos),
    section(1, "Its last failing or unfinished commands:", "failures", problems),
    section(1, "It changed:", "changed files", files.length > 0 ? [listSome(files, 10)] : []),
  ];
}

export function wordsSection(title: string, all: string[], isKnown: (text: string) => boolean): BriefSection {
  const turns = all.filter((text) => !isKnown(text));
  const lines = toQuote(turns, 400).map((text) => `"${text}"`);
  const share = lines.length < turns.length ? ` (${lines.length} of ${turns.length} turns)` : "";
  return section(1, `${title}, in their own words${share}:`, "of the user's turns", lines);
}

function describeState({ account: { ending, endedAt }, presence }: Unsaved): string {
  const time = timestamp(endedAt);
  const isOpen = ending.kind === "unfinished";
  if (isOpen && presence === "running")
    return `is still running (last active ${time}), so ask the user before you touch its files`;
  const doubt = isOpen && presence === "unknown" ? ", unless it is still running, which cannot be seen from here" : "";
  return `${describeEnding(ending, ` at ${time}`)}${presence === "running" ? " (its session is still open)" : doubt}`;
}

export function section(tier: number, title: string, noun: string, lines: string[]): BriefSection {
  return { tier, title, noun, file: "the session", lines: lines.map((line) => oneLine(line)) };
}
