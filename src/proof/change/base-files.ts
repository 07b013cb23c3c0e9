// The files that a change began from, as a checkout would give them: with its line ends, and through filters such as LFS.
import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { type GitResult, runGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { type Base, BEFORE_FIRST_COMMIT } from "./base.ts";

export interface BaseFiles {
  /** Git's id for each file. */
  ids: Map<string, string>;
  /** Where each is on disk. One that cannot be had is left out. */
  checkOut(paths: string[]): Promise<Map<string, string>>;
}

/** Works on an index in `scratch`, so `.git` is not written. Undefined if this clone does not have the base. */
export async function openBase(root: string, base: Base, scratch: string): Promise<BaseFiles | undefined> {
  const env: NodeJS.ProcessEnv = { ...base.gitEnv, GIT_INDEX_FILE: join(scratch, "index"), GIT_TERMINAL_PROMPT: "0" };
  const settings = [
    `core.hooksPath=${devNull}`,
    "core.splitIndex=false",
    "core.sparseCheckout=false",
    "core.fsmonitor=false",
  ];
  const git = (...args: string[]): Promise<GitResult> =>
    runGit(root, [...settings.flatMap((each) => ["-c", each]), ...args], { env });
  if ((await git("read-tree", base.commit === BEFORE_FIRST_COMMIT ? "--empty" : base.commit)).exitCode !== 0)
    return undefined;

  for (const commit of base.others ?? []) {
    env.GIT_ALTERNATE_OBJECT_DIRECTORIES = join(findRepository(root)?.commonFolder ?? root, "objects");
    env.GIT_OBJECT_DIRECTORY = join(scratch, "objects");
    mkdirSync(env.GIT_OBJECT_DIRECTORY, { recursive: true });
    const patch = join(scratch, "patch");
    await git("diff-tree", "-p", "--binary", `--output=${patch}`, `${commit}^`, commit);
    // Its context may be the task's own lines. One that still does not apply stays a part of the change.
    await git("apply", "--cached", "-C0", "--whitespace=nowarn", patch);
  }
  const records = String((await git("ls-files", "--stage", "-z")).stdout).matchAll(
    /(?<=^|\0)(?!160000)\d+ (\w+) 0\t([^\0]+)/g,
  );
  return {
    ids: new Map(Array.from(records, ([, id = "", path = ""]) => [path, id])),
    async checkOut(paths) {
      const at = (path: string): string => join(scratch, "files", path);
      const take = (some: string[]): Promise<GitResult> =>
        git("checkout-index", "--force", `--prefix=${at("")}/`, "--", ...some);
      for (let from = 0; from < paths.length; from += 200) {
        const some = paths.slice(from, from + 200);
        // A filter or a fetch that fails ends the whole call, and may leave an empty file.
        for (const path of (await take(some)).exitCode === 0 ? [] : some)
          if ((await take([path])).exitCode !== 0) rmSync(at(path), { force: true });
      }
      return new Map(
        paths.flatMap((path) => (lstatSync(at(path), { throwIfNoEntry: false }) ? [[path, at(path)]] : [])),
      );
    },
  };
}
