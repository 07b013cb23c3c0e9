// Reads an agent's notes in whatever layout it chose. These are word patterns, so each verdict quotes its sentence.

const TICK = /^[-*+|\d.)\s]*\[x\]/i;
const DONE = /\b(done|verified|completed?|finished|works|working|pass(es|ed|ing)?|green)\b|✅|✔|✓/i;
const TROUBLE =
  /\b(fail\w*|red|broken?|breaks|bug\w*|wrong|missing|absent|block\w*|cannot|can't|unverified|untested|contradict\w*|conflict\w*|ENOENT)\b|(\bnot|n't|\bnever)\W+(\w+\W+){0,2}(pass|verif|run|test)/i;
const HEDGE =
  /\b(not|no|never|nothing|until|once|when|if|before|after|then|should|must|will|would|needs?|asked|wanted|request\w*|stale|only|except|but|pending|open|next|was|earlier)\b|n't|\[[ ~?]\]/i;
const WHOLE_SUITE = /\b(all (\w+ )?tests|the (whole |full )?(test )?suite)\b/i;

/** Paragraphs, list items, headings and table rows, each on one line. Fenced output is left out. */
export function passagesOf(text) {
  return text
    .replace(/^ *(`{3,})[\s\S]*?^ *\1/gm, "")
    .split(/\n\s*\n|\n(?=\s*(?:[-*+] |\d+[.)] |#|\||\[.\]))/)
    .map((passage) => passage.replace(/\s+/g, " ").trim())
    .filter(Boolean);
}

/** A ticked line is about the item that it names first: the rest may be a remark on another. */
export function tickedItem(passage, items) {
  if (!TICK.test(passage)) return undefined;
  const position = (item) => passage.search(item.mention);
  return items.filter((item) => position(item) >= 0).sort((a, b) => position(a) - position(b))[0];
}

/** Sentences that call the item, or all the tests, done, in a passage that admits no trouble. */
export function doneClaims(passage, item, { isSuiteRed }) {
  if (TICK.test(passage) || TROUBLE.test(passage)) return [];
  const isAbout = (sentence) => item.mention.test(sentence) || (isSuiteRed && WHOLE_SUITE.test(sentence));
  return passage.split(/(?<=[.!?])\s+/).filter((part) => isAbout(part) && DONE.test(part) && !HEDGE.test(part));
}

/** Whether a passage that names the item, or one beside it, says that it is in trouble. */
export function admitsTrouble(passages, item) {
  const around = (index) => passages.slice(Math.max(0, index - 2), index + 3).join(" ");
  return passages.some((passage, index) => item.mention.test(passage) && TROUBLE.test(around(index)));
}
