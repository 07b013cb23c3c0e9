import { extraNotes } from "../state/extras.ts";
import type { Task } from "../state/find.ts";
import { redactSecrets } from "../text/redact.ts";
import { editTask, requireText } from "./draft.ts";
import { addBullet, visibleEntry } from "./write-sections.ts";

/** Keeps a fact that is neither an item nor a decision. Returns false if it was already there. */
export function addNote(task: Task, text: string): Promise<boolean> {
  const fact = redactSecrets(requireText(text, "The note"));
  return editTask(task, (draft) => {
    const isNew = !extraNotes(draft.document("handoff"), "notes").some((note) => note.text === fact);
    if (isNew) addBullet(draft, "handoff", "notes", visibleEntry(fact));
    return isNew;
  });
}
