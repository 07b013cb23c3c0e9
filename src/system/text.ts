// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove
const TERMINAL_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[()][0-9A-B])/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters to remove
const CONTROL_CHARACTER = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Removes colour codes and whatever else could steer a terminal. Tabs and newlines stay. */
export function printable(text: string): string {
  return text.replace(TERMINAL_SEQUENCE, "").replace(CONTROL_CHARACTER, "");
}

/** One printable line of at most `maxLength` characters, ending in "…" if it was cut. */
export function oneLine(text: string, maxLength = Number.POSITIVE_INFINITY): string {
  const line = printable(text.replace(/\s+/g, " ")).trim();
  if (line.length <= maxLength) return line;
  return `${line.slice(0, maxLength - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** At most `maxBytes` of UTF-8, cut between characters, ending in "…" if it was cut. */
export function clipBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const kept = Buffer.from(text).toString("utf8", 0, Math.max(0, maxBytes - 3));
  return `${kept.replace(/\ufffd+$/, "")}…`;
}

export function plural(count: number, noun: string, pluralNoun = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : pluralNoun}`;
}

/** "a, b, c and 4 more". `total` is for a list that holds only the first of its kind. */
export function listSome(names: readonly string[], most = 3, total = names.length): string {
  const shown = names.slice(0, most);
  return shown.join(", ") + (shown.length > 0 && total > shown.length ? ` and ${total - shown.length} more` : "");
}

/** The first few, and then "and 3 more" as an entry of its own, which `hint` ends. */
export function firstFew(texts: readonly string[], most: number, hint = ""): string[] {
  return [...texts.slice(0, most), ...(texts.length > most ? [`and ${texts.length - most} more${hint}`] : [])];
}

/** One word for a POSIX shell, quoted only if it has to be. */
export function shellQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** A POSIX command line that runs exactly these words. */
export function shellJoin(words: readonly string[]): string {
  // Unquoted, a first word such as `a=b` would be an assignment.
  return words
    .map((word, index) => (index === 0 && /^\w+=[\w@%+=:,./-]*$/.test(word) ? `'${word}'` : shellQuote(word)))
    .join(" ");
}

/** The candidate that `typed` is most likely a misspelling of. */
export function closestWord(typed: string, candidates: readonly string[]): string | undefined {
  const scored = candidates.map((word) => ({
    word,
    distance: typed.length > 2 && word.startsWith(typed) ? 1 : editDistance(typed.slice(0, 40), word),
  }));
  const best = scored.sort((a, b) => a.distance - b.distance)[0];
  return best && best.distance <= Math.max(2, typed.length / 4) && best.distance < typed.length ? best.word : undefined;
}

function editDistance(from: string, to: string): number {
  let row = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (const [fromIndex, letter] of [...from].entries()) {
    const next = [fromIndex + 1];
    for (let index = 0; index < to.length; index++) {
      const replace = (row[index] ?? 0) + (letter === to[index] ? 0 : 1);
      next.push(Math.min(replace, (row[index + 1] ?? 0) + 1, (next[index] ?? 0) + 1));
    }
    row = next;
  }
  return row[to.length] ?? 0;
}

/** A command as it is shown before it runs. Control characters are spelled out, so that no part of it can hide. */
export function showCommand(command: string): string {
  return `$ ${printable(command) === command ? command : printable(JSON.stringify(command))}`;
}

/** Like `clipBytes`, and says how much there was. */
export function bounded(text: string, mostBytes: number): string {
  const size = Buffer.byteLength(text);
  return size <= mostBytes ? text : `${clipBytes(text, mostBytes - 50)}\n[cut here, of ${size} bytes]`;
}
