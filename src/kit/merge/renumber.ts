import { Document } from "../markdown/document.ts";
import { freshIds, idKey } from "../state/ids.ts";
import { oldestFirst } from "../state/log-entries.ts";
import { LOGS, type LogKind } from "../state/logs.ts";
import type { Versions } from "./merge-file.ts";

/**
 * Gives fresh ids to the entries that they added under ids that we have used too. The function that it returns does
 * that to a text of theirs, where such an id can mean only their entry.
 */
export function renumberTheirs(file: LogKind, versions: Versions): (text: string) => string {
  const { prefix, idPattern, indexOf } = LOGS[file];
  const [base = [], ours = [], theirs = []] = [versions.base ?? "", versions.ours, versions.theirs].map((text) =>
    indexOf(new Document(file, text)).entries.map((entry) => ({
      ...entry,
      text: text.slice(entry.start, entry.end).trim(),
    })),
  );
  const old = new Set(base.map(({ key }) => key));
  const used = new Set(ours.map(({ key }) => key));
  const shared = new Set(ours.map(({ text }) => text));
  const added = theirs.filter(({ key, text }) => !old.has(key) && !shared.has(text));
  // All of them move, or their log would no longer run in the order of time.
  const moved = added.some(({ key }) => used.has(key)) ? oldestFirst(added) : [];
  const idAt = freshIds(prefix, [...ours, ...theirs.filter((entry) => !added.includes(entry))]);
  const newIds = new Map(moved.map(({ key }, place) => [key, idAt(place)]));
  const pattern = new RegExp(`\\b${idPattern}`, "g");
  return (text) => {
    // An evidence entry is sealed, so only the id above it may change.
    const sealed =
      text === versions.theirs && file === "evidence" ? new Set(theirs.map(({ idStart }) => idStart)) : undefined;
    return text.replace(pattern, (id, at: number) => (sealed && !sealed.has(at) ? id : (newIds.get(idKey(id)) ?? id)));
  };
}
