// Which part of a command line runs tests, and whether the line's exit code is theirs.
import { commandsOf, type ShellCommand, withoutQuoted } from "../../system/shell-words.ts";

const RUNNERS = [
  /(npm|pnpm|yarn|bun|deno)( run)? (t|test\S*|check|verify)/,
  /((npx|pnpm( exec)?|yarn|bunx) )?(\S*\/)?(vitest|jest|mocha|ava|playwright test)/,
  /node( --\S+)* --test/,
  /((uv|poetry|pipenv) run )?(\S*\/)?(pytest|tox|nox|python[\d.]* (-m (pytest|unittest)|manage\.py test))/,
  /(go|cargo|dotnet|swift|mix|flutter|dart|bazel|sbt|zig build) test/,
  /cargo nextest|ctest|(\S*\/)?phpunit|(bundle exec |bin\/)?(rspec|rake test|rails test)/,
  /(make|just|(\.\/)?(mvnw?|gradlew?))( -\S+)* (test\S*|check|verify)/,
  /((node|sh|bash|python[\d.]*) |\.\/)(\S*[/._-])?(tests?|checks?)([._-]\S*)?\.(sh|py|[cm]?[jt]s)/,
];
const TEST_RUN = new RegExp(`^(\\w+=\\S* )*(timeout \\S+ )?(${RUNNERS.map(({ source }) => source).join("|")})( |$)`);
const MAX_LENGTH = 2000;

const FILTER = /^(tail|head|tee|cat|less|more|sort|uniq|wc|cut|tr|sed|awk|e?grep|rg|Select-Object|Out-\w+)\b/;

/** What such a line prints is a file's text, not a run's. */
const VIEWER = /^(cd \S+ && )?(cat|head|tail|e?grep|rg|sed|awk|git|gh|curl|ls|find|echo)\b/;

/** Of one command, with no operator in it. */
export function isTestCommand(command: string): boolean {
  return TEST_RUN.test(command);
}

const EXCLUSION =
  / --?(?:deselect|ignore(?:-glob)?|skip|exclude|invert|grep-invert|test-skip-pattern|testPathIgnorePatterns)(?![\w-])| -[km][ =]*(?:"[^"]*|'[^']*)\bnot /g;

/** How many of its options name tests that are not to run. */
export function exclusionsIn(line: string): number {
  return testCommandIn(line)?.match(EXCLUSION)?.length ?? 0;
}

export function mayRunTests(line: string): boolean {
  return !VIEWER.test(line) || testCommandIn(line) !== undefined;
}

/**
 * The test run in a command line, with the `cd` that leads to it. `verify` will run what this returns, so whatever else
 * the line did, such as `rm` or `git push`, is left out.
 */
export function testCommandIn(line: string): string | undefined {
  if (line.length > MAX_LENGTH || /\$\(|`|<[<(]|\[REDACTED/i.test(line)) return undefined;
  const parts = commandsOf(line).map(({ text }) => text);
  const index = parts.findLastIndex(isTestCommand);
  const run = parts[index]?.replace(/ +(\d?>>?|&>) *(&\d|\S+)/g, "");
  if (
    !run ||
    /(?<![&>|])&(?![&>])/.test(withoutQuoted(line)) ||
    /\n|--watch\b|--version|--help/.test(withoutQuoted(run))
  )
    return undefined;
  const moves = parts.slice(0, index).filter((part) => /^cd [^&<>]+$/.test(part));
  return [...moves, run].join(" && ");
}

/** Whether the line's exit code may be another command's than that of its test, or of the program before a filter. */
export function isExitCodeHidden(line: string, wasZero: boolean): boolean {
  if (line.length > MAX_LENGTH || !/[|;\n]|&&/.test(line)) return false;
  const parts = commandsOf(line);
  const passesOn = ({ joint }: ShellCommand): boolean => joint === "|" && /\bpipefail\b/.test(line);
  const test = line.includes("<<") ? -1 : parts.findLastIndex(({ text }) => TEST_RUN.test(text));
  const last = parts.at(-1);
  const filter = last?.joint === "|" && !passesOn(last) ? FILTER.exec(last.text)?.[0] : undefined;
  // A failure is real, unless it only means that grep found nothing in a test's output.
  if (!wasZero) return test !== -1 && /grep|rg/.test(filter ?? "");
  return test === -1
    ? filter !== undefined
    : !parts.slice(test + 1).every((part) => passesOn(part) || part.joint === "&&");
}
