import { oneLine } from "../../system/text.ts";
import { Latest } from "./latest.ts";
import type { Dated, Moment } from "./moment.ts";
import { asksForChange, changesSubject, constraintsIn, isChat, takesOver } from "./wording.ts";

const LONGEST_REQUEST = 2000;
/** In turns, before the first edit. */
const LONGEST_LEAD_IN = 8;

/** What the user asked for, in their own words. */
export class Requests {
  /** Every turn that is more than chat. */
  readonly all = new Latest<Dated<{ text: string; isOnlyConstraint: boolean }>>(40, 5);
  readonly constraints = new Latest<Dated<{ text: string }>>(60, 20);
  /** The session began with "resume" or the like, so what it is for stands in an earlier one. */
  isContinuation = false;
  #first: string | undefined;
  #latest: string | undefined;
  #latestChange: string | undefined;
  #served: string | undefined;
  /** The work so far was committed or given up, so the next request for a change starts another. */
  #isClosed = false;

  add(turn: string, moment: Moment): void {
    const text = oneLine(turn.slice(0, 2 * LONGEST_REQUEST), LONGEST_REQUEST);
    this.#first ??= text;
    if (isChat(text)) {
      this.isContinuation ||= this.#latest === undefined && takesOver(text);
      return;
    }
    const constraints = constraintsIn(turn);
    const isOnlyConstraint =
      constraints.length > 0 && isChat(constraints.reduce((rest, each) => rest.replace(each, ""), text));
    this.all.set(text, { text, isOnlyConstraint, ...moment });
    for (const constraint of constraints) this.constraints.set(constraint, { text: constraint, ...moment });
    const isNewSubject = changesSubject(text);
    if (isNewSubject || (this.#isClosed && asksForChange(turn))) {
      [this.#served, this.#latestChange, this.#isClosed] = [undefined, undefined, false];
    }
    // Later turns refine a request, as in "make it semicolons", far more often than they replace it.
    if ((this.#served ?? this.#latestChange) === undefined && asksForChange(turn)) this.#latestChange = text;
    if (this.#latest === undefined || isNewSubject || !isOnlyConstraint) this.#latest = text;
  }

  /** The agent edited a file or made a plan. */
  noteWork(): void {
    // A quick read sees a long session's early turns without the work that they led to.
    const turns = this.#served === undefined ? this.all.values : [];
    this.#served ??= this.#latestChange ?? (turns.length > LONGEST_LEAD_IN ? turns[0]?.text : this.#latest);
    this.#isClosed = false;
  }

  noteCommit(): void {
    this.#isClosed = true;
  }

  /** The request that the work serves. */
  get goal(): string {
    return this.#served ?? this.#latestChange ?? this.#latest ?? this.#first ?? "";
  }
}
