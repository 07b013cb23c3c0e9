// `check-state --fix`. It renumbers duplicate ids and lowers claims; it never raises one.
import { assessState, itemsFailing } from "../check/assess.ts";
import { wasMadeFor } from "../evidence/support.ts";
import { findConflict, sidesOfConflict } from "../markdown/conflicts.ts";
import { Document } from "../markdown/document.ts";
import { decisionIndexOf } from "../state/decisions.ts";
import { type Evidence, evidenceLogOf } from "../state/evidence-log.ts";
import { FILE_NAMES, type Task } from "../state/find.ts";
import { describeItem } from "../state/find-item.ts";
import { EVIDENCE_ID, idKey, nextId } from "../state/ids.ts";
import { duplicatesIn, type LogEntry, type LogIndex } from "../state/log-entries.ts";
import type { Item } from "../state/model.ts";
import { type Draft, editTask, type Splice } from "./draft.ts";
import { lowerItems } from "./lower.ts";
import { addLogEntry } from "./write-sections.ts";

const LOGS = [
  { file: "evidence", prefix: "E", indexOf: evidenceLogOf },
  { file: "decisions", prefix: "D", indexOf: decisionIndexOf },
] as const;

type Log = (typeof LOGS)[number];

/** Lowers the claims that would fail this check: those with an error, and with `strict` a warning. Says what it did. */
export function fixTask(task: Task, { strict = false, fresh = false } = {}): Promise<string[]> {
  return editTask(
    task,
    async (draft) => {
      const fixes: string[] = [];
      for (const log of LOGS) {
        if (keepBothSides(draft, log)) fixes.push(`kept the entries of both sides in ${FILE_NAMES[log.file]}`);
      }
      const stateFile = draft.state.documents.state;
      if (stateFile && findConflict(stateFile)) return fixes;
      for (const log of LOGS) fixes.push(...renumber(draft, log));
      const failing = itemsFailing(
        await assessState(draft.state, { fresh }),
        strict ? ["error", "warning"] : ["error"],
      );
      lowerItems(draft, failing);
      return [...fixes, ...failing.map((item) => `lowered item ${describeItem(item)} to [~]`)];
    },
    { allowDamage: true },
  );
}

/**
 * When two branches each add the same id, git interleaves the two entries' lines, and no choice of sides gives both
 * back. This does, provided that adding entries is all the other side did.
 */
function keepBothSides(draft: Draft, { file, indexOf }: Log): boolean {
  const document = draft.state.documents[file];
  const sides = document && findConflict(document) && sidesOfConflict(document.text);
  if (!document || !sides) return false;
  const [ours, theirs] = [sides.ours, sides.theirs].map((text) => {
    const { entries } = indexOf(new Document(document.path, text));
    const inOrder = entries.toSorted((a, b) => a.start - b.start);
    const frame = [{ end: 0 }, ...inOrder].map(({ end }, index) => text.slice(end, inOrder[index]?.start)).join("");
    return {
      entries: inOrder.map(({ start, end }) => text.slice(start, end).trim()),
      frame: frame.replace(/\s+/g, ""),
    };
  });
  if (!ours || !theirs || ours.frame !== theirs.frame) return false;
  const known = new Set(ours.entries);
  draft.splice(file, { start: 0, end: document.text.length, text: sides.ours });
  addLogEntry(
    draft,
    file,
    indexOf(draft.document(file)),
    theirs.entries.filter((entry) => !known.has(entry)).join("\n\n"),
  );
  return true;
}

function renumber(draft: Draft, { file, prefix, indexOf }: Log): string[] {
  const document = draft.state.documents[file];
  if (!document || findConflict(document)) return [];
  const index: LogIndex = indexOf(document);
  const taken: { id: string }[] = [...index.entries];
  const newIds = new Map<LogEntry, string>();
  for (const entry of duplicatesIn(index.entries)) {
    newIds.set(entry, nextId(prefix, taken));
    taken.push({ id: newIds.get(entry) ?? "" });
  }
  if (newIds.size === 0) return [];
  const unsure = file === "evidence" ? followCitations(draft, newIds) : [];
  const splices = [...newIds].map(
    ([{ form, idStart: start, id }, newId]): Splice =>
      form === "headless"
        ? { start, end: start, text: `\n### ${newId}\n\n` }
        : { start, end: start + id.length, text: newId },
  );
  draft.splice(file, ...splices);
  const lowered = draft.state.items.filter(({ number, marker }) => unsure.includes(number) && marker === "verified");
  lowerItems(draft, lowered);
  return [
    ...[...newIds].map(([{ id }, newId]) => `renumbered the second ${id} to ${newId}`),
    ...lowered.map((item) => `lowered item ${describeItem(item)} to [~]: it is not clear which entry it cites`),
  ];
}

/** Points each citation at the entry that was made for its item. Returns the numbers of the items where that is unclear. */
function followCitations(draft: Draft, newIds: Map<LogEntry, string>): number[] {
  const { items, evidence: log } = draft.state;
  const renamed = new Map([...newIds].map(([{ start }, id]) => [start, id]));
  const unsure: number[] = [];
  const splices: Splice[] = [];
  for (const item of items) {
    for (const id of item.citations.filter((cited) => log.withId(cited).length > 1)) {
      const own: Evidence[] = log.withId(id).filter((evidence) => wasMadeFor(evidence, item));
      const newId = renamed.get(own[0]?.start ?? -1);
      const places = newId ? placesOfCitation(draft.document("state"), item, id) : [];
      if (own.length !== 1 || (newId && places.length === 0)) unsure.push(item.number);
      else splices.push(...places.map((place) => ({ ...place, text: newId ?? id })));
    }
  }
  if (splices.length > 0) draft.splice("state", ...splices);
  return unsure;
}

function placesOfCitation({ text }: Document, item: Item, id: string): { start: number; end: number }[] {
  return item.annotations
    .filter(({ kind }) => kind !== "verify")
    .flatMap(({ start, end }) =>
      [...text.slice(start, end).matchAll(new RegExp(`\\b${EVIDENCE_ID}`, "gi"))]
        .filter(([written]) => idKey(written) === idKey(id))
        .map(({ 0: written, index }) => ({ start: start + index, end: start + index + written.length })),
    );
}
