// Which tests an experiment runs. The others are taken out of its tree, which narrows any runner behind any script.
import { join, posix } from "node:path";
import { type Change, type Content, readContent } from "../change/change.ts";
import { holdsTests, isNameInDoubt, stemOf } from "../change/sides.ts";
import type { TestRef } from "../change/test-names.ts";
import type { Version } from "../places/place.ts";
import { isGoTest } from "../syntax/declarations.ts";
import { applySplices } from "../syntax/parse.ts";

/** The whole check has no versions. */
export type Scope = Version[];

const HELPER =
  /(?:^|[/._-])(?:set-?up|teardown|helpers?|utils?|common|support|fixtures?|mod|main|index|base|env)\.\w+$/i;
/** By pattern, since those files have not changed and so were not parsed. */
const GO_FUNCTION = /(?<=^func )[^\s(]+/gm;
const PACKAGE = /(?:^|\/)(?:package\.json|pyproject\.toml|pom\.xml|build\.gradle(?:\.kts)?)$/;

/** A file that a runner would find by itself. */
export function isCollected(path: string): boolean {
  const isSurelyNamed = /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]+\.py$/.test(path);
  return holdsTests(path) && (isSurelyNamed || (!isNameInDoubt(path) && !HELPER.test(path)));
}

function collected({ tree }: Change): string[] {
  return tree.paths().filter((path) => isCollected(path) && !tree.links.has(path));
}

/** The files of tests that mention one of these files, or lie beside it in Go. */
export function testFilesUsing(change: Change, paths: string[], withFolders = false): string[] {
  const folders = new Set(paths.map((path) => posix.dirname(path)));
  const words = [...new Set([...paths.map(stemOf), ...(withFolders ? [...folders].map(stemOf) : [])])];
  return collected(change).filter((path) => {
    const text = `${posix.basename(path)} ${readContent(join(change.root, path)).text}`;
    return (path.endsWith(".go") && folders.has(posix.dirname(path))) || words.some((word) => text.includes(word));
  });
}

/**
 * From the narrowest to the whole check. A narrow one is a guess, to be trusted only once it has passed unaltered.
 * `contents` are the files of tests that differ from the base, as the experiment has them. With `only`, the other tests
 * in those files are switched off too.
 */
export function scopesFor(
  change: Change,
  files: string[],
  contents: Map<string, Content | undefined>,
  only?: TestRef[],
): Scope[] {
  const all = [...new Set([...collected(change), ...[...contents.keys()].filter(isCollected)])];
  const textAt = (path: string): string => (contents.get(path) ?? readContent(join(change.root, path))).text ?? "";
  const kept = new Set(files);
  // Test files use each other: a Go package's all do. A set's iterator also visits what is added on the way.
  for (const path of kept) {
    const text = textAt(path);
    for (const other of all) {
      const name = posix.basename(other).replace(/\.\w+$/, "");
      // An import of ../src/cart.js does not mean test/cart.js.
      const lead = /\.[cm]?[jt]sx?$/.test(other) ? `["']\\./(?:[\\w-]+/)*` : "(?:\\.|(?:extends|import|from|mod) )";
      const isUsed = text.includes(name) && new RegExp(`${lead}${name.replace(/\W/g, ".")}\\b`).test(text);
      if (path.endsWith(".go") ? posix.dirname(other) === posix.dirname(path) : isUsed) kept.add(other);
    }
  }
  const hidden = all.filter((path) => !kept.has(path) && !change.named.has(path));
  // Many runners fail in a package that has no test at all.
  const packages = change.tree
    .paths()
    .filter((path) => PACKAGE.test(path))
    .map((path) => posix.dirname(path));
  const spared = new Set(packages.map((folder) => hidden.find((path) => path.startsWith(`${folder}/`))));
  const absent = (paths: string[]): Scope => paths.map((path) => ({ path }));
  // A Go package's other files have to stay, but their tests need not run.
  const beside = [...kept].filter((path) => only && path.endsWith(".go") && !files.includes(path));
  const silence = (name: string): string => (isGoTest(name) ? `x${name}` : name);
  const silenced = beside.map((path) => ({ path, text: textAt(path).replace(GO_FUNCTION, silence) }));
  const scopes = [
    [...absent(hidden), ...(only ? switchedOff(change, files, contents, only) : []), ...silenced],
    absent(hidden),
    absent(hidden.filter((path) => !spared.has(path))),
    [],
  ];
  return scopes.filter((scope, index) => scope.length !== scopes[index - 1]?.length);
}

function switchedOff(
  { mixed }: Change,
  files: string[],
  contents: Map<string, Content | undefined>,
  only: TestRef[],
): Version[] {
  return files.flatMap((path) => {
    const { text, outline } = (!mixed.has(path) && contents.get(path)) || {};
    const wanted = only.filter(({ file }) => file === path);
    const splices = outline?.tests.flatMap(({ title, switchOff }) =>
      wanted.some((test) => test.title === title) ? [] : (switchOff ?? []),
    );
    return text && wanted[0] && splices?.[0] ? { path, text: applySplices(text, splices) } : [];
  });
}
