import { attestCommandFor, CLAIM, VERIFIED, verifyCommandFor } from "./advice.ts";
import type { Rule } from "./rule.ts";

const DOUBT =
  /\b(?:(?:(?:not|never|\w+n['’]t)(?: yet| been| fully| really| actually)* (?:tested|verified|checked|run it))|untested|unverified|assumed|needs testing)\b(?= *(?:$|[,.;:)!—–-]|(?:yet|so far|on|in|with|against|but|because|to (?:work|be)|locally|working|ok|fine|correct|end.to.end|though|at all)\b))|\b(?:should|probably|presumably) works?\b(?= *(?:$|[,.;)]|now|fine))|\b(?:i|we) assume\b|\(assum(?:e|ing)\b|(?:尚未|还没|没有|未经?)(?:测试|验证)(?=$|[，。；）,.;) ]|过)|[(（，]假设|не (?:протестировано|проверено)/giu;

/** In "reject users whose email is not verified", the words describe the feature and not the work. */
const DESCRIBES_FEATURE =
  /\b(?:who|whose|which|that|if|when|unless|until|while|where)\b[^,.;:(—–]*$|\b(?:as|of|for|marked|flag|status|show|hide|skip|list|is called) $/i;

export function findDoubt(text: string): string | undefined {
  // Compiling the full pattern costs more than all other rules together, and few claims come near it.
  if (!/test|verif|check|run it|assum|work|测试|验证|假设|не /i.test(text)) return undefined;
  const unquoted = text.replace(/`[^`]*`|"[^"]*"|“[^”]*”/g, "quoted").replace(/[*_]/g, "");
  for (const { 0: phrase, index } of unquoted.matchAll(DOUBT)) {
    if (!DESCRIBES_FEATURE.test(unquoted.slice(Math.max(0, index - 80), index))) return phrase;
  }
  return undefined;
}

export const claimContradicted: Rule = {
  id: "claim-contradicted",
  severity: "warning",
  summary: "An `[x]` says in its own words that it is untested or assumed.",
  reason: "The marker and the words disagree, and a reader cannot know which to believe.",
  good: VERIFIED,
  bad: {
    progress: `- [x] ${CLAIM}, not tested (EVIDENCE: E-001)`,
    runs: [{ item: `${CLAIM}, not tested`, command: "npm run lint" }],
  },
  *check({ state, supports }) {
    for (const { item, relied } of supports) {
      const inClaim = findDoubt(item.claim);
      const citations = item.annotations.filter(({ kind, isBracketed }) => kind === "evidence" && isBracketed);
      const doubt = inClaim ?? findDoubt(item.inlineEvidence ?? citations.map(({ source }) => source).join(". "));
      if (!doubt) continue;
      const command = relied.at(-1)?.kind === "attested" ? attestCommandFor(item) : verifyCommandFor(state, item);
      yield {
        item,
        predicate: `is marked [x] but says "${doubt}".`,
        advice: "If that is still true, lower it to [~]. If not, verify it under a true wording:",
        command: inClaim ? command.toSpliced(2, 0, "--as", "TEXT") : command,
      };
    }
  },
};
