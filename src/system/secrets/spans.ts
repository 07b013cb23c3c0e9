// Places in a text, by offset.

export interface Span {
  start: number;
  end: number;
}

/** A span, and the text that takes its place. */
export type Splice = Span & { text: string };

export function lineStart(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && text[start - 1] !== "\n" && text[start - 1] !== "\r") start--;
  return start;
}

const LINE_BREAK = /[\r\n]/g;

/** The offset just before the line's break. */
export function lineEnd(text: string, offset: number): number {
  LINE_BREAK.lastIndex = offset;
  return LINE_BREAK.test(text) ? LINE_BREAK.lastIndex - 1 : text.length;
}

export function nextLineStart(text: string, offset: number): number {
  const end = lineEnd(text, offset);
  return Math.min(text.length, end + (text.startsWith("\r\n", end) ? 2 : 1));
}

/** `spans` are in order and do not overlap. */
export function spanAt<Kind extends Span>(spans: readonly Kind[], offset: number): Kind | undefined {
  const span = spans[lastIndexAtOrBefore(spans, offset, ({ start }) => start)];
  return span && offset < span.end ? span : undefined;
}

export function lastIndexAtOrBefore<Entry, Key>(
  sorted: readonly Entry[],
  value: Key,
  read: (entry: Entry) => Key,
): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (read(sorted[middle] as Entry) <= value) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** In order, and not overlapping. The first of several that overlap grows to cover them. */
export function mergeOverlaps<Kind extends Span>(spans: Kind[]): Kind[] {
  const merged: Kind[] = [];
  for (const span of spans.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && span.start < last.end) last.end = Math.max(last.end, span.end);
    else merged.push({ ...span });
  }
  return merged;
}
