import { lstatSync } from "node:fs";
import { readTextFile } from "../../system/text-file.ts";
import { Document } from "../markdown/document.ts";
import { findDeepBrackets, MAX_FILE_MEGABYTES, nestingError } from "../markdown/limits.ts";
import { outlineOf, textBlockAt } from "../markdown/outline.ts";
import { type Decision, decisionsOf } from "./decisions.ts";
import { type EvidenceLog, evidenceLogOf } from "./evidence-log.ts";
import { extraCommand, extraNotes, withDefaultCheck } from "./extras.ts";
import { FILE_KINDS, type FileKind, type Task } from "./find.ts";
import { checkFormatVersion, readHeader } from "./header.ts";
import { itemsOf } from "./items.ts";
import type { Item, Note } from "./model.ts";
import { notesOf } from "./notes.ts";
import { readOwnHeadings } from "./own-headings.ts";
import { findSections, isUnfilled, type Section, sectionText } from "./sections.ts";

export type Documents = Partial<Record<FileKind, Document>>;

/** A list such as Blockers may stand in either. */
export const NOTE_FILES = ["state", "handoff"] as const;

/** A task's four files, read. Text is as its writer typed it. */
export interface State {
  task: Task;
  /** A missing file is absent. */
  documents: Documents;
  /** The values in TASK_STATE.md's header comment. */
  header: Record<string, string>;
  goal: string | undefined;
  /** The user's own words. */
  request: string | undefined;
  /** The command that makes a fresh checkout ready for the checks. */
  setup: string | undefined;
  /** The check of every item that names none. */
  defaultCheck: string | undefined;
  scope: string[];
  phase: string | undefined;
  items: Item[];
  /** The open ones, of both files. */
  blockers: (Note & { file: FileKind })[];
  lastUpdated: string | undefined;
  nextStep: string | undefined;
  doNot: string[];
  deadEnds: string[];
  notes: string[];
  /** Oldest first. */
  decisions: Decision[];
  evidence: EvidenceLog;
}

export function loadState(task: Task): State {
  return readState(task, loadDocuments(task));
}

export function loadDocuments(task: Task): Documents {
  const documents: Documents = {};
  const headings = readOwnHeadings(task.root);
  for (const kind of FILE_KINDS) {
    const path = task.files[kind];
    if (!lstatSync(path, { throwIfNoEntry: false })) continue;
    const { text, ...encoding } = readTextFile(path, MAX_FILE_MEGABYTES);
    documents[kind] = checkedDocument(new Document(path, text, encoding, headings));
  }
  return documents;
}

/** Refuses a newer format, and input past the limits. */
export function checkedDocument(document: Document): Document {
  const { path, text } = document;
  checkFormatVersion(path, Number(readHeader(text)?.values.format ?? 1));
  outlineOf(document);
  const tooDeep = findDeepBrackets(document).find((offset) => textBlockAt(document, offset));
  if (tooDeep !== undefined) throw nestingError(document, tooDeep, "brackets");
  return document;
}

export function readState(task: Task, documents: Documents): State {
  const { state, handoff, decisions, evidence } = documents;
  const textsOf = (...lists: Note[][]): string[] => lists.flat().map(({ text }) => text);
  const defaultCheck = extraCommand(state, "check");
  return {
    task,
    documents,
    header: readHeader(state?.text ?? "")?.values ?? {},
    goal: sectionText(findSections(state, "goal")[0]),
    request: textsOf(extraNotes(state, "request")).join("\n") || undefined,
    setup: extraCommand(state, "setup"),
    defaultCheck,
    scope: textsOf(notesOf(state, "scope")),
    phase: sectionText(findSections(state, "phase")[0]),
    items: state ? withDefaultCheck(itemsOf(state), defaultCheck) : [],
    blockers: NOTE_FILES.flatMap((file) => notesOf(documents[file], "blockers").map((note) => ({ ...note, file }))),
    lastUpdated: sectionText(findSections(state, "lastUpdated")[0]),
    nextStep: sectionText(nextStepSection(documents)),
    doNot: textsOf(notesOf(handoff, "doNot"), notesOf(state, "doNot")),
    deadEnds: textsOf(notesOf(handoff, "deadEnds"), notesOf(state, "deadEnds")),
    notes: textsOf(extraNotes(handoff, "notes"), extraNotes(state, "notes")),
    decisions: decisions ? decisionsOf(decisions) : [],
    evidence: evidenceLogOf(evidence ?? new Document(task.files.evidence, "")),
  };
}

/** The next step may be in either file. HANDOFF.md wins, unless its section is unfilled. */
export function nextStepSection({ state, handoff }: Documents): Section | undefined {
  const sections = [handoff, state].flatMap((document) => findSections(document, "nextStep").slice(0, 1));
  return sections.find((section) => !isUnfilled(section)) ?? sections[0];
}
