// Our own list, since secretlint's recommended rules take as long to load and run as Node takes to start, and look
// at neither names nor labels, which is how most secrets reach a log.
import { LOGINS } from "./logins.ts";
import { secrecyOf } from "./names.ts";
import {
  type Candidate,
  isCode,
  isLiteral,
  isNotFiller,
  looksGenerated,
  looksLikePassword,
  looksRandom,
  type SecretPattern,
  VALUE,
} from "./values.ts";

const PASSWORD_LABEL = "(?:passw(?:or)?d|passphrase|_pwd|db_pass|密码|密碼|口令|пароль)";
const KEY_LABEL = "(?:secret|token|(?:api|access|secret|private)[ _-]?key|密钥|密鑰|令牌)";
const ASSIGNS = "(?:\\*\\*|\\\\?[\"'`])?[ \\t]?(?:[:=：]|是|为| is )";

/** Prefixes that vendors give their tokens so that scanners can find them. */
const VENDOR_PREFIX =
  "hf_|gsk_|shp(?:at|ca|pa|ss)_|lin_api_|ntn_|hv[sb]\\.|do[opr]_v1_|gl(?:sa|c)_|gl(?:dt|rt|ptt)-|dckr_pat_|figd_|xapp-|xai-|pplx-|" +
  "pypi-AgE|sbp_|sb_secret_|ya29\\.|GOCSPX-|AGE-SECRET-KEY-|ATATT|sntry[su]_|rubygems_|PMAK-|SG\\.";

const isReal = ({ value }: Candidate): boolean => isNotFiller(value);
/** A password that repeats the user's name, as in `app:app`, hides nothing. A token may be given as both. */
const isGiven = ({ value, before }: Candidate): boolean =>
  isLiteral(value) && (/([^\s/"']*):$/.exec(before)?.[1] !== value || looksGenerated(value));

export const SECRET_PATTERNS: SecretPattern[] = [
  { kind: "an AWS access key", hint: "akia|asia", pattern: /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/dg },
  {
    kind: "a GitHub token",
    hint: "gh[pousr]_|github_pat",
    pattern: /\b(?:gh[pousr]_[A-Za-z\d]{30,}|github_pat_\w{30,})/dg,
    accepts: isReal,
  },
  {
    kind: "a Stripe key",
    hint: "k_live|k_test|whsec_",
    pattern: /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/dg,
    accepts: isReal,
  },
  {
    kind: "an API key",
    hint: "sk-",
    pattern: /(?<![\w-])sk-[\w-]{20,}/dg,
    accepts: ({ value }) => /\d|[A-Z]/.test(value) && isNotFiller(value),
  },
  {
    kind: "an API token",
    hint: "xox|aiza|npm_|glpat-",
    pattern: /\b(?:xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|npm_[A-Za-z\d]{36}|glpat-[\w-]{20,})/dg,
    accepts: isReal,
  },
  {
    kind: "an API token",
    hint: VENDOR_PREFIX,
    pattern: new RegExp(`(?<![\\w./-])(?:${VENDOR_PREFIX})[\\w-]{20,}(?:\\.[\\w-]{20,})*=*`, "dg"),
    accepts: ({ value }) => /[A-Za-z\d]{20}/.test(value) && /\d|(?:[a-z][A-Z].*){5}/.test(value) && isNotFiller(value),
  },
  {
    kind: "a webhook's token",
    hint: "hooks[./]",
    pattern:
      /(?:hooks\.slack\.com\/services\/\w+\/\w+|discord(?:app)?\.com\/api\/webhooks\/\d+)\/(?<value>[\w-]{20,})/dg,
    accepts: isReal,
  },
  { kind: "a signed web token", hint: "eyj", pattern: /(?<![\w-])eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}/dg },
  {
    kind: "a password in a URL",
    hint: "://",
    pattern: /:\/\/[^\s/:@]{0,100}:(?<value>[^\s/@]{3,200})@/dg,
    accepts: isGiven,
  },
  {
    kind: "a token in a URL",
    hint: "://",
    // Git hosts take one in the user's place.
    pattern: /https?:\/\/(?<value>[\w-]{20,200})(?::[^\s/@]{0,200})?@/dg,
    accepts: ({ value }) => looksGenerated(value),
  },
  {
    kind: "a bearer token",
    hint: "bearer|ization: ",
    pattern: /\b(?:Bearer|Authorization: (?:Basic|token)) (?<value>[\w.~+/=-]{16,})/dgi,
    accepts: ({ value }) => looksRandom(value),
  },
  {
    kind: "a password",
    hint: "curl ",
    pattern: /\bcurl .{0,300}?(?:-u|--user) ["']?[^\s:"']{1,100}:(?<value>[^\s"'`]{4,200})/dg,
    accepts: isGiven,
  },
  { kind: "a password", hint: "sshpass", pattern: new RegExp(`sshpass +-p${VALUE}`, "dg"), accepts: isGiven },
  {
    kind: "a password",
    hint: "mysql|redis-cli",
    pattern:
      /\b(?:mysql(?:dump|admin)? (?:[^\s|;&`]+ ){0,12}?-p|redis-cli (?:[^\s|;&`]+ ){0,12}?-a )["']?(?<value>[^\s"'`]{6,200})/dg,
    accepts: (candidate) => looksLikePassword(candidate) && !/^[\d:]+$/.test(candidate.value),
  },
  {
    kind: "a password",
    hint: "passw|passp|_pwd|db_pass|密|口令|пароль",
    pattern: new RegExp(`(?:${PASSWORD_LABEL}${ASSIGNS}|--password )${VALUE}`, "dgi"),
    accepts: (candidate) => looksLikePassword(candidate) && !isCode(candidate),
  },
  ...LOGINS,
  {
    kind: "a key or token",
    hint: "secret|token|key|密|令牌",
    pattern: new RegExp(`(?:${KEY_LABEL}${ASSIGNS}|--(?:token|api-key|secret) )${VALUE}`, "dgi"),
    accepts: (candidate) => looksRandom(candidate.value) && !isCode(candidate),
  },
  {
    kind: "a secret",
    hint: "secret|token|key|cred|(?:pass|ps?wd?|pat|auth|salt|pepper|cookie|sk|passcode)(?:[_\\d=\"']|\\\\|: | =)",
    // The value is only looked at, since another assignment may start inside it.
    pattern: new RegExp(
      `(?<![\\w.\\\\-])-{0,2}(?<name>[A-Za-z_][\\w.\\\\-]{2,80}?)\\\\?["']? ?(?::(?!:)|=)(?=${VALUE})`,
      "dg",
    ),
    accepts: isNamedSecret,
  },
];

/** Stricter than the labels above, since `key`, `pass` and `auth` name much else. */
function isNamedSecret(candidate: Candidate, name: string): boolean {
  const secrecy = secrecyOf(name);
  // A colon with no space after it joins a file to its line, or an image to its tag.
  if (!secrecy || /\w:$/.test(candidate.before) || isCode(candidate)) return false;
  const isVariable = !/[a-z]/.test(name);
  if (secrecy === "likely") {
    // In code and output, a `userKey` or a `page_token_next` is more often an id.
    return (isVariable || /pass|pwd|secret|auth/i.test(name)) && looksGenerated(candidate.value);
  }
  const isPassword = /pass|ps?wd?(?![a-z])/i.test(name);
  return isPassword
    ? looksLikePassword(candidate) && !/^(?:required|optional|enabled|disabled|[\d/]+[%.]?)$/.test(candidate.value)
    : looksGenerated(candidate.value);
}
