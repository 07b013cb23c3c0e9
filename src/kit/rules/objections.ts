// The rules about a pass report what `verify` stored with it, and what `check-state --prove` finds now.

import { BASE, ELSEWHERE, type Objection, TEST_EDITED, TESTS_CHANGED } from "../../proof/verdict.ts";
import { oncePer } from "../../system/once-per.ts";
import { runKey } from "../../system/shell-words.ts";
import { reasonCiting, reasonFor } from "../evidence/reasons.ts";
import { type CitedPass, wasMadeFor } from "../evidence/support.ts";
import type { Evidence, EvidenceLog } from "../state/evidence-log.ts";
import type { Item } from "../state/model.ts";
import { excerpt } from "./advice.ts";
import type { Problem, RuleContext } from "./rule.ts";

export function* reportObjections(context: RuleContext, rule: string, advice: string): Iterable<Problem> {
  const { state, supports } = context;
  const hasOwner = oncePer((entry: Evidence) => supports.some(({ item }) => wasMadeFor(entry, item)));
  const cited = new Set(supports.flatMap(({ relied }) => relied));
  for (const { item, passes, relied } of supports) {
    const problems = new Map<string | undefined, Problem>();
    for (const { objection, entry, isStored } of passes.flatMap((pass) => objectionsTo(pass, item, context))) {
      if ((objection.rule === TEST_EDITED ? TESTS_CHANGED : objection.rule) !== rule) continue;
      if (objection.against === ELSEWHERE && isSettledElsewhere(objection, context)) continue;
      const reason = reasonFor(state, objection) ?? (isStored ? undefined : reasonCiting(state, entry));
      // This one fails no gate. It is told with the item's grade, unless it has a reason.
      if (objection.rule === TEST_EDITED && !reason) continue;
      // A reason or a warning is shown with the item that it came with. If that is gone, each item that leans on it shows it.
      const isOthers = reason && hasOwner(reason.entry) && !wasMadeFor(reason.entry, item);
      if (isOthers && !cameWith(item, objection, reason.entry, state.evidence)) continue;
      if (!reason && cited.has(entry) && !relied.includes(entry)) continue;
      const key = reason && String(reason.decision.start);
      if (problems.has(key)) continue;
      problems.set(key, {
        item,
        predicate: `passed \`${excerpt(entry.command)}\`${isStored ? ` in ${entry.id}` : ""}, but ${excerpt(objection.text, 900)}.`,
        advice,
        command: ["verify", item, ...(isStored ? [] : ["--prove"]), "--why", "REASON"],
        waiver: reason?.decision,
        subjects: objection.subjects,
      });
    }
    yield* problems.values();
  }
}

/** Whether the checks that do run those tests have seen them pass, or carry the objection themselves. */
function isSettledElsewhere({ rule, subjects }: Objection, context: RuleContext): boolean {
  const carried = context.supports
    .flatMap(({ item, passes }) => passes.flatMap((pass) => objectionsTo(pass, item, context)))
    .flatMap(({ objection }) => (objection.rule === rule && objection.against === BASE ? objection.subjects : []));
  const cleared = rule === TESTS_CHANGED ? clearedIn(context) : [];
  return subjects.every((key) => carried.includes(key) || cleared.includes(key));
}

/** The edits whose old form some check of the task has seen pass. */
export function clearedIn({ supports, reruns }: Pick<RuleContext, "supports" | "reruns">): string[] {
  const passes = new Set(supports.flatMap((support) => support.passes.map(({ latest }) => latest)));
  return [...passes].flatMap(
    (pass) => reruns.get(runKey(pass))?.verdict?.cleared ?? pass.judgement?.sides?.cleared?.split(",") ?? [],
  );
}

/** Whether the item's first pass is what raised the objection, though another item's run was given the reason. */
function cameWith(item: Item, { rule, subjects }: Objection, explained: Evidence, log: EvidenceLog): boolean {
  const passes = [...log.passesLike(explained)];
  const first = passes.findLast(({ judgement }) =>
    judgement?.objections.some((other) => other.rule === rule && other.subjects.some((key) => subjects.includes(key))),
  );
  return first !== undefined && first === passes.findLast((pass) => wasMadeFor(pass, item));
}

/** The newest pass of the command speaks for the tests, since it was judged against all that came before. */
function objectionsTo(
  { cited, latest }: CitedPass,
  item: Item,
  { reruns }: RuleContext,
): { objection: Objection; entry: Evidence; isStored: boolean }[] {
  const isAboutClaim = ({ rule }: Objection): boolean => rule === "claim-file-absent";
  const of = (entry: Evidence, wanted: boolean): ReturnType<typeof objectionsTo> =>
    (entry.judgement?.objections ?? [])
      .filter((objection) => isAboutClaim(objection) === wanted)
      .map((objection) => ({ objection, entry, isStored: true }));
  const found = reruns.get(runKey(cited))?.verdict?.objections ?? [];
  return [
    ...of(latest.judgement ? latest : cited, false),
    ...(wasMadeFor(cited, item) ? of(cited, true) : []),
    ...found.map((objection) => ({ objection, entry: cited, isStored: false })),
  ];
}
