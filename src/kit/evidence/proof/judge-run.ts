// Judges a run of `verify` for each of its items: the engine says what the run shows, and the log whose that is.
import { hasPassed } from "../../../proof/capture.ts";
import type { Change } from "../../../proof/change/change.ts";
import { type Fact, factsOf } from "../../../proof/change/facts.ts";
import { isUnedited, type OwnTest } from "../../../proof/change/own-tests.ts";
import { isTest, subjectOf } from "../../../proof/change/test-names.ts";
import { examine } from "../../../proof/examine.ts";
import type { Pass } from "../../../proof/request.ts";
import { BASE, ELSEWHERE, type Objection, TEST_EDITED, TESTS_WEAKENED, type Verdict } from "../../../proof/verdict.ts";
import { runKey } from "../../../system/shell-words.ts";
import type { Evidence } from "../../state/evidence-log.ts";
import {
  type Judgement,
  linesIn,
  MOST_NAMES,
  type Proof,
  storedSides,
  strongIn,
  suiteOf,
} from "../../state/judgement.ts";
import type { State } from "../../state/load.ts";
import type { Item } from "../../state/model.ts";
import { unproven } from "../credit.ts";
import { reasonFor } from "../reasons.ts";
import { citedEvidence, proofIn, wasMadeFor } from "../support.ts";
import { absentFiles } from "./absent-files.ts";
import { keepNames, keepTests } from "./memory.ts";
import { type History, historyOf, namesKey } from "./past.ts";
import { shareTests, type Wish } from "./share-tests.ts";

export interface RunToJudge extends Pass {
  /** Undefined outside git. */
  change: Change | undefined;
  /** As the log has them. */
  logged: { command: string; folder: string };
  items: Item[];
  /** A new wording for the one item. */
  rewordAs?: string | undefined;
  /** A piece of the name of the one item's test. */
  test?: string | undefined;
  why?: string | undefined;
  /** The agreed checks that an item has given up for this one. */
  setAside(item: Item): string[];
  /** Only brings stale items up to date, and so credits none of them with a new test. */
  isRefresh: boolean;
  /** What the same change was found to show elsewhere, which spares the experiments. */
  judged?: Verdict | undefined;
}

/** `state` is as it was before the run. */
export async function judgeRun(
  state: State,
  run: RunToJudge,
): Promise<{ judgements: Map<Item, Judgement>; remarks: string[] }> {
  const { change, capture, items, logged } = run;
  const { root } = state.task;
  if (capture.tests) keepNames(root, namesKey(logged, change?.sides, capture.tests), capture.tests.names);
  if (!hasPassed(capture)) {
    if (change) keepTests(root, change.sides.tests, change.tests);
    const failedTests = capture.tests?.names?.failed.slice(0, MOST_NAMES) ?? [];
    const judgement = { sides: change?.sides, failedTests, proofs: [], objections: [] };
    return { judgements: new Map(items.map((item) => [item, judgement])), remarks: [] };
  }

  const passOf = (item: Item): Evidence | undefined =>
    citedEvidence(state.evidence, item).findLast(
      (cited) => item.marker === "verified" && cited.outcome === "passed" && !state.evidence.isEdited(cited),
    );
  const heldBy = (item: Item): Proof | undefined => proofIn(passOf(item), item);
  const history = historyOf(state, logged);
  const others = new Map(
    state.items
      .flatMap((item) => passOf(item) ?? [])
      .filter((pass) => pass.tests && runKey(pass) !== runKey(logged))
      .map((pass) => [runKey(pass), pass]),
  );
  const latest = [...others.values()].flatMap((pass) => state.evidence.passesLike(pass).next().value ?? []);
  const heldKeys = items.flatMap((item) => heldBy(item)?.flipKeys ?? []);
  const verdict = await examineAgain(state, run, history, latest, heldKeys);
  const reds = history.reds.filter(({ sides }) => verdict.objections.some(({ against }) => against === sides.tests));

  const isUnsettled = (command: string): boolean => {
    const [last] = state.evidence.runsLike({ command, folder: command === state.defaultCheck ? "." : logged.folder });
    const { source, tests } = last?.judgement?.sides ?? {};
    const isCurrent = last?.outcome === "passed" && source === change?.sides.source && tests === change?.sides.tests;
    return !isCurrent && last?.mishap !== "unstarted";
  };
  const edits = verdict.objections.filter(({ rule }) => rule === TEST_EDITED);
  const wishOf = (item: Item): Wish => {
    const swapped = !capture.tests && !verdict.strong[0] && !run.why ? undefined : run.setAside(item).find(isUnsettled);
    const isItsOwn = ({ against }: Objection): boolean =>
      against === BASE || reds.some((red) => red.sides.tests === against && (red.isNew || wasMadeFor(red.entry, item)));
    const doubt = swapped
      ? `it replaced the agreed check, \`${swapped}\`, which has not passed on this code`
      : edits.find(isItsOwn)?.text;
    const held = heldBy(item);
    if (doubt) return { item, settled: unproven({ verdict: "doubted", why: doubt }) };
    if (!run.isRefresh || held?.verdict === "proven") return { item, held, test: run.test, isRefresh: run.isRefresh };
    const isOutdated = !held || (held.verdict === "unchanged" && verdict.shortfall?.verdict !== "unchanged");
    const why = `a refresh makes no first proof; \`verify ${item.number}\` does`;
    return {
      item,
      settled: isOutdated ? unproven({ verdict: capture.tests ? "untried" : "unrecognised", why }) : held,
    };
  };
  // A test that was edited after it failed proves no other item either.
  const failed = reds.flatMap(({ tests }) => tests?.names?.failed.filter(isTest).map(subjectOf) ?? []);
  const sound = verdict.strong.filter(({ name }) => !failed.includes(subjectOf(name)));
  const bent = sound.length < verdict.strong.length && {
    verdict: "doubted" as const,
    why: `what fails without the change was edited after it failed in ${reds[0]?.id}`,
  };
  const holders = state.items.flatMap((item) =>
    items.some(({ number }) => number === item.number) ? [] : { item, held: heldBy(item) },
  );
  const proofs = shareTests(
    { strong: sound, shortfall: bent || verdict.shortfall },
    items.map(wishOf),
    holders,
    run.judged?.strong?.[0] && run.judged.strong,
  );

  const sides = change && { ...storedSides({ ...verdict, strong: sound }, change.sides), suite: suiteOf(change.tree) };
  const judgements = items.map((item): [Item, Judgement] => {
    const absent = absentFiles(run.rewordAs ?? item.claim, change, root);
    const objections = [...verdict.objections, ...(absent ? [absent] : [])];
    return [
      item,
      { sides, failedTests: [], proofs: [proofs.get(item) as Proof], objections, untested: verdict.lines?.untested },
    ];
  });
  return { judgements: new Map(judgements), remarks: verdict.remarks };
}

/** Makes only the experiments that have something new to tell. `others` are the newest passes of the task's other checks. */
async function examineAgain(
  state: State,
  run: RunToJudge,
  { reports, reds, lastPass }: History,
  others: Evidence[],
  heldKeys: string[],
): Promise<Verdict> {
  const { change, judged, isRefresh, prove } = run;
  const last = lastPass?.judgement;
  const [isSameSource, isSameTests] = (["source", "tests"] as const).map(
    (side) => last?.sides?.[side] === change?.sides[side],
  );
  const waived = last?.objections.filter((objection) => reasonFor(state, objection)) ?? [];
  const isAboutBase = ({ against }: Objection): boolean => against === BASE || against === ELSEWHERE;
  // An earlier release keyed its objections by the tests' titles.
  const covers = ({ subjects }: Objection, { key, tests }: Fact): boolean =>
    subjects.includes(key) ||
    (isSameTests === true && tests.some(({ title = "" }) => subjects.includes(subjectOf(title))));
  const facts = change ? factsOf(change).filter(({ kind }) => kind !== "weakened") : [];
  const standing = waived.filter(
    (objection) =>
      objection.rule !== TESTS_WEAKENED && isAboutBase(objection) && facts.some((fact) => covers(objection, fact)),
  );
  const cleared = (!prove && isSameSource && last?.sides?.cleared?.split(",")) || [];
  const strong = prove ? [] : strongIn(last?.sides);
  const earlierLines = linesIn([...others, ...(lastPass ? [lastPass] : [])]);
  const lines = judged?.lines
    ? {
        total: 0,
        held: [...judged.lines.held, ...(earlierLines?.held ?? [])],
        untested: [...judged.lines.untested, ...(earlierLines?.untested ?? [])],
      }
    : earlierLines;

  // A test that the job found in place may still be the task's own.
  const fromJob = judged?.strong ?? [];
  let own: OwnTest[] = [];
  const wantsStrength = (tests: OwnTest[]): boolean => {
    own = tests;
    const isStrong = (test: OwnTest): boolean => isUnedited(test, strong);
    if (prove || fromJob[0]) return !fromJob[0];
    const isSame = isSameSource && isSameTests;
    if (isRefresh)
      return (
        tests.some((test) => heldKeys.includes(test.key) && !isStrong(test)) || (!isSame && Boolean(lines?.untested[0]))
      );
    const areLinesTried = !lines || lines.held.length + lines.untested.length === lines.total;
    return !(isSame && tests[0] && tests.every(isStrong) && areLinesTried);
  };
  const isSettled = (fact: Fact): boolean =>
    cleared.includes(fact.key) || standing.some((objection) => covers(objection, fact));
  const verdict = await examine(change, run, {
    reports,
    reds,
    strong,
    lines,
    isSettled,
    wantsStrength,
    hasOtherChecks: others.length > 0,
  });

  const allCleared = new Set([...verdict.cleared, ...cleared]);
  // Such a fact draws a warning only from a run, so that must outlast a pass that did not make the run.
  const unseen = facts.filter(({ isLeak, carrier, key }) => (isLeak || carrier) && !allCleared.has(key));
  // One with a reason stays in sight. A job's base may hold tests that are newer than the task's.
  const carried = [
    ...standing,
    ...(last?.objections.filter(
      (objection) => isAboutBase(objection) && unseen.some((fact) => covers(objection, fact)),
    ) ?? []),
    ...waived.filter(({ against }) => against === undefined),
    ...(judged?.objections ?? []).map((objection) => ({ ...objection, against: undefined })),
  ];
  const known = new Set(verdict.objections.flatMap(({ subjects }) => subjects));
  const objections = carried.filter(
    ({ rule, subjects }) => rule !== "claim-file-absent" && subjects.some((key) => !known.has(key) && known.add(key)),
  );
  const added = fromJob.filter(({ key }) => !verdict.strong.some((test) => test.key === key));
  return {
    ...verdict,
    objections: [...verdict.objections, ...objections],
    cleared: [...allCleared],
    strong: [
      ...verdict.strong,
      ...added.map((test) => ({
        ...test,
        version: own.find(({ key }) => key === test.key)?.version ?? test.version,
      })),
    ],
    shortfall: fromJob[0] ? judged?.shortfall : verdict.shortfall,
  };
}
