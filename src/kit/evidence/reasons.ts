// A reason is a decision that cites an entry. It clears a warning, and is then shown in the warning's place.

import type { Objection } from "../../proof/verdict.ts";
import { oncePer } from "../../system/once-per.ts";
import type { Decision } from "../state/decisions.ts";
import type { Evidence } from "../state/evidence-log.ts";
import { findEvidenceIds, idKey } from "../state/ids.ts";
import type { State } from "../state/load.ts";

export interface Reason {
  decision: Decision;
  /** The entry that it was given for. */
  entry: Evidence;
}

export interface Reasons {
  citing(evidence: Evidence): Reason | undefined;
  /** The reason given for the same objection, in whichever run raised it. */
  forObjection(objection: Objection): Reason | undefined;
}

export const reasonsIn = oncePer(readReasons);

function readReasons({ decisions, documents, evidence: log }: State): Reasons {
  const byEntry = new Map<string, { id: string; decision: Decision }>();
  for (const decision of decisions.filter(({ isLive }) => isLive)) {
    const text = documents.decisions?.text.slice(decision.start, decision.end) ?? "";
    for (const id of findEvidenceIds(text)) byEntry.set(idKey(id), { id, decision });
  }
  let bySubject: Map<string, Reason> | undefined;
  const indexSubjects = (): Map<string, Reason> =>
    new Map(
      [...byEntry.values()].flatMap(({ id, decision }) =>
        log
          .withId(id)
          .flatMap((entry) =>
            (entry.judgement?.objections ?? []).flatMap(({ rule, subjects }) =>
              subjects.map((subject): [string, Reason] => [`${rule} ${subject}`, { decision, entry }]),
            ),
          ),
      ),
    );
  return {
    citing: (entry) => {
      const decision = byEntry.get(entry.key)?.decision;
      return decision && { decision, entry };
    },
    forObjection: ({ rule, subjects }) => {
      bySubject ??= indexSubjects();
      const found = subjects.map((subject) => bySubject?.get(`${rule} ${subject}`));
      return found.includes(undefined)
        ? undefined
        : found.toSorted((a, b) => (b?.decision.start ?? 0) - (a?.decision.start ?? 0))[0];
    },
  };
}

/** A failure that says something about the code: not a missing program, nor a run that someone stopped. */
export function isRedRun({ kind, outcome, mishap }: Evidence): boolean {
  return kind === "captured" && outcome === "failed" && !mishap;
}
