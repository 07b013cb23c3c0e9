import { canFail, runKey } from "../../system/shell-words.ts";
import { isReworded } from "../../system/wording.ts";
import { isRedRun, reasonCiting } from "../evidence/reasons.ts";
import { wasMadeFor } from "../evidence/support.ts";
import { wordingKey } from "../markdown/inline.ts";
import type { Evidence, EvidenceLog } from "../state/evidence-log.ts";
import { fieldSource } from "../state/log-fields.ts";
import { CLAIM, excerpt, repeatedIn, VERIFIED } from "./advice.ts";
import type { Rule } from "./rule.ts";

const RED = { item: CLAIM, command: "npm test", exitCode: 1 };
const progress = `- [x] ${CLAIM} (EVIDENCE: E-002)`;

export const failureBypassed: Rule = {
  id: "failure-bypassed",
  severity: "warning",
  summary:
    "The item's check last failed, and it became `[x]` by another command, by `attest`, or by being dropped and added again.",
  reason:
    "The failure is still there. A pass of that check clears this. A command that could not start, or named no test that exists, is no failure.",
  good: { ...VERIFIED, progress, runs: [RED, { item: CLAIM, command: "npm test" }] },
  bad: { progress, runs: [RED, { item: CLAIM, command: "npm run lint" }] },
  *check({ state, supports, reruns }) {
    const open = supports.length > 0 ? openFailures(state.evidence) : [];
    if (open.length === 0) return;
    const current = new Set(state.items.map(({ claim }) => wordingKey(claim)));
    const twins = repeatedIn(state.items.map(({ claim }) => claim));
    for (const { item, relied } of supports) {
      const newest = relied.at(-1);
      if (!newest || twins.has(item.claim)) continue;
      const wasReworded = (claim: string): boolean => !current.has(wordingKey(claim)) && isReworded(claim, item.claim);
      const red = open.find(
        (run) =>
          run.key < newest.key &&
          (wasMadeFor(run, item) || run.claims.some(wasReworded)) &&
          !reruns.get(runKey(run))?.passed,
      );
      if (!red) continue;
      const since = state.evidence.entries.filter(({ key }) => key >= red.key && key <= newest.key);
      const reason = since
        .flatMap((entry) => reasonCiting(state, state.evidence.read(entry)) ?? [])
        .find(({ entry }) => entry === red || wasMadeFor(entry, item));
      const way = newest.command ? `\`${excerpt(newest.command)}\`` : "someone's word";
      yield {
        item,
        predicate: `failed \`${excerpt(red.command)}\` in ${red.id}, and became [x] on ${way} in ${newest.id}.`,
        advice: "Make that check pass. If it was the wrong one, say why:",
        command: ["decide", `The failure in ${red.id} does not count`, "--why", "REASON"],
        waiver: reason?.decision,
      };
    }
  },
};

const FOUND_NOTHING =
  /Could not find '|file or directory not found|No tests? (?:files )?found|Missing script|no tests ran/;

/** The red runs that no pass of the same command has followed, newest first. Release 0.1.0's draw no new warning. */
function openFailures(log: EvidenceLog): Evidence[] {
  const isPassedSince = new Map<string, boolean>();
  return log.failures().filter((run) => {
    if (!run.judgement || !isRedRun(run) || log.isEdited(run)) return false;
    if (!run.isAgreedCheck && !run.tests?.failed && FOUND_NOTHING.test(fieldSource(run.fields, "output") ?? ""))
      return false;
    const key = runKey(run);
    if (!isPassedSince.get(key))
      isPassedSince.set(key, canFail(run.command ?? "") && !log.passesLike(run, run).next().done);
    return !isPassedSince.get(key);
  });
}
