import { Document } from "../markdown/document.ts";
import { maskLiterals, readText } from "../markdown/inline.ts";
import { nearItemsOf } from "../state/items.ts";

/** A plan's markdown, less its front matter, and with boxes that only look like items made into items. */
export function planDocument(path: string, text: string): { document: Document; frontMatter: string } {
  const frontMatter = /^\s*---[ \t]*[\r\n]+\w+:.*?[\r\n]---[ \t]*(?=[\r\n]|$)/s.exec(text)?.[0] ?? "";
  // Text that is pasted from a page or a chat has no-break and invisible spaces, which to markdown are letters.
  const spaced = text
    .slice(frontMatter.length)
    .replace(/^[\s\u200b\u2060>#*+.)\d[\]x~?-]+/gim, (marks) =>
      marks.replace(/[\u200b\u2060\ufeff]/g, "").replace(/\p{Zs}/gu, " "),
    );
  const body = new Document(path, frontMatter.replace(/[^\r\n]/g, "") + spaced);
  let [mended, position] = ["", 0];
  for (const { start, end, text: line } of nearItemsOf(body)) {
    const [lead = "", indent = "", box = ""] = /^(\s*).*?([[［【].?[\]］】]|[☐☑☒])/.exec(line) ?? [];
    const hasBullet = /[-+*.)]\s+$/.test(
      body.text.slice(Math.max(position, start - 8), start).replace(/.*[\r\n]/s, ""),
    );
    mended += `${body.text.slice(position, start)}${indent}${hasBullet ? "" : "- "}[${/[x☑☒]/i.test(box) ? "x" : " "}] ${line.slice(lead.length)}`;
    position = end;
  }
  return { document: position === 0 ? body : new Document(path, mended + body.text.slice(position)), frontMatter };
}

/** The words of some markdown, without its bold, and without italics around the whole. */
export function plainText(source: string): string {
  const masked = maskLiterals(source);
  const bare = source.replace(/\*\*/g, (marks, at: number) =>
    masked[at] === "*" && source[at - 1] !== "/" && source[at + 2] !== "/" ? "" : marks,
  );
  return readText(bare)
    .replace(/^([_*])(\S.*)\1$/, "$2")
    .replace(/\s+/g, " ");
}
