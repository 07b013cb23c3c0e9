import { parseJson } from "../../hosts/fields.ts";

/** Each costs a scan to the end of the reply. */
const MOST_UNCLOSED = 100;

/** The JSON values in a reply, likeliest first: the whole of it, else its fenced blocks, else what lies in its prose. */
export function findJson(reply: string): unknown[] {
  const fenced = [...reply.matchAll(/^```\w*[ \t]*\r?\n(.*?)^```/gms)].map(([, body = ""]) => body);
  for (const texts of [[reply], fenced, bracketedParts(reply)]) {
    const longestFirst = texts.toSorted((a, b) => b.length - a.length);
    const values = longestFirst.map(parseJson).filter((value) => value !== undefined);
    // A stray `[ ]` fits every list's schema, and would hide that the real answer is wrong.
    if (values.length > 0) return values.filter((value, index) => index === 0 || JSON.stringify(value).length > 2);
  }
  return [];
}

/** Only the outermost ones. */
function bracketedParts(text: string): string[] {
  const parts: string[] = [];
  for (let start = 0, unclosed = 0; start < text.length && unclosed < MOST_UNCLOSED; start++) {
    if (text[start] !== "{" && text[start] !== "[") continue;
    const end = closingIndex(text, start);
    if (end === undefined) {
      // JSON that was cut off: a piece of it is not the answer.
      if (/^(?:\[\s*)*\{\s*"|^\[\s*[["\d]/.test(text.slice(start, start + 200))) break;
      unclosed++;
      continue;
    }
    parts.push(text.slice(start, end + 1));
    start = end;
  }
  return parts;
}

function closingIndex(text: string, start: number): number | undefined {
  let depth = 0;
  let isInString = false;
  for (let index = start; index < text.length; index++) {
    const character = text[index];
    if (character === '"') isInString = !isInString;
    else if (isInString) index += character === "\\" ? 1 : 0;
    else if (character === "{" || character === "[") depth++;
    else if ((character === "}" || character === "]") && --depth === 0) return index;
  }
  return undefined;
}
