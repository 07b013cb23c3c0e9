// A note of each running `verify`, so that one that was killed is not mistaken for one that never started.

import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { unlessFailing } from "../../system/errors.ts";
import { listFolder, makeFolder, uniqueToken, unwritable } from "../../system/files.ts";
import { liveness, processIdentity } from "../../system/process-identity.ts";
import { localFolder, type Task } from "../state/find.ts";

export interface InFlightRun {
  command: string;
  claims: string[];
  startedAt: string;
  /** False once its process is known to be gone. */
  mayBeRunning: boolean;
}

interface InFlightNote extends Omit<InFlightRun, "mayBeRunning"> {
  version: 1;
  task: string;
  owner: string;
}

const FOLDER = ".handoff/local/running";

/** Returns the function that removes the note. */
export function noteInFlight(task: Task, run: Omit<InFlightRun, "mayBeRunning">): () => void {
  const path = join(localFolder(task.root), "running", `${uniqueToken()}.json`);
  const note: InFlightNote = { version: 1, task: task.name ?? "", owner: processIdentity(), ...run };
  try {
    makeFolder(join(task.root, FOLDER));
    writeFileSync(path, JSON.stringify(note));
  } catch (error) {
    throw unwritable(path, error);
  }
  return () => rmSync(path, { force: true });
}

export function runsInFlight(task: Task): InFlightRun[] {
  return readNotes(task).map(({ note }) => ({ ...note, mayBeRunning: liveness(note.owner) !== "dead" }));
}

/** Forgets killed runs: those for these claims, which now have a result, or else all of the task's. */
export function forgetKilledRuns(task: Task, claims?: string[]): void {
  for (const { path, note } of readNotes(task)) {
    const isSettled = !claims || note.claims.some((claim) => claims.includes(claim));
    if (isSettled && liveness(note.owner) !== "alive") rmSync(path, { force: true });
  }
}

function readNotes(task: Task): { path: string; note: InFlightNote }[] {
  return listFolder(join(task.root, FOLDER)).flatMap((name) => {
    const path = join(task.root, FOLDER, name);
    // Its writer may have been killed before it had anything to say.
    const note = unlessFailing<InFlightNote>(() => JSON.parse(readFileSync(path, "utf8")));
    return note?.version === 1 && note.task === (task.name ?? "") ? [{ path, note }] : [];
  });
}
