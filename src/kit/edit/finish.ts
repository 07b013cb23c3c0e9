import { existsSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { digestOf } from "../../system/digest.ts";
import { KitError } from "../../system/errors.ts";
import { isInside, listFolder, makeFolder, relativePath, writeFilesAtomic } from "../../system/files.ts";
import { listPaths } from "../../system/git.ts";
import { oneLine, plural } from "../../system/text.ts";
import { encodeText } from "../../system/text-file.ts";
import { type Assessment, assessState, itemsFailing } from "../check/assess.ts";
import { forgetKilledRuns } from "../evidence/in-flight.ts";
import { localDate } from "../state/dates.ts";
import {
  ARCHIVE_FOLDER,
  FILE_KINDS,
  FILE_NAMES,
  type FileKind,
  localFolder,
  projectAt,
  type Task,
} from "../state/find.ts";
import { describeItem } from "../state/find-item.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import { itemsOf } from "../state/items.ts";
import { loadDocuments, loadState, type State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { peekHeader } from "../state/ownership.ts";
import { summaryOf } from "./archive-summary.ts";
import { assertEditable, Draft, withProjectLock } from "./draft.ts";
import { lowerItems } from "./lower.ts";
import { isMerged } from "./merged-task.ts";
import { filesOwnedBy } from "./namesakes.ts";
import { foldArchives } from "./pointer.ts";
import { dropSupersededRefreshes } from "./refreshes.ts";
import { setHeader } from "./write-sections.ts";

export interface Finished {
  archive: string;
  /** Items that were not verified, and are archived as such. */
  open: Item[];
  /** Open boxes in HANDOFF.md, which are no items and which no rule looks at. */
  openInHandoff: Item[];
  /** Files that the task read and that may be the project's own. They are copied, and stay. */
  left: string[];
  /** What git has yet to be told of. `git commit -a` would miss the new files. */
  toAdd: string[];
}

/** Moves a task to the archive and frees its place. `merged` takes one that the default branch has as it stands. */
export function finishTask(task: Task, { abandon = false, merged = false } = {}): Promise<Finished> {
  return withProjectLock(task.root, async () => {
    const draft = new Draft(task, loadDocuments(task));
    const own = await filesOwnedBy(draft.state);
    const source = FILE_KINDS.map((kind) => digestOf(draft.state.documents[kind]?.text ?? ""));
    const begun = archiveMadeFrom(draft.state, source, own);
    if (begun) return vacate(task, own, begun);
    assertEditable(draft.state);
    const assessment = await assessState(draft.state);
    if (merged && !(await isMerged(draft.state))) {
      throw new KitError(
        "refused",
        "The default branch does not have this task as it is here, so --merged cannot take it. Use `agent-handoff finish`, or give it up with --abandon.",
      );
    }
    if (!abandon && !merged) await assertFinished(assessment);
    // An archive is believed for ever, so it must not keep a claim that fails today.
    // Code that changed after the merge says nothing against what was merged.
    const findings = assessment.findings.filter(({ rule }) => !merged || rule !== "evidence-stale");
    const lowered = itemsFailing({ ...assessment, findings }, ["error", "warning"]);
    lowerItems(draft, lowered);
    if (!merged) dropSupersededRefreshes(draft);
    const ended = abandon ? "abandoned" : merged ? "merged" : "finished";
    markEnded(draft, { ended, source: source.join("/"), from: relativePath(task.root, task.files.state) });

    const archive = freeArchiveFolder(draft.state);
    writeArchive(draft.state, archive, summaryOf(assessment, lowered, ended));
    return vacate(task, own, { ...draft.state, task: { ...task, folder: archive } });
  });
}

async function assertFinished(assessment: Assessment): Promise<void> {
  const { state, findings, areTestsUnjudged } = assessment;
  const late = areTestsUnjudged ? await (await import("../report/report.bundle.ts")).findingsOnTests(assessment) : [];
  const orAbandon = "or give the task up with `agent-handoff finish --abandon`.";
  const failures = [...findings, ...late].filter(({ severity }) => severity !== "note");
  if (failures[0]) {
    const cause = `${plural(failures.length, "finding")}; the first: ${oneLine(failures[0].problem, 200)}`;
    const orMerged = (await isMerged(state))
      ? " If it was merged as it is, `agent-handoff finish --merged` archives it so."
      : "";
    const advice = `Settle what it reports, ${orAbandon}${orMerged}`;
    throw new KitError("refused", `The task does not pass \`check-state --strict\` (${cause}) ${advice}`);
  }
  const red = state.items.find(({ marker, claim }) => marker !== "verified" && state.evidence.latestFailure(claim));
  if (!red) return;
  const cause = `The last run for item ${describeItem(red)} failed, so the task is not finished.`;
  throw new KitError("refused", `${cause} Fix it and verify again, drop the item with its reason, ${orAbandon}`);
}

/** The archive that a `finish` wrote before it was killed, if nothing has been edited since. */
function archiveMadeFrom({ task }: State, source: string[], own: FileKind[]): State | undefined {
  const archive = projectAt(task.root, undefined).archives.find(({ files }) => {
    const values = peekHeader(files.state);
    const then = values.source?.split("/") ?? [];
    const isSame = (kind: FileKind): boolean => then[FILE_KINDS.indexOf(kind)] === source[FILE_KINDS.indexOf(kind)];
    return values.from === relativePath(task.root, task.files.state) && own.every(isSame);
  });
  return archive && loadState(archive);
}

async function vacate(task: Task, own: FileKind[], archived: State): Promise<Finished> {
  // TASK_STATE.md goes last: while it is there, an interrupted finish can be run again.
  for (const kind of own.toReversed()) rmSync(task.files[kind], { force: true });
  if (task.name !== undefined) removeEmptyFolders(task.folder, join(task.root, ".handoff"));
  forgetKilledRuns(task);
  const open = (items: Item[]): Item[] => items.filter(({ marker }) => marker !== "verified");
  const { handoff } = archived.documents;
  return {
    archive: archived.task.folder,
    open: open(archived.items),
    openInHandoff: open(handoff ? itemsOf(handoff) : []),
    left: FILE_KINDS.map((kind) => task.files[kind]).filter((path) => existsSync(path)),
    toAdd: await unstaged(task, own, archived.task.folder),
  };
}

async function unstaged({ root, files }: Task, own: FileKind[], archive: string): Promise<string[]> {
  const list = async (which: string, paths: string[]): Promise<string[]> => {
    const listing = ["--literal-pathspecs", "ls-files", "-z", "--exclude-standard"];
    const names = await listPaths(root, [...listing, which, "--", ...paths]);
    return (names ?? []).map((name) => join(root, name));
  };
  const ours = [archive, ".handoff/.gitattributes", ".handoff/covers", ".gitattributes", "AGENTS.md"];
  const [added, gone] = await Promise.all([
    list("--others", ours),
    list("--deleted", [files.state, ...own.map((kind) => files[kind])]),
  ]);
  return [...new Set([...added.map((path) => (isInside(archive, path) ? archive : path)), ...gone])];
}

/** Even a hand-written file gets a header for this. */
function markEnded(draft: Draft, how: { ended: string; source: string; from: string }): void {
  const { text } = draft.document("state");
  if (readHeader(text)) setHeader(draft, how);
  else draft.splice("state", { start: text.length, end: text.length, text: `\n\n${writeHeader(how)}\n` });
}

function freeArchiveFolder({ task, goal = "task" }: State): string {
  const words = goal.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? ["task"];
  const name = `${localDate()}-${task.name ?? [...words.slice(0, 5).join("-")].slice(0, 40).join("")}`;
  for (let count = 1; ; count++) {
    const folder = join(task.root, ARCHIVE_FOLDER, count === 1 ? name : `${name}-${count}`);
    if (!existsSync(folder)) return folder;
  }
}

/** The archive appears whole or not at all. */
function writeArchive({ task, documents }: State, archive: string, summary: string): void {
  const staging = join(localFolder(task.root), "archiving");
  rmSync(staging, { recursive: true, force: true });
  const copies = FILE_KINDS.flatMap((kind) => {
    const document = documents[kind];
    return document
      ? { path: join(staging, FILE_NAMES[kind]), content: encodeText(document.text, document.encoding) }
      : [];
  });
  writeFilesAtomic([...copies, { path: join(staging, "README.md"), content: summary }, ...foldArchives(task.root)]);
  makeFolder(dirname(archive));
  renameSync(staging, archive);
}

function removeEmptyFolders(folder: string, stopAt: string): void {
  for (let current = folder; current !== stopAt && isInside(stopAt, current); current = dirname(current)) {
    if (listFolder(current).length > 0) return;
    rmdirSync(current);
  }
}
