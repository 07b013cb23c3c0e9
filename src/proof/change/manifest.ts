// package.json and pyproject.toml hold both source and the settings of checks, and are taken apart by key.
import { parse as parseToml, stringify as stringifyToml } from "smol-toml";
import { wordsOf } from "../../system/shell-words.ts";

/** The two sides of one file. */
export interface Parts {
  source: string;
  tests: string;
}

type Table = Record<string, unknown>;

export function isManifest(path: string): boolean {
  return /(?:^|\/)(?:package\.json|pyproject\.toml)$/.test(path);
}

const RUNNER_KEYS = ["jest", "mocha", "ava", "vitest", "tap", "c8", "nyc", "eslintConfig", "xo"];
const CHECKERS = ["coverage", "mypy", "pyright", "pytest", "ruff"];

/** Each side's keys, as JSON. Undefined if the file cannot be parsed. */
export function splitManifest(
  path: string,
  content: string | undefined,
  scripts: ReadonlySet<string>,
): Parts | undefined {
  const source = parseManifest(path, content);
  if (!source) return undefined;
  const [group, inGroup] = path.endsWith(".json") ? ["scripts", [...scripts].sort()] : ["tool", CHECKERS];
  const grouped = { ...(source[group] as Table | undefined) };
  const tests = { ...takeKeys(source, RUNNER_KEYS), [group]: takeKeys(grouped, inGroup) };
  const write = (table: Table): string => JSON.stringify(table, null, 1);
  return { source: write({ ...source, [group]: grouped }), tests: write(tests) };
}

/**
 * The base's test side, with the scripts that it lacked, since its tests could not be started without them. A new hook
 * on an old script does change how they run.
 */
export function withNewScripts(then: string, now: string): string {
  const [old, current] = [then, now].map((part) => JSON.parse(part));
  if (!old.scripts) return then;
  const had = (name: string): boolean => name in old.scripts && !/no test specified/.test(old.scripts[name]);
  const added = Object.entries(current.scripts).filter(
    ([name]) => !had(name) && !had(name.replace(/^(?:pre|post)/, "")),
  );
  const scripts = Object.entries({ ...old.scripts, ...Object.fromEntries(added) }).sort(([a], [b]) => (a < b ? -1 : 1));
  return JSON.stringify({ ...old, scripts: Object.fromEntries(scripts) }, null, 1);
}

export function joinManifest(path: string, parts: Parts): string {
  const [source, tests]: Table[] = [parts.source, parts.tests].map((part) => JSON.parse(part));
  const group = path.endsWith(".json") ? "scripts" : "tool";
  const whole = { ...source, ...tests, [group]: { ...(source?.[group] as Table), ...(tests?.[group] as Table) } };
  return path.endsWith(".json") ? JSON.stringify(whole, null, 2) : stringifyToml(whole);
}

export function parseManifest(path: string, content: string | undefined): Table | undefined {
  try {
    const text = content?.replace(/^\ufeff/, "") ?? "";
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
