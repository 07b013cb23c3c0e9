import type { Block } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import type { Note } from "./model.ts";
import type { SectionKind } from "./section-names.ts";
import { findSections, isPlaceholder } from "./sections.ts";

const NONE = "none|no (?:\\w+ )?(?:blockers?|issues|dead ends)|nothing|n/a";
const QUALIFIER =
  "currently|yet|so far|known|identified|blocking|remaining|outstanding|(?:for |right )?now|at (?:the moment|present|this time)";
const IN_OTHER_LANGUAGES = "(?:目前|当前)?(?:暂无|无|無|没有)(?:阻塞项?)?|なし|없음|нет|keine|ninguno|nenhum|aucun";
const NOTHING = new RegExp(
  `^[\\s*_(（]*(?:(?:currently |there are )?(?:${NONE})(?: (?:${QUALIFIER})){0,2}|no|${IN_OTHER_LANGUAGES})` +
    "[\\s*_)）✅]*(?:$|[.。!;；(（—–]|- )",
  "i",
);

/** "None currently.", "无" or an unfilled placeholder. */
export function saysNothing({ source }: Pick<Block, "source">): boolean {
  // Compiling the pattern is slow, and the template's word and most real entries can do without it.
  if (source === "None." || isPlaceholder(source)) return true;
  return /^[\s*_(]*(?:n|curr|there|kein|aucu|[^ -~])/i.test(source) && NOTHING.test(source);
}

/** The entries of a list section. */
export function notesOf(document: Document | undefined, kind: SectionKind): Note[] {
  return findSections(document, kind)
    .sort((a, b) => a.contentStart - b.contentStart)
    .flatMap(({ blocks }) => notesIn(blocks, kind === "blockers" ? saysResolved : undefined));
}

/** Each top-level bullet, paragraph or table row, with whatever is nested in it. */
export function notesIn(blocks: Block[], isLeftOut?: (block: Block) => boolean): Note[] {
  const notes: Note[] = [];
  const topDepth = blocks[0]?.depth ?? 0;
  let current: Note | undefined;
  for (const block of blocks.flatMap(splitTable)) {
    const text = readText(block.source);
    if (block.depth > topDepth || block.kind === "code") {
      if (current) Object.assign(current, { text: `${current.text}; ${text}`, end: block.end });
    } else {
      const isVoid = saysNothing(block) || isLeftOut?.(block);
      current = isVoid ? undefined : { text, start: block.outerStart, end: block.end };
      if (current) notes.push(current);
    }
  }
  return notes;
}

/** A table is one paragraph to our reader. Its rows are the entries, and its head is none. */
function splitTable(block: Block): Block[] {
  const head = block.kind === "paragraph" && /^\|.*(?:\r\n?|\n)[ \t]*\|[ \t:|]*-[ \t:|-]*$/m.exec(block.source);
  if (!head || head.index > 0) return [block];
  return [...block.source.matchAll(/\|.*/g)].slice(2).map(({ 0: row, index }) => {
    const start = block.start + index;
    return { ...block, source: row.replace(/^\| *|\|\s*$/g, ""), start, outerStart: start, end: start + row.length };
  });
}

/** Struck through, ticked, or labelled as resolved. */
export function saysResolved({ source }: Pick<Block, "source">): boolean {
  return /^(?:~~|\[x\]|✅|[*_([]*(?:resolved|unblocked|已解决)[*_]*[:：)\]])/i.test(source);
}
