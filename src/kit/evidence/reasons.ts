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

export function reasonCiting(state: State, entry: Evidence): Reason | undefined {
  const decision = citationsIn(state).get(entry.key)?.decision;
  return decision && { decision, entry };
}

/** The newest reason given for the same objection, in whichever run raised it. Each of its subjects needs one. */
export function reasonFor(state: State, { rule, subjects }: Objection): Reason | undefined {
  const found = subjects.flatMap((subject) => reasonsBySubject(state).get(`${rule} ${subject}`) ?? []);
  return found.length < subjects.length ? undefined : found.sort((a, b) => b.decision.start - a.decision.start)[0];
}

const citationsIn = oncePer(({ decisions, documents }: State) => {
  const byEntry = new Map<string, { id: string; decision: Decision }>();
  for (const decision of decisions.filter(({ isLive }) => isLive)) {
    const text = documents.decisions?.text.slice(decision.start, decision.end) ?? "";
    for (const id of findEvidenceIds(text)) byEntry.set(idKey(id), { id, decision });
  }
  return byEntry;
});

const reasonsBySubject = oncePer((state: State) => {
  const reasons = new Map<string, Reason>();
  for (const { id, decision } of citationsIn(state).values())
    for (const entry of state.evidence.withId(id))
      for (const { rule, subjects } of entry.judgement?.objections ?? [])
        for (const subject of subjects) reasons.set(`${rule} ${subject}`, { decision, entry });
  return reasons;
});

/** A failure that says something about the code: not a missing program, nor a run that someone stopped. */
export function isRedRun({ kind, outcome, mishap }: Evidence): boolean {
  return kind === "captured" && outcome === "failed" && !mishap;
}
