// Where an experiment runs: the project as it is, with some files laid over it.
import {
  constants,
  copyFileSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import type { CommandRequest } from "../../system/run-command.ts";
import type { Capture } from "../capture.ts";
import { statsOf } from "../tree/file-hash.ts";

/** A file as an experiment is to see it. With neither `text` nor `file`, it is absent. */
export interface Version {
  /** From the repository's root. */
  path: string;
  text?: string | undefined;
  /** Copied from here, so that a large one is never in memory. */
  file?: string | undefined;
}

export interface ExperimentPlace {
  /** How many experiments may run at once. */
  slots: number;
  /** `leak` is a file of the real tree that the run read in place of the experiment's. */
  run(versions: Version[], request: CommandRequest): Promise<Capture & { leak?: string | undefined }>;
}

export function isAbsent({ text, file }: Omit<Version, "path">): boolean {
  return text === undefined && file === undefined;
}

/** Writes a version below `folder`, which stands for `root`. It follows no link, since one may lead to the user's files. */
export function lay(folder: string, root: string, { path, text, file }: Version): void {
  let target = folder;
  for (const name of path.split("/")) {
    if (!lstatSync(target, { throwIfNoEntry: false })?.isDirectory()) {
      rmSync(target, { force: true });
      mkdirSync(target);
    }
    target = join(target, name);
  }
  rmSync(target, { force: true, recursive: true });
  if (file !== undefined && lstatSync(file).isSymbolicLink()) {
    symlinkSync(readlinkSync(file), target);
    return;
  }
  const real = statsOf(join(root, path));
  if (file !== undefined) copyFileSync(file, target, constants.COPYFILE_FICLONE);
  else if (text !== undefined) writeFileSync(target, text, { mode: real?.mode });
  else return;
  // Python takes a cached module for current if its source has the same size and the same second.
  const time = Math.max(Date.now(), (real?.mtimeMs ?? 0) + 1000) / 1000;
  utimesSync(target, time, time);
}
