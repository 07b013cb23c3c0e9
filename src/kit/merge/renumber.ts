import { Document } from "../markdown/document.ts";
import { DECISION_ID, EVIDENCE_ID, idKey, nextId } from "../state/ids.ts";
import type { Versions } from "./merge-file.ts";
import { entriesOf } from "./units.ts";

/**
 * Gives fresh ids to the entries that they added under ids that we have used too. The function that it returns does
 * that to a text of theirs, where such an id can mean only their entry.
 */
export function renumberTheirs(file: "evidence" | "decisions", versions: Versions): (text: string) => string {
  const [base = [], ours = [], theirs = []] = [versions.base ?? "", versions.ours, versions.theirs].map((text) =>
    entriesOf(new Document(file, text), file).map((entry) => ({
      ...entry,
      text: text.slice(entry.start, entry.end).trim(),
    })),
  );
  const [old, used, shared] = [
    new Set(base.map(({ key }) => key)),
    new Set(ours.map(({ key }) => key)),
    new Set(ours.map(({ text }) => text)),
  ];
  const added = theirs.filter(({ key, text }) => !old.has(key) && !shared.has(text));
  const newIds = new Map<string, string>();
  // All of them move, or their log would no longer run in the order of time.
  let last = {
    id: nextId(file === "evidence" ? "E" : "D", [...ours, ...theirs.filter((entry) => !added.includes(entry))]),
  };
  for (const { key } of added.some((entry) => used.has(entry.key))
    ? added.toSorted((a, b) => (a.key < b.key ? -1 : 1))
    : []) {
    newIds.set(key, last.id);
    last = { id: nextId(file === "evidence" ? "E" : "D", [last]) };
  }
  const pattern = new RegExp(`\\b${file === "evidence" ? EVIDENCE_ID : DECISION_ID}`, "g");
  return (text) => {
    // An evidence entry is sealed, so only the id above it may change.
    const sealed =
      text === versions.theirs && file === "evidence" ? new Set(theirs.map(({ idStart }) => idStart)) : undefined;
    return text.replace(pattern, (id, at: number) => (sealed && !sealed.has(at) ? id : (newIds.get(idKey(id)) ?? id)));
  };
}
