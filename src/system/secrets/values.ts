// Tells a secret from what only stands where one would: a variable, a path, a word, a piece of code.

/** A value, and what stands before and after it on its line. */
export interface Candidate {
  value: string;
  before: string;
  after: string;
}

export interface SecretPattern {
  kind: string;
  /** Every match holds one of these, in any case. */
  hint: string;
  /** The secret is the group named `value`, or else the whole match. */
  pattern: RegExp;
  accepts?: (candidate: Candidate, name: string) => boolean;
}

export const VALUE = "(?:\\*\\*)?[ \\t]*(?:\\\\?[\"'`])?(?<value>[^\\s\"'`<>,;，；。()（）]{4,500})";

export function isNotFiller(value: string): boolean {
  return !/REDACTED|REPLACE|CHANGE[_-]?(?:ME|THIS)|PLACEHOLDER|YOUR[_-]|[_-]HERE$|x{6}$|\*{3}|\\\*\\\*|\.{3}|…/i.test(
    value,
  );
}

/** What test set-ups use for a password. As ordinary words, they also occur in commands. */
export const STAND_IN =
  /^(?:pass(?:word)?|secret|postgres(?:ql)?|token|user|development|production|root|guest|(?:minio)?admin|localstack|changeme|foobar|(?:test(?:ing)?|example|dummy|fake|demo)(?:[_-]?(?:test|pass(?:word)?|secret|1234?))?)$/i;

const NOT_LITERAL = [
  // A variable, or a property in code.
  /^\\?[$%{[]|^[A-Z][A-Z\d]*(?:_[A-Z\d]+)+\.?$|^[a-z_]+(?:\.[a-zA-Z_]+)+/,
  // A path or an address.
  /^\\?[~/]|^\.{1,2}\/|^\.env|:\/\/|^[\w.-]{1,40}(?:\/[\w.-]{1,40})+\.[a-z]{1,4}(?::\d+)*\.?$/,
  // A hash, a date, or the name of an encoding.
  /^sha\d+[:-]|^20\d\d-\d\d-\d\d(?:$|[T.])|^base(?:32|64)(?:url)?(?:-[a-z]+)?\.?$/,
  STAND_IN,
  // From the first example of the postgres image.
  /^mysecretpassword$/,
];

/** One base64 key in 64 starts with a slash, and is no path. */
function isBase64Key(value: string): boolean {
  return /^[A-Za-z\d+/]{32,}=*$/.test(value) && (value.match(/[a-z][A-Z]|[A-Za-z]\d/g)?.length ?? 0) >= 7;
}

/** `SIGNING_KEY=certs/dev.pem` says where a secret is. */
export function isPath(value: string): boolean {
  return /^(?:\.{1,2}|~)?\/|^(?:[\w.-]{1,40}\/)+[\w.-]{1,40}\.[a-z]\w{1,3}$/.test(value) && !isBase64Key(value);
}

export function isLiteral(value: string): boolean {
  return (isBase64Key(value) || !NOT_LITERAL.some((pattern) => pattern.test(value))) && isNotFiller(value);
}

/** An expression that gives the secret. A value in quotes is never one. */
export function isCode({ value, before, after }: Candidate): boolean {
  if (/["']$/.test(before)) return false;
  const rest = value + after;
  const isCallOrIndex =
    /^[&*@!]?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)#?[\w$]+)*!?(?:<[\w, ]*>)?(?:\((?:[^()]*\)(?![A-Za-z\d!@#$%^&])|[^()]*\(|$)|\\?\[[^\]]*\](?![A-Za-z\d]))/;
  const isMember = /^[&*]?[A-Za-z_]+(?:(?:\??\.|::|->)#?[A-Za-z_]+\d?)+[.!}\]]?$/;
  // A search names only the start of a call, or has a pattern where the value would be.
  const isSearch =
    /^[A-Za-z_][\w.:]*(?:\\{0,2}[([](?:["'`]|\.[*+]|\\{1,2}[)\]])|\\{1,2}[(.[]|\.[*+])|^(?:\.[*+]|\\[sSw])/.test(rest);
  if (isSearch || isCallOrIndex.test(rest) || isMember.test(value) || /^==?[A-Za-z_.]+$/.test(value)) return true;
  if (!/^[&*@]?[A-Za-z_]+[.}]?$/.test(value)) return false;
  const isArgument = /\w\([^()]*$|\{[^{}]*$/.test(before) && /^(?:[,)]| ?\})/.test(value.endsWith("}") ? "}" : after);
  const isStatement = /(?:\b(?:const|let|var|val|self|this)[ .]|@)\w+ ?= ?$/.test(before);
  const isNamedLikeLabel = /^(?!my|super)\w*(?:[a-z]P|_p)(?:assword|asswd|wd|ass)\.?$/.test(value);
  const isKeyword = /^(?:lambda|function|require|request|nullptr|string|String|Optional)$/.test(value);
  const isShellVariable = /[A-Z]=$/.test(before);
  const isSpacedName = / = $/.test(before) && /[a-z][A-Z_]/.test(value);
  return !isShellVariable && (isArgument || isStatement || isNamedLikeLabel || isKeyword || isSpacedName);
}

/** After a colon, a plain word is prose: "password: required". */
export function looksLikePassword({ value, before }: Candidate): boolean {
  if (!isLiteral(value) || value.length < 6 || /[^ -~]/.test(value)) return false;
  const isAssigned = /(?:=|--password )[\s*\\"'`]*$/.test(before) && !/^(?:undefined|[A-Z]+)$/.test(value);
  const isTechnicalWord = /^(?:argon2\w*|pbkdf2|sha-?\d+|\d+[-+]\D.*)\.?$/i.test(value);
  return !isTechnicalWord && (isAssigned || /\d|[!@#%^&+].|[a-z][A-Z].*[a-z][A-Z]/.test(value));
}

export function looksRandom(value: string, shortest = 12): boolean {
  const isWords = /^[a-z]+\d{0,3}(?:[-_/.][a-z]+\d{0,3})+\.?$/i.test(value) && !/[a-z][A-Z].*[a-z][A-Z]/.test(value);
  const isMixed = /\d/.test(value) && /[a-z]/i.test(value) && !/[^ -~]/.test(value);
  return isLiteral(value) && value.length >= shortest && isMixed && !isWords;
}

/** For a name that may hold anything. Letters and digits must alternate, as they do in no word, number or version. */
export function looksGenerated(value: string): boolean {
  const turns = value.match(/[a-z]\d|\d(?=[a-z])|[a-z\d][!@#%^&+](?=[a-z\d])/gi)?.length ?? 0;
  const isPhrase = value.split(/[-_./:,]/).some((part) => part !== value && /^[a-z]{5,}$/.test(part)) && turns < 8;
  return looksRandom(value, 10) && turns >= 2 && !isPhrase && !/^(?:v?\d+\.\d|\d+\/\d)/.test(value);
}
