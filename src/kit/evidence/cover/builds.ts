// A check that loads an ignored build says nothing about source that was edited after the build was made.
import { join, posix } from "node:path";
import { hashFile } from "../../../proof/tree/file-hash.ts";
import { isSample, isSource } from "../../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../../proof/tree/working-tree.ts";
import { listFolder, modifiedAt } from "../../../system/files.ts";
import { groupBy } from "../../../system/group-by.ts";
import type { Reads } from "./reads.ts";
import { foldersAbove, isNamedLikeTest } from "./scans.ts";

const stemOf = (path: string): string => posix.basename(path).replace(/\..*/, "");

/** The source that the run saw only through a build or an installed copy, and for each whether that is out of date. */
export function builtSources(tree: WorkingTree, reads: Reads, own: Set<string>): Map<string, boolean> {
  const timeOf = (path: string): number => modifiedAt(join(tree.root, path));
  const read = new Set(reads.files);
  const sources = new Map<string, boolean>();
  for (const [source, copy] of reads.copies) {
    if (!read.has(source)) sources.set(source, !hashFile(copy, "sha1")?.id.startsWith(tree.hashOf(source) ?? ""));
  }
  const unread = tree
    .paths()
    .filter((path) => isSource(path) && !read.has(path) && !isSample(path) && !isNamedLikeTest(path));
  const inProject = new Set(reads.built.length > 0 ? tree.paths().flatMap(foldersAbove) : []);
  // A build lies beside its source, in the nearest folder that holds files of the project.
  const builds = groupBy(reads.built, (path) => foldersAbove(path).findLast((folder) => inProject.has(folder)) ?? "");
  for (const [nearest, loaded] of builds) {
    const beside = nearest && `${nearest}/`;
    const folders = new Set(loaded.flatMap(foldersAbove).filter((folder) => folder && !inProject.has(folder)));
    // A build may rewrite only what changed, so any new file in it shows that it was made.
    const parts = [...folders].flatMap((folder) =>
      listFolder(join(tree.root, folder)).map((name) => `${folder}/${name}`),
    );
    const builtAt = [...loaded, ...parts.filter((path) => !/\.log$/.test(path))].reduce(
      (last, path) => Math.max(last, timeOf(path)),
      0,
    );
    const stems = new Set(loaded.map(stemOf));
    // A bundle or a program has no file for each source. It stands for `src/` if the run did not look in there itself.
    const isBundle = folders.size > 0 && !reads.files.some((path) => path.startsWith(`${beside}src/`));
    for (const path of unread.filter((other) => other.startsWith(beside))) {
      const isInBuild = stems.has(stemOf(path)) || (isBundle && own.has(path) && path.startsWith(`${beside}src/`));
      if (isInBuild) sources.set(path, sources.get(path) !== false && timeOf(path) > builtAt);
    }
  }
  return sources;
}
