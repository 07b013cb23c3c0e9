import { oneLine } from "../../system/text.ts";

const NAMES_TEST =
  /^(?:not ok \d(?!.*# (?:TODO|SKIP))|[✖✗×●] (?!failing tests)|(?:--- )?FAIL(?:ED)?\b|ERROR: \w+ \(|test \S+ \.\.\. FAILED)/;
const STATES_ERROR =
  /(?:^|[\s.[])(?:[A-Z]\w*)?(?:Error|Exception)(?: \[\w+\])?(?::|$)|\berror(?: TS\d+|\[E\d+\])?: *(?![\s|])|^E {3}|^(?:fatal|panic):|panicked at|: (?:command )?not found|^\S+_test\.go:\d+:/;
/** What a wrapper or a stack trace says of any failure. */
const NOISE =
  /^(?:npm (?:ERR!|error)|at |throw |raise |\^|\[cut: |[`~]{3}|Node\.js v|make.*\*\*\*|ELIFECYCLE|[>$] )|^\W*$/;

export function namesFailingTest(line: string): boolean {
  return NAMES_TEST.test(line.trim());
}

/** The first line that names a failing test, and the first that states an error. */
export function firstErrorLines(lines: string[]): string[] {
  const plain = lines.map((line) => line.trim()).filter((line) => !NOISE.test(line));
  return [...new Set([NAMES_TEST, STATES_ERROR].flatMap((pattern) => plain.find((line) => pattern.test(line)) ?? []))];
}

/** What a failed run's output says went wrong first, or else its last words. */
export function firstError(output: string): string | undefined {
  const lines = output.split(/[\r\n]+/).map((line) => line.trim());
  const found = firstErrorLines(lines);
  const last = lines.findLast((line) => !NOISE.test(line)) ?? lines.find((line) => line.startsWith("npm "));
  return (found.length > 0 ? found : [last ?? ""]).map((line) => oneLine(line, 140)).join(": ") || undefined;
}
