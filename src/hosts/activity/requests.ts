import { oneLine } from "../../system/text.ts";
import type { Dated, Moment } from "./moment.ts";
import { asksForChange, asksForWords, changesSubject, isChat, soundsLikeRule, takesOver } from "./wording.ts";

/** Anything shorter is likelier a greeting in a language that we do not know. */
const SHORTEST_REQUEST = 12;
const LONGEST_TURN = 2000;
const MOST_TURNS = 40;
/** In a brief. */
const MOST_QUOTED = 12;
const ENDS_KEPT = 4;

/** What the user said, as they typed it. */
export class Requests {
  /** Every turn that is more than chat. */
  turns: Dated<{ text: string }>[] = [];
  /** The request that the work serves. */
  goal = "";
  /** The session began with "resume" or the like, so what it is for stands in an earlier one. */
  isContinuation = false;
  /** How well `goal` suits. A later turn must suit better, since it refines a request far more often than it replaces it. */
  #fit = -1;
  /** The work so far was committed, so the next request for a change starts another. */
  #isClosed = false;

  add(turn: string, moment: Moment): void {
    const text = bothEnds(turn, LONGEST_TURN);
    this.goal ||= text;
    if (isChat(text)) {
      this.isContinuation ||= this.turns.length === 0 && takesOver(text);
      return;
    }
    this.turns = fewest([...this.turns.filter((other) => other.text !== text), { text, ...moment }], MOST_TURNS);
    if (changesSubject(text) || (this.#isClosed && asksForChange(turn))) [this.#fit, this.#isClosed] = [-1, false];
    if (this.#fit >= 2) return;
    const isAside = (): boolean => text.length < SHORTEST_REQUEST || asksForWords(text) || soundsLikeRule(text);
    const fit = asksForChange(turn) ? 2 : isAside() ? 0 : 1;
    if (fit > this.#fit) [this.goal, this.#fit] = [text, fit];
  }

  /** The turns besides the goal, oldest first. Any of them may be a constraint. */
  get others(): string[] {
    return this.turns.flatMap(({ text }) => (text === this.goal ? [] : text));
  }

  /** The agent edited a file or made a plan, which settles the goal. */
  noteWork(): void {
    if (this.turns.length > 0) [this.#fit, this.#isClosed] = [Number.POSITIVE_INFINITY, false];
  }

  noteCommit(): void {
    this.#isClosed = true;
  }
}

/** As many of the turns as a brief holds, each of at most `length` characters. */
export function toQuote(texts: string[], length: number): string[] {
  const turns = texts.map((text) => ({ text }));
  return fewest(turns, MOST_QUOTED).map(({ text }) => bothEnds(text, length));
}

/** Where not all turns fit, the first and the latest stay, and between them those that sound like a rule go last. */
function fewest<Turn extends { text: string }>(turns: Turn[], most: number): Turn[] {
  const kept = [...turns];
  while (kept.length > most) {
    const plain = kept.slice(ENDS_KEPT, -ENDS_KEPT).findIndex(({ text }) => !soundsLikeRule(text));
    kept.splice(ENDS_KEPT + Math.max(0, plain), 1);
  }
  return kept;
}

/** One line. Of a pasted log, the words before and after it are the user's own. */
export function bothEnds(text: string, most: number): string {
  const line = oneLine(text.length > 8 * most ? `${text.slice(0, 4 * most)} ${text.slice(-4 * most)}` : text);
  return line.length <= most
    ? line
    : `${oneLine(line, most / 2)} ${line.slice(1 - most / 2).replace(/^[\udc00-\udfff]/, "")}`;
}
