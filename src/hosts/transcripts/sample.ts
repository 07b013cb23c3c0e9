// Picks the lines that tell where a session stands, at a cost that does not grow with the file.
import { fstatSync, readSync } from "node:fs";
import type { LineKinds, QuickRead } from "./types.ts";

const CHUNK_BYTES = 256 * 1024;
/** Every host says what a record is within this many bytes. */
const OPENING_BYTES = 640;
const NEWLINE = 0x0a;
const MB = 1024 * 1024;

interface Allowance {
  lines: number;
  bytes: number;
}

/** The newest lines are all taken, further back only landmarks, and at last those at the file's start. */
const RECENT: Record<"ending" | "sample", Allowance> = {
  ending: { lines: 12, bytes: MB / 8 },
  sample: { lines: 300, bytes: MB / 2 },
};
/** Such a session has been compacted many times, and a hook's note then stands in for what is left out. */
const RECENT_OF_HUGE: Allowance = { lines: 80, bytes: MB / 4 };
const LANDMARKS: Allowance = { lines: 120, bytes: MB / 2 };
const SKIMMED: Allowance = { lines: 4000, bytes: 16 * MB };
const START: Allowance = { lines: 12, bytes: MB / 4 };

interface LineSpan {
  start: number;
  end: number;
  opening: string;
}

export function sampleLines(descriptor: number, kinds: LineKinds, { depth, onGap }: QuickRead): string[] {
  const { size } = fstatSync(descriptor);
  const isTalk = ({ opening }: LineSpan): boolean => !kinds.bookkeeping.test(opening) && !kinds.noise?.test(opening);
  const isLandmark = (line: LineSpan): boolean => kinds.landmark.test(line.opening) && isTalk(line);
  // Any turn may hold a password, so this alone looks at the start of every line.
  if (depth === "requests") {
    const found = Array.from(linesBackward(descriptor, size), (line) =>
      isLandmark(line) ? textOf(descriptor, line) : "",
    );
    return found.filter(Boolean).reverse();
  }
  const recent = { ...(depth === "sample" && size > SKIMMED.bytes ? RECENT_OF_HUGE : RECENT[depth]) };
  const [landmarks, skimmed] = [{ ...LANDMARKS }, { ...SKIMMED }];
  const kept: LineSpan[] = [];
  let reached = size;
  for (const line of linesBackward(descriptor, size)) {
    if (!hasRoom(skimmed) || !hasRoom(depth === "ending" ? recent : landmarks)) break;
    spend(skimmed, line);
    reached = line.start;
    if (!(hasRoom(recent) ? isTalk(line) : isLandmark(line))) continue;
    spend(hasRoom(recent) ? recent : landmarks, line);
    kept.push(line);
  }
  let unseen = reached;
  if (depth === "sample" && reached > 0) {
    const first = [...linesBackward(descriptor, Math.min(reached, START.bytes))].filter(isLandmark);
    if (reached <= START.bytes && first.length <= START.lines) unseen = 0;
    kept.push(...first.slice(-START.lines));
  }
  if (unseen > 0) onGap?.();
  return kept.reverse().map((line) => textOf(descriptor, line));
}

function hasRoom({ lines, bytes }: Allowance): boolean {
  return lines > 0 && bytes > 0;
}

function spend(allowance: Allowance, { start, end }: LineSpan): void {
  allowance.lines--;
  allowance.bytes -= end - start;
}

function* linesBackward(descriptor: number, size: number): Generator<LineSpan> {
  const buffer = Buffer.allocUnsafe(Math.min(size, CHUNK_BYTES) + OPENING_BYTES);
  let end = size;
  // A line that is longer than all that may be skimmed ends the walk.
  for (let top = size; top > 0 && end - top < SKIMMED.bytes; top -= CHUNK_BYTES) {
    const bottom = Math.max(0, top - CHUNK_BYTES);
    readSync(descriptor, buffer, 0, Math.min(top + OPENING_BYTES, size) - bottom, bottom);
    for (let index = top - bottom; index >= 0; ) {
      index = index === 0 ? -1 : buffer.lastIndexOf(NEWLINE, index - 1);
      if (index === -1 && bottom > 0) break;
      const start = bottom + index + 1;
      const opening = buffer.toString("latin1", index + 1, index + 1 + Math.min(OPENING_BYTES, end - start));
      if (end > start) yield { start, end, opening };
      end = start - 1;
    }
  }
}

function textOf(descriptor: number, { start, end }: LineSpan): string {
  const buffer = Buffer.allocUnsafe(end - start);
  return buffer.toString("utf8", 0, readSync(descriptor, buffer, 0, buffer.length, start));
}
