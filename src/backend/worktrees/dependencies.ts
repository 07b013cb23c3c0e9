// What a patch does to a project's dependencies, as far as its manifests' lines tell.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isLockfile } from "../../proof/tree/file-kinds.ts";
import { NODE_MANAGERS, type PackageManager, PYTHON_MANAGERS } from "../../proof/tree/package-managers.ts";
import { inReadingOrder } from "../../proof/tree/patch.ts";
import { shellQuote } from "../../system/text.ts";

interface Ecosystem {
  files: RegExp;
  /** Matches one dependency with its version. The first group that took part is its name. */
  entry: RegExp;
  /** The lockfile of each is one of its files too. */
  managers?: PackageManager[];
  /** Where no lockfile names the tool. `$0` is the changed file. */
  install?: string;
}

const JSON_ENTRY =
  /"(?!(?:version|node|npm|php)")([@\w./-]+)"\s*:\s*"(?:[~^<>=]*\d[\w.*+ |<>=~^-]*|\*|latest|(?:npm|file|link|workspace|catalog|github|git\+\w+):[^"]*)"/g;
const TOML_ENTRY =
  /^(?!(?:version|edition|resolver|python|[\w-]+-(?:version|python))\b)([\w-]+) *= *(?:"[~^<>=]*[\d*].*|\{.*\b(?:version|git|path) *=.*)|"([A-Za-z][\w.-]*)(?:\[.*?\])? *[<>=~!]=?[^"]+"/gm;

const ECOSYSTEMS: Ecosystem[] = [
  { files: /^package\.json$/, entry: JSON_ENTRY, managers: NODE_MANAGERS, install: "npm install" },
  { files: /^composer\.(?:json|lock)$/, entry: JSON_ENTRY, install: "composer install" },
  { files: /^pyproject\.toml$/, entry: TOML_ENTRY, managers: PYTHON_MANAGERS, install: "pip install -e ." },
  { files: /requirements.*\.txt$/, entry: /^([A-Za-z][\w.-]*).*/gm, install: "pip install -r $0" },
  { files: /^Gemfile(?:\.lock)?$/, entry: /^\s*gem ["']([\w.-]+).*/gm, install: "bundle install" },
  // These fetch what they need as they build.
  { files: /^Cargo\.toml$/, entry: TOML_ENTRY },
  { files: /^go\.mod$/, entry: /^(?:require)?\s*(\S+\.\S+) v\d\S*$/gm },
  { files: /^pom\.xml$/, entry: /<artifactId>([^<]+)/g },
  { files: /^build\.gradle(?:\.kts)?$/, entry: /["']([\w.-]+:[\w.-]+):[^"']+["']/g },
];

interface ManifestChange {
  path: string;
  ecosystem: Ecosystem;
  added: string[];
}

export function newDependencies(patch: Buffer): string[] {
  return [...new Set(manifestChanges(patch).flatMap(({ added }) => added))];
}

/** What brings the installed packages up to date with a patch that `root` holds. Each is to be run in `root`. */
export function installCommands(root: string, patch: Buffer): string[] {
  const commands = manifestChanges(patch).flatMap(({ path, ecosystem }) => {
    const [own, name] = [posix.dirname(path), posix.basename(path)];
    // A workspace's packages are installed from where its lockfile is.
    const folders = [...own.split("/").map((_, up) => posix.join(own, "../".repeat(up), ".")), "."];
    const folderOf = ({ lockfile }: PackageManager): string | undefined =>
      folders.find((one) => existsSync(join(root, one, lockfile)));
    const manager = ecosystem.managers?.find(folderOf);
    const [{ install }, folder] = [manager ?? ecosystem, (manager && folderOf(manager)) ?? own];
    if (!install) return [];
    const line = install.replace("$0", () => shellQuote(name));
    return folder === "." ? line : `(cd ${shellQuote(folder)} && ${line})`;
  });
  return [...new Set(commands)];
}

/** The others may write to an environment that the user's own tree uses too. */
export function installsInPlace(command: string): boolean {
  return /(?:^|&& )(?:p?npm|yarn|bun|composer|uv) \w+\)?$/.test(command);
}

export function installAdvice(commands: string[]): string | undefined {
  return commands.length > 0 ? `Dependencies changed. To install them, run: ${commands.join(" && ")}` : undefined;
}

function manifestChanges(patch: Buffer): ManifestChange[] {
  return inReadingOrder(patch.toString()).flatMap(({ path, text }) => {
    const file = posix.basename(path);
    const ecosystem = ECOSYSTEMS.find(
      ({ files, managers }) => files.test(file) || managers?.some(({ lockfile }) => lockfile === file),
    );
    if (!ecosystem || /^deleted file/m.test(text)) return [];
    if (isLockfile(path)) return { path, ecosystem, added: [] };
    const lines = text.slice(text.indexOf("\n@@")).split(/\r?\n/);
    const entries = (sign: string): Map<string, string> => {
      const side = lines.flatMap((line) => (line.startsWith(sign) ? line.slice(1) : [])).join("\n");
      return new Map([...side.matchAll(ecosystem.entry)].map(([whole, name, other = ""]) => [name ?? other, whole]));
    };
    const [before, after] = [entries("-"), entries("+")];
    const isSame = before.size === after.size && [...after].every(([name, whole]) => before.get(name) === whole);
    return isSame ? [] : { path, ecosystem, added: [...after.keys()].filter((name) => !before.has(name)) };
  });
}
