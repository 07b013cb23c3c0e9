import { oneLine } from "../../system/text.ts";

const NAMES_TEST =
  /^(?:not ok \d|[✖✗×●] (?!failing tests)|(?:--- )?FAIL(?:ED)?\b|ERROR: \w+ \(|test \S+ \.\.\. FAILED)/;
const STATES_ERROR =
  /(?:^|[\s.[])(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?::|$)|\berror(?: TS\d+|\[E\d+\])?: *(?![\s|])|^E {3}|^(?:fatal|panic):|panicked at|: (?:command )?not found|^\S+_test\.go:\d+:/;
/** What a wrapper or a stack trace says of any failure. */
const NOISE =
  /^(?:npm (?:ERR!|error)|at |throw |raise |\^|\[cut: |[`~]{3}|Node\.js v|make.*\*\*\*|ELIFECYCLE|[>$] )|^\W*$/;

/** From a failed run's output: the first failing test and the first error, or else its last words. */
export function firstError(output: string): string | undefined {
  const all = output.split(/[\r\n]+/).map((line) => line.trim());
  const lines = all.filter((line) => !NOISE.test(line));
  const found = [NAMES_TEST, STATES_ERROR].flatMap((pattern) => lines.find((line) => pattern.test(line)) ?? []);
  const last = lines.at(-1) ?? all.find((line) => line.startsWith("npm "));
  return found.length > 0
    ? [...new Set(found)].map((line) => oneLine(line, 140)).join(": ")
    : last && oneLine(last, 140);
}
