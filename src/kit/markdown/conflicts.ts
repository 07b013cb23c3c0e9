import { oncePer } from "../../system/once-per.ts";
import type { Span } from "../../system/secrets/spans.ts";
import type { Document } from "./document.ts";
import { blocksIn, outlineOf } from "./outline.ts";

/** The first conflict marker that git left. One inside a closed fence is an example. */
export const findConflict = oncePer((document: Document): Span | undefined => {
  // In a safe piece a marker can only be in a closed fence, so a long log need not be searched.
  const { cuts, unsafe } = outlineOf(document);
  const places = [{ start: 0, end: cuts[0] }, ...unsafe.values()];
  if (!places.some(({ start, end }) => /<<<<|>>>>/.test(document.text.slice(start, end)))) return undefined;
  for (const { 0: marker, index: start } of document.text.matchAll(/^(?:<{7}|>{7})(?: .*)?$/gm)) {
    const span = { start, end: start + marker.length };
    const [block] = blocksIn(document, span);
    if (block?.kind !== "code" || block.isUnclosed) return span;
  }
  return undefined;
});

/** The two files that a conflicted one stands for. Undefined if its markers do not pair up. */
export function sidesOfConflict(text: string): { ours: string; theirs: string } | undefined {
  const sides = { ours: "", theirs: "" };
  let side: "both" | "ours" | "base" | "theirs" = "both";
  for (const line of text.split(/(?<=\n)/)) {
    if (side === "both" && line.startsWith("<<<<<<<")) side = "ours";
    else if (side === "ours" && line.startsWith("|||||||")) side = "base";
    else if ((side === "ours" || side === "base") && line.trimEnd() === "=======") side = "theirs";
    else if (line.startsWith(">>>>>>>")) {
      if (side !== "theirs") return undefined;
      side = "both";
    } else {
      if (side === "both" || side === "ours") sides.ours += line;
      if (side === "both" || side === "theirs") sides.theirs += line;
    }
  }
  return side === "both" ? sides : undefined;
}
