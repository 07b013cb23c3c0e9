// Which new files a check would pick up by itself. A pattern is kept only if the run read every file that matches it.
import { posix } from "node:path";
import { matcherOf } from "../globs.ts";

export interface ScanFacts {
  /** Every file of the project. All paths are from the repository's root. */
  paths: string[];
  read: string[];
  /** Folders that the project's own code listed, and those that a library did. */
  listed: string[];
  walked: string[];
  /** The words of the command and its scripts: as they are, and taken as paths. */
  words: string[];
  named: string[];
  /** Where the command ran. */
  folder: string;
}

const SCRIPT = "{js,mjs,cjs,jsx,ts,mts,cts,tsx}";
/** Words that say how to run tests, and not which. */
const GENERAL = /^(?:-.*|.?|tests?|spec|run|exec|node|npm|npx|tsx?|js|py(?:thon3?|test)?|vitest|jest|mocha|unittest)$/;

export function findScans(facts: ScanFacts): string[] {
  const read = new Set(facts.read);
  const unread = facts.paths.filter((path) => !read.has(path));
  const verdicts = new Map<string, boolean>();
  const isFullyRead = (pattern: string): boolean => {
    if (!verdicts.has(pattern)) verdicts.set(pattern, !unread.some(matcherOf(pattern)));
    return verdicts.get(pattern) ?? false;
  };
  const tests = facts.read.filter(isNamedLikeTest);
  // A runner walks every folder to find the one test that it was told to run.
  const listed = new Set([...facts.listed, ...(tests.length > 0 ? [] : facts.walked)]);
  const isPicked = tests.some((path) => facts.words.some((word) => picks(word, path)));
  const choices = [
    ...(isPicked ? [] : tests.map((path) => testPatterns(path, facts))),
    ...facts.read.map((path) => listingPatterns(path, listed)),
  ];
  return [...new Set(choices.flatMap((widestFirst) => widestFirst.find(isFullyRead) ?? []))].sort();
}

export function isNamedLikeTest(path: string): boolean {
  return testNames(path).length > 0;
}

/** A new module of one of these names, in one of these folders, would be imported in place of the one that was. */
export function shadowScans(names: Iterable<string>, folders: string[]): string[] {
  const either = (parts: string[]): string => `(${parts.join("|")})`;
  const modules = [...names].filter((name) => /^[a-z]\w*$/i.test(name)).sort();
  const places = folders.map((folder) => within(folder, "")).sort();
  const prefixes = [
    ...(places.includes("") ? [""] : []),
    ...(places.some(Boolean) ? [either(places.filter(Boolean))] : []),
  ];
  return modules.length > 0 ? prefixes.map((prefix) => `${prefix}${either(modules)}{.py,/__init__.py}`) : [];
}

/** How a runner would look for tests like this one, widest first. None if it is not named like a test. */
function testNames(path: string): string[] {
  const suffix = /[._-](?:test|spec)\.[cm]?[jt]sx?$/.exec(path)?.[0];
  if (suffix) return [`*${suffix[0]}{test,spec}.${SCRIPT}`, `*${suffix}`];
  if (/(?:^|\/)test[^/]*\.py$/.test(path)) return ["{test_*,*_test}.py", "test_*.py"];
  if (path.endsWith("_test.py")) return ["{test_*,*_test}.py", "*_test.py"];
  return /(?:^|\/)(?:tests?|__tests__)\/[^/]+\.[cm]?[jt]sx?$/.test(path) ? [`*${posix.extname(path)}`] : [];
}

function picks(word: string, path: string): boolean {
  if (GENERAL.test(word) || word.includes("*")) return false;
  const { base, name } = posix.parse(path);
  const last = posix.basename(word);
  const isFolder = `/${path}`.includes(`/${last}/`);
  return (!isFolder && !GENERAL.test(last) && base.includes(last)) || last.split(".").includes(name);
}

function testPatterns(path: string, { named, folder }: ScanFacts): string[] {
  const folders = foldersAbove(path);
  const starts = [folder, ...named.map((word) => word.replace(/\/?[^/]*\*.*/, ""))];
  const widest = Math.max(0, ...starts.map((start) => folders.indexOf(start)));
  const names = testNames(path);
  const reach = names.length > 1 ? folders.slice(widest) : folders.slice(-1);
  return [
    ...reach.flatMap((above) => names.map((name) => within(above, `**/${name}`))),
    ...names.map((name) => within(folders.at(-1) ?? "", name)),
  ];
}

function listingPatterns(path: string, listed: Set<string>): string[] {
  const folders = foldersAbove(path);
  const name = `*${escapeGlob(posix.extname(path))}`;
  const own = folders.at(-1) ?? "";
  return [
    ...folders.filter((folder) => listed.has(folder) && folder !== own).map((folder) => within(folder, `**/${name}`)),
    ...(listed.has(own) ? [within(own, name)] : []),
  ];
}

/** From the root, which is "", down to the file's own. */
export function foldersAbove(path: string): string[] {
  return path.split("/").map((_, depth, parts) => parts.slice(0, depth).join("/"));
}

function within(folder: string, pattern: string): string {
  return folder ? `${escapeGlob(folder)}/${pattern}` : pattern;
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]{}()!+@|]/g, "\\$&");
}
