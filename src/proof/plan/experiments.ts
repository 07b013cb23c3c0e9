// The experiments, as data. Nothing here starts a process.
import { posix } from "node:path";
import { groupBy } from "../../system/group-by.ts";
import { commandLine } from "../../system/run-command.ts";
import { wordsOf } from "../../system/shell-words.ts";
import { shellJoin } from "../../system/text.ts";
import type { Change, Content, FileChange } from "../change/change.ts";
import { type ChangedLine, renamedSource } from "../change/changed-lines.ts";
import type { Fact } from "../change/facts.ts";
import { isManifest, joinManifest, type Parts } from "../change/manifest.ts";
import { isAbsent, type Version } from "../places/place.ts";
import type { Break } from "../syntax/breaks.ts";
import { applySplices } from "../syntax/parse.ts";
import { isCollected, type Scope, scopesFor, testFilesUsing } from "./scope.ts";

export interface Experiment {
  /** Completes "Running it again". */
  purpose: string;
  /** Laid over today's tree, before those of the scope. */
  versions: Version[];
  /** In place of the check's own. */
  command?: string | string[] | undefined;
  limitSeconds?: number | undefined;
  /** For one about a checker's settings. */
  keepsLinters?: boolean | undefined;
}

export interface LineBreak extends Break {
  line: ChangedLine;
}

export const UNALTERED: Experiment = { purpose: "unaltered, to see that it passes there", versions: [] };

/** Of a file with two sides, only one is replaced. */
function versionOf(
  { mixed }: Pick<Change, "mixed">,
  path: string,
  side: keyof Parts,
  content: Content | undefined,
): Version {
  const parts = mixed.get(path);
  if (!parts || (!content && side === "source"))
    return content?.file ? { path, file: content.file } : { path, text: content?.text };
  const whole = { ...parts, [side]: content?.text ?? "" };
  return { path, text: isManifest(path) ? joinManifest(path, whole) : `${whole.source}\n${whole.tests}` };
}

/** Says which of these files the base cannot give, if any. */
export function unavailableIn(files: FileChange[]): string | undefined {
  const file = files.find(({ before }) => before && isAbsent(before));
  return file && `the base's ${file.path} could not be had`;
}

/** A renamed file has its old content under both names, so that a new name alone changes nothing. */
export function withoutChange(change: Change): Experiment {
  const renamed = renamedSource(change);
  const versions = change.source.map((file) =>
    versionOf(change, file.path, "source", (renamed.get(file) ?? file).before),
  );
  return { purpose: "without the change", versions };
}

/** New files of tests go too, since they may rightly rest on those. One that the command names has to stay. */
export function withoutLeaks(change: Change, leaks: Fact[]): Experiment {
  const versions = change.tests
    .filter(({ path, before }) => leaks.some(({ file }) => file === path) || (!before && isCollected(path)))
    .filter(({ path }) => !change.named.has(path))
    .map(({ path }) => versionOf(change, path, "tests", undefined));
  return { purpose: "without the files of tests that may act on the others", versions };
}

/** The old form of each edited doctest, added to its file: to today's, or with all the base's files. */
export function withOldDoctests(change: Change, doctests: Fact[], time: "now" | "before"): Experiment {
  const files =
    time === "now"
      ? change.source.filter(({ path }) => doctests.some(({ file }) => file === path))
      : [...change.source, ...change.tests];
  const versions = [...groupBy(files, ({ path }) => path)].map(([path, sides]): Version => {
    const carriers = doctests.flatMap(({ file, carrier = "" }) => (file === path ? carrier : []));
    const sideOf = (isSource: boolean): FileChange | undefined =>
      sides.find(({ role }) => (role === "source") === isSource);
    const [source, tests, parts] = [sideOf(true), sideOf(false), change.mixed.get(path)];
    const content = source?.[time];
    const own = carriers[0] ? { text: [content?.text, ...carriers].join("\n\n") } : content;
    if (!source) return versionOf(change, path, "tests", tests?.[time]);
    const mixed = parts && tests ? new Map([[path, { ...parts, tests: tests[time]?.text ?? "" }]]) : change.mixed;
    return versionOf({ mixed }, path, "source", own);
  });
  return { purpose: "with the old doctests", versions };
}

export function withBreaks(change: Change, breaks: LineBreak[]): Experiment {
  const versions = change.source.flatMap(({ path, now }) => {
    const [own, text] = [breaks.filter(({ line }) => line.file === path), now?.text ?? ""];
    // The lines stay as comments, so that a test which only searches the source for them notices nothing.
    const kept = own.map(({ line }) => `\n${path.endsWith(".py") ? "#" : "//"} ${text.split("\n")[line.line - 1]}\n`);
    const broken = applySplices(
      text,
      own.map(({ splice }) => splice),
    );
    return own[0] ? versionOf(change, path, "source", { text: broken + kept.join("") }) : [];
  });
  return { purpose: "with changed lines broken, one at a time", versions };
}

export interface EarlierTests {
  purpose: string;
  files: FileChange[];
  facts: Fact[];
}

interface EarlierTestsPlan {
  experiment: Experiment;
  scopes: Scope[];
  /** The files of tests that the command was made to name. */
  renamedTo: string[];
}

/** Today's source with an earlier version of the tests. `isSlow` narrows it to single tests. */
export function withEarlierTests(
  change: Change,
  { purpose, files, facts }: EarlierTests,
  { command, isSlow }: { command: string | string[]; isSlow: boolean },
): EarlierTestsPlan {
  const inCases = facts.filter(({ role }) => role === "cases");
  const shared = facts.filter(({ role }) => role !== "cases").map(({ formerFile }) => formerFile);
  const isOld = (path: string): boolean => !files.some((file) => file.path === path && !file.before);
  const [hasData, hasSettings] = ["expected", "settings"].map((wanted) => facts.some(({ role }) => role === wanted));
  const users = shared[0] ? testFilesUsing(change, shared, hasData).filter(isOld) : [];
  const wanted = [...new Set([...inCases.map(({ formerFile }) => formerFile), ...users])];
  const isWhole = hasSettings || (shared[0] && !users[0]);
  const renaming = namingInstead(
    command,
    change.folder,
    isWhole ? wanted.filter((path) => !users.includes(path)) : wanted,
  );

  const versions = [
    // The earlier tests import a renamed file by its old name.
    ...[...renamedSource(change)].map(([file, former]) => versionOf(change, former.path, "source", file.now)),
    ...files
      .filter(({ path, before }) => before || renaming || !change.named.has(path))
      .map(({ path, before }) => versionOf(change, path, "tests", before)),
  ];
  const only = isSlow && !shared[0] ? inCases.flatMap(({ tests }) => tests) : undefined;
  const scopes = isWhole
    ? [[]]
    : scopesFor(change, wanted, new Map(files.map(({ path, before }) => [path, before])), only);
  const experiment = { purpose, versions, command: renaming?.command, keepsLinters: hasSettings };
  return { experiment, scopes, renamedTo: renaming?.files ?? [] };
}

/** A command that names other files of tests is made to name these. */
function namingInstead(
  command: string | string[],
  folder: string,
  wanted: string[],
): { command: string | string[]; files: string[] } | undefined {
  const pathOf = (word: string): string => posix.join(folder, word.replace(/^["']|::.*|["']$/g, ""));
  const isTestFile = (word: string): boolean => !/^-|[\s*]/.test(word) && isCollected(pathOf(word));
  const named = wordsOf(commandLine(command)).filter(isTestFile);
  const files = wanted.filter(
    (path) => isCollected(path) && named.some((word) => posix.extname(pathOf(word)) === posix.extname(path)),
  );
  if (
    files.every((path) => named.some((word) => !word.includes("::") && pathOf(word) === path)) &&
    !(files[0] && named.some((word) => word.includes("::")))
  )
    return undefined;
  const pending = [files.map((path) => posix.relative(folder, path))];
  const swapped =
    typeof command === "string"
      ? command.replace(/[^\s;&|]+/g, (word) => (isTestFile(word) ? shellJoin(pending.pop() ?? []) : word))
      : command.flatMap((word) => (isTestFile(word) ? (pending.pop() ?? []) : word));
  return pending[0] ? undefined : { command: swapped, files };
}
