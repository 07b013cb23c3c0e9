// Finds a project's tasks. Hooks call this on every turn, so it loads no parser and starts no process.
import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { ensureIgnoredFolder, isFolder, listFolder } from "../../system/files.ts";
import { findRepository, type Repository } from "../../system/repository.ts";

export const FILE_NAMES = {
  state: "TASK_STATE.md",
  evidence: "EVIDENCE_LOG.md",
  handoff: "HANDOFF.md",
  decisions: "DECISIONS.md",
} as const;

export type FileKind = keyof typeof FILE_NAMES;
export const FILE_KINDS = Object.keys(FILE_NAMES) as FileKind[];

/** Where the unnamed task's files may be, below the project's root. */
export const PLACES = [".", "docs", ".ai", ".agent", ".agents", ".codex", ".claude"];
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
    [...MANIFESTS, FILE_NAMES.state, TASKS_FOLDER, ARCHIVE_FOLDER].some((name) => existsSync(join(folder, name)));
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
      .flatMap((name) => findTask({ name, root, archived }, [join(root, parent, name)]) ?? []);
  const places = PLACES.map((place) => join(root, place));
  const unnamed = findTask({ name: undefined, root, archived: false }, places);
  const tasks = [...(unnamed ? [unnamed] : []), ...tasksIn(TASKS_FOLDER, false)];
  return { root, repository, tasks, archives: tasksIn(ARCHIVE_FOLDER, true) };
}

function findTask(identity: Pick<Task, "name" | "root" | "archived">, places: string[]): Task | undefined {
  const listings = places.filter(isFolder).map((folder) => ({ folder, names: listFolder(folder) }));
  const locate = (kind: FileKind, preferred?: string): string | undefined => {
    const wanted = FILE_NAMES[kind];
    const found = listings.flatMap(({ folder, names }) => {
      const name = names.includes(wanted) ? wanted : names.find((other) => isSpellingOf(other, wanted));
      return name ? [join(folder, name)] : [];
    });
    return found.find((path) => dirname(path) === preferred) ?? found[0];
  };
  // A DECISIONS.md or a docs/handoff.md alone is ordinary documentation, not a task.
  const handoff = locate("handoff");
  const anchor = locate("state") ?? locate("evidence") ?? (handoff?.endsWith(FILE_NAMES.handoff) ? handoff : undefined);
  if (!anchor) return undefined;
  const folder = dirname(anchor);
  const task = taskIn(folder, identity);
  for (const kind of FILE_KINDS) task.files[kind] = locate(kind, folder) ?? task.files[kind];
  return task;
}

function isSpellingOf(name: string, wanted: string): boolean {
  return name.length === wanted.length && name.toLowerCase().replace("-", "_") === wanted.toLowerCase();
}

/** A task whose four files are all in `folder`. */
export function taskIn(folder: string, identity: Pick<Task, "name" | "root" | "archived">): Task {
  const files = Object.fromEntries(FILE_KINDS.map((kind) => [kind, join(folder, FILE_NAMES[kind])]));
  return { ...identity, folder, files: files as Task["files"] };
}

/** Locks, the store and other data that never travels. Creates the folder. */
export function localFolder(root: string): string {
  return ensureIgnoredFolder(join(root, ".handoff/local"));
}
