// Fits a brief into its budget, cutting what matters least and saying so.
import { clipBytes, listSome } from "../../system/text.ts";

export interface BriefSection {
  /** A line of its own above a list, or with `isInline` the start of the section's only line. */
  title: string;
  isInline?: boolean;
  lines: string[];
  /** Lower tiers are cut last. */
  tier: number;
  /** How many of its first lines count as tier 1, so that no other list can crowd it out altogether. */
  reserved?: number;
  /** Whether it is its middle that is cut, as the newest may be at either end. So it is in tier 1 by default. */
  keepsEnds?: boolean;
  /** A name for each line, to say which ones were cut. */
  names?: string[];
  /** What to call its lines, and which file has them, when some are cut. */
  noun: string;
  file: string;
}

export interface Cut {
  what: string;
  count: number;
  file: string;
  names?: string[];
}

const bytes = (text: string): number => Buffer.byteLength(text);
const SHORTENED = "Lines ending in … are shortened.";

export function fitBrief(head: string, all: BriefSection[], budget: number): { text: string; cuts: Cut[] } {
  const sections = all.filter(({ lines }) => lines.length > 0);
  const whole = render(head, sections, ({ lines }) => lines);
  const areLinesShort = sections.every(({ lines, isInline }) =>
    lines.every((line) => bytes(line) <= budget / (isInline ? 2 : 4)),
  );
  if (bytes(whole) <= budget && areLinesShort) return { text: whole, cuts: [] };

  // The note on what was cut depends on the choice, so room for it is found by trying.
  let [text, cuts]: [string, Cut[]] = ["", []];
  for (let room = budget - bytes(head); ; room -= Math.max(8, bytes(text) - budget)) {
    const kept = choose(sections, room, budget);
    cuts = sections.flatMap((section) => {
      const count = section.lines.length - (kept.get(section)?.size ?? 0);
      const names = section.names?.filter((_, index) => !kept.get(section)?.has(index));
      return count > 0 ? [{ what: section.noun, count, file: section.file, ...(names && { names }) }] : [];
    });
    const body = render(head, sections, (section) =>
      [...(kept.get(section) ?? [])].sort(([a], [b]) => a - b).map(([, line]) => line),
    );
    const isShortened = sections.some((section) =>
      [...(kept.get(section) ?? [])].some(([index, line]) => line !== section.lines[index]),
    );
    text = body + describeCuts(cuts, isShortened, budget);
    if (bytes(text) <= budget) return { text, cuts };
    if (room <= 0) return { text: `${clipBytes(text, budget - 1)}\n`, cuts };
  }
}

/** Tier by tier, the sections take turns, so that one long list cannot crowd out another. */
function choose(sections: BriefSection[], room: number, budget: number): Map<BriefSection, Map<number, string>> {
  const kept = new Map(sections.map((section) => [section, new Map<number, string>()]));
  let left = room;
  for (const tier of [...new Set([1, ...sections.map((section) => section.tier)])].sort()) {
    const share = (section: BriefSection): number =>
      section.tier === tier
        ? section.lines.length
        : Math.min(section.lines.length, tier === 1 ? (section.reserved ?? 0) : 0);
    // The work that is left goes first, in case there is no room for even one turn each.
    let open = sections
      .filter((section) => share(section) > 0)
      .sort((a, b) => Number(b.tier === 2) - Number(a.tier === 2));
    const wanted = open
      .flatMap((section) => section.lines.slice(kept.get(section)?.size, share(section)))
      .reduce((size, line) => size + bytes(line) + 3, 0);
    const longestLine = wanted <= left ? budget / 4 : Math.max(80, budget / 25);
    let isComplete = true;
    while (open.length > 0) {
      open = open.filter((section) => {
        const turn = kept.get(section)?.size ?? 0;
        if (turn >= share(section)) return false;
        const index = (section.keepsEnds ?? section.tier === 1) ? fromBothEnds(turn, section.lines.length) : turn;
        const line = clipBytes(
          section.lines[index] ?? "",
          section.isInline && tier !== 1 ? Math.max(60, budget / 4) : longestLine,
        );
        const cost = bytes(line) + 3 + (turn === 0 ? bytes(section.title) + 2 : 0);
        if (cost > left) isComplete = false;
        else {
          left -= cost;
          kept.get(section)?.set(index, line);
        }
        return kept.get(section)?.has(index);
      });
    }
    if (!isComplete && tier <= 1) break;
  }
  return kept;
}

/** The last line, the first, then inwards: the newest work is at the end of a list. */
function fromBothEnds(turn: number, length: number): number {
  return turn % 2 === 0 ? length - 1 - turn / 2 : (turn - 1) / 2;
}

function render(head: string, sections: BriefSection[], linesOf: (section: BriefSection) => string[]): string {
  const parts = sections.map((section) => {
    const lines = linesOf(section);
    if (lines.length === 0) return "";
    return section.isInline
      ? `${section.title} ${lines[0]}\n`
      : `\n${section.title}\n${lines.map((line) => `- ${line}\n`).join("")}`;
  });
  return head + parts.join("");
}

function describeCuts(cuts: Cut[], isShortened: boolean, budget: number): string {
  const files = [...new Set(cuts.map(({ file }) => file))];
  const listed = files.map((file) => {
    const parts = cuts
      .filter((cut) => cut.file === file)
      .map(({ count, what, names }) => `${count} ${what}${names ? ` [${listSome(names, 8)}]` : ""}`);
    return `${parts.join(", ")} (${file})`;
  });
  const long = [cuts.length > 0 && `Cut to fit: ${listed.join("; ")}.`, isShortened && SHORTENED]
    .filter(Boolean)
    .join(" ");
  const allNames = cuts.flatMap((cut) => cut.names ?? []);
  const names = clipBytes(listSome(allNames, 8), budget / 8);
  const short = `Cut to fit: ${cuts.reduce((sum, { count }) => sum + count, 0)} lines${names && `, with ${names}`}. See ${files[0] ?? "the state files"}.`;
  return long === "" ? "" : `\n${bytes(long) <= budget / 4 ? long : short}\n`;
}
