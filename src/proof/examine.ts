// What one passing run shows: read the change, plan, run, judge. `verify`, `check-state`, `report` and jobs all come here.
import { join } from "node:path";
import { relativePath } from "../system/files.ts";
import { redactorFor } from "../system/secrets/env-files.ts";
import { plural } from "../system/text.ts";
import { type Change, type Content, type FileChange, outlined, readContent } from "./change/change.ts";
import { type Fact, factsOf } from "./change/facts.ts";
import { isManifest } from "./change/manifest.ts";
import { roleOf } from "./change/sides.ts";
import { findStrength } from "./find-strength.ts";
import {
  type EarlierTrial,
  type Judged,
  judgeOldDoctests,
  judgeOldTests,
  judgeRedRun,
  needsRun,
  suspectsIn,
  type Today,
} from "./judge/earlier-tests.ts";
import { lostSince, ranNoTest } from "./judge/lost-tests.ts";
import { failedTests, fateOf, isAmong } from "./judge/outcome.ts";
import { Lab } from "./lab.ts";
import {
  type EarlierTests,
  unavailableIn,
  withEarlierTests,
  withOldDoctests,
  withoutLeaks,
} from "./plan/experiments.ts";
import type { Pass, Past, TestFiles } from "./request.ts";
import { isDependency } from "./tree/file-kinds.ts";
import type { Objection, Shortfall, Verdict } from "./verdict.ts";

export async function examine(change: Change | undefined, pass: Pass, past: Past = {}): Promise<Verdict> {
  const { tests, result } = pass.capture;
  const lostTests = (isExplained?: (name: string) => boolean): Objection[] => {
    const lost = ranNoTest(tests) ?? past.reports?.map((then) => lostSince(then, tests, { isExplained })).find(Boolean);
    return lost ? [lost] : [];
  };
  if (!change) {
    const why = "could not tell: the extra runs need git, and the commit that the task began from";
    const shortfall: Shortfall = tests ? { verdict: "unknown", why } : { verdict: "unrecognised", why };
    const strength = { strong: [], shortfall, flips: [], lines: undefined };
    return { ...strength, sides: undefined, objections: lostTests(), cleared: [], oldFailures: [], remarks: [] };
  }
  const lab = new Lab(change, pass, result.seconds);
  const facts = factsOf(change);
  const today = describeToday(change, pass, facts);
  const unsettled = facts.filter((fact) => !needsRun(fact) || !past.isSettled?.(fact));
  const [leaks, doctests] = [unsettled.filter(({ isLeak }) => isLeak), unsettled.filter(({ carrier }) => carrier)];
  const open = unsettled.filter(({ isLeak, carrier }) => !isLeak && !carrier);
  const [trial, apart, reds, strength, inDocs] = await Promise.all([
    tryEarlier(change, pass, lab, { purpose: "with the old tests", files: change.tests, facts: open.filter(needsRun) }),
    leaks[0] && lab.fitsWhole() ? lab.run(withoutLeaks(change, leaks), []) : undefined,
    Promise.all((past.reds ?? []).map((red) => holdAgainst(red, change, pass, lab, today))),
    findStrength(change, pass, lab, today, past),
    tryOldDoctests(change, lab, doctests),
  ]);
  const old = judgeOldTests(open, trial, today);
  const others = judgeOldTests(leaks, apart && { outcome: apart, renamedTo: [] }, today);
  const folded = facts.flatMap((fact) => (fact.isFolded ? fact.tests : []));
  const fewer = lostTests((name) => folded.some((test) => isAmong([name], test)));

  const { total = 0, held = [], untested = [] } = strength.lines ?? {};
  const untried = total - held.length - untested.length;
  const unfinished = `${plural(untried, "changed line")} of ${total} did not fit in the time for breaks; \`--prove\` tries them all.`;
  const verdict: Verdict = {
    ...strength,
    sides: change.sides,
    objections: withoutRepeats([
      ...old.objections,
      ...others.objections,
      ...inDocs.objections,
      ...reds.flat(),
      ...fewer,
    ]),
    cleared: [...old.cleared, ...others.cleared, ...inDocs.cleared],
    oldFailures: trial ? failedTests(trial.outcome) : [],
    remarks: [...lab.remarks, ...(untried > 0 && lab.isOutOfTime() ? [unfinished] : [])],
  };
  const redact = redactorFor(pass.cwd, pass.env);
  return JSON.parse(JSON.stringify(verdict), (key, value) =>
    typeof value === "string" && /^(?:text|why|name|change|\d+)$/.test(key) ? redact(value) : value,
  );
}

function describeToday({ root, named, tree }: Change, { capture, trace }: Pass, facts: Fact[]): Today {
  const isWhole = trace !== undefined && !trace.isPartial;
  const isProjectSource = (path: string): boolean =>
    tree.ids.has(path) && !/(?:^|\/)(?:package\.json|\.[^/]+)$/.test(path) && roleOf(path, named) === "source";
  const readsSource = (): boolean =>
    [...(trace?.read ?? [])].some((path) => !isDependency(path) && isProjectSource(relativePath(root, path)));
  return {
    tests: capture.tests,
    reads: (path) =>
      named.has(path) || trace?.read.has(join(root, path)) || (isWhole && tree.ids.has(path) ? false : undefined),
    testsOnlyItself:
      isWhole &&
      capture.tests !== undefined &&
      !readsSource() &&
      facts.every(({ role, text }) => role === "cases" && !/require|import|exec|spawn|read|open/.test(text)),
  };
}

async function tryEarlier(
  change: Change,
  { command }: Pass,
  lab: Lab,
  earlier: EarlierTests,
): Promise<EarlierTrial | undefined> {
  if (!earlier.facts[0]) return undefined;
  const why = unavailableIn(earlier.files);
  if (why) return { outcome: { result: "unknown", why }, renamedTo: [] };
  const { experiment, scopes, renamedTo } = withEarlierTests(change, earlier, { command, isSlow: lab.isSlow });
  const wanted = earlier.facts.flatMap(({ tests }) => tests);
  for (const [index, scope] of scopes.entries()) {
    // Today's tests make the unaltered run, so the earlier ones' switches do not belong in it.
    const control = scope.filter(({ text }) => text === undefined);
    const outcome = await lab.run(experiment, scope, control.length === scope.length ? scope : control);
    const hasRunThem =
      outcome.result !== "unknown" &&
      outcome.tests?.passed !== 0 &&
      !wanted.some((test) => fateOf(test, outcome) === "unknown");
    const isSwitchToBlame = control.length < scope.length && outcome.result === "failed";
    const isFinal = index === scopes.length - 1 || (outcome.result === "unknown" && outcome.kind === "untried");
    if (isFinal || ((hasRunThem || outcome.result === "failed") && !(isSwitchToBlame && lab.fitsWhole())))
      return { outcome, renamedTo };
  }
  return undefined;
}

async function tryOldDoctests(change: Change, lab: Lab, doctests: Fact[]): Promise<Judged> {
  const now = doctests[0] && lab.fitsWhole() ? await lab.run(withOldDoctests(change, doctests, "now"), []) : undefined;
  const before = now?.result === "failed" ? await lab.run(withOldDoctests(change, doctests, "before"), []) : undefined;
  return judgeOldDoctests(doctests, now, before);
}

async function holdAgainst(
  red: NonNullable<Past["reds"]>[number],
  change: Change,
  pass: Pass,
  lab: Lab,
  today: Today,
): Promise<Objection[]> {
  if (red.sides.tests === change.sides.tests) return [];
  // It had failed for want of tests, or of a script to start them.
  if (!red.tests?.failed && today.tests) return [];
  const isSameSource = red.sides.source === change.sides.source;
  const files = red.files && (await outlined(testChangesSince(change, red.files)));
  const suspects = files && suspectsIn(factsOf({ ...change, tests: files }), red, isSameSource, today);
  const trial =
    files && suspects && !isSameSource
      ? await tryEarlier(change, pass, lab, { purpose: "with the tests as they failed", files, facts: suspects })
      : undefined;
  return judgeRedRun(red, suspects, isSameSource, trial, today);
}

/** From the tests as they were then to today's. */
function testChangesSince({ tests, root, tree, named }: Change, then: TestFiles): FileChange[] {
  const contentAt = (path: string): Content | undefined =>
    then.get(path) === undefined ? undefined : { text: then.get(path) };
  const restored = [...then.keys()]
    .filter(
      (path) => !tests.some((file) => file.path === path) && !isManifest(path) && roleOf(path, named) !== "source",
    )
    .map((path) => ({
      path,
      role: roleOf(path, named),
      before: contentAt(path),
      now: tree.ids.has(path) ? readContent(join(root, path)) : undefined,
    }));
  return [
    ...tests.map((file) => (then.has(file.path) ? { ...file, before: contentAt(file.path) } : file)),
    ...restored,
  ].filter(({ before, now }) =>
    before && now ? before.text === undefined || before.text !== now.text : before !== now,
  );
}

/** Leaves out one that says nothing that an earlier one does not. */
function withoutRepeats(all: Objection[]): Objection[] {
  const repeats = (later: Objection, first: Objection): boolean =>
    later.subjects.every((subject) => first.subjects.includes(subject));
  return all.filter(
    (objection, index) =>
      !all.slice(0, index).some((first) => first.rule === objection.rule && repeats(objection, first)),
  );
}
