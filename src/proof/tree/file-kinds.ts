// What a file is to a check, as far as its name tells. Paths are from the repository's root.
// It imports nothing, since the page uses it too.

export const FILE_NAMES = {
  state: "TASK_STATE.md",
  evidence: "EVIDENCE_LOG.md",
  handoff: "HANDOFF.md",
  decisions: "DECISIONS.md",
} as const;

// Every check asks these of every file, so they are sets: a long pattern takes a millisecond to compile.
const namesIn = (...lists: string[]): Set<string> => new Set(lists.join(" ").split(" "));
const LOCKFILES = namesIn(
  "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml bun.lockb go.sum go.work.sum",
  "gradle.lockfile packages.lock.json package.resolved .terraform.lock.hcl",
);
const MANIFESTS = namesIn(
  "package.json pnpm-workspace.yaml deno.json deno.jsonc",
  "pyproject.toml setup.py setup.cfg Pipfile pylock.toml environment.yml environment.yaml conftest.py pytest.ini tox.ini",
  "go.mod go.work Cargo.toml Gemfile composer.json mix.exs pubspec.yaml Package.swift",
  "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
);
const MANIFEST_ENDING = /\.(?:txt|in|gemspec|[cf]sproj)$/;
const OTHER_MANIFEST =
  /(?<=^|\/)(?:(?:[\w.-]*requirements|constraints)[\w.-]*\.(?:txt|in)|requirements\/[\w.-]+\.(?:txt|in)|[\w.-]+\.(?:gemspec|[cf]sproj))$/;

const POINTER = /(?:^|\/)(?:agents|claude)\.md$/i;
const PROSE =
  /\.(?:md|markdown|rst|adoc|asciidoc|org)$|(?:^|\/)(?:docs?\/.*\.(?:txt|mdx)|(?:readme|change(?:s|log)|history|news|licen[cs]e|copying|notice|authors|contribut(?:ing|ors)|notes?|todo|plan|roadmap)(?:\.txt)?|\.gitattributes)$/i;
const SAMPLES = /(?:^|\/)(?:_*fixtures?_*|testdata|_*snapshots_*|golden)\//i;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|e2e|cypress|test-d|__(?:tests|mocks)__|[\w.]+\.Tests)\//;
const EXPECTED =
  /(?:^|\/)(?:testdata|_*(?:fixtures?|snapshots|goldens?|baselines?|expected)_*)\/|\.(?:snap|snapshot|ambr|golden|expected)$|[._-](?:approved|verified|expected|golden)\.(?![cm]?[jt]sx?$|py$|go$|rs$)\w+$|(?:^|\/)expected[\w-]*\.(?:txt|json|out|html|csv|xml|ya?ml)$/;
const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|go|rs|java|kt|scala|swift|c|cc|cpp|h|hpp|cs|php|exs?|sh|sql)$/;

/** What lies in `.handoff/`, and a file that the kit is still writing. Only a task can name its other files. */
export function isKitData(path: string): boolean {
  return path.includes(".handoff") && /(?:^|\/)\.handoff\/|\.handoff-tmp$/.test(path);
}

/** They hold `init`'s pointer, and count only for a check that reads or names them. */
export function isPointerFile(path: string): boolean {
  return POINTER.test(path);
}

/** `init` adds a few lines to these, so a change there is not told of as someone's work. */
export function isTouchedByInit(path: string): boolean {
  return isPointerFile(path) || nameOf(path) === ".gitattributes";
}

export function isLockfile(path: string): boolean {
  const name = nameOf(path).toLowerCase();
  return LOCKFILES.has(name) || name.slice(1).endsWith(".lock");
}

function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The folder, with its slash, whose dependencies or test set-up this file decides. Undefined for any other file. */
export function scopeOfManifest(path: string): string | undefined {
  const name = nameOf(path);
  if (MANIFESTS.has(name) || isLockfile(name)) return path.slice(0, -name.length);
  const match = MANIFEST_ENDING.test(name) && OTHER_MANIFEST.exec(path);
  return match ? path.slice(0, match.index) : undefined;
}

/** Written for people or, as `init` adds a line to `.gitattributes`, for git; unless it lies among a test's inputs. */
export function isProse(path: string): boolean {
  return (
    PROSE.test(path) &&
    !isSample(path) &&
    !(isInTestFolder(path) && isExpectedOutput(path)) &&
    scopeOfManifest(path) === undefined
  );
}

export function isInTestFolder(path: string): boolean {
  return TEST_FOLDER.test(path);
}

export function isExpectedOutput(path: string): boolean {
  return EXPECTED.test(path);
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

export function isDependency(path: string): boolean {
  return /(?:^|[\\/])(?:node_modules|site-packages|\.?venv)[\\/]/.test(path);
}
