// What a file is to a check, as far as its name tells. Paths are from the repository's root.
import { UNFINISHED_SUFFIX } from "../../system/files.ts";

const STATE = new RegExp(
  `(?:^|/)(?:\\.handoff/|(?:task[_-]state|evidence[_-]log|handoff|decisions)\\.md$)|\\${UNFINISHED_SUFFIX}$`,
  "i",
);
const POINTER = /(?:^|\/)(?:agents|claude)\.md$/i;
const LOCKFILE = /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|go\.sum|[^/]+\.lock)$/i;

const MANIFESTS = [
  String.raw`package\.json|pnpm-workspace\.yaml|deno\.jsonc?`,
  String.raw`pyproject\.toml|setup\.(?:py|cfg)|Pipfile|pylock\.toml|environment\.ya?ml|conftest\.py|pytest\.ini|tox\.ini`,
  String.raw`(?:[\w.-]*requirements|constraints)[\w.-]*\.(?:txt|in)|requirements/[\w.-]+\.(?:txt|in)`,
  String.raw`go\.(?:mod|work)|Cargo\.toml|Gemfile|[\w.-]+\.gemspec|composer\.json|mix\.exs|pubspec\.yaml`,
  String.raw`pom\.xml|(?:build|settings)\.gradle(?:\.kts)?|gradle\.lockfile|[\w.-]+\.[cf]sproj|packages\.lock\.json`,
  String.raw`Package\.(?:swift|resolved)`,
];
const MANIFEST = new RegExp(`(?:^|/)(?:${MANIFESTS.join("|")})$`);

const PROSE =
  /\.(?:md|markdown|rst|adoc|asciidoc|org)$|(?:^|\/)(?:docs?\/.*\.(?:txt|mdx)|(?:readme|change(?:s|log)|history|news|licen[cs]e|copying|notice|authors|contribut(?:ing|ors)|notes?|todo|plan|roadmap)(?:\.txt)?)$/i;
const SAMPLES = /(?:^|\/)(?:_*fixtures?_*|testdata|_*snapshots_*|golden)\//i;
const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|swift|c|cc|cpp|h|hpp|cs|php|exs?|sh|sql)$/;

/** The kit writes these after a run, so no run can cover them. */
export function isStateFile(path: string): boolean {
  return STATE.test(path);
}

/** They hold `init`'s pointer, and count only for a check that reads or names them. */
export function isPointerFile(path: string): boolean {
  return POINTER.test(path);
}

export function isLockfile(path: string): boolean {
  return LOCKFILE.test(path);
}

/** The folder, with its slash, whose dependencies or test set-up this file decides. Undefined for any other file. */
export function scopeOfManifest(path: string): string | undefined {
  // Every check of a large repository asks this of every file, and most are code.
  if (/\.[cm]?[jt]sx?$/.test(path)) return undefined;
  const match = MANIFEST.exec(path) ?? LOCKFILE.exec(path);
  return match ? path.slice(0, match.index + Number(match[0][0] === "/")) : undefined;
}

/** Written for people, unless it lies among a test's inputs. */
export function isProse(path: string): boolean {
  return PROSE.test(path) && !isSample(path) && scopeOfManifest(path) === undefined;
}

export function isSample(path: string): boolean {
  return SAMPLES.test(path);
}

export function isSource(path: string): boolean {
  return SOURCE.test(path);
}

/** The manifests and lockfiles among `paths` that lie in a folder above one of `files`, or in the root. */
export function manifestsAbove(files: string[], paths: string[]): string[] {
  const folderOf = (path: string): string => path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
  const above = new Set<string | undefined>([""]);
  for (const file of files) {
    for (let folder = file.slice(0, file.lastIndexOf("/") + 1); !above.has(folder); folder = folderOf(folder))
      above.add(folder);
  }
  // The folder is much quicker to look at than the name, and rules out nearly every file.
  const isNear = (folder: string): boolean => above.has(folder) || folder.endsWith("requirements/");
  return paths.filter((path) => isNear(folderOf(path)) && above.has(scopeOfManifest(path)));
}
