import { KitError } from "../../system/errors.ts";
import { currentBranch, findRepository } from "../../system/repository.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { readWorkingTree } from "../evidence/code.ts";
import { writeFingerprint } from "../evidence/fingerprint.ts";
import { headCommit } from "../evidence/task-changes.ts";
import { timestamp } from "../state/dates.ts";
import { FILE_KINDS, type Task } from "../state/find.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import { notesOf, saysNothing, saysResolved } from "../state/notes.ts";
import { findSections, isPlaceholder } from "../state/sections.ts";
import { type Draft, editTask, requireText } from "./draft.ts";
import { removeLines } from "./write-items.ts";
import { addBullet, prose, setSection } from "./write-sections.ts";

export interface Checkpoint {
  goal?: string | undefined;
  next?: string | undefined;
  phase?: string | undefined;
  in?: string[] | undefined;
  out?: string[] | undefined;
  blockers?: string[] | undefined;
  /** Each is a unique piece of a blocker's text. */
  unblock?: string[] | undefined;
  deadEnds?: string[] | undefined;
  doNot?: string[] | undefined;
  /** Who is writing, for Last Updated. */
  by?: string | undefined;
}

export function checkpoint(task: Task, changes: Checkpoint = {}): Promise<void> {
  return editTask(task, (draft) => applyCheckpoint(draft, changes));
}

export async function applyCheckpoint(draft: Draft, changes: Checkpoint): Promise<void> {
  const { goal, next, phase, by } = changes;
  for (const kind of FILE_KINDS) draft.document(kind);
  if (goal !== undefined) setSection(draft, "state", "goal", filledIn(goal, "--goal"));
  if (phase !== undefined) setSection(draft, "state", "phase", filledIn(phase, "--phase"));
  if (next !== undefined) setSection(draft, fileOfNextStep(draft), "nextStep", filledIn(next, "--next"));
  for (const piece of changes.unblock ?? []) unblock(draft, requireText(piece, "--unblock"));

  const addScope = (label: string, text: string): void => {
    if (!draft.state.scope.includes(`${label}: ${text}`))
      addBullet(draft, "state", "scope", `${label}: ${prose(text)}`);
  };
  for (const text of entries(changes.in, "--in")) addScope("In", text);
  for (const text of entries(changes.out, "--out")) addScope("Out", text);
  for (const text of entries(changes.blockers, "--blocker")) {
    if (draft.state.blockers.some((blocker) => blocker.text.startsWith(`${text} (since `))) continue;
    addBullet(draft, "state", "blockers", visibleEntry(`${prose(text)} (since ${timestamp().slice(0, 10)})`));
  }
  const addToHandoff = (kind: "doNot" | "deadEnds", text: string): void => {
    if (!draft.state[kind].includes(text)) addBullet(draft, "handoff", kind, visibleEntry(prose(text)));
  };
  for (const text of entries(changes.doNot, "--do-not")) addToHandoff("doNot", text);
  for (const text of entries(changes.deadEnds, "--dead-end")) addToHandoff("deadEnds", text);
  const author = by ? ` · ${prose(by)}` : "";
  setSection(draft, "state", "lastUpdated", `${timestamp()}${author}${await markCode(draft)}`);
}

function filledIn(text: string, name: string): string {
  const markdown = prose(requireText(text, name));
  if (!isPlaceholder(markdown)) return markdown;
  throw new KitError("invalid_input", `${name} "${oneLine(text, 40)}" is only a placeholder. Say it in words.`);
}

/** `--blocker none` means that there is none. */
function entries(list: string[] | undefined, name: string): string[] {
  return (list ?? []).filter((text) => !/^none\.?$/i.test(requireText(text, name)));
}

/** An entry such as "None. Except the VPN" would be read as no entry, unless its first letter is an entity. */
function visibleEntry(source: string): string {
  if (!saysNothing({ source }) && !saysResolved({ source })) return source;
  return source.replace(/^./u, (first) => `&#${first.codePointAt(0)};`);
}

/** HANDOFF.md, unless the task keeps its next step in TASK_STATE.md alone. */
function fileOfNextStep(draft: Draft): "state" | "handoff" {
  const [inState, inHandoff] = [draft.document("state"), draft.document("handoff")].map(
    (document) => findSections(document, "nextStep")[0],
  );
  return inState && !inHandoff ? "state" : "handoff";
}

function unblock(draft: Draft, piece: string): void {
  const document = draft.document("state");
  const blockers = notesOf(document, "blockers");
  const wanted = oneLine(piece).toLowerCase();
  const holding = blockers.filter(({ text }) => oneLine(text).toLowerCase().includes(wanted));
  const exact = holding.find(({ text }) => oneLine(text).toLowerCase() === wanted);
  const matches = exact ? [exact] : holding;
  const [match] = matches;
  if (!match || matches.length > 1) {
    const quoted = (match ? matches : blockers).map(({ text }) => `"${oneLine(text, 60)}"`);
    const listed = listSome(quoted, 5) || "none";
    throw new KitError(
      match ? "ambiguous" : "not_found",
      `--unblock "${oneLine(piece, 60)}" must match one blocker, and matches ${matches.length}. Blockers: ${listed}.`,
    );
  }
  const isTableRow = document.text[match.start] === "|";
  if (blockers.length === 1 && !isTableRow)
    draft.splice("state", { start: match.start, end: match.end, text: "None." });
  else draft.splice("state", removeLines(document, match));
}

const MOST_MARKED_FILES = 40;

/** Notes which code this checkpoint saw, so that `resume` can say what has changed since; and the branch it is on. */
async function markCode(draft: Draft): Promise<string> {
  const repository = findRepository(draft.task.root);
  // A checkpoint is saved even if git cannot read the repository.
  const tree = repository && (await readWorkingTree(repository.root, [draft.task]).catch(() => undefined));
  if (!repository || !tree) return "";
  const header = readHeader(draft.document("state").text);
  const branch = currentBranch(repository);
  if (header && branch) draft.splice("state", { ...header, text: writeHeader({ ...header.values, branch }) });

  const commit = await headCommit(tree.root);
  const uncommitted = ((commit ? await tree.changedSince(commit) : undefined) ?? tree.paths()).filter(tree.counts);
  const named = uncommitted.length > MOST_MARKED_FILES ? undefined : uncommitted;
  const files = named?.map((path) => ({ path, hash: tree.hashOf(path), isOwn: false }));
  const written = writeFingerprint({ digest: tree.digest, commit, files, isInline: true });
  return ` <!-- code=${written.replace(/ <!--| -->/g, "")} -->`;
}
