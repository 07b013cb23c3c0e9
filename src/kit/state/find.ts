// Finds a project's tasks. Hooks call this on every turn, so it loads no parser and starts no process.
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { FILE_NAMES } from "../../proof/tree/file-kinds.ts";
import { ensureIgnoredFolder, isFolder, listFolder } from "../../system/files.ts";
import { findRepository, type Repository } from "../../system/repository.ts";
import { readHeader } from "./header.ts";
import { isHandoffOf, isKitFile, isTaskState, peek } from "./ownership.ts";

export { FILE_NAMES };
export type FileKind = keyof typeof FILE_NAMES;
export const FILE_KINDS = Object.keys(FILE_NAMES) as FileKind[];

/** Where a file goes when a document of the project's own has its name. */
export const SPARE_PLACE = ".handoff";
/** Where the unnamed task's files may be, below the project's root. */
export const PLACES = [SPARE_PLACE, ".", "docs", ".ai", ".agent", ".agents", ".codex", ".claude"];
export const TASKS_FOLDER = ".handoff/tasks";
export const ARCHIVE_FOLDER = ".handoff/archive";

/** Outside a project that has state, one of these marks a package's root inside a larger repository. */
const MANIFESTS = ["package.json", "pyproject.toml", "go.mod", "Cargo.toml", "pom.xml", "Gemfile", "composer.json"];

export interface Task {
  /** Undefined for the task in the project's root. */
  name: string | undefined;
  /** The project's root. */
  root: string;
  folder: string;
  archived: boolean;
  /** Where each file is, or would be created. */
  files: Record<FileKind, string>;
}

type Identity = Pick<Task, "name" | "root" | "archived">;

export interface Project {
  /** With no state yet, where `init` would put it. */
  root: string;
  repository: Repository | undefined;
  tasks: Task[];
  archives: Task[];
}

export function findProject(cwd: string): Project {
  const start = resolve(cwd);
  const repository = findRepository(start);
  const folders = foldersUpFrom(start, repository);
  for (const root of folders) {
    if (root !== repository?.root && folders.includes(dirname(root)) && PLACES.includes(basename(root))) continue;
    const project = projectAt(root, repository);
    if (project.tasks.length + project.archives.length > 0) return project;
  }
  return { root: newProjectRoot(start), repository, tasks: [], archives: [] };
}

/** The nearest package or repository root, or outside git the folder itself. */
export function newProjectRoot(cwd: string): string {
  const start = resolve(cwd);
  const repository = findRepository(start);
  const isRoot = (folder: string): boolean =>
    [...MANIFESTS, FILE_NAMES.state, `${SPARE_PLACE}/${FILE_NAMES.state}`, TASKS_FOLDER, ARCHIVE_FOLDER].some((name) =>
      existsSync(join(folder, name)),
    );
  return repository ? (foldersUpFrom(start, repository).find(isRoot) ?? repository.root) : start;
}

/** State above the repository, or lying in the home or temporary folder, belongs to something else. */
function foldersUpFrom(start: string, repository: Repository | undefined): string[] {
  const folders = [start];
  for (let folder = start; folder !== repository?.root && dirname(folder) !== folder; ) {
    folder = dirname(folder);
    if (!repository && (folder === homedir() || folder === tmpdir())) break;
    folders.push(folder);
  }
  const dataFolder = folders.findIndex((folder) => basename(folder) === ".handoff");
  const isInTaskFolder = dataFolder > 0 && ["tasks", "archive"].includes(basename(folders[dataFolder - 1] ?? ""));
  return isInTaskFolder ? folders.slice(dataFolder + 1) : folders;
}

export function projectAt(root: string, repository: Repository | undefined): Project {
  const tasksIn = (parent: string, archived: boolean): Task[] =>
    listFolder(join(root, parent))
      .sort()
      .filter((name) => !name.startsWith("."))
      .flatMap((name) => namedTaskIn(join(root, parent, name), { name, root, archived }) ?? []);
  const unnamed = unnamedTaskAt(root);
  const tasks = [...(unnamed ? [unnamed] : []), ...tasksIn(TASKS_FOLDER, false)];
  return { root, repository, tasks, archives: tasksIn(ARCHIVE_FOLDER, true) };
}

/** The files in these folders that have a state file's name, however it is spelled. */
export function namesakesIn(folders: string[]): (kind: FileKind) => string[] {
  const listings = folders.filter(isFolder).map((folder) => ({ folder, names: listFolder(folder) }));
  return (kind) =>
    listings.flatMap(({ folder, names }) => {
      const wanted = FILE_NAMES[kind];
      const name = names.includes(wanted) ? wanted : names.find((other) => kindNamed(other) === kind);
      return name ? [join(folder, name)] : [];
    });
}

function namedTaskIn(folder: string, identity: Identity): Task | undefined {
  const named = namesakesIn([folder]);
  const task = taskIn(folder, identity);
  for (const kind of FILE_KINDS) task.files[kind] = named(kind)[0] ?? task.files[kind];
  return [named("state"), named("evidence"), named("handoff")].flat().length > 0 ? task : undefined;
}

function unnamedTaskAt(root: string): Task | undefined {
  const spare = join(root, SPARE_PLACE);
  const named = namesakesIn(PLACES.map((place) => join(root, place)));
  const states = named("state").map((path) => ({ path, text: peek(path) ?? "" }));
  const state = states.find(({ text }) => isTaskState(text));
  const remnant = state
    ? undefined
    : [...named("evidence"), ...named("handoff")].find((path) => isKitFile(peek(path) ?? ""));
  const anchor = state?.path ?? remnant;
  if (!anchor) return undefined;
  const folder = dirname(state || dirname(anchor) !== spare ? anchor : spare);
  const task = taskIn(folder, { name: undefined, root, archived: false });
  const apart = readHeader(state?.text ?? "")?.values.apart?.split("/") ?? [];
  for (const kind of FILE_KINDS) {
    const isOwn = (path: string): boolean => {
      // Beside the rest of a task, a TASK_STATE.md is its own whatever it holds.
      if (kind === "state") return state ? path === state.path : dirname(path) === folder;
      return kind !== "handoff" || isHandoffOf(state?.text ?? "", peek(path) ?? "");
    };
    const all = named(kind);
    const near = [spare, folder].flatMap((place) => all.filter((path) => dirname(path) === place));
    const own = [...near, ...all].find((path) => dirname(path) === spare || (!apart.includes(kind) && isOwn(path)));
    task.files[kind] = own ?? join(near.length > 0 || apart.includes(kind) ? spare : folder, FILE_NAMES[kind]);
  }
  return task;
}

const KINDS_BY_NAME = new Map(FILE_KINDS.map((kind) => [FILE_NAMES[kind].toLowerCase(), kind]));

/** The state file that has this name, however it is spelled. */
export function kindNamed(name: string): FileKind | undefined {
  return KINDS_BY_NAME.get(name.toLowerCase().replace("-", "_"));
}

/** A task whose four files are all in `folder`. */
export function taskIn(folder: string, identity: Identity): Task {
  const files = Object.fromEntries(FILE_KINDS.map((kind) => [kind, join(folder, FILE_NAMES[kind])]));
  return { ...identity, folder, files: files as Task["files"] };
}

/** Locks, the store and other data that never travels. Creates the folder. */
export function localFolder(root: string): string {
  return ensureIgnoredFolder(join(root, ".handoff/local"));
}
