const NUMBER = "\\d{1,9}(?:-\\d{1,9}){0,4}(?![\\da-z])";
export const EVIDENCE_ID = `(?:EV|E)-?${NUMBER}`;
export const DECISION_ID = `(?:DEC|ADR|D)-?${NUMBER}`;

const LONGEST_RANGE = 10_000;

/** Equal for two spellings of one id (`E1`, `E-001`), and sorts older ids first. */
export function idKey(id: string): string {
  if (/^[ED]-\d{1,9}$/.test(id)) return `2${id.slice(2).padStart(9, "0")}`;
  const numbers = id.match(/\d+/g) ?? [];
  // Dated ids and ADRs sort before the plain numbers that the commands write after them.
  const family = numbers.length > 1 ? "0" : id[0] === "A" || id[0] === "a" ? "1" : "2";
  return family + numbers.map((number) => String(Number(number)).padStart(9, "0")).join("");
}

/** The evidence ids in a text, with ranges such as `E-001..E-006` spelled out. */
export function findEvidenceIds(text: string): string[] {
  const pattern = new RegExp(
    `\\b(${EVIDENCE_ID})(?: ?(?:\\.{2,3}|[–…~～]|to|至) ?(?:E-?)?(\\d{1,9})\\b(?!-\\d))?`,
    "gi",
  );
  return [...text.matchAll(pattern)].flatMap(([, first = "", last]) => {
    const from = Number(/^\D+(\d+)$/.exec(first)?.[1]);
    const count = Number(last) - from;
    if (!(count > 0)) return [first];
    if (count > LONGEST_RANGE) return [first, formatId("E", Number(last))];
    return Array.from({ length: count + 1 }, (_, index) => formatId("E", from + index));
  });
}

export function nextId(prefix: "E" | "D", taken: readonly { id: string | undefined }[]): string {
  const highest = taken.reduce((most, { id }) => Math.max(most, Number(/^\D+(\d+)$/.exec(id ?? "")?.[1] ?? 0)), 0);
  return formatId(prefix, highest + 1);
}

function formatId(prefix: string, number: number): string {
  return `${prefix}-${String(number).padStart(3, "0")}`;
}
