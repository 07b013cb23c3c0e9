// How alike two wordings are: of items, of decisions, of tests' names.

/** Equal for "Reads the CSV files" and "Read CSV file". Chinese and Japanese count by character. */
export function gistOf(text: string): string {
  const words =
    text
      .toLowerCase()
      .replace(/[.。]$/, "")
      .match(/[\u3040-\u9fff]|[^\s`*,\u3040-\u9fff]+/g) ?? [];
  return words
    .flatMap((word) => (/^(?:an?|the)$/.test(word) && words.length > 2 ? [] : word.replace(/(?<=...)s$/, "")))
    .join(" ");
}

const FILLER = /^(?:and|for|with|from|that|into|add|are|use|all|new)$/;

/** How much of one text's gist another has, from 0 to 1. Words are compared by their first letters. */
export function shareOf(text: string, other: string): number {
  const stemsOf = (words: string): string[] =>
    (gistOf(words).match(/[\u3040-\u9fff]|\d+|[^\s\d!-/:-@[-`{-~\u3000-\u9fff]{3,}/g) ?? [])
      .filter((word) => !FILLER.test(word))
      .map((word) => word.slice(0, 4));
  const [stems, others] = [stemsOf(text), new Set(stemsOf(other))];
  return stems.filter((stem) => others.has(stem)).length / Math.max(1, stems.length);
}

/** Each holds most of the other's words. */
export function isReworded(text: string, other: string): boolean {
  return text === other || Math.min(shareOf(text, other), shareOf(other, text)) >= 0.6;
}
