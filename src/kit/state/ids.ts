/** Editors, word processors and models put these in place of a hyphen. */
export const HYPHEN = "[-\\u00ad\\u2010-\\u2015\\u2212\\ufe63\\uff0d]";
const SPACE = "[ \\u00a0\\u2009\\u200b\\u202f\\u2060]";
/** A space alone joins only a padded number, since "vitamin E 400" is no id. */
const JOINT = `(?:${SPACE}?${HYPHEN}${SPACE}?|${SPACE}(?=0\\d))?`;
const NUMBER = "\\d{1,9}(?:[-\\u2010\\u2011]\\d{1,9}){0,4}(?![\\da-z])";
export const EVIDENCE_ID = `EV?${JOINT}${NUMBER}`;
export const DECISION_ID = `(?:DEC|ADR|D)${JOINT}${NUMBER}`;

/** As the commands write them. */
export const PLAIN_ID = /^[ED]-\d{1,9}$/;

const LONGEST_RANGE = 10_000;

/** Equal for two spellings of one id (`E1`, `E-001`), and sorts older ids first. */
export function idKey(id: string): string {
  // The family and nine digits, as below. Made from a number, it is quicker to build and to compare.
  if (PLAIN_ID.test(id)) return String(2e9 + Number(id.slice(2)));
  const numbers = id.match(/\d+/g) ?? [];
  // Dated ids and ADRs sort before the plain numbers that the commands write after them.
  const family = numbers.length > 1 ? "0" : id[0] === "A" || id[0] === "a" ? "1" : "2";
  return family + numbers.map((number) => String(Number(number)).padStart(9, "0")).join("");
}

/** The evidence ids in a text, with ranges such as `E-001..E-006` spelled out. */
export function findEvidenceIds(text: string): string[] {
  if (/^E-\d{1,9}$/.test(text)) return [text];
  const pattern = new RegExp(
    `\\b(${EVIDENCE_ID})(?: ?(?:\\.{2,3}|[–…~～]|to|至) ?(?:E${JOINT})?(\\d{1,9})\\b(?!-\\d))?`,
    "gi",
  );
  return [...text.normalize("NFKC").matchAll(pattern)].flatMap(([, written = "", last]) => {
    const first = written.replace(/[^a-z\d]+/gi, "-");
    const from = Number(/^\D+(\d+)$/.exec(first)?.[1]);
    const count = Number(last) - from;
    if (!(count > 0)) return [first];
    if (count > LONGEST_RANGE) return [first, formatId("E", Number(last))];
    return Array.from({ length: count + 1 }, (_, index) => formatId("E", from + index));
  });
}

/** The ids after the highest of `taken`, by their place from 0. */
export function freshIds(prefix: "E" | "D", taken: readonly { id: string }[]): (place: number) => string {
  const highest = taken.reduce((most, { id }) => Math.max(most, Number(/^\D+(\d+)$/.exec(id)?.[1] ?? 0)), 0);
  return (place) => formatId(prefix, highest + 1 + place);
}

function formatId(prefix: string, number: number): string {
  return `${prefix}-${String(number).padStart(3, "0")}`;
}
