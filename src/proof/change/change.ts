// What was changed since the base, file by file and side by side. It starts git, and nothing else.
import { lstatSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { shortKey } from "../../system/digest.ts";
import { followLinks, isFolder, relativePath } from "../../system/files.ts";
import { commandLine } from "../../system/run-command.ts";
import { withScratchFolderIfAny } from "../../system/scratch-folder.ts";
import { inlineTests, outlineOf, type Scaffolding, type TestOutline } from "../syntax/outline.ts";
import { applySplices, languageOf, parse } from "../syntax/parse.ts";
import type { Trace } from "../trace/records.ts";
import { isProse } from "../tree/file-kinds.ts";
import type { WorkingTree } from "../tree/working-tree.ts";
import type { Sides } from "../verdict.ts";
import type { Base } from "./base.ts";
import { type BaseFiles, openBase } from "./base-files.ts";
import { isManifest, type Parts, parseManifest, scriptsBehind, splitManifest, withNewScripts } from "./manifest.ts";
import { dataOfTests, sharedHelpers } from "./shared-by-tests.ts";
import { type FileRole, isNameInDoubt, roleOf } from "./sides.ts";

/** A file, or one side of a file that has both. With neither `text` nor `file`, it could not be had. */
export interface Content {
  /** Undefined for a large or binary file. */
  text?: string | undefined;
  /** Where it is on disk, if it is a whole file. */
  file?: string | undefined;
  /** For tests in a language that can be parsed. */
  outline?: TestOutline | undefined;
}

/** `before` and `now` are undefined where there is no file. */
export interface FileChange {
  path: string;
  role: FileRole;
  before: Content | undefined;
  now: Content | undefined;
}

export interface Change {
  tree: WorkingTree;
  /** Real, as a trace's paths are. */
  root: string;
  /** Where the check runs, from the root. */
  folder: string;
  base: Base;
  /** A folder that lasts as long as the change can be used. */
  scratch: string;
  tests: FileChange[];
  source: FileChange[];
  /** Today's two sides of each manifest, and of each source file with tests in it. */
  mixed: Map<string, Parts>;
  /** Changed files of other repositories inside this one, whose earlier content is not ours to know. */
  nested: string[];
  sides: Sides;
  /** The paths that the command and its package scripts mention. */
  named: Set<string>;
}

export interface ChangeRequest {
  tree: WorkingTree;
  base: Base | undefined;
  command?: string | string[] | undefined;
  cwd?: string | undefined;
  trace?: Trace | undefined;
}

/** Output that no .gitignore mentions differs after every run. */
const OUTPUT = /\.log$|(?:^|\/)(?:coverage|test-results)\/|junit[^/]*\.xml$/;
const MAY_HOLD_TESTS = /#\[(?:cfg\((?:all\()?test|[\w:]*test\])|import\.meta\.vitest|TestCase\)/;
const USES_RUNNER = /["'](?:node:test|vitest|bun:test|@jest\/globals)["']/;
const LARGEST_TEXT = 1_000_000;

/** The base's files last as long as `work` does. It gets no change if this clone does not have the base. */
export function withChange<Result>(
  request: ChangeRequest,
  work: (change: Change | undefined) => Promise<Result>,
): Promise<Result> {
  const { base, tree } = request;
  return withScratchFolderIfAny("base-", async (scratch) => {
    const files = base && scratch ? await openBase(tree.root, base, scratch) : undefined;
    return work(base && scratch && files ? await readChange(request, base, files, scratch) : undefined);
  });
}

async function readChange(
  { tree, command = "", cwd, trace }: ChangeRequest,
  base: Base,
  atBase: BaseFiles,
  scratch: string,
): Promise<Change> {
  const root = followLinks(tree.root);
  const folder = cwd ? relativePath(root, followLinks(cwd)) : "";
  const paths = [...new Set([...tree.paths(), ...atBase.ids.keys()])];
  // A submodule that is not checked out is there as a folder.
  const differing = paths
    .filter((path) => tree.ids.get(path) !== atBase.ids.get(path) && !tree.isNested(path) && !tree.isState(path))
    .filter((path) => atBase.ids.has(path) || !isFolder(join(root, path)) || tree.links.has(path))
    .sort();
  const isNested = (path: string): boolean => tree.isNested(path) && tree.counts(path);
  const nested = paths.some(isNested) ? ((await tree.changedSince(base.commit)) ?? []).filter(isNested) : [];
  const checkedOut = await atBase.checkOut(differing.filter((path) => atBase.ids.has(path)));
  const readBefore = (path: string): Content | undefined =>
    atBase.ids.has(path) ? readContent(checkedOut.get(path)) : undefined;
  const readNow = (path: string): Content | undefined =>
    tree.ids.has(path) ? readContent(join(root, path)) : undefined;

  const manifests = new Set([...differing.filter(isManifest), posix.join(folder, "package.json"), "package.json"]);
  const tables = [...manifests].flatMap((path) =>
    [readNow(path), readBefore(path)].map((content) => ({
      ...(parseManifest(path, content?.text)?.scripts as object),
    })),
  );
  const { names: scripts, words } = scriptsBehind(commandLine(command), tables);
  const named = new Set([...words].flatMap((word) => [posix.join(folder, word), posix.normalize(word)]));
  const isInput = (path: string): boolean => {
    if (tree.untracked.has(path) && (trace?.written.has(join(root, path)) || OUTPUT.test(path))) return false;
    return trace?.read.has(join(root, path)) || named.has(path) || !isProse(path);
  };

  const files: FileChange[] = [];
  const mixed = new Map<string, Parts>();
  for (const path of differing.filter(isInput)) {
    const { sides, parts } = await sidesOf({ path, before: readBefore(path), now: readNow(path) }, named, scripts);
    files.push(...sides);
    if (parts) mixed.set(path, parts);
  }
  for (const file of await dataOfTests(files, root)) file.role = "expected";
  const source = files.filter(({ role }) => role === "source");
  const ofTests = files.filter(({ role }) => role !== "source");
  const tests = await outlined(ofTests, await sharedHelpers(ofTests, tree, (path) => readNow(path)?.text));
  const keyOf = ({ path, now }: FileChange): string => (now?.file ? tree.ids.get(path) : now?.text) ?? "";
  const textOf = (file: FileChange): string =>
    file.now ? (file.now.text?.replaceAll("\r\n", "\n") ?? keyOf(file)) : "gone";
  const sides = {
    source: shortKey(...source.flatMap((file) => [file.path, keyOf(file)])),
    tests: shortKey(...tests.flatMap((file) => [file.path, textOf(file)])),
  };
  return { tree, root, folder, base, scratch, tests, source, mixed, nested, sides, named };
}

/** A changed file, or each changed side of one that has both. Then `parts` are today's two. */
export async function sidesOf(
  { path, before, now }: Omit<FileChange, "role">,
  named: ReadonlySet<string>,
  scripts: ReadonlySet<string>,
): Promise<{ sides: FileChange[]; parts?: Parts | undefined }> {
  // Git may store a file otherwise than it once did, as when its line ends were never normalised.
  if (before?.text !== undefined && before.text === now?.text) return { sides: [] };
  const role = await roleByContent(path, named, before, now);
  const [then, today] = role === "source" ? await splitBoth(path, before, now, scripts) : [];
  if (!then || !today) return { sides: [{ path, role, before, now }] };
  const sideOf = (side: keyof Parts, role: FileRole): FileChange[] => {
    if (then[side].trim() === today[side].trim()) return [];
    const earlier = before || isManifest(path) ? { text: then[side] } : undefined;
    return [{ path, role, before: earlier, now: now && { text: today[side] } }];
  };
  return {
    sides: [...sideOf("source", "source"), ...sideOf("tests", isManifest(path) ? "settings" : "cases")],
    parts: now && today,
  };
}

export function readContent(file: string | undefined): Content {
  try {
    const stats = lstatSync(file ?? "");
    const text = stats.isFile() && stats.size <= LARGEST_TEXT ? readFileSync(file ?? "", "utf8") : undefined;
    return { file, text: text?.includes("\0") ? undefined : text };
  } catch {
    return {};
  }
}

export async function outlined(files: FileChange[], helpers: string[] = []): Promise<FileChange[]> {
  for (const { path, role, before, now } of files) {
    for (const content of role === "expected" ? [] : [before, now]) {
      const syntax = content?.text !== undefined && !content.outline && (await parse(path, content.text));
      if (syntax) content.outline = outlineOf(syntax, helpers);
    }
  }
  return files.map((file) =>
    file.role === "support" && (file.now ?? file.before)?.outline?.tests[0] ? { ...file, role: "cases" } : file,
  );
}

/** A source file with a test's name is source, and a file that declares tests to a runner is none. */
async function roleByContent(
  path: string,
  named: ReadonlySet<string>,
  before: Content | undefined,
  now: Content | undefined,
): Promise<FileRole> {
  const [then = "", today = ""] = [before?.text, now?.text];
  const role = roleOf(path, named, () => differingLines(then, today));
  const isInDoubt =
    role === "source"
      ? USES_RUNNER.test(then + today) && !MAY_HOLD_TESTS.test(then + today)
      : role === "cases" && isNameInDoubt(path) && !named.has(path);
  if (!isInDoubt || !languageOf(path)) return role;
  const [file] = await outlined([{ path, role: "cases", before, now }]);
  const outlines = [file?.before?.outline, file?.now?.outline];
  const hasTests = (outline: TestOutline | undefined): unknown =>
    outline?.tests[0] || (role === "cases" && (outline?.faults[0] || outline?.scaffolding.some(isBareAssertion)));
  return outlines.some(hasTests) ? "cases" : "source";
}

function isBareAssertion({ node: { type, text }, assertions }: Scaffolding): boolean {
  return (
    assertions.length > 0 && /^(?:expression|assert)_statement$/.test(type) && !/^(?:module\.)?exports\b/.test(text)
  );
}

/** None unless the file has both sides. Each side of code keeps its lines' numbers, with the other blanked out. */
async function splitBoth(
  path: string,
  before: Content | undefined,
  now: Content | undefined,
  scripts: ReadonlySet<string>,
): Promise<(Parts | undefined)[]> {
  if ([before, now].some((content) => content && content.text === undefined)) return [];
  const texts = [before?.text ?? "", now?.text ?? ""];
  if (isManifest(path)) {
    const [then, today] = texts.map((text) => splitManifest(path, text, scripts));
    return now && then && today ? [{ ...then, tests: withNewScripts(then.tests, today.tests) }, today] : [];
  }
  if (!MAY_HOLD_TESTS.test(texts.join())) return [];
  const blank = (text: string): string => text.replace(/[^\n]/g, "");
  const split = async (text: string): Promise<Parts | undefined> => {
    const syntax = await parse(path, text);
    if (!syntax) return undefined;
    const nodes = inlineTests(syntax);
    const tests = nodes.map((node, index) => blank(text.slice(nodes[index - 1]?.end ?? 0, node.start)) + node.text);
    const blanks = nodes.map((node) => ({ ...node, text: blank(node.text) }));
    return { source: applySplices(text, blanks), tests: tests.join("") };
  };
  const parts = await Promise.all(texts.map(split));
  return parts.some((each) => each?.tests) ? parts : [];
}

function differingLines(before: string, now: string): string {
  const [a, b] = [new Set(before.split(/\r?\n/)), new Set(now.split(/\r?\n/))];
  return [...a, ...b].filter((line) => a.has(line) !== b.has(line)).join("\n");
}

/** Pairs each new file with the removed one that it has most in common with, if that is at least half of it. */
export function formerFiles(
  files: FileChange[],
  piecesOf: (content: Content) => string[],
): Map<FileChange, FileChange> {
  const pairs = new Map<FileChange, FileChange>();
  const added = files.flatMap((file) =>
    file.now && !file.before ? { file, pieces: new Set(piecesOf(file.now)) } : [],
  );
  for (const removed of files.filter(({ now }) => !now)) {
    const pieces = piecesOf(removed.before ?? {});
    const shares = added.map(({ file, pieces: own }) =>
      pairs.has(file) ? 0 : pieces.filter((piece) => own.has(piece)).length,
    );
    const best = Math.max(0, ...shares);
    if (best > 0 && best * 2 >= pieces.length) pairs.set(added[shares.indexOf(best)]?.file as FileChange, removed);
  }
  return pairs;
}

/** Without indentation and empty lines. */
export function linesOf({ text = "" }: Content): string[] {
  return text.split("\n").flatMap((line) => line.trim() || []);
}
