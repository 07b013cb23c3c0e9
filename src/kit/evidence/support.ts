// Works out what each [x] rests on. The rules and the brief both read the result, so they cannot disagree.

import type { Code } from "../../proof/tree/working-tree.ts";
import { oncePer } from "../../system/once-per.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { runKey } from "../../system/shell-words.ts";
import { wordingKey } from "../markdown/inline.ts";
import { type Evidence, type EvidenceLog, isFor } from "../state/evidence-log.ts";
import { idKey } from "../state/ids.ts";
import type { Proof } from "../state/judgement.ts";
import type { State } from "../state/load.ts";
import type { Item } from "../state/model.ts";
import { absentDocuments } from "./absent-documents.ts";
import { FRESHNESS, type Freshness, fingerprintOf, judgeFreshness } from "./freshness.ts";

/** An intact, passing run that an item cites. */
export interface CitedPass {
  cited: Evidence;
  /** The newest pass of the same command, which may be the cited one. */
  latest: Evidence;
  /** Whichever of them stands best against today's code. */
  best: Evidence;
  freshness: Freshness;
}

export interface Support {
  item: Item;
  unknownIds: string[];
  /** The cited entries, without those that a later cited run of the same command replaces. */
  relied: Evidence[];
  passes: CitedPass[];
  /** For a claim that rests on someone's word: the documents that it names, and that do not exist. */
  absent: string[];
}

/** The entries that an item cites. Of a duplicated id, the entry that was made for this item. */
export function citedEvidence(log: EvidenceLog, item: Item): Evidence[] {
  const cited = item.citations.flatMap((id) => {
    const entries = log.withId(id);
    return entries.find((entry) => entries.length > 1 && wasMadeFor(entry, item)) ?? entries[0] ?? [];
  });
  return [...new Set(cited)].sort((a, b) => idKey(a.id).localeCompare(idKey(b.id)));
}

export function wasMadeFor(evidence: Evidence, { claim }: Item): boolean {
  return isFor(evidence, claim) || isFor(evidence, redactSecrets(claim));
}

/** What the extra runs showed for one of an entry's items. */
export function proofIn(evidence: Evidence | undefined, { claim }: Item): Proof | undefined {
  const proofs = evidence?.judgement?.proofs ?? [];
  if (!evidence || proofs.length <= 1) return proofs[0];
  return proofs[placesOfClaims(evidence).get(wordingKey(redactSecrets(claim))) ?? -1];
}

const placesOfClaims = oncePer(
  ({ claims }: Evidence) => new Map(claims.map((claim, index) => [wordingKey(claim), index])),
);

/** Equal for two entries of which the later repeats the earlier. */
function checkKey(evidence: Evidence): string {
  return evidence.kind === "captured" ? runKey(evidence) : wordingKey(evidence.action);
}

export async function findSupports(
  { items, evidence: log, task }: State,
  code: Code | undefined,
  base?: string,
): Promise<Support[]> {
  // Many items may cite one entry.
  const judge = oncePer((evidence: Evidence) => judgeFreshness(evidence, task.root, code, base));
  const basisOf = (evidence: Evidence): string | undefined => fingerprintOf(evidence, task.root)?.basis;
  const judgePass = oncePer(async (cited: Evidence): Promise<CitedPass> => {
    const latest: Evidence = log.passesLike(cited, cited).next().value ?? cited;
    const isAlike = (pass: Evidence): boolean => String(pass.globs) === String(cited.globs);
    const alike = isAlike(latest) ? latest : ([...log.passesLike(cited, cited)].find(isAlike) ?? cited);
    let best = cited;
    for (const later of new Set([alike, latest])) {
      const [own, refreshed] = [await judge(best), await judge(later)];
      // A pass that was told to cover less vouches for this item only while nothing at all has changed.
      const coversEnough = later.globs.length === 0 || isAlike(later) || refreshed.level === "fresh";
      // Unless the earlier run was fully traced and can be judged here, the later one may know of files that it did not.
      const mayKnowMore = (): boolean =>
        isAlike(later) && (own.level === "unknown" || (own.level === "drifted" && basisOf(best) !== "reads"));
      const isNoWorse = FRESHNESS.indexOf(refreshed.level) <= FRESHNESS.indexOf(own.level);
      if (coversEnough && (isNoWorse || mayKnowMore())) best = later;
    }
    return { cited, latest, best, freshness: await judge(best) };
  });

  const supports: Support[] = [];
  for (const item of items.filter(({ marker }) => marker === "verified")) {
    const relied = [...new Map(citedEvidence(log, item).map((evidence) => [checkKey(evidence), evidence])).values()];
    const passes: CitedPass[] = [];
    for (const evidence of relied) {
      if (evidence.kind === "captured" && evidence.outcome === "passed" && !log.isEdited(evidence))
        passes.push(await judgePass(evidence));
    }
    const absent = code && passes.length === 0 ? absentDocuments(item.claim, task.root, code) : [];
    const unknownIds = item.citations.filter((id) => log.withId(id).length === 0);
    supports.push({ item, unknownIds, relied, passes, absent });
  }
  return supports;
}
