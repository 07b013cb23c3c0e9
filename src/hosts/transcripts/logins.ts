// A login that someone types in chat has no variable's name or vendor's prefix to know it by.
import { findSecrets } from "../../system/secrets/redact.ts";
import { isLiteral } from "../../system/secrets/values.ts";

const LABEL = "pass(?:word|wort|phrase|code)?|passwd|pwd?|contraseña|mot de passe|密码|口令";
const ABOUT = "(?:log|sign)(?:ged|ed)?[ -]?[io]n|cred(?:ential)?s?|account|user(?:name)?|auth\\w*|账[号户]|登[录陆]";
const VALUE = "[\"'`]?([^\\s\"'`，。；、（）]{6,100})";
const FORMS = [
  // "the password for staging is …", "pw …"
  `(?<![a-z])(?:${LABEL})(?![a-z])(?:[ \\w]{0,40}? (?:is|was|to|ist|es|est)\\b)?[\\s:=：是为]*${VALUE}`,
  // "log in with admin / …", "creds: admin:…"
  `(?<=(?:${ABOUT})[^]{0,80})(?<![\\w/.@+-])[\\w.@+-]+(?: [/|] |/|:(?!//))${VALUE}`,
  // "sign in as admin with …"
  `(?<=(?:${ABOUT}).{0,40})\\b(?:as|with|is|are) [\\w.@+-]+,? (?:with|using|and) ${VALUE}`,
].map((form) => new RegExp(form, "gi"));
const HINT = new RegExp(`${LABEL}|${ABOUT}`, "i");
/** A file, a place in one, a call, an address, a version or a well-known scheme. */
const TECHNICAL =
  /\.[a-z]{1,5}(?::\d+)*$|[(/]|^[\d.:-]+$|^v\d|^(?:oauth|saml|argon|sha|pbkdf|base|utf|http|auth|ipv)-?\d+\w{0,2}$/i;

/** The secrets in a user's turn. Their agent goes on to use them where no label stands beside them. */
export function secretsTypedIn(turn: string): string[] {
  const labelled = findSecrets(turn).map(({ start, end }) => turn.slice(start, end));
  const logins = (HINT.test(turn) ? FORMS : [])
    .flatMap((form) => Array.from(turn.matchAll(form), ([, value = ""]) => value.replace(/[.,;:!?)]+$/, "")))
    .filter((value) => isLiteral(value) && !TECHNICAL.test(value));
  // An ordinary word would be taken out wherever it stands.
  return [...labelled, ...logins].filter(
    (value) => value.length >= 6 && /\d|\w[!@#$%^&*+]\w|(?:[a-z]-.*){3}/i.test(value),
  );
}
