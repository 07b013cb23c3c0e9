// Turns what a run read, and what its command names, into files of the project.
import { dirname, join, posix, resolve } from "node:path";
import type { Trace } from "../../../proof/trace/trace.ts";
import { statsOf } from "../../../proof/tree/file-hash.ts";
import { isSource } from "../../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../../proof/tree/working-tree.ts";
import { followLinks, isFolder, isInside, listFolder, readStart, relativePath } from "../../../system/files.ts";
import { findSecrets } from "../../../system/secrets/redact.ts";
import { wordsOf } from "../../../system/shell-words.ts";
import { matcherOf } from "../globs.ts";
import { moduleOf } from "../implied.ts";

export const INSTALLED =
  /(?:^|[\\/])(?:node_modules|(?:site|dist)-packages|\.?venv|\.yarn|\.tox|\.nox|\.pnp\.[\w.]+)(?:[\\/]|$)/;
const BUILT = /\.(?:[cm]?[jt]sx?|py|node|so|wasm)$|(?:^|\/)_?(?:dist|build|out|target|bin)\//;
/** As ESLint, Prettier, mypy and pytest-testmon name theirs. */
const CACHE = /cache|\.meta\.(?:json|ff)$|\.testmondata/i;
/** An installed package's own files, and the caches of tools that read each source all the same. */
const HIDES_NOTHING = /node_modules\/(?:[^.]|\.pnpm|\.vite)|-packages\/|\.yarn\/|__pycache__|\.pytest_cache/;

/** From the repository's root, as git spells it. `path` is real and absolute. */
export function projectPath(tree: WorkingTree, path: string, realRoot = followLinks(tree.root)): string {
  const name = relativePath(realRoot, path);
  return tree.ids.has(name.normalize("NFC")) && !tree.ids.has(name) ? name.normalize("NFC") : name;
}

export interface Reads {
  files: string[];
  /** Ignored files that were made from the project's source before the run. */
  built: string[];
  /** After `pip install .`, the tests import a copy of each source. */
  copies: Map<string, string>;
  /** Whether a tool read its notes from an earlier run, and so may have passed over files. */
  usesCache: boolean;
}

export function filesRead(tree: WorkingTree, { read, named, written, scripts }: Trace): Reads {
  const root = followLinks(tree.root);
  const usesCache = scripts.some((script) => /\s--cache(?![\w-]*[= ]false|-clear)/.test(script));
  const reads: Reads = { files: [], built: [], copies: new Map(), usesCache };
  for (const path of new Set([...read, ...[...named].filter((other) => statsOf(other)?.isFile())])) {
    const name = projectPath(tree, path, root);
    const isInProject = isInside(root, path);
    const isCommitted = tree.ids.has(name) && !tree.untracked.has(name);
    reads.usesCache ||= isInProject && !isCommitted && CACHE.test(name) && !HIDES_NOTHING.test(name) && !isSource(name);
    if (tree.ids.has(name)) reads.files.push(name);
    else if (INSTALLED.test(path)) {
      const module = /-packages[\\/](.+[\\/].+\.py)$/.exec(path)?.[1]?.replaceAll("\\", "/");
      for (const source of [`${module}`, `src/${module}`]) if (tree.ids.has(source)) reads.copies.set(source, path);
    } else if (isInProject && BUILT.test(name) && !written.has(path)) reads.built.push(name);
  }
  return reads;
}

/** What the run looked for in the project, and did not find. `covered` are the files that it did find. */
export function filesMissed(tree: WorkingTree, { missing, named, written }: Trace, covered: string[]): string[] {
  const root = followLinks(tree.root);
  const found = new Set(covered.flatMap((path) => [moduleOf(path), path.replace(/\.\w+$/, "")]));
  return (
    [...missing, ...[...named].filter((path) => !isPattern(path) && !statsOf(path))]
      .filter((path) => isInside(root, path) && !written.has(path) && !statsOf(dirname(path))?.isFile())
      .map((path) => projectPath(tree, path, root))
      .filter(
        (path) =>
          !found.has(path) &&
          !INSTALLED.test(path) &&
          !/(?:^|\/)(?:\.git(?:\/|$)|__pycache__|\.?pytest.cache)/.test(path),
      )
      // A word that was taken for a file's name may be anything.
      .filter((path) => /^[\p{L}\p{N}_./@ -]{1,200}$/u.test(path) && findSecrets(path).length === 0)
  );
}

export function isPattern(word: string): boolean {
  return /[*?]/.test(word);
}

/** Each word of the scripts as a path from the repository's root, both as spelt and with its links followed. */
export function pathsNamed(tree: WorkingTree, scripts: string[], cwd: string): string[] {
  const [root, folder] = [followLinks(tree.root), followLinks(cwd)];
  const paths = scripts.flatMap(wordsOf).map((word) => resolve(folder, word));
  return [...new Set([...paths, ...paths.map(followLinks)].map((path) => projectPath(tree, path, root)))];
}

export function filesAmong(tree: WorkingTree, named: string[]): string[] {
  const patterns = named.filter((word) => word.includes("*") && /^[\w*./-]+$/.test(word) && /\w/.test(word));
  const matches = patterns.length > 0 ? tree.paths().filter(matcherOf(patterns)) : [];
  return [...named.filter((path) => tree.hashOf(path) !== undefined), ...matches];
}

/** Whether the shell scripts and makefiles among `files` hold a file's name. */
export function mentionedBy(tree: WorkingTree, files: string[]): (path: string) => boolean {
  const scripts = files.filter((path) => tree.ids.has(path) && /(?:\.(?:ba|z)?sh|(?:^|\/)[^./]+)$/.test(path));
  const words = new Set(
    scripts.flatMap((path) => readStart(join(tree.root, path), 100_000)?.split(/[^\p{L}\p{N}_.-]+/u) ?? []),
  );
  return (path) => words.has(posix.basename(path));
}

/**
 * Adds what stands behind each covered link, and each link that leads to a covered file. A file that git does not have
 * is named through its link: `LINK/` or `LINK/NAME`.
 */
export function throughLinks(tree: WorkingTree, covered: string[], trace?: Trace): string[] {
  const read = trace ? [...trace.read, ...trace.named] : [];
  const root = followLinks(tree.root);
  const added: string[] = [];
  for (const link of tree.links) {
    const real = followLinks(join(root, link));
    const target = projectPath(tree, real, root);
    const isBehind = (path: string): boolean => path === target || path.startsWith(`${target}/`);
    const inProject = tree.paths().filter(isBehind);
    const isCovered = covered.includes(link);
    if (inProject.length > 0) {
      added.push(...(isCovered ? inProject : covered.some(isBehind) ? [link] : []));
    } else if (!INSTALLED.test(link) && !isInside(real, root)) {
      const wasRead = read.filter((path) => path.startsWith(real) && isInside(real, path));
      const names = wasRead.map((path) => relativePath(real, path)).filter((name) => !INSTALLED.test(name));
      if (isCovered) names.push(...(isFolder(real) ? listFolder(real) : [""]));
      const outside = names.map((name) => `${link}/${name}`).filter((path) => tree.hashOf(path) !== undefined);
      added.push(...outside, ...(outside.length > 0 ? [link] : []));
    }
  }
  return [...covered, ...added];
}
