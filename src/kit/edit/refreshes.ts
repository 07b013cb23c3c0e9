// Keeps the log small. A pass that tells nothing new is a short entry, and gives way to the next one.
import { runKey } from "../../system/shell-words.ts";
import { citedEvidence, proofIn, wasMadeFor } from "../evidence/support.ts";
import { wordingKey } from "../markdown/inline.ts";
import type { Evidence } from "../state/evidence-log.ts";
import { FILE_KINDS } from "../state/find.ts";
import { findEvidenceIds, idKey } from "../state/ids.ts";
import { JUDGED_FIELDS, type Judgement, judgementFields, type Proof } from "../state/judgement.ts";
import type { State } from "../state/load.ts";
import type { Field } from "../state/log-fields.ts";
import type { Item } from "../state/model.ts";
import { SEALED_FIELDS } from "../state/seal.ts";
import type { Draft } from "./draft.ts";

export interface NewPass {
  command: string;
  folder: string;
  globs: string[];
  items: Item[];
  /** With one proof for each item. */
  judgement: Judgement;
}

/** Whether the items' cited entries already say all that this pass would, but for the code that it ran on. */
export function tellsNothingNew({ evidence: log }: State, pass: NewPass): boolean {
  const [last] = log.runsLike(pass);
  const { objections, proofs } = pass.judgement;
  if (last?.outcome !== "passed" || !last.judgement) return false;
  if (written([], objections) !== written([], last.judgement.objections)) return false;
  return pass.items.every((item, index) => {
    const [cited, ...others] = citedEvidence(log, item);
    if (!cited || others.length > 0 || item.citations.length > 1) return false;
    const isSound = cited.outcome === "passed" && !log.isEdited(cited) && wasMadeFor(cited, item);
    const isSameCheck = runKey(cited) === runKey(pass) && String(cited.globs) === String(pass.globs);
    const aboutClaim = (all: Judgement["objections"] = []) => all.filter(({ rule }) => rule === "claim-file-absent");
    const isSameVerdict =
      written([proofIn(cited, item)], aboutClaim(cited.judgement?.objections)) ===
      written([proofs[index]], aboutClaim(objections));
    return item.marker === "verified" && isSound && isSameCheck && isSameVerdict && !log.latestFailure(item.claim);
  });
}

/** As an entry would hold them, since one that was read back has lost what is not stored. */
function written(proofs: (Proof | undefined)[], objections: Judgement["objections"]): string {
  const judgement = { sides: undefined, failedTests: [], proofs: proofs.flatMap((proof) => proof ?? []), objections };
  return JSON.stringify(judgementFields(judgement));
}

/** Takes out the short entries that `newest` replaces. */
export function dropEarlierRefreshes(draft: Draft, newest: Evidence): void {
  const earlier = [...draft.state.evidence.passesLike(newest)].filter(
    (pass) => pass.key < newest.key && pass.claims.length === 0 && String(pass.globs) === String(newest.globs),
  );
  drop(draft, earlier);
}

/**
 * Takes out each pass that only repeated an earlier one, and that a later one replaces. One with a warning stays,
 * as does the first pass for an item, and the first after a failure.
 */
export function dropSupersededRefreshes(draft: Draft): void {
  const log = draft.state.evidence;
  const lastFor = new Map<string, Evidence>();
  const replaceable = new Map<string, Evidence>();
  const superseded: Evidence[] = [];
  for (const entry of log.entries.map((unread) => log.read(unread))) {
    const isPass = (run: Evidence | undefined): run is Evidence =>
      run?.kind === "captured" && run.outcome === "passed" && !log.isEdited(run) && runKey(run) === runKey(entry);
    const claims = entry.claims.map(wordingKey);
    const isRepeat = claims.every((claim) => isPass(lastFor.get(claim)));
    for (const claim of claims) lastFor.set(claim, entry);
    if (!isPass(entry)) continue;
    const check = JSON.stringify([runKey(entry), entry.globs]);
    const previous = replaceable.get(check);
    if (previous) superseded.push(previous);
    if (isRepeat && !entry.judgement?.objections.length) replaceable.set(check, entry);
    else replaceable.delete(check);
  }
  drop(draft, superseded);
}

/** An entry stays if any of the four files mentions it, or someone has written in it. */
function drop(draft: Draft, entries: Evidence[]): void {
  if (entries.length === 0) return;
  const mentions = new Map<string, number>();
  for (const id of FILE_KINDS.flatMap((kind) => findEvidenceIds(draft.state.documents[kind]?.text ?? "")))
    mentions.set(idKey(id), (mentions.get(idKey(id)) ?? 0) + 1);
  const { text } = draft.document("evidence");
  const gone = entries.filter(
    ({ key, form, title, start, end, fields, judgement }) =>
      mentions.get(key) === 1 &&
      form === "heading" &&
      !title &&
      fields.every((field) => isOwnField(field, judgement !== undefined)) &&
      /Seal: \S+\s*$/.test(text.slice(start, end)),
  );
  const blankAfter = (end: number): number => /^\s*/.exec(text.slice(end, end + 100))?.[0].length ?? 0;
  draft.splice("evidence", ...gone.map(({ start, end }) => ({ start, end: end + blankAfter(end), text: "" })));
}

/** In an entry with no judgement, a field of one is a person's, and breaks no seal. */
function isOwnField({ name }: Field, isJudged: boolean): boolean {
  return SEALED_FIELDS.has(name) || (isJudged && JUDGED_FIELDS.has(name)) || name === "check" || name === "seal";
}
