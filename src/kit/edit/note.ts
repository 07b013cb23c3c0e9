import { redactSecrets } from "../../system/secrets/redact.ts";
import { extraNotes } from "../state/extras.ts";
import type { Task } from "../state/find.ts";
import { type Draft, editTask, requireText } from "./draft.ts";
import { addBullet, visibleEntry } from "./write-sections.ts";

/** Keeps a fact that is neither an item nor a decision. Returns false if it was already there. */
export function addNote(task: Task, text: string): Promise<boolean> {
  return editTask(task, (draft) => addNoteTo(draft, requireText(text, "The note")));
}

export function addNoteTo(draft: Draft, text: string): boolean {
  const fact = redactSecrets(text);
  const isNew = !extraNotes(draft.document("handoff"), "notes").some((note) => note.text === fact);
  if (isNew) addBullet(draft, "handoff", "notes", visibleEntry(fact));
  return isNew;
}
