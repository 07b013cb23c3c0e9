import { redactSecrets } from "../../system/secrets/redact.ts";
import { extraNotes } from "../state/extras.ts";
import { type Draft, requireText } from "./draft.ts";
import { addBullet, visibleEntry } from "./write-sections.ts";

/** Keeps a fact that is neither an item nor a decision. Returns false if it was already there. */
export function addNote(draft: Draft, text: string): boolean {
  const fact = redactSecrets(requireText(text, "The note"));
  const isNew = !extraNotes(draft.document("handoff"), "notes").some((note) => note.text === fact);
  if (isNew) addBullet(draft, "handoff", "notes", visibleEntry(fact));
  return isNew;
}
