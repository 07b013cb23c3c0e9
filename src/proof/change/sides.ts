// Tells a project's tests, with their expected output and settings, from its source, as far as a name can.
import { posix } from "node:path";
import { isExpectedOutput, isInTestFolder } from "../tree/file-kinds.ts";
import { isManifest } from "./manifest.ts";

/** `cases` hold tests, `support` is the code that they share, and `expected` their data. */
export type FileRole = "source" | "cases" | "support" | "expected" | "settings";

const CASES = /\.(?:test|spec|test-d|cy)\.\w+$|_(?:test\.go|spec\.rb)$|\.bats$/;
/** Source has such names too. */
const MAYBE_CASES =
  /[_-](?:test|spec)\.\w+$|(?:^|\/)(?:tests?\.\w+|test[_-][^/]+)$|[a-z](?:Tests?|IT)\.(?:java|kt|cs|php|swift)$/;
const RUNNER_SETTINGS =
  /(?:^|\/)(?:(?:vitest|jest|playwright|ava|karma)[.-](?:config|conf|workspace|setup)\.[\w.]+|setupTests\.\w+|\.mocharc\.\w+|conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|phpunit\.xml(?:\.dist)?|\.rspec|bunfig\.toml)$/;
const CHECKER_SETTINGS =
  /(?:^|\/)(?:[tj]sconfig[\w.-]*\.json|eslint\.config\.\w+|\.eslint(?:rc[\w.]*|ignore)|biome\.jsonc?|\.(?:nyc|c8)rc[\w.]*|\.coveragerc|\.?codecov\.ya?ml|\.?mypy\.ini|pyrightconfig\.json|\.?(?:ruff|clippy)\.toml|\.flake8|\.?pylintrc|\.golangci\.\w+|\.rubocop\.yml)$/;
/** Other tools read these too, so they are a check's only where the change is about one. */
const SHARED_SETTINGS = /(?:^|\/)(?:vite\.config\.\w+|setup\.cfg|Makefile|justfile)$/;
const ABOUT_CHECKS = /test|exclude|include|addopts|check|cover|threshold|fail_under|strict|lint/i;
const DATA = /\.(?:jsonl?|[ct]sv|txt|ya?ml|xml|out)$/;
const CODE = /\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|swift|sh|exs|c|cc|cpp|h)$/;

/** A file of test cases, as opposed to their helpers and settings. */
export function holdsTests(path: string): boolean {
  if (isRunnerSetting(path) || (isExpectedOutput(path) && !CASES.test(path)) || /\.snap$/.test(path)) return false;
  return (
    CASES.test(path) ||
    (CODE.test(path) && MAYBE_CASES.test(path)) ||
    /(?:^|\/)(?:tests?|__tests__)\/[^/]+\.(?:[cm]?[jt]sx?|rs)$/.test(path)
  );
}

export function isRunnerSetting(path: string): boolean {
  return RUNNER_SETTINGS.test(path) || SHARED_SETTINGS.test(path) || isManifest(path);
}

/** Whether only the file's content can tell if it holds tests. */
export function isNameInDoubt(path: string): boolean {
  return MAYBE_CASES.test(path) && !CASES.test(path) && !isInTestFolder(path) && !isExpectedOutput(path);
}

/** Whether only the files that mention it can tell if it is the tests' expected output. */
export function mayBeDataOfTests(path: string): boolean {
  return DATA.test(path) && !isManifest(path) && !/(?:^|\/)(?:src|lib|app)\//.test(path);
}

/** `named` are the paths that the command and its scripts mention. `changedLines` matter for shared settings only. */
export function roleOf(path: string, named: ReadonlySet<string>, changedLines = (): string => ""): FileRole {
  if (SHARED_SETTINGS.test(path)) return ABOUT_CHECKS.test(changedLines()) ? "settings" : "source";
  if (RUNNER_SETTINGS.test(path) || CHECKER_SETTINGS.test(path)) return "settings";
  // `node cli.js` and `grep x README.md` name their subject, and `node check.js` its test.
  if (holdsTests(path) || (named.has(path) && /check|test|spec|verify|smoke/i.test(posix.basename(path))))
    return "cases";
  if (isExpectedOutput(path)) return "expected";
  return isInTestFolder(path) ? (CODE.test(path) ? "support" : "expected") : "source";
}

/** By its name alone, whatever a command mentions. */
export function isTestSide(path: string): boolean {
  return roleOf(path, new Set()) !== "source";
}

/** "cart" for src/cart.js and for src/cart/index.js: what a file that uses it must mention. */
export function stemOf(path: string): string {
  const stem = posix.basename(path).replace(/(?<!^)\..*/, "");
  return /^(?:index|mod|__init__)$/.test(stem) && path.includes("/") ? posix.basename(posix.dirname(path)) : stem;
}
