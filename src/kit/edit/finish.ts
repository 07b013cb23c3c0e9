import { existsSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { isInside, listFolder, makeFolder, relativePath, writeFilesAtomic } from "../../system/files.ts";
import { oneLine, plural } from "../../system/text.ts";
import { encodeText } from "../../system/text-file.ts";
import { assessState, itemsFailing } from "../check/assess.ts";
import { forgetKilledRuns } from "../evidence/in-flight.ts";
import { timestamp } from "../state/dates.ts";
import { ARCHIVE_FOLDER, FILE_KINDS, FILE_NAMES, localFolder, type Task } from "../state/find.ts";
import { describeItem } from "../state/find-item.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import { loadDocuments, type State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { assertEditable, Draft, withProjectLock } from "./draft.ts";
import { lowerItems } from "./lower.ts";

export interface Finished {
  archive: string;
  /** Items that were not verified, and are archived as such. */
  open: Item[];
}

/** Moves a task to the archive and frees its place. */
export function finishTask(task: Task, { abandon = false } = {}): Promise<Finished> {
  return withProjectLock(task.root, async () => {
    const draft = new Draft(task, loadDocuments(task));
    assertEditable(draft.state);
    const assessment = await assessState(draft.state);
    const failures = assessment.findings.filter(({ severity }) => severity !== "note");
    if (failures[0] && !abandon) {
      throw new KitError(
        "refused",
        `The task does not pass \`check-state --strict\` (${plural(failures.length, "finding")}; the first: ${oneLine(failures[0].problem, 200)}) ` +
          "Settle what it reports, or give the task up with `agent-handoff finish --abandon`.",
      );
    }
    const red = draft.state.items.find(
      ({ marker, claim }) => marker !== "verified" && draft.state.evidence.latestFailure(claim),
    );
    if (red && !abandon) {
      throw new KitError(
        "refused",
        `The last run for item ${describeItem(red)} failed, so the task is not finished. Fix it and verify again, ` +
          "drop the item with its reason, or give the task up with `agent-handoff finish --abandon`.",
      );
    }
    // An archive is believed for ever, so it must not keep a claim that fails today.
    lowerItems(draft, itemsFailing(assessment, ["error", "warning"]));
    const keepsDecisions = !ownsDecisions(draft.state);
    markEnded(draft, abandon ? "abandoned" : "finished");

    const archive = freeArchiveFolder(draft.state);
    writeArchive(draft.state, archive);
    // TASK_STATE.md goes last: while it is there, an interrupted finish can be run again.
    for (const kind of FILE_KINDS.toReversed()) {
      if (kind !== "decisions" || !keepsDecisions) rmSync(task.files[kind], { force: true });
    }
    if (task.name !== undefined) removeEmptyFolders(task.folder, join(task.root, ".handoff"));
    forgetKilledRuns(task);
    return { archive, open: draft.state.items.filter(({ marker }) => marker !== "verified") };
  });
}

/** A DECISIONS.md that was there before `init`, or lies apart from a hand-written task, is the project's. */
function ownsDecisions({ task, header, documents }: State): boolean {
  const isBesideTask = dirname(task.files.decisions) === task.folder;
  return readHeader(documents.decisions?.text ?? "") !== undefined || (!header.format && isBesideTask);
}

function markEnded(draft: Draft, ended: string): void {
  const { text } = draft.document("state");
  const header = readHeader(text);
  const written = writeHeader({
    ...header?.values,
    ended,
    from: relativePath(draft.task.root, draft.task.files.state),
  });
  draft.splice(
    "state",
    header ? { ...header, text: written } : { start: text.length, end: text.length, text: `\n\n${written}\n` },
  );
}

function freeArchiveFolder({ task, goal = "task" }: State): string {
  const words = goal.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["task"];
  const name = `${timestamp().slice(0, 10)}-${task.name ?? [...words.slice(0, 5).join("-")].slice(0, 40).join("")}`;
  for (let count = 1; ; count++) {
    const folder = join(task.root, ARCHIVE_FOLDER, count === 1 ? name : `${name}-${count}`);
    if (!existsSync(folder)) return folder;
  }
}

/** The archive appears whole or not at all. */
function writeArchive({ task, documents }: State, archive: string): void {
  const staging = join(localFolder(task.root), "archiving");
  rmSync(staging, { recursive: true, force: true });
  writeFilesAtomic(
    FILE_KINDS.flatMap((kind) => {
      const document = documents[kind];
      return document
        ? [{ path: join(staging, FILE_NAMES[kind]), content: encodeText(document.text, document.encoding) }]
        : [];
    }),
  );
  makeFolder(dirname(archive));
  renameSync(staging, archive);
}

function removeEmptyFolders(folder: string, stopAt: string): void {
  for (let current = folder; current !== stopAt && isInside(stopAt, current); current = dirname(current)) {
    if (listFolder(current).length > 0) return;
    rmdirSync(current);
  }
}
