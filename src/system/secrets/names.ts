// What the name of a variable or a setting says about its value.

/**
 * `certain`: the value is a secret whatever it looks like (`DB_PASSWORD`, `SECRET_KEY_BASE`).
 * `likely`: it is one unless it reads as words (`REDIS_AUTH=required`, `FIRST_PASS=tokenize`).
 */
export type Secrecy = "certain" | "likely";

const SECRET_WORD = /(?:secrets?|token|passw(?:or)?d|passphrase|apikey|credentials?)$/;
const SHORT_WORD = /^(?:pass|pwd?|psw|pswd|pat|auth|creds?|salt|pepper|cookie|psk|sk|passcode)$/;
/** Before a short word, these leave no doubt: `SMTP_PASS`, but not `RENDER_PASS`. */
const ACCOUNT =
  /^(?:db|database|smtp|imap|e?mail|gmail|s?ftp|ssh|redis|mysql|mongo(?:db)?|pg|postgres|ldap|proxy|admin|root|user|auth|keystore)$/;
const SECRET_KIND_OF_KEY = /^(?:secret|private|api|access|signing|encryption|master|license|app|account|auth|deploy)$/;
const OPEN_KIND_OF_KEY =
  /^(?:public|pub|publishable|primary|foreign|sort|partition|cache|idempotency|object|s3|issue|project|row|map|hot|storage|site)$/;
/** Says which copy of a secret this is, or how it is encoded. */
const VARIANT =
  /^(?:v?\d+|base|value|b64|base64|hex|raw|plain|prod(?:uction)?|dev|test|staging|live|old|new|previous|current|primary|secondary|ro|rw)$/;
/** Says something about a secret, and is not one. */
const DESCRIPTION =
  /^(?:ur[il]|endpoint|host|domain|port|file(?:name)?|path|dir|sock|id|name|arn|ref|type|kind|method|mode|provider|scheme|alg(?:orithm)?|hash|sha\d*|digest|fingerprint|header|field|prefix|suffix|pattern|regex|policy|length|len|size|count|rate|limit|ttl|timeout|expir\w+|at|date|time|version|enabled|required|issuer|audience|scopes?|region|user(?:name)?|email|env|var|cmd|command|branch|commit|model)$/;

export function secrecyOf(name: string): Secrecy | undefined {
  const words = (name.match(/[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*|\d+/g) ?? []).map((word) => word.toLowerCase());
  while (words.length > 1 && VARIANT.test(words.at(-1) ?? "")) words.pop();
  const [last = "", before = ""] = words.toReversed().map((word) => word.replace(/\d+$/, ""));
  if (SECRET_WORD.test(last) || /^(?:db|ssh|smtp)pass$/.test(last)) return "certain";
  if (/^keys?$/.test(last)) {
    if (SECRET_KIND_OF_KEY.test(before)) return "certain";
    return before === "" || OPEN_KIND_OF_KEY.test(before) ? undefined : "likely";
  }
  // Alone, PWD is the shell's folder and PASS a test's verdict.
  if (SHORT_WORD.test(last) && (before !== "" || name === "_auth"))
    return last.startsWith("p") && ACCOUNT.test(before) ? "certain" : "likely";
  const mentionsSecret = words.some((word) => SECRET_WORD.test(word) || word === "pat");
  return mentionsSecret && !DESCRIPTION.test(last) ? "likely" : undefined;
}
