import { oncePer } from "../../system/once-per.ts";
import type { Document } from "./document.ts";
import { blocksIn } from "./outline.ts";
import type { Block } from "./parse.ts";

export type { Block };

/** All that a reader of the file sees. */
export const blocksOf = oncePer((document: Document): Block[] =>
  blocksIn(document, { start: 0, end: document.text.length }).filter(({ kind }) => kind !== "comment"),
);

/** The blocks that lie inside the bullet at `index`. */
export function childrenOf(blocks: readonly Block[], index: number): Block[] {
  const depth = blocks[index]?.depth ?? 0;
  let end = index + 1;
  while ((blocks[end]?.depth ?? -1) > depth) end++;
  return blocks.slice(index + 1, end);
}
