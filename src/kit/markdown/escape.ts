// Writes users' text so that `readText` gives it back and no markdown reader sees structure in it.

/** Characters that a line cannot hold as they are, or that would steer a terminal. */
const UNSAFE = "\\x00-\\x1f\\x7f-\\x9f\\u2028-\\u202e\\u2066-\\u2069\\ufeff\\ufffc";
const HAS_UNSAFE = new RegExp(`[${UNSAFE}]`);
const PLAIN_CODE_SPAN = new RegExp(`((?<![\`\\\\])\`(?!\\s)[^\`${UNSAFE}]+(?<!\\s)\`(?!\`))`);
const NEEDS_ENTITY = new RegExp(`[${UNSAFE}]`, "g");
const NEEDS_BACKSLASH = /[`*[]|\\(?![a-zA-Z\d])|(?<![a-zA-Z\d])_|_(?![a-zA-Z\d])|<(?=[a-zA-Z/!?])|&(?=#?\w+;)|~(?=~)/g;

/** One line of markdown. Simple code spans stay code spans, since that is what their writer meant. */
export function escapeText(text: string): string {
  const parts = text.split(PLAIN_CODE_SPAN);
  const escaped = parts.map((part, index) => (index % 2 === 1 ? part : escapePlain(part))).join("");
  return protectEnds(escaped)
    .replace(/^[#>+=|~-]/, "\\$&")
    .replace(/^(\d+)([.)])(?=\s|$)/, "$1\\$2");
}

function escapePlain(text: string): string {
  return text
    .replace(NEEDS_BACKSLASH, "\\$&")
    .replace(NEEDS_ENTITY, (character) => (character === "\n" ? "<br>" : entity(character)));
}

/** Markdown drops spaces at either end of a line, and a line that is only `<br>` would start an HTML block. */
function protectEnds(line: string): string {
  return line.replace(/^\s|\s$/g, entity).replace(/^<br>/, entity("\n"));
}

function entity(character: string): string {
  return `&#${character.charCodeAt(0)};`;
}

/** A code span, or a `<code>` element for what a span cannot hold, such as a line break. */
export function escapeCode(code: string): string {
  if (HAS_UNSAFE.test(code) || code !== code.trim()) {
    return `<code>${protectEnds(escapePlain(code)).replace(/\\\\$/, entity("\\"))}</code>`;
  }
  const ticks = "`".repeat(longestBacktickRun(code) + 1);
  const padding = code.includes("`") ? " " : "";
  return `${ticks}${padding}${code}${padding}${ticks}`;
}

/** A fenced block inside a list item, which nothing in `text` can close. */
export function indentedFence(text: string): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  const lines = [`${fence}text`, ...text.split(/[\n\u2028\u2029]/), fence];
  return lines.map((line) => `  ${line}`.trimEnd()).join("\n");
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}
