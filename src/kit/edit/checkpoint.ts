import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { KitError, messageOf } from "../../system/errors.ts";
import { currentBranch, findRepository } from "../../system/repository.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { lineEnd } from "../../system/secrets/spans.ts";
import { oneLine } from "../../system/text.ts";
import { readCodeAt } from "../evidence/code.ts";
import { writeFingerprint } from "../evidence/fingerprint.ts";
import { shortHead } from "../evidence/task-changes.ts";
import { findDate, localDate, mentionsDate, timestamp } from "../state/dates.ts";
import { FILE_KINDS } from "../state/find.ts";
import { NOTE_FILES } from "../state/load.ts";
import { saysNothing } from "../state/notes.ts";
import { findSections, isPlaceholder, sectionText } from "../state/sections.ts";
import { type Draft, requireText } from "./draft.ts";
import { removeEntry } from "./remove-entry.ts";
import { commandStep } from "./write-items.ts";
import { addBullet, overruleStep, prose, setHeader, setSection, visibleEntry } from "./write-sections.ts";

export interface Checkpoint {
  goal?: string | undefined;
  /** The user's own words. */
  request?: string | undefined;
  setup?: string | undefined;
  /** The check of every item that names none. */
  check?: string | undefined;
  next?: string | undefined;
  phase?: string | undefined;
  in?: string[] | undefined;
  out?: string[] | undefined;
  blockers?: string[] | undefined;
  /** Each is a unique piece of a blocker's text. */
  unblock?: string[] | undefined;
  deadEnds?: string[] | undefined;
  doNot?: string[] | undefined;
  /** Each is a unique piece of a Do NOT, a dead end or a note. */
  remove?: string[] | undefined;
  /** Who is writing, for Last Updated. */
  by?: string | undefined;
}

/** The code as a checkpoint saw it. */
export interface SeenCode {
  /** Undefined outside git, or if it is `unreadable`. */
  tree?: WorkingTree | undefined;
  /** Why git cannot read the repository. A checkpoint is saved all the same. */
  unreadable?: string;
}

export async function applyCheckpoint(draft: Draft, changes: Checkpoint): Promise<SeenCode> {
  writeCheckpoint(draft, changes);
  return stamp(draft, changes.by);
}

/** All but Last Updated. */
export function writeCheckpoint(draft: Draft, changes: Checkpoint): void {
  const { goal, request, setup, check, next, phase } = changes;
  for (const kind of FILE_KINDS) draft.document(kind);
  if (goal !== undefined) setSection(draft, "state", "goal", filledIn(goal, "--goal"));
  // The user's earlier words still count, so later ones are added.
  if (request !== undefined && !draft.state.request?.includes(redactSecrets(requireText(request, "--request"))))
    addBullet(draft, "state", "request", visibleEntry(request));
  if (setup !== undefined) setSection(draft, "state", "setup", commandStep(requireText(setup, "--setup")));
  if (check !== undefined) setSection(draft, "state", "check", commandStep(requireText(check, "--check")));
  if (phase !== undefined) setSection(draft, "state", "phase", filledIn(phase, "--phase"));
  if (next !== undefined) setNextStep(draft, filledIn(next, "--next"));
  for (const piece of changes.unblock ?? []) removeEntry(draft, "--unblock", piece);
  for (const piece of changes.remove ?? []) removeEntry(draft, "--remove", piece);
  dateBlockers(draft);

  const addScope = (label: string, text: string): void => {
    if (!draft.state.scope.includes(`${label}: ${text}`))
      addBullet(draft, "state", "scope", `${label}: ${prose(text)}`);
  };
  for (const text of entries(changes.in, "--in")) addScope("In", text);
  for (const text of entries(changes.out, "--out")) addScope("Out", text);
  for (const text of entries(changes.blockers, "--blocker")) {
    if (draft.state.blockers.some((blocker) => blocker.text.startsWith(`${text} (since `))) continue;
    addBullet(draft, "state", "blockers", visibleEntry(`${text} (since ${localDate()})`));
  }
  const addToHandoff = (kind: "doNot" | "deadEnds", text: string): void => {
    if (!draft.state[kind].includes(text)) addBullet(draft, "handoff", kind, visibleEntry(text));
  };
  for (const text of entries(changes.doNot, "--do-not")) addToHandoff("doNot", text);
  for (const text of entries(changes.deadEnds, "--dead-end")) addToHandoff("deadEnds", text);
}

export async function stamp(draft: Draft, by: string | undefined): Promise<SeenCode> {
  const seen: SeenCode = await Promise.resolve(readCodeAt(draft.task.root, [draft.task])).then(
    (tree) => ({ tree }),
    (error) => ({ unreadable: messageOf(error) }),
  );
  setLastUpdated(draft, by, seen.tree && (await markCode(draft, seen.tree)));
  return seen;
}

export function setLastUpdated(draft: Draft, by: string | undefined, mark = ""): void {
  setSection(draft, "state", "lastUpdated", `${timestamp()}${by ? ` · ${prose(by)}` : ""}${mark}`);
}

function filledIn(text: string, name: string): string {
  const markdown = prose(requireText(text, name));
  if (!isPlaceholder(markdown)) return markdown;
  throw new KitError("invalid_input", `${name} "${oneLine(text, 40)}" is only a placeholder. Say it in words.`);
}

/** `--blocker none` means that there is none. Words that follow it are kept. */
function entries(list: string[] | undefined, name: string): string[] {
  const isNone = (source: string): boolean =>
    /^[\p{L} /]+[.。]?$/u.test(source) && !isPlaceholder(source) && saysNothing({ source });
  return (list ?? []).filter((text) => !isNone(requireText(text, name)));
}

/** Where the step was only repeated in TASK_STATE.md, the copy is kept in step. */
export function setNextStep(draft: Draft, markdown: string): void {
  const [inState, inHandoff] = [draft.document("state"), draft.document("handoff")].map(
    (document) => findSections(document, "nextStep")[0],
  );
  const isCopy = inState && sectionText(inState) === sectionText(inHandoff);
  if (inState && (!inHandoff || isCopy)) setSection(draft, "state", "nextStep", markdown);
  if (inHandoff || !inState) setSection(draft, "handoff", "nextStep", markdown);
  // A different one stays, and the brief must know that it is the older.
  const other = sectionText(inState);
  if (other && inHandoff && !isCopy) overruleStep(draft, other);
}

/** Last Updated is about to change, and it is all that says how old a blocker with no date is. */
function dateBlockers(draft: Draft): void {
  const { blockers, lastUpdated = "" } = draft.state;
  const since = findDate(lastUpdated);
  if (since === undefined || localDate(since) === localDate()) return;
  const undated = blockers.filter(({ text }) => findDate(text) === undefined && !mentionsDate(text));
  for (const kind of NOTE_FILES) {
    const { text } = draft.document(kind);
    const splices = undated
      .filter(({ file }) => file === kind)
      .map(({ start }) => {
        const line = text.slice(start, lineEnd(text, start));
        const end = start + line.replace(line[0] === "|" ? /\s*\|\s*$/ : /\s+$/, "").length;
        return { start: end, end, text: ` (since ${localDate(since)})` };
      });
    draft.splice(kind, ...splices);
  }
}

const MOST_MARKED_FILES = 40;

/** Notes which code this checkpoint saw, so that `resume` can say what has changed since; and the branch it is on. */
async function markCode(draft: Draft, tree: WorkingTree): Promise<string> {
  const repository = findRepository(tree.root);
  const branch = repository && currentBranch(repository);
  if (branch) setHeader(draft, { branch });
  const commit = await shortHead(tree.root);
  const uncommitted = ((commit ? await tree.changedSince(commit) : undefined) ?? tree.paths()).filter(tree.counts);
  const named = uncommitted.length > MOST_MARKED_FILES ? undefined : uncommitted;
  const files = named?.map((path) => ({ path, hash: tree.hashOf(path), isOwn: false }));
  const written = writeFingerprint({ digest: tree.digest, commit, files });
  return ` <!-- code=${written.replace(/ <!--| -->/g, "")} -->`;
}
