// Judges a run of `verify` for each of its items.

import { hasPassed } from "../../../proof/capture.ts";
import { runKey } from "../../../system/shell-words.ts";
import type { Evidence } from "../../state/evidence-log.ts";
import { type Judgement, MOST_NAMES, type Objection, type Proof } from "../../state/judgement.ts";
import type { State } from "../../state/load.ts";
import type { Item } from "../../state/model.ts";
import type { CoveredFile } from "../fingerprint.ts";
import { fingerprintOf } from "../freshness.ts";
import { citedEvidence, proofIn, wasMadeFor } from "../support.ts";
import { absentFiles } from "./absent-files.ts";
import { relevantTo, testChangesSince } from "./earlier-tests.ts";
import { creditFlips, unproven } from "./flips.ts";
import { judgePass, type PassedCheck, type PassVerdict } from "./judge-pass.ts";
import { ProofMemory } from "./memory.ts";
import { namesKey, pastOf } from "./past.ts";
import { holdsTests } from "./sides.ts";
import { findEdits, mayWeaken } from "./test-edits.ts";

export interface RunToJudge extends PassedCheck {
  /** As the log has them. */
  logged: { command: string; folder: string };
  items: Item[];
  /** A new wording for the one item. */
  rewordAs: string | undefined;
  /** The agreed checks that an item has given up for this one. */
  setAside(item: Item): string[];
  /** Only brings stale items up to date, and so credits none of them with a new test. */
  isRefresh: boolean;
  /** What the same change was found to flip elsewhere, which spares the run without it. */
  judged?: PassVerdict | undefined;
}

/** `state` is as the call to `verify` found it, so that items verified together may share a test. */
export async function judgeRun(state: State, run: RunToJudge): Promise<Map<Item, Judgement>> {
  const { change, capture, items, logged } = run;
  const memory = new ProofMemory(state.task.root);
  if (capture.tests) memory.keepNames(namesKey(logged, change?.sides, capture.tests), capture.tests.names);
  if (change) memory.keepTests(change.sides.tests, change.tests);
  if (!hasPassed(capture)) {
    const failedTests = capture.tests?.names?.failed.slice(0, MOST_NAMES) ?? [];
    return new Map(items.map((item) => [item, { sides: change?.sides, failedTests, proofs: [], objections: [] }]));
  }

  const passOf = (item: Item): Evidence | undefined =>
    item.marker === "verified"
      ? citedEvidence(state.evidence, item).findLast(
          (cited) => cited.outcome === "passed" && !state.evidence.isEdited(cited),
        )
      : undefined;
  const ownPass = (item: Item): Evidence | undefined =>
    [passOf(item)].find((pass) => pass && runKey(pass) === runKey(logged));
  const mayCredit = !run.isRefresh && items.every(ownPass);
  const kept = new Map(items.map((item) => [item, keptProof(item, ownPass(item), run, memory, mayCredit)]));
  const known = Array.isArray(run.judged?.flips) ? run.judged.flips : undefined;
  const toProve = items.filter((item) => !kept.get(item));
  const releasedPass = (item: Item): Evidence | undefined =>
    [...state.evidence.runsLike(logged)].find(
      (pass) => pass.outcome === "passed" && !pass.judgement && wasMadeFor(pass, item),
    );
  const releasedCover = (): CoveredFile[] | undefined => {
    const passes = items.flatMap((item) => (ownPass(item) && releasedPass(item)) || []);
    if (passes.length < items.length) return undefined;
    return passes.flatMap((pass) => fingerprintOf(pass, state.task.root)?.files ?? []);
  };
  const past = { ...pastOf(state, logged, memory, toProve), releasedCover };
  const found = await judgePass(run, past, !known && toProve.length > 0);
  const verdict = { ...found, flips: found.flips ?? known };
  // A job's base may hold tests that are newer than the task's.
  const isNew = ({ subjects }: Objection): boolean =>
    subjects.some((key) => !found.objections.some((own) => own.subjects.includes(key)));
  verdict.objections.push(
    ...(run.judged?.objections ?? []).filter(isNew).map((objection) => ({ ...objection, against: undefined })),
  );
  const others = state.items.flatMap((other) =>
    items.includes(other) && !ownPass(other) ? [] : (proofIn(passOf(other), other) ?? []),
  );

  const isUnsettled = (command: string): boolean => {
    const [last] = state.evidence.runsLike({ command, folder: logged.folder });
    const { source, tests } = last?.judgement?.sides ?? {};
    const isCurrent = last?.outcome === "passed" && source === change?.sides.source && tests === change?.sides.tests;
    return !isCurrent && !last?.result.startsWith("could not run");
  };

  return new Map(
    items.map((item): [Item, Judgement] => {
      const swapped = run.setAside(item).find(isUnsettled);
      const doubt = swapped
        ? `it replaced the agreed check, \`${swapped}\`, which has not passed on this code`
        : verdict.doubt;
      const proof = settle(kept.get(item) ?? proofFrom(verdict, proofIn(ownPass(item), item), others), doubt);
      const absent = absentFiles(run.rewordAs ?? item.claim, change, state.task.root);
      const objections = [
        ...verdict.objections.filter(({ rule }) => rule !== "claim-file-absent"),
        ...(absent && (run.rewordAs || !releasedPass(item)) ? [absent] : []),
      ];
      return [item, { sides: verdict.sides, failedTests: [], proofs: [proof], objections }];
    }),
  );
}

export function proofFrom({ flips }: PassVerdict, before: Proof | undefined, others: Proof[]): Proof {
  return Array.isArray(flips)
    ? creditFlips(flips, before, others)
    : (flips ?? unproven("untried", "no extra runs were made"));
}

export function settle(proof: Proof, doubt: string | undefined): Proof {
  if (!doubt || proof.verdict === "doubted") return proof;
  return proof.why
    ? {
        ...proof,
        verdict: proof.verdict === "unrecognised" ? "untried" : proof.verdict,
        why: proof.why.includes(doubt) ? proof.why : `${proof.why}; ${doubt}`,
      }
    : unproven("doubted", doubt);
}

/** The item's earlier proof, unless the run without the change has something new to tell. */
function keptProof(
  item: Item,
  pass: Evidence | undefined,
  run: RunToJudge,
  memory: ProofMemory,
  mayCredit: boolean,
): Proof | undefined {
  const { change, prove, trace } = run;
  if (!pass || !change || prove) return undefined;
  const proof = proofIn(pass, item);
  if (!proof || ["untried", "unrecognised", "unchanged"].includes(proof.verdict)) {
    const isOutdated = !proof || (proof.verdict === "unchanged" && change.source.length > 0);
    const why = `a refresh makes no first proof; \`verify ${item.number} --prove\` does`;
    return mayCredit ? undefined : isOutdated ? unproven(run.capture.tests ? "untried" : "unrecognised", why) : proof;
  }
  if (change.source.length === 0) return undefined;
  const digest = pass.judgement?.sides?.tests;
  if (digest === change.sides.tests || (proof.verdict !== "proven" && !mayCredit)) return proof;
  const then = digest === undefined ? undefined : memory.tests(digest);
  const since = then && relevantTo(testChangesSince(change, then), change, trace);
  if (!since || (proof.verdict !== "proven" && since.length > 0)) return undefined;
  const onlyAddsTests =
    since.every(({ path, before }) => before || holdsTests(path)) && !findEdits(since).some(mayWeaken);
  return onlyAddsTests ? proof : undefined;
}
