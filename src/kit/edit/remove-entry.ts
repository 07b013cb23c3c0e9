import { KitError } from "../../system/errors.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { extraNotes } from "../state/extras.ts";
import { NOTE_FILES } from "../state/load.ts";
import { notesOf } from "../state/notes.ts";
import { type Draft, requireText } from "./draft.ts";
import { removeLines } from "./write-items.ts";

const LISTS = {
  "--unblock": { kinds: ["blockers"], noun: "blocker", heading: "Blockers" },
  "--remove": { kinds: ["doNot", "deadEnds", "notes"], noun: "Do NOT, dead end or note", heading: "Entries" },
} as const;

/** Takes out the one entry that holds `piece`. */
export function removeEntry(draft: Draft, option: keyof typeof LISTS, piece: string): void {
  const { kinds, noun, heading } = LISTS[option];
  const entries = NOTE_FILES.flatMap((file) =>
    kinds.flatMap((kind) => {
      const notes = kind === "notes" ? extraNotes(draft.document(file), kind) : notesOf(draft.document(file), kind);
      return notes.map((note) => ({ ...note, file, isOnly: notes.length === 1 }));
    }),
  );
  const wanted = oneLine(requireText(piece, option)).toLowerCase();
  const holding = entries.filter(({ text }) => oneLine(text).toLowerCase().includes(wanted));
  const exact = holding.find(({ text }) => oneLine(text).toLowerCase() === wanted);
  const matches = exact ? [exact] : holding;
  const [match] = matches;
  if (!match || matches.length > 1) {
    const quoted = (match ? matches : entries).map(({ text }) => `"${oneLine(text, 60)}"`);
    const listed = listSome(quoted, 5) || "none";
    throw new KitError(
      match ? "ambiguous" : "not_found",
      `${option} "${oneLine(piece, 60)}" must match one ${noun}, and matches ${matches.length}. ${heading}: ${listed}.`,
    );
  }
  const { file, start, end, isOnly } = match;
  const document = draft.document(file);
  // A label may share its line with the first entry.
  const sharesLine = /[^\s>]/.test(document.lineAt(start).slice(0, document.positionAt(start).column - 1));
  if (isOnly && document.text[start] !== "|") draft.splice(file, { start, end, text: "None." });
  else draft.splice(file, sharesLine ? { start, end, text: "" } : removeLines(document, match));
}
