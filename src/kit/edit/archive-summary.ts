// The page that a forge shows for an archive's folder. It is for people: no command reads it.
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import type { Assessment } from "../check/assess.ts";
import { describeGrade } from "../evidence/grade.ts";
import { escapeCode } from "../markdown/escape.ts";
import { localDate } from "../state/dates.ts";
import { type Item, MARKERS } from "../state/model.ts";
import { prose } from "./write-sections.ts";

/** `lowered` are the `[x]` items that go into the archive as `[~]`. */
export function summaryOf({ state, supports, beliefs }: Assessment, lowered: Item[], ended: string): string {
  const commands = new Map(supports.map(({ item, passes }) => [item, passes.at(-1)?.cited.command]));
  const describe = (item: Item): string => {
    const belief = lowered.includes(item) ? undefined : beliefs.get(item);
    const marker = item.marker === "other" ? "pending" : lowered.includes(item) ? "completed" : item.marker;
    const command = commands.get(item);
    const grounds = belief
      ? ` (${command ? `${escapeCode(redactSecrets(command))}, ` : ""}${prose(describeGrade(belief, 2))})`
      : "";
    return `${MARKERS[marker]} ${prose(item.claim)}${grounds}`;
  };
  const labelled = (label: string, texts: string[]): string[] => texts.map((text) => `${label}: ${prose(text)}`);
  const decisions = state.decisions
    .filter(({ isLive }) => isLive)
    .map(({ text, why }) => (why ? `${text} (${why})` : text));
  const learnt = [
    ...labelled("Decided", decisions),
    ...labelled(
      "Blocked",
      state.blockers.map(({ text }) => text),
    ),
    ...labelled("Dead end", state.deadEnds),
    ...labelled("Do not", state.doNot),
    ...labelled("Note", state.notes),
  ];
  const list = (lines: string[]): string => lines.map((line) => `- ${line}`).join("\n");
  const parts = [
    `# ${prose(oneLine(state.goal ?? "Task"))}`,
    `This task was ${ended} on ${localDate()}.`,
    list(state.items.map(describe)),
    learnt.length > 0 && `## Along the way\n\n${list(learnt)}`,
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
