import { unescape as decoded } from "node:querystring";
import { isNoWord, loginsInChat } from "./logins.ts";
import { secrecyOf } from "./names.ts";
import { SECRET_PATTERNS } from "./patterns.ts";
import { lineEnd, lineStart, mergeOverlaps, type Span } from "./spans.ts";
import {
  type Candidate,
  isLiteral,
  isPath,
  looksGenerated,
  looksRandom,
  type SecretPattern,
  STAND_IN,
} from "./values.ts";

export const REDACTED = "[REDACTED]";

export interface Secret extends Span {
  /** What it looks like, for messages. Never the value. */
  kind: string;
}

/** One pass for these is far quicker than one pass for each pattern. */
const HINT = new RegExp(SECRET_PATTERNS.map(({ hint }) => hint).join("|"), "gi");
const withHints = (patterns: SecretPattern[]) =>
  patterns.map((entry) => ({ ...entry, hint: new RegExp(entry.hint, "i") }));
const PATTERNS = withHints(SECRET_PATTERNS);
let chatPatterns: typeof PATTERNS | undefined;
/** How far from a value its context is read, so that a long line costs no more for each match. */
const CONTEXT = 200;

/** With its body, and also a body whose first line was cut off. */
const PRIVATE_KEY =
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,8}-----(?:(?:\s|\\n|<br>)*[A-Za-z\d+/=]{16,})+(?:(?:\s|\\n|<br>)*[A-Za-z\d+/=]{0,15}(?:\s|\\n|<br>)*-----END [A-Z ]{11,40}-----)?|^(?:\s*[A-Za-z\d+/=]+\r?\n)+\s*-----END [A-Z ]{0,20}PRIVATE KEY-----/g;

/** In order, and not overlapping. */
export function findSecrets(text: string): Secret[] {
  const found: Secret[] = [];
  if (text.includes("PRIVATE KEY")) {
    for (const { 0: key, index } of text.matchAll(PRIVATE_KEY)) {
      found.push({ kind: "a private key", start: index, end: index + key.length });
    }
  }
  // A long log repeats its lines, and most of them hold nothing.
  const cleanLines = new Set<string>();
  while (HINT.test(text)) {
    const start = lineStart(text, HINT.lastIndex - 1);
    HINT.lastIndex = lineEnd(text, HINT.lastIndex - 1);
    const line = text.slice(start, HINT.lastIndex);
    const inLine = cleanLines.has(line) ? [] : findInLine(line, start);
    if (inLine.length === 0) cleanLines.add(line);
    for (const secret of inLine) found.push(secret);
  }
  return mergeOverlaps(found);
}

/** The secrets in a user's turn. Their agent goes on to use them where no label stands beside them. */
export function secretsTypedIn(turn: string): string[] {
  chatPatterns ??= withHints(loginsInChat());
  const valueAt = ({ start, end }: Span): string => turn.slice(start, end);
  const values = [
    ...findSecrets(turn).map(valueAt).filter(isNoWord),
    ...findInLine(turn, 0, chatPatterns).map(valueAt),
  ];
  return values.filter((value) => value.length >= 6);
}

function findInLine(line: string, offset: number, patterns = PATTERNS): Secret[] {
  const found: Secret[] = [];
  for (const { kind, hint, pattern, accepts } of patterns) {
    if (!hint.test(line)) continue;
    for (let match = pattern.exec(line); match; match = pattern.exec(line)) {
      const [start, end] = match.indices?.groups?.value ?? [match.index, pattern.lastIndex];
      const candidate = {
        value: line.slice(start, end),
        before: line.slice(Math.max(0, start - CONTEXT), start),
        after: line.slice(end, end + CONTEXT),
      };
      if (accepts?.(candidate, match.groups?.name ?? "") ?? true)
        found.push({ kind, start: offset + start, end: offset + end + restOfValue(candidate) });
    }
  }
  return found;
}

/** A pattern stops at a space or a bracket, and a password may hold either. */
function restOfValue({ before, after }: Candidate): number {
  const quote = /[:=] ?\\?(["'])$/.exec(before)?.[1];
  const rest = quote ? new RegExp(`^[^${quote}\`]{0,80}?(?=\\\\?${quote})`) : /^(?:[()][\w!#$%^&*+-]+)*/;
  return rest.exec(after)?.[0].length ?? 0;
}

/** The secrets that these variables hold, longest first. */
export function secretValues(env: NodeJS.ProcessEnv): string[] {
  const values = Object.entries(env).flatMap(([name, value = ""]) => {
    // A program may print a URL's password without the URL. One that also names its user or database is only a name.
    const inUrl = /^[\w+]+:\/\/[^\s/:@]*:([^\s/@]+)@/.exec(value)?.[1] ?? "";
    const isName = value.split(inUrl).length > 2 && !looksGenerated(inUrl);
    const isOwn = holdsSecret("PASSWORD", inUrl) && isLiteral(inUrl) && !isName;
    return [...(holdsSecret(name, value) ? [value] : []), ...(isOwn ? new Set([inUrl, decoded(inUrl)]) : [])];
  });
  return values.sort((a, b) => b.length - a.length);
}

const SHORTEST_SECRET = 8;
/** Shorter, and yet neither a word nor a number. */
const SHORT_PASSWORD = /^(?=.*[a-z])(?=.*[\d!@#%^&*+])\S{5,7}$/i;

/** Such a value is taken out wherever it stands, so an ordinary word must not pass for one. */
function holdsSecret(name: string, value: string): boolean {
  if (value.length < SHORTEST_SECRET && !(SHORT_PASSWORD.test(value) && secrecyOf(name) === "certain")) return false;
  if (isPath(value) || STAND_IN.test(value)) return false;
  if (/(?:WEBHOOK(?:_URL)?|_DSN)$/i.test(name)) return value.split(/[/:@?=]/).some(looksGenerated);
  const secrecy = secrecyOf(name);
  if (secrecy !== "likely") return secrecy === "certain";
  return /_KEY$/i.test(name) || looksRandom(value, 8) || /[a-z][A-Z].*[a-z][A-Z]|\w[!#%^&*]/.test(value);
}

/** With `env`, the values of variables that are named like secrets go too, whatever they look like. */
export function redactSecrets(text: string, env: NodeJS.ProcessEnv = {}): string {
  return redactValues(text, secretValues(env));
}

/** A copy of plain data, with each string in it cleaned. */
export function redactData<Data>(data: Data, clean: (text: string) => string = redactSecrets): Data {
  return JSON.parse(JSON.stringify(data), (_key, value: unknown) => (typeof value === "string" ? clean(value) : value));
}

export function withoutValues(text: string, values: string[]): string {
  return values.reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
}

/** Takes out `values`, in their order, and whatever else looks like a secret. */
export function redactValues(text: string, values: string[]): string {
  const known = withoutValues(text, values);
  let result = "";
  let position = 0;
  for (const { start, end } of findSecrets(known)) {
    result += known.slice(position, start) + REDACTED;
    position = end;
  }
  return result + known.slice(position);
}
