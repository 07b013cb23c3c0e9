import { lastIndexAtOrBefore, type Span, type Splice } from "../../system/secrets/spans.ts";
import { Document } from "./document.ts";
import { blocksIn, visitHeadings } from "./outline.ts";

/** Where the headings, list items, fences and comments start: all headings, and the rest near `span`. */
function landmarks(document: Document, { start, end }: Span): Set<number> {
  const near = blocksIn(document, { start: start - 1000, end: end + 1000 }).filter(({ kind }) => kind !== "paragraph");
  const starts = new Set<number>();
  visitHeadings(document, (heading) => starts.add(heading.start));
  for (const block of near) starts.add(block.outerStart);
  return starts;
}

/** The offset in `before` of structure that the splices lost or made by accident, their own included. */
export function findSideEffect(before: Document, after: Document, splices: Splice[]): number | undefined {
  const whole = { start: splices[0]?.start ?? 0, end: splices.at(-1)?.end ?? 0 };
  const found = landmarks(after, { ...whole, end: whole.end + after.text.length - before.text.length });
  const shifts: number[] = [];
  for (const { start, end, text } of splices) {
    const added = text.trimStart();
    const place = start + (shifts.at(-1) ?? 0) + text.length - added.length;
    for (const own of landmarks(new Document(after.path, added), { start: 0, end: added.length })) {
      if (!found.delete(place + own)) return start;
    }
    shifts.push((shifts.at(-1) ?? 0) + text.length - (end - start));
  }
  for (const offset of landmarks(before, whole)) {
    const index = lastIndexAtOrBefore(splices, offset, ({ start }) => start);
    if (offset >= (splices[index]?.end ?? 0) && !found.delete(offset + (shifts[index] ?? 0))) return offset;
  }
  return [...found].some((offset) => !after.text.startsWith("<!--", offset)) ? whole.start : undefined;
}
