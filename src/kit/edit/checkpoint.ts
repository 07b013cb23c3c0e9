import { KitError } from "../../system/errors.ts";
import { currentBranch, findRepository } from "../../system/repository.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { readWorkingTree } from "../evidence/code.ts";
import { describeFiles, headCommit } from "../evidence/coverage.ts";
import { listFileOf, writeFingerprint } from "../evidence/fingerprint.ts";
import { timestamp } from "../state/dates.ts";
import { FILE_KINDS, type Task } from "../state/find.ts";
import { readHeader, writeHeader } from "../state/header.ts";
import { nextStepSection } from "../state/load.ts";
import { notesOf } from "../state/notes.ts";
import { findSections } from "../state/sections.ts";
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
  const texts = (list: string[] | undefined, name: string): string[] =>
    (list ?? []).map((text) => requireText(text, name));
  for (const kind of FILE_KINDS) draft.document(kind);
  if (goal !== undefined) setSection(draft, "state", "goal", prose(requireText(goal, "--goal")));
  if (phase !== undefined) setSection(draft, "state", "phase", prose(requireText(phase, "--phase")));
  if (next !== undefined) {
    const isInState =
      nextStepSection(draft.state.documents)?.document === draft.document("state") &&
      findSections(draft.document("handoff"), "nextStep").length === 0;
    setSection(draft, isInState ? "state" : "handoff", "nextStep", prose(requireText(next, "--next")));
  }
  for (const piece of texts(changes.unblock, "--unblock")) unblock(draft, piece);

  for (const [label, list] of [
    ["In", texts(changes.in, "--in")],
    ["Out", texts(changes.out, "--out")],
  ] as const) {
    for (const text of list)
      if (!draft.state.scope.includes(`${label}: ${text}`))
        addBullet(draft, "state", "scope", `${label}: ${prose(text)}`);
  }
  for (const text of texts(changes.blockers, "--blocker")) {
    const isKnown = draft.state.blockers.some((blocker) => blocker.text.startsWith(`${text} (since `));
    if (!isKnown) addBullet(draft, "state", "blockers", `${prose(text)} (since ${timestamp().slice(0, 10)})`);
  }
  for (const [kind, list] of [
    ["doNot", texts(changes.doNot, "--do-not")],
    ["deadEnds", texts(changes.deadEnds, "--dead-end")],
  ] as const) {
    for (const text of list) if (!draft.state[kind].includes(text)) addBullet(draft, "handoff", kind, prose(text));
  }
  const author = by ? ` · ${prose(by)}` : "";
  setSection(draft, "state", "lastUpdated", `${timestamp()}${author}${await markCode(draft)}`);
}

function unblock(draft: Draft, piece: string): void {
  const document = draft.document("state");
  const blockers = notesOf(document, "blockers");
  const matches = blockers.filter(({ text }) => text.toLowerCase().includes(piece.toLowerCase()));
  const [match] = matches;
  if (!match || matches.length > 1) {
    const listed =
      listSome(
        (match ? matches : blockers).map(({ text }) => `"${oneLine(text, 60)}"`),
        5,
      ) || "none";
    throw new KitError(
      match ? "ambiguous" : "not_found",
      `--unblock "${oneLine(piece, 60)}" must match one blocker, and matches ${matches.length}. Blockers: ${listed}.`,
    );
  }
  if (blockers.length === 1) draft.splice("state", { start: match.start, end: match.end, text: "None." });
  else draft.splice("state", removeLines(document, match));
}

/** Notes which code this checkpoint saw, so that `resume` can say what has changed since; and the branch it is on. */
async function markCode(draft: Draft): Promise<string> {
  const repository = findRepository(draft.task.root);
  const tree = repository && (await readWorkingTree(repository.root, [draft.task]));
  if (!repository || !tree) return "";
  const header = readHeader(draft.document("state").text);
  const branch = currentBranch(repository);
  if (header && branch) draft.splice("state", { ...header, text: writeHeader({ ...header.values, branch }) });

  const commit = await headCommit(tree.root);
  const uncommitted = ((commit ? await tree.changedSince(commit) : undefined) ?? tree.paths()).filter(tree.counts);
  const fingerprint = { digest: tree.digest, commit, files: await describeFiles(tree, uncommitted, commit) };
  const written = writeFingerprint(listFileOf(fingerprint) ? { ...fingerprint, files: undefined } : fingerprint);
  return ` <!-- code=${written.replace(/ <!--| -->/g, "")} -->`;
}
