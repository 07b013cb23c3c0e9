// What the task changed since its base, file by file and side by side.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import type { Trace } from "../../../proof/trace/records.ts";
import { isProse } from "../../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../../proof/tree/working-tree.ts";
import { followLinks, isFolder, relativePath } from "../../../system/files.ts";
import { type GitResult, runGit } from "../../../system/git.ts";
import { commandLine } from "../../../system/run-command.ts";
import { type Sides, shortKey } from "../../state/judgement.ts";
import { BEFORE_FIRST_COMMIT } from "../task-changes.ts";
import {
  isManifest,
  isSharedSetting,
  parseManifest,
  type Side,
  scriptsBehind,
  sideOf,
  splitManifest,
  withNewScripts,
} from "./sides.ts";

/** A file, or one side's keys of a manifest, as it is to be in a scratch copy. */
export interface Version {
  path: string;
  side: Side;
  /** Undefined for no file. */
  content: Buffer | undefined;
  /** Git's. */
  mode?: string | undefined;
}

/** `before` and `now` are undefined where there is no file. */
export interface TestChange {
  path: string;
  before: Buffer | undefined;
  now: Buffer | undefined;
  mode?: string | undefined;
}

export interface Change {
  tree: WorkingTree;
  /** Real, as a trace's paths are. */
  root: string;
  tests: TestChange[];
  source: { path: string; isRemoved: boolean }[];
  /** Changed files of other repositories inside this one, whose earlier content is not ours to know. */
  nested: string[];
  sides: Sides;
  /** The package scripts behind the command, and the paths that they and it mention. */
  scripts: Set<string>;
  named: Set<string>;
  /** Every file that the base has. */
  atBase: ReadonlyMap<string, unknown>;
  /** What puts the base's source back. */
  baseSource(): Promise<Version[]>;
}

export interface ChangeRequest {
  tree: WorkingTree;
  /** A commit or a tree. */
  base: string;
  /** For a base that is kept outside the repository's own objects. */
  gitEnv?: NodeJS.ProcessEnv | undefined;
  command: string | string[];
  cwd: string;
  trace: Trace | undefined;
}

/** Output that no .gitignore mentions differs after every run. */
const OUTPUT = /\.log$|(?:^|\/)(?:coverage|test-results)\/|junit[^/]*\.xml$/;

/** Undefined if this clone does not have the base. */
export async function readChange({
  tree,
  base,
  gitEnv,
  command,
  cwd,
  trace,
}: ChangeRequest): Promise<Change | undefined> {
  const root = followLinks(tree.root);
  const git = (...args: string[]): Promise<GitResult> => runGit(root, args, { env: gitEnv });
  const listing =
    base === BEFORE_FIRST_COMMIT
      ? undefined
      : await git("ls-tree", "-r", "-z", "--full-tree", "--end-of-options", base);
  if (listing?.exitCode) return undefined;
  const records = String(listing?.stdout ?? "").matchAll(/(\d+) blob (\w+)\t([^\0]+)/g);
  const atBase = new Map(Array.from(records, ([, mode = "", id = "", path = ""]) => [path, { mode, id }]));
  const paths = [...new Set([...tree.paths(), ...atBase.keys()])];
  // A submodule that is not checked out is there as a folder.
  const differs = (path: string): boolean => tree.ids.get(path) !== atBase.get(path)?.id && !tree.isNested(path);
  const candidates = paths
    .filter((path) => differs(path) && (atBase.has(path) || !isFolder(join(root, path)) || tree.links.has(path)))
    .sort();
  const isNested = (path: string): boolean => tree.isNested(path) && tree.counts(path);
  const nested = paths.some(isNested) ? ((await tree.changedSince(base)) ?? []).filter(isNested) : [];
  const readBase = async (path: string): Promise<Buffer | undefined> => {
    const id = atBase.get(path)?.id;
    return id === undefined ? undefined : (await git("cat-file", "blob", id)).stdout;
  };

  const folder = relativePath(root, followLinks(cwd));
  const manifests = new Set([...candidates.filter(isManifest), posix.join(folder, "package.json"), "package.json"]);
  const before = new Map<string, Buffer | undefined>();
  for (const path of candidates.filter(isManifest)) before.set(path, await readBase(path));
  const tables = [...manifests].flatMap((path) =>
    [readNow(root, path), before.get(path)].map((content) => ({
      ...(parseManifest(path, content)?.scripts as object),
    })),
  );
  const { names: scripts, words } = scriptsBehind(commandLine(command), tables);
  const named = new Set([...words].flatMap((word) => [posix.join(folder, word), posix.normalize(word)]));

  const isInput = (path: string): boolean => {
    const isRead = trace?.read.has(join(root, path)) || named.has(path);
    if (tree.untracked.has(path) && (trace?.written.has(join(root, path)) || OUTPUT.test(path))) return false;
    return !tree.isState(path) && (isRead || !isProse(path));
  };
  const change: Pick<Change, "tests" | "source"> = { tests: [], source: [] };
  const sourceKeys: (string | Buffer)[] = [];
  const baseKeys = new Map<string, Buffer>();
  for (const path of candidates.filter(isInput)) {
    const id = tree.ids.get(path);
    const [then, now] = isManifest(path)
      ? [before.get(path), readNow(root, path)].map((content) => splitManifest(path, content, scripts))
      : [];
    if (then && now && id) {
      const earlier = withNewScripts(then.tests, now.tests);
      if (!earlier.equals(now.tests)) change.tests.push({ path, before: earlier, now: now.tests });
      if (then.source.equals(now.source)) continue;
      baseKeys.set(path, then.source);
    } else if (
      sideOf(path, named, isSharedSetting(path) ? differingLines(await readBase(path), readNow(root, path)) : "") ===
      "tests"
    ) {
      change.tests.push({ path, before: await readBase(path), now: readNow(root, path), mode: atBase.get(path)?.mode });
      continue;
    }
    change.source.push({ path, isRemoved: id === undefined });
    sourceKeys.push(path, (then && now?.source) ?? id ?? "");
  }

  const baseSource = async (): Promise<Version[]> => {
    const versions: Version[] = [];
    for (const { path } of change.source) {
      const content = baseKeys.get(path) ?? (await readBase(path));
      versions.push({ path, side: "source", content, mode: baseKeys.has(path) ? undefined : atBase.get(path)?.mode });
    }
    return versions;
  };
  const sides = { source: shortKey(...sourceKeys), tests: digestOf(change.tests) };
  return { ...change, nested, tree, root, sides, scripts, named, atBase, baseSource };
}

export function digestOf(tests: TestChange[]): string {
  return shortKey(
    ...tests.flatMap(({ path, now }) => [path, now?.toString("latin1").replaceAll("\r\n", "\n") ?? "gone"]),
  );
}

export function readNow(root: string, path: string): Buffer | undefined {
  try {
    return readFileSync(join(root, path));
  } catch {
    return undefined;
  }
}

function differingLines(before: Buffer | undefined, now: Buffer | undefined): string {
  const [a = [], b = []] = [before, now].map((content) => content?.toString().split(/\r?\n/));
  return [...a.filter((line) => !b.includes(line)), ...b.filter((line) => !a.includes(line))].join("\n");
}
