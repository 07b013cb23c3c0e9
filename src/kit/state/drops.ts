// Which decisions give an item up. `drop` writes one form, and people type others.
import { shareOf } from "../../system/wording.ts";
import { wordingKey } from "../markdown/inline.ts";
import type { Decision } from "./decisions.ts";

/** "Use an index, to reject duplicates" names an item, and is about doing it. */
const CHOOSES_A_MEANS = /^(?:we (?:will )?)?(?:use|adopt|choose|pick|store|implement|add|build|go with)\b/i;
const GIVES_UP =
  /\b(?:drop|remov|skip|abandon|cancel|defer|postpon|later|replac|instead|unnecessary|already|out of scope|without|no\b|not\b)|n['’]t\b/i;

/** Keeps the search linear in a long log. */
const MOST_COMPARED = 200;

/** Tells of a claim whether a decision that stands gives it up. */
export function dropTest(decisions: Decision[]): (claim: string) => boolean {
  const texts = decisions
    // Swapping an item's check records a decision that names the item too.
    .filter(({ isLive, swapped }) => isLive && swapped === undefined)
    .map(({ text, why = "" }) => `${text} ${why}`)
    .filter((text) => !CHOOSES_A_MEANS.test(text) || GIVES_UP.test(text));
  const keys = texts.map(wordingKey);
  return (claim) => {
    const wanted = wordingKey(claim);
    return (
      keys.some((key) => key.includes(wanted)) ||
      texts.slice(-MOST_COMPARED).some((text) => shareOf(claim, text) >= 0.75)
    );
  };
}
