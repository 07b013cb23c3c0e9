// A project may have a HANDOFF.md or a DECISIONS.md of its own. `init` goes around it, and `finish` leaves it.
import { basename, dirname, join } from "node:path";
import { relativePath } from "../../system/files.ts";
import { hasObject, tryGit } from "../../system/git.ts";
import { FILE_KINDS, FILE_NAMES, type FileKind, namesakesIn, SPARE_PLACE, type Task, taskIn } from "../state/find.ts";
import { readHeader } from "../state/header.ts";
import type { State } from "../state/load.ts";
import { isKitFile, peek } from "../state/ownership.ts";

/** Moves each file of a new task whose name is taken to the spare place. `apart` are those that left the others. */
export function besideOwnDocuments(wanted: Task): { task: Task; namesakes: string[]; apart: FileKind[] } {
  if (wanted.name !== undefined) return { task: wanted, namesakes: [], apart: [] };
  const spare = taskIn(join(wanted.root, SPARE_PLACE), wanted);
  const namesakeOf = (kind: FileKind): string[] => {
    const folder = dirname(wanted.files[kind]);
    return folder === spare.folder ? [] : namesakesIn([folder])(kind).filter((path) => !isMadeByKit(kind, peek(path)));
  };
  const apart = FILE_KINDS.filter((kind) => namesakeOf(kind).length > 0);
  const namesakes = apart.flatMap(namesakeOf);
  if (apart.includes("state")) return { task: spare, namesakes, apart: [] };
  const files = { ...wanted.files };
  for (const kind of apart) files[kind] = spare.files[kind];
  return { task: { ...wanted, files }, namesakes, apart };
}

/** A log of decisions in any form may be the project's, so only our header counts there. */
function isMadeByKit(kind: FileKind, text = ""): boolean {
  return kind === "decisions" ? readHeader(text) !== undefined : isKitFile(text);
}

/** A line for TASK_STATE.md, for a reader who does not have the command. */
export function whereabouts(apart: FileKind[]): string {
  const paths = apart.map((kind) => `\`${SPARE_PLACE}/${FILE_NAMES[kind]}\``);
  return apart.length > 0 ? `\n\nThis task uses ${paths.join(" and ")}, since the usual name was taken.` : "";
}

/** The files that go when the task does. When in doubt a file stays, which costs its owner nothing. */
export async function filesOwnedBy({ task, header, documents }: State): Promise<FileKind[]> {
  const owned: FileKind[] = [];
  for (const kind of FILE_KINDS) {
    const { path, text } = documents[kind] ?? {};
    if (path === undefined) continue;
    const isInOurFolder = task.name !== undefined || dirname(path) === join(task.root, SPARE_PLACE);
    const isOurs = kind === "state" || isInOurFolder || isMadeByKit(kind, text);
    const mayBeHandWritten = !header.format && dirname(path) === task.folder;
    if (isOurs || (mayBeHandWritten && !(await isOlderThanTask(task, path)))) owned.push(kind);
  }
  return owned;
}

async function isOlderThanTask({ folder, files }: Task, path: string): Promise<boolean> {
  const added = await tryGit(folder, ["log", "-1", "--diff-filter=A", "--format=%H", "--", basename(files.state)]);
  const isTracked = Boolean(added) && (await hasObject(folder, `HEAD:./${basename(files.state)}`));
  const before = isTracked ? `${added}^` : "HEAD";
  return hasObject(folder, `${before}:./${relativePath(folder, path)}`);
}
