// Tells a project's tests, with their snapshots and settings, from its source.
import { posix } from "node:path";
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { wordsOf } from "../../../system/shell-words.ts";

export type Side = "source" | "tests";

const TEST_FILE =
  /[._-](?:test|spec|test-d|cy)\.\w+$|(?:^|\/)(?:tests?\.\w+|test[_-][^/]+)$|[a-z]Tests?\.(?:java|kt|cs|php|swift)$|\.bats$/;
const TEST_SUPPORT =
  /(?:^|\/)(?:tests?|specs?|e2e|cypress|testdata|fixtures|__(?:tests|mocks|snapshots|fixtures)__|[\w.]+\.Tests)\/|\.(?:snap|snapshot|ambr)$/;
const RUNNER_SETTINGS =
  /(?:^|\/)(?:(?:vitest|jest|playwright|ava|karma)[.-](?:config|conf|workspace|setup)\.[\w.]+|setupTests\.\w+|\.mocharc\.\w+|conftest\.py|\.?pytest\.(?:ini|toml)|tox\.ini|phpunit\.xml(?:\.dist)?|\.rspec|bunfig\.toml)$/;
/** Other tools read these too, so they are the runner's only where the change is about it. */
const SHARED_SETTINGS = /(?:^|\/)(?:vite\.config\.\w+|setup\.cfg|Makefile|justfile)$/;
const ABOUT_TESTS = /test|exclude|include|addopts|check/i;

/** A file of test cases, as opposed to their helpers and settings. */
export function holdsTests(path: string): boolean {
  return (
    TEST_FILE.test(path) ||
    (/(?:^|\/)(?:tests?|__tests__)\/[^/]+\.(?:[cm]?[jt]sx?|rs)$/.test(path) && !isRunnerSetting(path))
  );
}

export function isRunnerSetting(path: string): boolean {
  return RUNNER_SETTINGS.test(path) || SHARED_SETTINGS.test(path) || isManifest(path);
}

export function isSharedSetting(path: string): boolean {
  return SHARED_SETTINGS.test(path);
}

/** `named` are the paths that the command and its scripts mention. `changedLines` matter for shared settings only. */
export function sideOf(path: string, named: ReadonlySet<string>, changedLines = ""): Side {
  if (SHARED_SETTINGS.test(path)) return ABOUT_TESTS.test(changedLines) ? "tests" : "source";
  // `node cli.js` and `grep x README.md` name their subject, and `node check.js` its test.
  const isOwnCheck = named.has(path) && /check|test|spec|verify|smoke/i.test(posix.basename(path));
  return isOwnCheck || [TEST_FILE, TEST_SUPPORT, RUNNER_SETTINGS].some((kind) => kind.test(path)) ? "tests" : "source";
}

type Table = Record<string, unknown>;

/** A manifest has keys of both sides. */
export function isManifest(path: string): boolean {
  return /(?:^|\/)(?:package\.json|pyproject\.toml)$/.test(path);
}

const RUNNER_KEYS = ["jest", "mocha", "ava", "vitest", "tap", "c8", "nyc"];

/** Each side's keys, as JSON. Undefined if the file cannot be parsed. */
export function splitManifest(
  path: string,
  content: Buffer | undefined,
  scripts: ReadonlySet<string>,
): Record<Side, Buffer> | undefined {
  const source = parseManifest(path, content);
  if (!source) return undefined;
  const [group, inGroup] = path.endsWith(".json") ? ["scripts", [...scripts].sort()] : ["tool", ["pytest"]];
  const grouped = { ...(source[group] as Table | undefined) };
  const tests = { ...takeKeys(source, RUNNER_KEYS), [group]: takeKeys(grouped, inGroup) };
  const write = (table: Table): Buffer => Buffer.from(JSON.stringify(table, null, 1));
  return { source: write({ ...source, [group]: grouped }), tests: write(tests) };
}

/**
 * The base's test side, with the scripts that it lacked, since its tests could not be started without them. A new hook
 * on an old script does change how they run.
 */
export function withNewScripts(then: Buffer, now: Buffer): Buffer {
  const [old, current] = [then, now].map((part) => JSON.parse(part.toString()));
  if (!old.scripts) return then;
  const had = (name: string): boolean => name in old.scripts && !/no test specified/.test(old.scripts[name]);
  const added = Object.entries(current.scripts).filter(
    ([name]) => !had(name) && !had(name.replace(/^(?:pre|post)/, "")),
  );
  const scripts = Object.entries({ ...old.scripts, ...Object.fromEntries(added) }).sort(([a], [b]) => (a < b ? -1 : 1));
  return Buffer.from(JSON.stringify({ ...old, scripts: Object.fromEntries(scripts) }, null, 1));
}

export function joinManifest(path: string, parts: Record<Side, Buffer>): Buffer {
  const [source, tests]: Table[] = [parts.source, parts.tests].map((part) => JSON.parse(part.toString()));
  const group = path.endsWith(".json") ? "scripts" : "tool";
  const whole = { ...source, ...tests, [group]: { ...(source?.[group] as Table), ...(tests?.[group] as Table) } };
  return Buffer.from(path.endsWith(".json") ? JSON.stringify(whole, null, 2) : stringifyToml(whole));
}

export function parseManifest(path: string, content: Buffer | undefined): Table | undefined {
  try {
    const text = new TextDecoder().decode(content);
    return { ...(path.endsWith(".json") ? JSON.parse(text || "{}") : parseToml(text)) };
  } catch {
    return undefined;
  }
}

function takeKeys(table: Table, keys: string[]): Table {
  const taken = Object.fromEntries(keys.filter((key) => key in table).map((key) => [key, table[key]]));
  for (const key of keys) delete table[key];
  return taken;
}

/** The package scripts that a command reaches, and the words of them all. Each of `tables` is one `scripts`. */
export function scriptsBehind(command: string, tables: Table[]): { names: Set<string>; words: Set<string> } {
  const words = new Set(wordsOf(command));
  const names = new Set<string>();
  const startsScripts = /\b(?:npm|pnpm|yarn|bun|turbo|nx|lerna)\b|--run\b/.test(command);
  // A set's iterator also visits what is added on the way.
  for (const word of startsScripts ? words : []) {
    const name = word === "t" ? "test" : word.replace(/^npm:/, "");
    for (const [script, line] of tables.flatMap((table) => Object.entries(table))) {
      const isMatch = name.endsWith(":*") && script.startsWith(name.slice(0, -1));
      if (!isMatch && ![name, `pre${name}`, `post${name}`].includes(script)) continue;
      names.add(script);
      for (const inner of wordsOf(String(line))) words.add(inner);
    }
  }
  return { names, words };
}
