// A copy of the project for the extra runs. Nothing in it may lead back to the user's own code.
import {
  constants,
  copyFileSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join, posix } from "node:path";
import { followLinks, isFolder, isInside, listFolder } from "../../../system/files.ts";
import type { Change, Version } from "./change.ts";
import { isManifest, joinManifest, splitManifest } from "./sides.ts";

/** Copies today's files to `copy`, and then puts `versions` in their places. */
export function makeCopy(change: Change, copy: string, versions: Version[]): void {
  const { root, tree } = change;
  const made = new Set<string>();
  const paths = tree.paths().filter((path) => !/(?:^|\/)\.handoff\//.test(path));
  for (const path of paths) {
    const [from, to] = [join(root, path), join(copy, path)];
    const stats = lstatSync(from, { throwIfNoEntry: false });
    if (!stats) continue;
    if (!made.has(dirname(to))) mkdirSync(dirname(to), { recursive: true });
    made.add(dirname(to));
    if (stats.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
    else if (stats.isSymbolicLink() && !path.endsWith("node_modules")) link(targetInCopy(from, root, copy), to);
    else if (stats.isDirectory())
      cpSync(from, to, { recursive: true, filter: (inner) => !/[\\/](?:\.git|node_modules)$/.test(inner) });
  }
  for (const version of versions) place(change, copy, version);
  for (const folder of projectFolders(change)) bringIgnored(join(root, folder), join(copy, folder), root, copy);
  const above = ancestorsOf(root).find((folder) => isFolder(join(folder, "node_modules")));
  if (above) linkPackages(join(above, "node_modules"), join(dirname(copy), "node_modules"), root, copy);
}

function place({ scripts }: Change, copy: string, { path, side, content, mode }: Version): void {
  const target = join(copy, path);
  let folder = dirname(target);
  while (!existsSync(folder)) folder = dirname(folder);
  if (!isInside(followLinks(copy), followLinks(folder))) throw new Error(`${path} lies behind a link that leads out`);
  const parts =
    content && !mode && isManifest(path) && existsSync(target) && splitManifest(path, readFileSync(target), scripts);
  const keptMode = lstatSync(target, { throwIfNoEntry: false })?.mode;
  // Removed first, since writing through a link could reach the user's own file.
  rmSync(target, { force: true, recursive: true });
  if (!content) return;
  mkdirSync(dirname(target), { recursive: true });
  if (mode === "120000") link(content.toString(), target);
  else
    writeFileSync(target, parts ? joinManifest(path, { ...parts, [side]: content }) : content, {
      mode: mode === "100755" ? 0o755 : keptMode,
    });
}

function projectFolders({ tree }: Change): string[] {
  const manifests = tree.paths().filter((path) => isManifest(path) || /(?:^|\/)setup\.(?:py|cfg)$/.test(path));
  return [...new Set([".", ...manifests.map((path) => posix.dirname(path))])];
}

/** Dependencies and `.env` files. Build output stays behind: it would be stale, and a build would overwrite the user's. */
function bringIgnored(from: string, to: string, root: string, copy: string): void {
  for (const name of isFolder(to) ? listFolder(from) : []) {
    const [source, target] = [join(from, name), join(to, name)];
    if (name === "node_modules") linkPackages(source, target, root, copy);
    else if (existsSync(target)) continue;
    else if (existsSync(join(source, "pyvenv.cfg"))) link(source, target);
    else if (name.startsWith(".env") && lstatSync(source).isFile()) copyFileSync(source, target);
  }
}

/** Package by package, since a workspace's packages are links into the project, and runners keep caches here. */
function linkPackages(from: string, to: string, root: string, copy: string): void {
  mkdirSync(to, { recursive: true });
  for (const name of listFolder(from)) {
    const [source, target] = [join(from, name), join(to, name)];
    const real = followLinks(source);
    if (name[0] === "@" || name === ".bin") linkPackages(source, target, root, copy);
    else if (lstatSync(target, { throwIfNoEntry: false }) || /^\.(?:cache|vite|tmp)/.test(name)) continue;
    else if (isInside(root, real) && !isDependency(real.slice(root.length)))
      link(copy + real.slice(root.length), target);
    // A command's shim finds its package from where it lies, and a package manager rewrites its own records.
    else if (lstatSync(source).isFile()) copyFileSync(source, target);
    else link(real, target);
  }
}

export function isDependency(path: string): boolean {
  return /(?:^|[\\/])(?:node_modules|site-packages|\.?venv)[\\/]/.test(path);
}

function targetInCopy(path: string, root: string, copy: string): string {
  const [written, real] = [readlinkSync(path), followLinks(path)];
  if (!isInside(root, real)) return real;
  return isAbsolute(written) ? copy + real.slice(root.length) : written;
}

function link(target: string, path: string): void {
  // On Windows, only a junction needs no privilege.
  symlinkSync(
    target,
    path,
    isAbsolute(target) && !lstatSync(target, { throwIfNoEntry: false })?.isFile() ? "junction" : undefined,
  );
}

function ancestorsOf(folder: string): string[] {
  return dirname(folder) === folder ? [] : [dirname(folder), ...ancestorsOf(dirname(folder))];
}

/** `moved` turns any mention of the user's tree into one of the copy. */
export function environmentIn(
  change: Change,
  copy: string,
  env: NodeJS.ProcessEnv,
  moved: (text: string) => string,
): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name]) => !/^GIT_(?:DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)$/.test(name),
  );
  const inCopy: NodeJS.ProcessEnv = Object.fromEntries(
    kept.map(([name, value = ""]) => [name, name === "HOME" ? value : moved(value)]),
  );
  // An editable install points at the user's tree, and PYTHONPATH is searched before it.
  const importRoots = projectFolders(change)
    .map((folder) => join(copy, folder))
    .filter((folder) => ["pyproject.toml", "setup.py", "setup.cfg"].some((name) => existsSync(join(folder, name))))
    .map((folder) => (isFolder(join(folder, "src")) ? join(folder, "src") : folder));
  return {
    ...inCopy,
    PYTHONPATH: [inCopy.PYTHONPATH, ...importRoots].filter(Boolean).join(delimiter) || undefined,
    PYTHONDONTWRITEBYTECODE: "1",
    // Or `uv run` would point the user's own environment at the copy.
    UV_NO_SYNC: "1",
    GIT_CEILING_DIRECTORIES: dirname(copy),
  };
}
