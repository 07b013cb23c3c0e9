// Hand-written because the scanner libraries cost more to load than a whole check may take, and miss labels in Chinese.
import { lineEnd, lineStart, type Span } from "./spans.ts";

export const REDACTED = "[REDACTED]";

export interface Secret extends Span {
  /** What it looks like, for messages. Never the value. */
  kind: string;
}

interface SecretPattern {
  kind: string;
  /** The secret is the group named `value`, or else the whole match. */
  pattern: RegExp;
  accepts?: (value: string, match: string) => boolean;
}

const VALUE = "(?:\\*\\*)?[ \\t]*(?:\\\\?[\"'`])?(?<value>[^\\s\"'`<>,;，；。()（）]{4,500})";
const PASSWORD_LABEL = "(?:passw(?:or)?d|passphrase|_pwd|db_pass|密码|密碼|口令|пароль)";
const KEY_LABEL = "(?:secret|token|(?:api|access|secret|private)[ _-]?key|密钥|密鑰|令牌)";
const ASSIGNS = "(?:\\*\\*|\\\\?[\"'`])?[ \\t]?(?:[:=：]|是|为| is )";

const PATTERNS: SecretPattern[] = [
  { kind: "an AWS access key", pattern: /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/dg },
  { kind: "a GitHub token", pattern: /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,})/dg, accepts: isNotFiller },
  { kind: "a Stripe key", pattern: /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/dg, accepts: isNotFiller },
  {
    kind: "an API key",
    pattern: /(?<![\w-])sk-[\w-]{20,}/dg,
    accepts: (value) => /\d|[A-Z]/.test(value) && isNotFiller(value),
  },
  {
    kind: "an API token",
    pattern: /\b(?:xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|npm_[A-Za-z\d]{36}|glpat-[\w-]{20,})/dg,
    accepts: isNotFiller,
  },
  { kind: "a signed web token", pattern: /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg },
  { kind: "a password in a URL", pattern: /:\/\/[^\s/:@]{0,100}:(?<value>[^\s/@]{3,200})@/dg, accepts: isLiteralValue },
  {
    kind: "a bearer token",
    pattern: /\b(?:Bearer|Authorization: Basic) (?<value>[\w.~+/=-]{16,})/dgi,
    accepts: looksRandom,
  },
  {
    kind: "a password",
    pattern: /\bcurl .{0,300}?(?:-u|--user) ["']?[^\s:"']{1,100}:(?<value>[^\s"'`]{4,200})/dg,
    accepts: isLiteralValue,
  },
  { kind: "a password", pattern: new RegExp(`sshpass +-p${VALUE}`, "dg"), accepts: isLiteralValue },
  {
    kind: "a password",
    pattern: new RegExp(`(?:${PASSWORD_LABEL}${ASSIGNS}|--password )${VALUE}`, "dgi"),
    accepts: looksLikePassword,
  },
  {
    kind: "a key or token",
    pattern: new RegExp(`(?:${KEY_LABEL}${ASSIGNS}|--(?:token|api-key|secret) )${VALUE}`, "dgi"),
    accepts: looksRandom,
  },
];

/** Something that every pattern holds. One pass for these is far quicker than one pass for each pattern. */
const HINT =
  /passw|passp|sshpass|_pwd|db_pass|secret|token|key|bearer|ization: |curl |:\/\/|gh[pousr]_|github_pat|npm_|k_live|k_test|whsec_|glpat-|akia|asia|aiza|sk-|xox|eyj|密|口令|令牌|пароль/gi;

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

function findInLine(line: string, offset: number): Secret[] {
  const found: Secret[] = [];
  for (const { kind, pattern, accepts } of PATTERNS) {
    for (let match = pattern.exec(line); match; match = pattern.exec(line)) {
      const [start, end] = match.indices?.groups?.value ?? [match.index, pattern.lastIndex];
      if (accepts?.(line.slice(start, end), match[0]) ?? true)
        found.push({ kind, start: offset + start, end: offset + end });
    }
  }
  return found;
}

function mergeOverlaps(secrets: Secret[]): Secret[] {
  const merged: Secret[] = [];
  for (const secret of secrets.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

function isNotFiller(value: string): boolean {
  return !/REDACTED|REPLACE|CHANGE[_-]?(?:ME|THIS)|PLACEHOLDER|YOUR[_-]|[_-]HERE$|x{6}$|\*{3}|\\\*\\\*|\.{3}|…/i.test(
    value,
  );
}

/** What test set-ups use for a password. As ordinary words, they also occur in commands. */
const STAND_IN = /^(?:pass(?:word)?|secret|postgres(?:ql)?|token|user|development|production)$/i;

const NOT_LITERAL = [
  // A variable, or a property in code.
  /^\\?[$%{[]|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\.?$|^[a-z_]+(?:\.[a-zA-Z_]+)+/,
  // A path or an address.
  /^\\?[~/]|^\.{1,2}\/|^\.env|:\/\/|^[\w.-]{1,40}(?:\/[\w.-]{1,40})+\.[a-z]{1,4}(?::\d+)*\.?$/,
  // A hash, a date, or the name of an encoding.
  /^sha\d+[:-]|^20\d\d-\d\d-\d\d(?:$|[T.])|^base(?:32|64)(?:url)?(?:-[a-z]+)?\.?$/,
  STAND_IN,
];

function isLiteralValue(value: string): boolean {
  return !NOT_LITERAL.some((pattern) => pattern.test(value)) && isNotFiller(value);
}

/** After a colon, a plain word is prose: "password: required". */
function looksLikePassword(value: string, match: string): boolean {
  if (!isLiteralValue(value) || value.length < 6 || /[^ -~]/.test(value)) return false;
  const isAssigned = /=|--password/.test(match.slice(0, -value.length)) && !/^(?:undefined|[A-Z]+)$/.test(value);
  const isTechnicalWord = /^(?:argon2\w*|pbkdf2|sha-?\d+|\d+[-+]\D.*)\.?$/i.test(value);
  return !isTechnicalWord && (isAssigned || /\d|[!@#%^&+].|[a-z][A-Z].*[a-z][A-Z]/.test(value));
}

function looksRandom(value: string): boolean {
  const isWords = /^[a-z]+\d{0,3}(?:[-_/.][a-z]+\d{0,3})+\.?$/i.test(value) && !/[a-z][A-Z].*[a-z][A-Z]/.test(value);
  return (
    isLiteralValue(value) &&
    value.length >= 12 &&
    /\d/.test(value) &&
    /[a-z]/i.test(value) &&
    !/[^ -~]/.test(value) &&
    !isWords
  );
}

/** The values of the variables that are named like secrets, longest first. */
export function secretValues(env: NodeJS.ProcessEnv): string[] {
  const values = Object.entries(env).flatMap(([name, value = ""]) =>
    /(?:SECRET|TOKEN|PASSWORD|PASSWD|_KEY|APIKEY|CREDENTIALS?)$/i.test(name) &&
    value.length >= 8 &&
    value[0] !== "/" &&
    !STAND_IN.test(value)
      ? [value]
      : [],
  );
  return values.sort((a, b) => b.length - a.length);
}

/** With `env`, the values of variables that are named like secrets go too, whatever they look like. */
export function redactSecrets(text: string, env: NodeJS.ProcessEnv = {}): string {
  const known = secretValues(env).reduce((rest, value) => rest.replaceAll(value, REDACTED), text);
  let result = "";
  let position = 0;
  for (const { start, end } of findSecrets(known)) {
    result += known.slice(position, start) + REDACTED;
    position = end;
  }
  return result + known.slice(position);
}
