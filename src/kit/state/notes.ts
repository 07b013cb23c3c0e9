import type { Block } from "../markdown/blocks.ts";
import type { Document } from "../markdown/document.ts";
import { readText } from "../markdown/inline.ts";
import { type Note, noteSchema } from "./model.ts";
import type { SectionKind } from "./section-names.ts";
import { findSections, isPlaceholder } from "./sections.ts";

const NOTHING =
  /^[\s*_(（]*(?:(?:currently |there are )?(?:none|no (?:\w+ )?(?:blockers?|dead ends)|nothing|n\/a)(?: (?:currently|yet|so far|known|now|right now|at (?:the moment|present|this time)))?|no|(?:目前|当前)?(?:暂无|无|無|没有)(?:阻塞项?)?|なし|없음|нет|keine|ninguno|nenhum|aucun)[\s*_)）]*(?:$|[.。!;；(（—–]|- )/i;

/** "None currently.", "无" or an unfilled placeholder. */
export function saysNothing({ source }: Pick<Block, "source">): boolean {
  return isPlaceholder(source) || NOTHING.test(source);
}

/** The entries of a list section: each top-level bullet or paragraph, with whatever is nested in it. */
export function notesOf(document: Document | undefined, kind: SectionKind): Note[] {
  const notes: Note[] = [];
  for (const { blocks } of findSections(document, kind).sort((a, b) => a.contentStart - b.contentStart)) {
    const topDepth = blocks[0]?.depth ?? 0;
    let current: Note | undefined;
    for (const block of blocks) {
      const text = readText(block.source);
      if (block.depth > topDepth || block.kind === "code") {
        if (current) Object.assign(current, { text: `${current.text}; ${text}`, end: block.end });
      } else {
        const isVoid = saysNothing(block) || (kind === "blockers" && saysResolved(block));
        current = isVoid ? undefined : noteSchema.parse({ text, start: block.outerStart, end: block.end });
        if (current) notes.push(current);
      }
    }
  }
  return notes;
}

/** Struck through, ticked, or labelled as resolved. */
export function saysResolved({ source }: Pick<Block, "source">): boolean {
  return /^(?:~~|\[x\]|✅|[*_([]*(?:resolved|unblocked|已解决)[*_]*[:：)\]])/i.test(source);
}
