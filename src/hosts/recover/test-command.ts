const RUNNERS = [
  /(npm|pnpm|yarn|bun|deno)( run)? (t|test\S*)/,
  /((npx|pnpm( exec)?|yarn|bunx) )?(\S*\/)?(vitest|jest|mocha|ava|playwright test)/,
  /node( --\S+)* --test/,
  /((uv|poetry|pipenv) run )?(\S*\/)?(pytest|tox|nox|python[\d.]* (-m (pytest|unittest)|manage\.py test))/,
  /(go|cargo|dotnet|swift|mix|flutter|dart|bazel|sbt|zig build) test/,
  /cargo nextest|ctest|(\S*\/)?phpunit|(bundle exec |bin\/)?(rspec|rake test|rails test)/,
  /(make|just|(\.\/)?(mvnw?|gradlew?))( -\S+)* (test\S*|check|verify)/,
  /((node|sh|bash|python[\d.]*) |\.\/)(\S*[/._-])?tests?([._-]\S*)?\.(sh|py|[cm]?[jt]s)/,
];
const TEST_RUN = new RegExp(`^(\\w+=\\S* )*(timeout \\S+ )?(${RUNNERS.map(({ source }) => source).join("|")})( |$)`);
/** A quoted string, an operator between commands, or any other character. */
const PIECE = /'[^']*'|"(?:[^"\\]|\\.)*"|&&|\|\||[;|\n]|./gs;
const MAX_LENGTH = 2000;

export interface TestCommand {
  command: string;
  /** False if the line's exit code may be another command's, as after `| tail`. */
  ownsExitCode: boolean;
}

/**
 * The test run in a command line, with the `cd` that leads to it. `verify` will run what this returns, so whatever else
 * the line did, such as `rm` or `git push`, is left out.
 */
export function testCommandIn(line: string): TestCommand | undefined {
  if (line.length > MAX_LENGTH || /\$\(|`|<[<(]|\[REDACTED/i.test(line)) return undefined;
  const parts = splitCommands(line);
  const index = parts.findLastIndex((part) => TEST_RUN.test(part));
  const run = parts[index]?.replace(/ +(\d?>>?|&>) *(&\d|\S+)/g, "");
  if (!run || /[&\n]|--watch\b|--version|--help/.test(run.replace(/'[^'\n]*'|"[^"\n]*"/g, ""))) return undefined;
  const moves = parts.slice(0, index).filter((part) => /^cd [^&<>]+$/.test(part));
  return { command: [...moves, run].join(" && "), ownsExitCode: parts.length === moves.length + 1 };
}

function splitCommands(line: string): string[] {
  const parts = [""];
  for (const [piece] of line.matchAll(PIECE)) {
    if (/^(&&|\|\||[;|\n])$/.test(piece)) parts.push("");
    else parts[parts.length - 1] += piece;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}
