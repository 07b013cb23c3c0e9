// A login that someone types in chat has no variable's name or vendor's prefix to know it by.
import { findSecrets } from "../../system/secrets/redact.ts";
import { isLiteral } from "../../system/secrets/values.ts";

const LABEL = "pass(?:word|wort|phrase|code|wd|(?= ?[:=]))|pwd?|contraseña|mot de passe|密码|口令";
const ABOUT = "(?:log|sign)(?:ged|ed)?[ -]?[io]n|cred(?:ential)?s?|account|user(?:name)?|auth|账[号户]|登[录陆]";
const FOLDER = "(?:src|lib|apps?|tests?|packages|api|pages|routes|components|docs|feat(?:ure)?|fix|origin)/";
const NAME = "[\\w.@+-]{1,80}";
const VALUE = "[\"'`]?([^\\s\"'`，。；、（）]{6,100})";
const HINT = new RegExp(`${LABEL}|${ABOUT}`, "i");
/** After these, a value counts if it does not read as a word. */
const LIKELY = [
  // "the password for staging is …", "pw …"
  `(?<![a-z])(?:${LABEL})(?![a-z])(?:[ \\w]{0,40}? (?:is|was|to|ist|es|est)\\b)?[\\s:=：是为]*${VALUE}`,
  // "log in with admin / …", "creds: admin:…"
  `(?<![\\w/.@+-])(?!${FOLDER})${NAME}(?: [/|] |/|:(?!//))(?<=(?:${ABOUT})[^]{0,100})${VALUE}`,
  // "sign in as admin with …"
  `\\b(?:as|with|is|are) ${NAME},? (?:with|using|and) (?<=(?:${ABOUT}).{0,80})${VALUE}`,
];
/** After these, any does. */
const CERTAIN = [
  `\\b(?:(?:user(?:name)?|login): |in as )${NAME}(?:[,;]|,? and| with)?\\s+(?:the )?password:? (?:is )?${VALUE}(?=[.,;]|$)`,
  `\\b(?:login(?: is|:)|cred(?:ential)?s(?: are|:)|in as) ${NAME} / ${VALUE}`,
];
/** A file, a place in one, a call, an address, a version, a ticket or a well-known scheme. */
const TECHNICAL =
  /\.[a-z]{1,5}(?::\d+)*$|[(/]|^[\d.:-]+[.:-]\d+$|^v\d|^[a-z]+-\d+$|^(?:oauth|saml|argon|sha|pbkdf|base|utf|http|auth|ipv)\d+\w{0,2}$/i;
const NO_WORD = /\d|\w[!@#$%^&*+]\w|(?:[a-z]-.*){3}/i;

/** The secrets in a user's turn. Their agent goes on to use them where no label stands beside them. */
export function secretsTypedIn(turn: string): string[] {
  const valuesAfter = (forms: string[]): string[] =>
    (HINT.test(turn) ? forms : [])
      .flatMap((form) => [...turn.matchAll(new RegExp(form, "gim"))])
      .map(([, value = ""]) => value.replace(/[.,;:!?)]+$/, ""))
      .filter((value) => isLiteral(value) && !TECHNICAL.test(value));
  const labelled = findSecrets(turn).map(({ start, end }) => turn.slice(start, end));
  const secrets = [
    ...[...labelled, ...valuesAfter(LIKELY)].filter((value) => NO_WORD.test(value)),
    ...valuesAfter(CERTAIN),
  ];
  // Each is taken out wherever it stands.
  return secrets.filter((value) => value.length >= 6);
}
