// What tests use from files whose names do not say so: their data, and the functions that assert for them.
import { posix } from "node:path";
import { tryGit } from "../../system/git.ts";
import { helpersIn } from "../syntax/assertions.ts";
import { languageOf, parse } from "../syntax/parse.ts";
import type { WorkingTree } from "../tree/working-tree.ts";
import type { FileChange } from "./change.ts";
import { isTestSide, mayBeDataOfTests, stemOf } from "./sides.ts";

const MOST_FILES = 12;

/** Edited data that only tests mention. Where no code changed, the data is itself the work. */
export async function dataOfTests(files: FileChange[], root: string): Promise<FileChange[]> {
  const source = files.filter(({ role }) => role === "source");
  if (!source.some(({ path }) => languageOf(path))) return [];
  const found: FileChange[] = [];
  const edited = source.filter(({ path, before, now }) => before && now && mayBeDataOfTests(path));
  for (const file of edited.slice(0, MOST_FILES)) {
    const listed = await tryGit(root, ["grep", "-lzIF", "-e", posix.basename(file.path)]);
    const users = (listed ?? "").split("\0").filter((path) => languageOf(path));
    if (users[0] && users.every(isTestSide)) found.push(file);
  }
  return found;
}

/** The names of the functions that assert, in the tests' own modules that these files import. */
export async function sharedHelpers(
  files: FileChange[],
  tree: WorkingTree,
  read: (path: string) => string | undefined,
): Promise<string[]> {
  const imports = files.flatMap(({ now }) => now?.text?.match(/^.*\b(?:import|from|require|use)\b.*/gm) ?? []);
  const words = new Set(imports.join().match(/[\w-]+/g));
  const modules = words.size > 0 ? tree.paths().filter((path) => words.has(stemOf(path)) && isTestSide(path)) : [];
  const names: string[] = [];
  for (const path of modules.filter((each) => !/[._](?:test|spec)\./.test(each)).slice(0, MOST_FILES)) {
    const syntax = await parse(path, read(path) ?? "");
    names.push(...(syntax ? helpersIn(syntax.root) : []));
  }
  return names;
}
