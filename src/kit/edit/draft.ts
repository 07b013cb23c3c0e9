import { readFileSync } from "node:fs";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { type FileWrite, removeUnfinishedWrites, writeFilesAtomic } from "../../system/files.ts";
import { withLock } from "../../system/lock.ts";
import { packageRoot } from "../../system/package.ts";
import type { Splice } from "../../system/secrets/spans.ts";
import { encodeText, lineEndOf } from "../../system/text-file.ts";
import { findConflict } from "../markdown/conflicts.ts";
import { Document } from "../markdown/document.ts";
import { MAX_FILE_MEGABYTES } from "../markdown/limits.ts";
import { outlineOf } from "../markdown/outline.ts";
import { findSideEffect } from "../markdown/side-effects.ts";
import { FILE_KINDS, FILE_NAMES, type FileKind, localFolder, type Task } from "../state/find.ts";
import { checkedDocument, type Documents, loadDocuments, readState, type State } from "../state/load.ts";
import { newestNextStep } from "../state/next-step.ts";
import { overruleStep } from "./write-sections.ts";

/** `\n` in the text becomes the file's own line end. */
export interface DraftSplice extends Splice {
  /** Whether the files, read again, say what the splice was to make them say. */
  readsBack?: (state: State) => boolean;
}

/** Logs go first, so that a kill between two renames never leaves a claim without its evidence. */
const WRITE_ORDER: FileKind[] = ["evidence", "decisions", "handoff", "state"];

/** A task's files while they are being edited. Nothing reaches the disk until the edit has succeeded as a whole. */
export class Draft {
  readonly task: Task;
  private readonly original: Documents;
  private readonly documents: Documents;
  private current: State | undefined;

  constructor(task: Task, documents: Documents) {
    this.task = task;
    this.original = documents;
    this.documents = { ...documents };
  }

  /** As of the edits so far. Offsets from an earlier reading are void. */
  get state(): State {
    this.current ??= readState(this.task, { ...this.documents });
    return this.current;
  }

  /** A missing file starts from its template. */
  document(kind: FileKind): Document {
    if (!this.documents[kind]) {
      const template = readFileSync(join(packageRoot, "templates", FILE_NAMES[kind]), "utf8");
      this.documents[kind] = new Document(this.task.files[kind], template.replaceAll("\r\n", "\n"));
      this.current = undefined;
    }
    return this.documents[kind];
  }

  /** Refuses if the result would not be read as it was meant, or if anything around it would be read differently. */
  splice(kind: FileKind, ...splices: DraftSplice[]): void {
    if (splices.length === 0) return;
    const before = this.document(kind);
    const { path, text, encoding, headings } = before;
    const lineEnd = lineEndOf(text);
    const written: DraftSplice[] = splices
      .sort((a, b) => a.start - b.start || a.end - b.end)
      .map((splice) => ({ ...splice, text: splice.text.replace(/\r\n?|\n/g, lineEnd) }));
    const parts = written.map(({ start, text: added }, index) => text.slice(written[index - 1]?.end, start) + added);
    const after = new Document(path, parts.join("") + text.slice(written.at(-1)?.end), encoding, headings);
    this.documents[kind] = after;
    this.current = undefined;
    const misread = written.find(({ readsBack }) => readsBack?.(this.state) === false);
    const offset = misread?.start ?? findSideEffect(before, after, written);
    if (offset === undefined) return;
    throw new KitError(
      "refused",
      `Nothing was changed: the markdown near ${path}:${before.positionAt(offset).line} would make this edit read as ` +
        "something else. Look there for an open backtick, bracket or comment, or a missing blank line, and try again.",
    );
  }

  /** The files that changed, in the order to write them. */
  writes(kinds = WRITE_ORDER): FileWrite[] {
    const changed = kinds.flatMap((kind) => {
      const document = this.documents[kind];
      return document && document.text !== this.original[kind]?.text ? [checkedDocument(document)] : [];
    });
    return changed.map(toWrite);
  }
}

function toWrite({ path, text, encoding }: Document): FileWrite {
  const content = encodeText(text, encoding);
  if (content.length <= MAX_FILE_MEGABYTES * 1024 * 1024) return { path, content };
  throw new KitError(
    "limit_exceeded",
    `${path} would grow past the limit of ${MAX_FILE_MEGABYTES} MB. Move its older parts to another file.`,
  );
}

export function withProjectLock<Result>(root: string, work: () => Result | Promise<Result>): Promise<Result> {
  return withLock(join(localFolder(root), "state.lock"), work);
}

/** Reads the files under the project's lock, lets `edit` change them, and writes the result. */
export function editTask<Result>(
  task: Task,
  edit: (draft: Draft) => Result | Promise<Result>,
  { allowDamage = false } = {},
): Promise<Result> {
  return withProjectLock(task.root, async () => {
    const draft = new Draft(task, loadDocuments(task));
    if (Object.keys(draft.state.documents).length === 0) {
      throw new KitError("not_found", `The state files in ${task.folder} are gone. Was the task finished meanwhile?`);
    }
    if (!allowDamage) assertEditable(draft.state);
    // Of two next steps the one saved later holds, and our own writing must not change which that is.
    const { overruled } = newestNextStep(draft.state);
    if (overruled && !findConflict(draft.document("state"))) overruleStep(draft, overruled);
    const result = await edit(draft);
    const writes = draft.writes();
    for (const kind of FILE_KINDS) removeUnfinishedWrites(task.files[kind]);
    writeFilesAtomic(writes);
    return result;
  });
}

/** Text added to a file in this condition could land on one side of a conflict, or inside a fence. */
export function assertEditable({ documents }: State): void {
  for (const document of Object.values(documents)) {
    const conflict = findConflict(document);
    const damage = conflict ?? outlineOf(document).unclosed;
    if (!damage) continue;
    const place = `${document.path}:${document.positionAt(damage.start).line}`;
    const problem = conflict
      ? "has a merge conflict. Resolve it"
      : "opens a code fence or comment that never closes. Close it";
    throw new KitError("refused", `${place} ${problem}, then try again.`);
  }
}

export function requireText(text: string, name: string): string {
  if (text.trim() === "") throw new KitError("invalid_input", `${name} is empty. Give it some text.`);
  return text;
}
