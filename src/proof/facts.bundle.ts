// The facts about a few files of tests, for a hook that has no time to read the whole change.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { runGit } from "../system/git.ts";
import { type FileChange, outlined, readContent, sidesOf } from "./change/change.ts";
import { type Fact, factsOf } from "./change/facts.ts";
import { dataOfTests } from "./change/shared-by-tests.ts";
import { parse } from "./syntax/parse.ts";

const NONE: ReadonlySet<string> = new Set();

/**
 * The old tests in `paths` that were removed, skipped or changed since a commit. `changed` are its files that differ now.
 * Of `others`, the rest of the change, only the tests' data is read.
 */
export async function readTestFacts(
  root: string,
  base: string,
  paths: string[],
  others: string[],
  changed: string[],
): Promise<Fact[]> {
  const readSides = async (path: string): Promise<FileChange[]> => {
    const now = existsSync(join(root, path)) ? readContent(join(root, path)) : undefined;
    const isReadable = changed.includes(path) && (!now || now.text !== undefined);
    // The grammar loads while git works.
    const [shown] = await Promise.all([
      isReadable && runGit(root, ["cat-file", "--filters", `${base}:${path}`]),
      parse(path, ""),
    ]);
    const before =
      shown && shown.exitCode === 0
        ? { text: String(shown.stdout) }
        : changed.includes(path)
          ? { file: path }
          : undefined;
    return before || now ? (await sidesOf({ path, before, now }, NONE, NONE)).sides : [];
  };
  const files: FileChange[] = [];
  for (const path of paths) files.push(...(await readSides(path)));
  const unread = (path: string): FileChange => ({
    path,
    role: "source",
    before: changed.includes(path) ? {} : undefined,
    now: existsSync(join(root, path)) ? {} : undefined,
  });
  for (const { path } of await dataOfTests([...files, ...others.map(unread)], root))
    for (const side of await readSides(path)) files.push({ ...side, role: "expected" });
  const source = changed.map(unread).filter(({ now }) => !now);
  const facts = factsOf({ tests: await outlined(files.filter(({ role }) => role !== "source")), source });
  return facts.filter(({ kind }) => kind === "weakened" || kind === "changed");
}
