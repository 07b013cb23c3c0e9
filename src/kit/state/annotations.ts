import { isTestCommand } from "../../proof/runners/test-command.ts";
import { escapeText } from "../markdown/escape.ts";
import { maskLiterals, readLeadingCode, readText } from "../markdown/inline.ts";
import { EVIDENCE_ID, HYPHEN } from "./ids.ts";
import type { Annotation } from "./model.ts";
import { recogniseLabel } from "./section-names.ts";

const EVIDENCE_LABELS = "evidence|证据|證據";
const VERIFY_LABELS = "verify(?: with| by)?|to verify|verification(?: steps?)?|验证步骤|验证方式|验证|驗證|проверка";
const LABEL = new RegExp(
  `(?<![a-z\\d])(?:\\*\\*|_)?(?:(${EVIDENCE_LABELS})|${VERIFY_LABELS})(?:\\*\\*|_)?[ \\u00a0\\u202f]?[:：](?:\\*\\*|_)?` +
    // A citation with no label: "(E-003)" or "see E-003".
    `|(?:(?<=[(（[])|\\bsee\\s)(?=(E)V?${HYPHEN}\\d)(?=${EVIDENCE_ID})`,
  "gi",
);
const ONLY_IDS = /^(?:EV?|[^\p{L}])*$/iu;
const CLOSERS: Record<string, RegExp> = { "(": /[)）]/, "（": /[)）]/, "[": /]/ };

/** The annotations in one paragraph of an item. `offset` is where `source` starts in its file. */
export function findAnnotations(source: string, offset: number): Annotation[] {
  const masked = maskLiterals(source);
  const labels = [...masked.matchAll(LABEL)].filter((label) => isLabel(masked, label));
  return labels.map((label, index): Annotation => {
    const start = startOf(masked, label.index);
    const valueStart = label.index + label[0].length;
    const next = labels[index + 1];
    const limit = next ? Math.max(valueStart, startOf(masked, next.index)) : masked.length;
    const close = findCloser(masked, masked[start] ?? "", valueStart, limit);
    const value = source.slice(valueStart, close ?? limit).trimEnd();
    return {
      kind: label[2] && !ONLY_IDS.test(value) ? "mention" : label[1] || label[2] ? "evidence" : "verify",
      start: offset + start,
      end: offset + (close === undefined ? valueStart + value.length : close + 1),
      source: value.trimStart(),
      isBracketed: close !== undefined,
    };
  });
}

/** "Add signature verification: HMAC" is a claim. A label is in capitals, or starts a clause. */
function isLabel(masked: string, label: RegExpExecArray): boolean {
  if (label[2] || /EVIDENCE|VERIFY|step|步骤/.test(label[0])) return true;
  const before = masked.slice(Math.max(0, label.index - 40), label.index);
  return /(?:^|[\r\n(（[—–,;.，；。|→]| -)[ \t]*$/.test(before) || (/^\W/.test(label[0]) && /\s$/.test(before));
}

function startOf(masked: string, labelStart: number): number {
  return masked[labelStart - 1] && "(（[".includes(masked[labelStart - 1] ?? "") ? labelStart - 1 : labelStart;
}

function findCloser(masked: string, opener: string, from: number, limit: number): number | undefined {
  const closer = CLOSERS[opener];
  let depth = 1;
  for (let index = from; closer && index < limit; index++) {
    const character = masked[index] ?? "";
    if (CLOSERS[character]?.source === closer.source) depth++;
    else if (closer.test(character) && --depth === 0) return index;
  }
  return undefined;
}

/** Beside the test commands, what is a program even outside backticks. */
const PROGRAM =
  /^(?:npm|npx|pnpm|yarn|bun|deno|node|tsc|python3?|uv|go (?:vet|build|run)|cargo|make(?! sure| certain| an?\b| the\b)|mvn|gradle|dotnet|bundle exec|curl|bash|sh|\.\/[\w./-]+)(?: |$)/;
const PLAIN_WORDS = /^[\w@%+=:./*-]+(?: [\w@%+=:./*-]+)*$/;
const PROSE = / (?:and|then|to|should|passes|must|with|the|is|are|in) |(?<!\/\.\.)\.$| passes$|^just \S+ [A-Za-z]/;

const AND_THEN = /^\s*(?:[,;+，、]|&&)?\s*(?:and )?(?:then )?(?:run )?/;

/** The command that a verification step consists of. "Check that `x` shows" names code but is not a command. */
export function commandIn(stepSource: string): string | undefined {
  const step = stepSource.replace(/^(?:(?:re-?)?run|execute|运行|执行)[:：]?\s*/i, "");
  const commands: string[] = [];
  let rest = step;
  for (let code = readLeadingCode(rest); code?.code; code = readLeadingCode(rest.replace(AND_THEN, ""))) {
    commands.push(code.code);
    rest = rest.replace(AND_THEN, "").slice(code.length);
  }
  // "`src/app.ts` has no TODO" is about a file, and does not run it.
  const namesFile = /^[\w-][\w./-]*\.[a-z]{1,4}(?::\d+)?$/.test(commands[0] ?? "") && !commands[0]?.endsWith(".sh");
  if (commands.length > 0) return namesFile && rest.trim() !== "" ? undefined : commands.join(" && ");
  const text = readText(step);
  return PLAIN_WORDS.test(text) && !PROSE.test(text) && (PROGRAM.test(text) || isTestCommand(text)) ? text : undefined;
}

/** Like `escapeText`, and also keeps the text from being read as a marker, an annotation or a section's label. */
export function escapeProse(text: string): string {
  // A backslash would not do for a marker: formatters put one before real markers too.
  const escaped = escapeText(text).replace(
    /^\\\[(?=[^\]]{0,4}\])|^[［【☐☑☒]/,
    (box) => `&#${box.charCodeAt(box.length - 1)};`,
  );
  const cuts = [...maskLiterals(escaped).matchAll(LABEL)].map((label) => {
    const end = label.index + label[0].length;
    return label[2] ? end + escaped.slice(end).search(HYPHEN) : label.index + label[0].search(/[:：]/);
  });
  if (recogniseLabel(escaped)) cuts.push(escaped.search(/[:：]/));
  return [...new Set(cuts)]
    .sort((a, b) => b - a)
    .reduce(
      (line, cut) =>
        line.slice(0, cut) +
        (line.charCodeAt(cut) > 127 ? `&#${line.charCodeAt(cut)};` : `\\${line[cut]}`) +
        line.slice(cut + 1),
      escaped,
    );
}
