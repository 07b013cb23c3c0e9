// Turns what a run read, and what its command names, into files of the project.
import { readFileSync } from "node:fs";
import { join, posix, resolve } from "node:path";
import type { Trace } from "../../../proof/trace/trace.ts";
import type { WorkingTree } from "../../../proof/tree/working-tree.ts";
import { followLinks, isFolder, isInside, listFolder, relativePath } from "../../../system/files.ts";
import { wordsOf } from "../../../system/shell-words.ts";
import { matcherOf } from "../globs.ts";

const INSTALLED =
  /(?:^|[\\/])(?:node_modules|(?:site|dist)-packages|\.?venv|\.yarn|\.tox|\.nox|\.pnp\.[\w.]+)(?:[\\/]|$)/;
const LOADABLE = /\.(?:[cm]?[jt]sx?|py|node|so|wasm)$/;

/** From the repository's root, as git spells it. `path` is real and absolute. */
export function projectPath(tree: WorkingTree, path: string, realRoot = followLinks(tree.root)): string {
  const name = relativePath(realRoot, path);
  return tree.ids.has(name.normalize("NFC")) && !tree.ids.has(name) ? name.normalize("NFC") : name;
}

export function filesRead(tree: WorkingTree, { read, written }: Trace): { files: string[]; usesBuild: boolean } {
  const root = followLinks(tree.root);
  const files: string[] = [];
  let usesBuild = false;
  for (const path of read) {
    const name = projectPath(tree, path, root);
    if (tree.ids.has(name)) files.push(name);
    else if (!INSTALLED.test(path)) usesBuild ||= isInside(root, path) && LOADABLE.test(path) && !written.has(path);
    else {
      // After `pip install .`, the tests import a copy of the project.
      const module = /-packages[\\/](.+[\\/].+\.py)$/.exec(path)?.[1]?.replaceAll("\\", "/");
      if (module) files.push(...[module, `src/${module}`].filter((source) => tree.ids.has(source)));
    }
  }
  return { files, usesBuild };
}

/** Each word of the scripts as a path from the repository's root, both as spelt and with its links followed. */
export function pathsNamed(tree: WorkingTree, scripts: string[], cwd: string): string[] {
  const [root, folder] = [followLinks(tree.root), followLinks(cwd)];
  const paths = scripts.flatMap(wordsOf).map((word) => resolve(folder, word));
  return [...new Set([...paths, ...paths.map(followLinks)].map((path) => projectPath(tree, path, root)))];
}

export function patternsAmong(named: string[]): string[] {
  return named.filter((word) => word.includes("*") && /^[\w*./-]+$/.test(word) && /\w/.test(word));
}

export function filesAmong(tree: WorkingTree, named: string[]): string[] {
  const patterns = patternsAmong(named);
  const matches = patterns.length > 0 ? tree.paths().filter(matcherOf(patterns)) : [];
  return [...named.filter((path) => tree.hashOf(path) !== undefined), ...matches];
}

/** Whether the shell scripts and makefiles among `files` hold a file's name. */
export function mentionedBy(tree: WorkingTree, files: string[]): (path: string) => boolean {
  const scripts = files.filter((path) => tree.ids.has(path) && /(?:\.(?:ba|z)?sh|(?:^|\/)[^./]+)$/.test(path));
  const words = new Set(scripts.flatMap((path) => textOf(join(tree.root, path)).split(/[^\p{L}\p{N}_.-]+/u)));
  return (path) => words.has(posix.basename(path));
}

function textOf(path: string): string {
  try {
    return readFileSync(path, "utf8").slice(0, 100_000);
  } catch {
    // A link to a folder, or a file outside a sparse checkout.
    return "";
  }
}

/**
 * Adds what stands behind each covered link, and each link that leads to a covered file. A file that git does not have
 * is named through its link: `LINK/` or `LINK/NAME`.
 */
export function throughLinks(tree: WorkingTree, covered: string[], read: Set<string> = new Set()): string[] {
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
      const wasRead = [...read].filter((path) => path.startsWith(real) && isInside(real, path));
      const names = wasRead.map((path) => relativePath(real, path)).filter((name) => !INSTALLED.test(name));
      if (isCovered) names.push(...(isFolder(real) ? listFolder(real) : [""]));
      const outside = names.map((name) => `${link}/${name}`).filter((path) => tree.hashOf(path) !== undefined);
      added.push(...outside, ...(outside.length > 0 ? [link] : []));
    }
  }
  return [...covered, ...added];
}
