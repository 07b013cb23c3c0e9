// Files that count for a run without having been read. It lists those that exist, so any other that appears is new.
import { manifestsAbove, scopeOfManifest } from "../../proof/tree/file-kinds.ts";
import type { Code } from "../../proof/tree/working-tree.ts";
import { oncePer } from "../../system/once-per.ts";

const SCRIPT_ENDINGS = ["js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx"].map((ending) => `.${ending}`);
const IN_NODE = [...SCRIPT_ENDINGS, ...SCRIPT_ENDINGS.map((ending) => `/index${ending}`)];
const IN_PYTHON = [".py", "/__init__.py"];

/** The path by which a file is imported. */
export function moduleOf(path: string): string {
  return path.replace(/(?:\/(?:index|__init__))?\.(?:[cm]?[jt]sx?|json|py)$/, "");
}

/** The files that an import of one of `covered` could load in its place, or along with it. */
export function rivalsOf(covered: string[], { ids }: Code): string[] {
  return covered.flatMap((path) => {
    const [name, folder] = [moduleOf(path), path.slice(0, path.lastIndexOf("/") + 1)];
    const rivals = path.endsWith(".py")
      ? [...IN_PYTHON.map((ending) => name + ending), `${folder}__init__.py`]
      : [...IN_NODE.map((ending) => name + ending), ...(name === path ? [`${name}.json`] : [])];
    // Data is asked for by its whole name. A file that was not there may have been a module.
    const isImported = name !== path || !ids.has(path);
    return isImported ? rivals.filter((rival) => ids.has(rival)) : [];
  });
}

/** They are found once, since every entry asks. */
const manifestsIn = oncePer((code: Code) => code.paths().filter((path) => scopeOfManifest(path) !== undefined));

export function manifestsFor(covered: string[], code: Code): string[] {
  return manifestsAbove(covered, manifestsIn(code));
}

export function withImplied(covered: string[], code: Code): string[] {
  const all = new Set([...covered, ...manifestsFor(covered, code), ...rivalsOf(covered, code)]);
  return all.size > new Set(covered).size ? withImplied([...all], code) : covered;
}
