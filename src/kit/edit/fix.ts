// `check-state --fix`. It resolves conflicts, renumbers duplicate ids and lowers claims; it never raises one.
import { basename, dirname } from "node:path";
import { type AssessOptions, assessState, itemsFailing } from "../check/assess.ts";
import { wasMadeFor } from "../evidence/support.ts";
import { findConflict, sidesOfConflict } from "../markdown/conflicts.ts";
import type { Document } from "../markdown/document.ts";
import { textAt } from "../merge/driver.ts";
import { mergeFile } from "../merge/merge-file.ts";
import { decisionIndexOf } from "../state/decisions.ts";
import { type Evidence, evidenceLogOf } from "../state/evidence-log.ts";
import { FILE_KINDS, FILE_NAMES, type FileKind, type Task } from "../state/find.ts";
import { describeItem } from "../state/find-item.ts";
import { EVIDENCE_ID, idKey, nextId } from "../state/ids.ts";
import { duplicatesIn, type LogEntry, type LogIndex } from "../state/log-entries.ts";
import { fieldText } from "../state/log-fields.ts";
import type { Item } from "../state/model.ts";
import { type Draft, editTask, type Splice } from "./draft.ts";
import { lowerItems } from "./lower.ts";

const LOGS = [
  { file: "evidence", prefix: "E", indexOf: evidenceLogOf },
  { file: "decisions", prefix: "D", indexOf: decisionIndexOf },
] as const;

type Log = (typeof LOGS)[number];

export interface Fixes {
  done: string[];
  /** The conflicts that a person has to settle, and why. */
  left: string[];
}

type FixOptions = Pick<AssessOptions, "fresh" | "base"> & { strict?: boolean | undefined };

/** Lowers the claims that would fail this check: those with an error, and with `strict` a warning. */
export function fixTask(task: Task, { strict, fresh, base }: FixOptions = {}): Promise<Fixes> {
  return editTask(
    task,
    async (draft) => {
      const fixes: Fixes = { done: [], left: [] };
      for (const file of FILE_KINDS) await resolveConflict(draft, file, fixes);
      const stateFile = draft.state.documents.state;
      if (stateFile && findConflict(stateFile)) return fixes;
      for (const log of LOGS) fixes.done.push(...renumber(draft, log));
      const failing = itemsFailing(
        await assessState(draft.state, { fresh, base }),
        strict ? ["error", "warning"] : ["error"],
      );
      lowerItems(draft, failing);
      fixes.done.push(...failing.map((item) => `lowered item ${describeItem(item)} to [~]`));
      return fixes;
    },
    { allowDamage: true },
  );
}

/** The sides come from the markers and not from git, so that what someone has already resolved by hand stays. */
async function resolveConflict(draft: Draft, file: FileKind, fixes: Fixes): Promise<void> {
  const document = draft.state.documents[file];
  if (!document || !findConflict(document)) return;
  const { path, text } = document;
  const sides = sidesOfConflict(text);
  const base = await textAt(dirname(path), `:1:./${basename(path)}`);
  const merged = sides ? mergeFile(file, path, { ...sides, base }) : { doubt: "its conflict markers do not pair up" };
  if ("doubt" in merged) fixes.left.push(`in ${FILE_NAMES[file]}, ${merged.doubt}`);
  else {
    draft.splice(file, { start: 0, end: text.length, text: merged.text });
    fixes.done.push(`kept the entries of both sides in ${FILE_NAMES[file]}`, ...merged.remarks);
  }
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
  const unclear = file === "evidence" ? followReasons(draft, newIds) : [];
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
    ...unclear,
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

/** A decision that cites an entry may be the reason for a waiver, which must not pass to the other side's entry. */
function followReasons(draft: Draft, newIds: Map<LogEntry, string>): string[] {
  const { decisions, documents, evidence: log } = draft.state;
  const renamed = new Map([...newIds].map(([{ start }, id]) => [start, id]));
  const [splices, unclear] = [[] as Splice[], new Set<string>()];
  for (const { id: name = "a decision", start, end } of decisions) {
    const text = documents.decisions?.text.slice(start, end) ?? "";
    for (const { 0: id, index } of text.matchAll(new RegExp(`\\b${EVIDENCE_ID}`, "gi"))) {
      const twins = log.withId(id);
      const meant = twins.find(({ fields }) => text.includes(fieldText(fields, "seal") ?? "\0"));
      const newId = renamed.get(meant?.start ?? -1);
      if (newId) splices.push({ start: start + index, end: start + index + id.length, text: newId });
      else if (twins.length > 1 && !meant)
        unclear.add(`left ${name} citing the first ${id}; correct it if it meant the second`);
    }
  }
  if (splices.length > 0) draft.splice("decisions", ...splices);
  return [...unclear];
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
