// `check-state --fix`. It resolves conflicts, renumbers duplicate ids and lowers claims; it never raises one.
import type { Span } from "../../system/secrets/spans.ts";
import { type AssessOptions, assessState, itemsFailing } from "../check/assess.ts";
import { wasMadeFor } from "../evidence/support.ts";
import { findConflict, sidesOfConflict } from "../markdown/conflicts.ts";
import { textAt } from "../merge/driver.ts";
import { mergeFile } from "../merge/merge-file.ts";
import { FILE_KINDS, FILE_NAMES, type FileKind, type Task } from "../state/find.ts";
import { describeItem } from "../state/find-item.ts";
import { EVIDENCE_ID, freshIds, idKey } from "../state/ids.ts";
import { duplicatesIn } from "../state/log-entries.ts";
import { fieldText } from "../state/log-fields.ts";
import { LOGS, type LogKind } from "../state/logs.ts";
import { type Draft, type DraftSplice, editTask } from "./draft.ts";
import { lowerItems } from "./lower.ts";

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
      fixes.done.push(...renumber(draft, "evidence"), ...renumber(draft, "decisions"));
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
  const base = await textAt(":1", path);
  const merged = sides ? mergeFile(file, path, { ...sides, base }) : { doubt: "its conflict markers do not pair up" };
  if ("doubt" in merged) fixes.left.push(`in ${FILE_NAMES[file]}, ${merged.doubt}`);
  else {
    draft.splice(file, { start: 0, end: text.length, text: merged.text });
    fixes.done.push(`kept the entries of both sides in ${FILE_NAMES[file]}`, ...merged.remarks);
  }
}

/** The new ids of entries, by where they start. */
type NewIds = Map<number | undefined, string>;

function renumber(draft: Draft, file: LogKind): string[] {
  const document = draft.state.documents[file];
  if (!document || findConflict(document)) return [];
  const { entries } = LOGS[file].indexOf(document);
  const idAt = freshIds(LOGS[file].prefix, entries);
  const seconds = duplicatesIn(entries).map((entry, place) => ({ ...entry, newId: idAt(place) }));
  if (seconds.length === 0) return [];
  const newIds: NewIds = new Map(seconds.map(({ start, newId }) => [start, newId]));
  const unsure = file === "evidence" ? followCitations(draft, newIds) : [];
  const unclear = file === "evidence" ? followReasons(draft, newIds) : [];
  const splices = seconds.map(
    ({ form, idStart: start, id, newId }): DraftSplice =>
      form === "headless"
        ? { start, end: start, text: `\n### ${newId}\n\n` }
        : { start, end: start + id.length, text: newId },
  );
  draft.splice(file, ...splices);
  const lowered = draft.state.items.filter(({ number, marker }) => unsure.includes(number) && marker === "verified");
  lowerItems(draft, lowered);
  return [
    ...seconds.map(({ id, newId }) => `renumbered the second ${id} to ${newId}`),
    ...unclear,
    ...lowered.map((item) => `lowered item ${describeItem(item)} to [~]: it is not clear which entry it cites`),
  ];
}

/** Points each citation at the entry that was made for its item. Returns the numbers of the items where that is unclear. */
function followCitations(draft: Draft, newIds: NewIds): number[] {
  const { items, documents, evidence: log } = draft.state;
  const unsure: number[] = [];
  const splices: DraftSplice[] = [];
  for (const item of items) {
    for (const id of item.citations.filter((cited) => log.withId(cited).length > 1)) {
      const own = log.withId(id).filter((evidence) => wasMadeFor(evidence, item));
      const newId = newIds.get(own[0]?.start);
      const places = item.annotations
        .flatMap((annotation) => (annotation.kind === "verify" ? [] : idsWithin(documents.state?.text, annotation)))
        .filter((place) => idKey(place.id) === idKey(id));
      if (own.length !== 1 || (newId && places.length === 0)) unsure.push(item.number);
      else if (newId) splices.push(...places.map((place) => ({ ...place, text: newId })));
    }
  }
  draft.splice("state", ...splices);
  return unsure;
}

/** A decision that cites an entry may be the reason for a waiver, which must not pass to the other side's entry. */
function followReasons(draft: Draft, newIds: NewIds): string[] {
  const { decisions, documents, evidence: log } = draft.state;
  const [splices, unclear] = [[] as DraftSplice[], new Set<string>()];
  for (const { id: name = "a decision", start, end } of decisions) {
    const text = documents.decisions?.text.slice(start, end) ?? "";
    for (const { id, ...place } of idsWithin(documents.decisions?.text, { start, end })) {
      const twins = log.withId(id);
      const meant = twins.find(({ fields }) => text.includes(fieldText(fields, "seal") ?? "\0"));
      const newId = newIds.get(meant?.start);
      if (newId) splices.push({ ...place, text: newId });
      else if (twins.length > 1 && !meant)
        unclear.add(`left ${name} citing the first ${id}; correct it if it meant the second`);
    }
  }
  draft.splice("decisions", ...splices);
  return [...unclear];
}

function idsWithin(text: string | undefined, { start, end }: Span): (Span & { id: string })[] {
  const matches = text?.slice(start, end).matchAll(new RegExp(`\\b${EVIDENCE_ID}`, "gi")) ?? [];
  return Array.from(matches, ({ 0: id, index }) => ({ id, start: start + index, end: start + index + id.length }));
}
