// Fits a brief into its budget, cutting what matters least and saying so.
import { groupBy } from "../../system/group-by.ts";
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

/** A section with the lines that there was room for, by their places in it. */
type Fitted = BriefSection & { kept: Map<number, string> };

const bytes = (text: string): number => Buffer.byteLength(text);
const keptLines = ({ lines, kept }: Fitted): string[] => lines.flatMap((_, index) => kept.get(index) ?? []);
const SHORTENED = "Lines ending in … are shortened.";

export function fitBrief(head: string, all: BriefSection[], budget: number): { text: string; cuts: Cut[] } {
  const sections = all.filter(({ lines }) => lines.length > 0);
  const whole = head + sections.map((section) => render(section, section.lines)).join("");
  const areLinesShort = sections.every(({ lines, isInline }) =>
    lines.every((line) => bytes(line) <= budget / (isInline ? 2 : 4)),
  );
  if (bytes(whole) <= budget && areLinesShort) return { text: whole, cuts: [] };

  // The note on what was cut depends on the choice, so room for it is found by trying.
  for (let room = budget - bytes(head); ; ) {
    const fitted = choose(sections, room, budget);
    const parts = fitted.map((section) => render(section, keptLines(section)));
    const cuts = fitted.flatMap(cutsOf);
    const text = head + parts.join("") + describeCuts(cuts, fitted.some(hasShortenedLine), budget);
    if (bytes(text) <= budget) return { text, cuts };
    if (room <= 0) return { text: `${clipBytes(text, budget - 1)}\n`, cuts };
    room -= Math.max(8, bytes(text) - budget);
  }
}

/** Tier by tier, the sections take turns, so that one long list cannot crowd out another. */
function choose(all: BriefSection[], room: number, budget: number): Fitted[] {
  const sections = all.map((section): Fitted => ({ ...section, kept: new Map() }));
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
      .flatMap((section) => section.lines.slice(section.kept.size, share(section)))
      .reduce((size, line) => size + bytes(line) + 3, 0);
    const longestLine = wanted <= left ? budget / 4 : Math.max(80, budget / 25);
    let isComplete = true;
    while (open.length > 0) {
      open = open.filter((section) => {
        const turn = section.kept.size;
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
          section.kept.set(index, line);
        }
        return section.kept.has(index);
      });
    }
    if (!isComplete && tier <= 1) break;
  }
  return sections;
}

/** The last line, the first, then inwards: the newest work is at the end of a list. */
function fromBothEnds(turn: number, length: number): number {
  return turn % 2 === 0 ? length - 1 - turn / 2 : (turn - 1) / 2;
}

function render({ title, isInline }: BriefSection, lines: string[]): string {
  if (lines.length === 0) return "";
  return isInline ? `${title} ${lines[0]}\n` : `\n${title}\n${lines.map((line) => `- ${line}\n`).join("")}`;
}

function cutsOf({ noun, file, lines, names, kept }: Fitted): Cut[] {
  const count = lines.length - kept.size;
  return count > 0 ? [{ what: noun, count, file, names: names?.filter((_, index) => !kept.has(index)) }] : [];
}

function hasShortenedLine({ lines, kept }: Fitted): boolean {
  return [...kept].some(([index, line]) => line !== lines[index]);
}

function describeCuts(cuts: Cut[], isShortened: boolean, budget: number): string {
  const listed = [...groupBy(cuts, ({ file }) => file)].map(([file, own]) => {
    const parts = own.map(({ count, what, names }) => `${count} ${what}${names ? ` [${listSome(names, 8)}]` : ""}`);
    return `${parts.join(", ")} (${file})`;
  });
  const long = [cuts.length > 0 && `Cut to fit: ${listed.join("; ")}.`, isShortened && SHORTENED]
    .filter(Boolean)
    .join(" ");
  const allNames = cuts.flatMap((cut) => cut.names ?? []);
  const names = clipBytes(listSome(allNames, 8), budget / 8);
  const short = `Cut to fit: ${cuts.reduce((sum, { count }) => sum + count, 0)} lines${names && `, with ${names}`}. See ${cuts[0]?.file ?? "the state files"}.`;
  return long === "" ? "" : `\n${bytes(long) <= budget / 4 ? long : short}\n`;
}
