// What a patch does to a project's dependencies, as far as its manifests' lines tell.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { isLockfile } from "../../proof/tree/file-kinds.ts";
import { inReadingOrder } from "../../proof/tree/patch.ts";
import { shellQuote } from "../../system/text.ts";

interface Ecosystem {
  files: RegExp;
  /** Matches one dependency with its version. The first group that took part is its name. */
  entry: RegExp;
  /** By the file that tells which tool the project uses; the first that exists counts. `$0` is the changed file. */
  installers: Record<string, string>;
}

const JSON_ENTRY =
  /"(?!(?:version|node|npm|php)")([@\w./-]+)"\s*:\s*"(?:[~^<>=]*\d[\w.*+ |<>=~^-]*|\*|latest|(?:npm|file|link|workspace|catalog|github|git\+\w+):[^"]*)"/g;
const TOML_ENTRY =
  /^(?!(?:version|edition|resolver|python|[\w-]+-(?:version|python))\b)([\w-]+) *= *(?:"[~^<>=]*[\d*].*|\{.*\b(?:version|git|path) *=.*)|"([A-Za-z][\w.-]*)(?:\[.*?\])? *[<>=~!]=?[^"]+"/gm;

const ECOSYSTEMS: Ecosystem[] = [
  {
    files: /^(?:package(?:-lock)?\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/,
    entry: JSON_ENTRY,
    installers: {
      "pnpm-lock.yaml": "pnpm install",
      "yarn.lock": "yarn install",
      "bun.lock": "bun install",
      "bun.lockb": "bun install",
      "package-lock.json": "npm install",
      $0: "npm install",
    },
  },
  { files: /^composer\.(?:json|lock)$/, entry: JSON_ENTRY, installers: { $0: "composer install" } },
  {
    files: /^(?:pyproject\.toml|(?:uv|poetry)\.lock)$/,
    entry: TOML_ENTRY,
    installers: { "uv.lock": "uv sync", "poetry.lock": "poetry install", $0: "pip install -e ." },
  },
  { files: /requirements.*\.txt$/, entry: /^([A-Za-z][\w.-]*).*/gm, installers: { $0: "pip install -r $0" } },
  { files: /^Gemfile(?:\.lock)?$/, entry: /^\s*gem ["']([\w.-]+).*/gm, installers: { $0: "bundle install" } },
  // These fetch what they need as they build.
  { files: /^Cargo\.toml$/, entry: TOML_ENTRY, installers: {} },
  { files: /^go\.mod$/, entry: /^(?:require)?\s*(\S+\.\S+) v\d\S*$/gm, installers: {} },
  { files: /^pom\.xml$/, entry: /<artifactId>([^<]+)/g, installers: {} },
  { files: /^build\.gradle(?:\.kts)?$/, entry: /["']([\w.-]+:[\w.-]+):[^"']+["']/g, installers: {} },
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
    for (const [marker, command] of Object.entries(ecosystem.installers)) {
      const folder = marker === "$0" ? own : folders.find((one) => existsSync(join(root, one, marker)));
      if (!folder) continue;
      const line = command.replace("$0", () => shellQuote(name));
      return folder === "." ? line : `(cd ${shellQuote(folder)} && ${line})`;
    }
    return [];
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
    const ecosystem = ECOSYSTEMS.find(({ files }) => files.test(posix.basename(path)));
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
