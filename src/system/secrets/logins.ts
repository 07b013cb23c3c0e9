// A login that someone types has no variable's name or vendor's prefix to know it by.
import { type Candidate, isCode, isLiteral, looksLikePassword, type SecretPattern, VALUE } from "./values.ts";

const LABEL = "pass(?:word|wort|phrase|code|wd|(?= ?[:=]))|pwd?|contraseña|mot de passe|密码|口令";
const ABOUT = "(?:log|sign)(?:ged|ed)?[ -]?[io]n|cred(?:ential)?s?|account|user(?:name)?|auth|账[号户]|登[录陆]";
const FOLDER = "(?:src|lib|apps?|tests?|packages|api|pages|routes|components|docs|feat(?:ure)?|fix|origin)/";
const NAME = "[\\w.@+-]{1,80}";
const WORD =
  "[\"'`]?(?<value>[^\\s\"'`，。；、（）]{5,99}[^\\s\"'`，。；、（）.,;:!?)])[.,;:!?)]*(?![^\\s\"'`，。；、（）])";
const SCHEME = "oauth|saml|argon|sha|pbkdf|base|utf|http|auth|ipv";
/** A file, a place in one, a call, an address, a version or a well-known scheme. */
const TECHNICAL = new RegExp(
  `\\.[a-z]{1,5}(?::\\d+)*$|[(/]|^[\\d.:-]+[.:-]\\d+$|^v\\d+(?:$|[.-])|^(?:${SCHEME})\\d+\\w{0,2}$`,
  "i",
);
/** Whatever might be a name in code: "password reset2fa-flow". */
const MAY_BE_NAME = new RegExp(
  `=|\\.[a-z]|^[a-z\\d]+(?:[-_][a-z]+\\d?)+$|^(?:${SCHEME}|md|rfc|win|node|python|bcrypt|e2e|i18n)[\\w-]*$`,
  "i",
);

/** Letters alone may be a word, which must not be taken out wherever it stands. */
export function isNoWord(value: string): boolean {
  return /\d|\w[!@#$%^&*+]\w|(?:[a-z]-.*){3}/i.test(value);
}

const isAnyValue = ({ value }: Candidate): boolean => isLiteral(value) && !TECHNICAL.test(value);
const isLikely = (candidate: Candidate): boolean =>
  isAnyValue(candidate) && isNoWord(candidate.value) && !/^[a-z]+-\d+$/i.test(candidate.value);

function isSure(candidate: Candidate): boolean {
  const word = candidate.value.replace(/[.?]$/, "");
  const isName = TECHNICAL.test(word) || MAY_BE_NAME.test(word);
  const isMixed = /[a-z]/i.test(word) && /\d|[!@#%^&*]./.test(word);
  return word.length >= 7 && isMixed && !isName && looksLikePassword(candidate) && !isCode(candidate);
}

function login(hint: string, form: string, accepts: SecretPattern["accepts"]): SecretPattern {
  return { kind: "a password", hint, pattern: new RegExp(form, "dgim"), accepts };
}

/** For any text. A false alarm in a state file fails the gate, so the password must stand close to its label. */
export const LOGINS: SecretPattern[] = [
  // "user ada, password Tr0ub4dor", "the password for staging is Tr0ub4dor"
  login(
    "passw|passp",
    `\\b(?:password|passphrase)(?: (?:for|of|on) (?:\\S+ ){1,4}?is:?| to| was| -)? ${VALUE}`,
    isSure,
  ),
  // "Log in as ada@example.com / Tr0ub4dor", "credentials are ada:Tr0ub4dor", "sign in with ada and Tr0ub4dor"
  login(
    "log ?in|sign.?in|cred|account",
    `\\b(?:log ?in|sign[ -]?in|cred(?:ential)?s|account)\\b(?:(?: \\S+){0,4}? (?:as|with|is|are|using)\\b|(?: \\w+){0,3}:)? [\\w.+@"'\`-]{2,80}(?: ?/ ?|:| and |, (?:pw|pass) | (?:pw|pass) )${VALUE}`,
    isSure,
  ),
];

/** For what a user said to their agent, where a miss costs more than a false alarm. */
export function loginsInChat(): SecretPattern[] {
  return [
    // "pw …", "das Passwort ist …"
    login(
      LABEL,
      `(?<![a-z])(?:${LABEL})(?![a-z])(?:[ \\w]{0,40}? (?:is|was|to|ist|es|est)\\b)?[\\s:=：是为]*${WORD}`,
      isLikely,
    ),
    // "the account qa/…"
    login(ABOUT, `(?<![\\w/.@+-])(?!${FOLDER})${NAME}(?: [/|] |/|:(?!//))(?<=(?:${ABOUT})[^]{0,100})${WORD}`, isLikely),
    // "sign in as admin with …"
    login(ABOUT, `\\b(?:as|with|is|are) ${NAME},? (?:with|using|and) (?<=(?:${ABOUT}).{0,80})${WORD}`, isLikely),
    // After a name and a label, or a name and a stroke, even a word is the password.
    login(
      LABEL,
      `\\b(?:(?:user(?:name)?|login): |in as )${NAME}(?:[,;]|,? and| with)?\\s+(?:the )?password:? (?:is )?${WORD}(?:(?<=[.,;])|$)`,
      isAnyValue,
    ),
    login(`${ABOUT}|in as`, `\\b(?:login(?: is|:)|cred(?:ential)?s(?: are|:)|in as) ${NAME} / ${WORD}`, isAnyValue),
  ];
}
