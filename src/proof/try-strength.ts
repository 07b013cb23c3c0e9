// The run without the change, and the breaks. What decides the grade goes first.
import type { Change } from "./change/change.ts";
import type { ChangedLine } from "./change/changed-lines.ts";
import type { OwnTest, OwnTests } from "./change/own-tests.ts";
import { failedTests, fateOf, isAmong, isSound, namesAllPasses, type Outcome } from "./judge/outcome.ts";
import { effectOf, flipOf, type StrengthTrials, type TriedBreak, worthOf } from "./judge/strength.ts";
import type { Lab } from "./lab.ts";
import { type LineBreak, withBreaks, withoutChange } from "./plan/experiments.ts";
import { type Scope, scopesFor, testFilesUsing } from "./plan/scope.ts";

export interface StrengthRequest {
  change: Change;
  lab: Lab;
  own: OwnTests;
  /** Those of `own` that the check runs. */
  tests: OwnTest[];
  /** The likeliest to decide the grade come first. */
  lines: ChangedLine[];
  /** A line that is known to be held is broken only to decide the grade. */
  isHeld(line: ChangedLine): boolean;
  /** Whether the check is known to run tests. Only then does a break that it passes say anything. */
  hasRunner: boolean;
  blindSpot: string | undefined;
}

interface Attempt extends LineBreak, TriedBreak {
  isStarted?: boolean;
  isSentToConfirm?: boolean;
}

export async function tryStrength(request: StrengthRequest): Promise<StrengthTrials> {
  const { change, lab, own, lines } = request;
  const contents = new Map(change.tests.map(({ path, now }) => [path, now]));
  const scopesOf = (files: string[], only?: OwnTest[]): Scope[] =>
    scopesFor(change, [...new Set(files)], contents, only);
  const sourceFiles = change.source.map(({ path }) => path);
  const related = (): string[] => testFilesUsing(change, sourceFiles);
  const looseUsers = own.looseFiles[0] ? [...own.looseFiles, ...testFilesUsing(change, own.looseFiles, true)] : [];
  const ownFiles = [...request.tests.map(({ file }) => file), ...looseUsers];
  const scopes = ownFiles[0]
    ? scopesOf(ownFiles, lab.isSlow && !looseUsers[0] ? request.tests : undefined)
    : lab.isSlow
      ? scopesOf(related())
      : [[]];

  // A long check may never have time to confirm a survivor, which is then still worth telling, as what it is.
  const unconfirmed = lab.fitsWhole(2) ? "own" : "nearest";
  const attempts = lines.map((line) => line.breaks.map((each): Attempt => ({ ...each, line, outcomes: [] })));
  const trials: StrengthTrials = {
    tests: request.tests,
    without: [],
    lines: lines.map((line, index) => ({ ...line, breaks: attempts[index] ?? [] })),
  };
  const { scope, control, without } = await findScope(request, scopes);
  trials.without.push(without);
  trials.tests = provingTests(request, control, without);
  if (without.result === "unknown") return trials;
  if (without.result === "passed") trials.blindSpot = request.blindSpot;
  if (trials.blindSpot || (without.result === "passed" && !request.hasRunner)) return trials;

  // A runner that stops at its first failure says nothing of the tests behind it, so those are run by themselves.
  const soloScopes = new Map<OwnTest, Scope>();
  const alone = (test: OwnTest): Scope =>
    soloScopes.get(test) ?? (soloScopes.set(test, scopesOf([test.file], [test])[0] ?? []).get(test) as Scope);
  for (const test of trials.tests)
    if (flipOf(test, trials) === "unknown")
      trials.without.push({ ...(await lab.run(withoutChange(change), alone(test))), only: test });

  const runBreaks = (breaks: Attempt[], within: Scope, limitSeconds?: number): Promise<Outcome> =>
    lab.run({ ...withBreaks(change, breaks), limitSeconds }, within);
  const undecided = (): OwnTest[] =>
    trials.tests.filter(
      (test) => flipOf(test, trials) !== "passed" && ["unknown", "notices-nothing"].includes(worthOf(test, trials)),
    );
  const isSurvivor = ({ outcomes }: Attempt): boolean => effectOf(outcomes) === "survived";
  const next = (): Attempt | undefined => {
    const isGradeOpen = undecided().length > 0;
    const isWanted = (all: Attempt[]): boolean =>
      isGradeOpen || !(all.some(isSurvivor) || (all[0] && request.isHeld(all[0].line)));
    const begun = (all: Attempt[]): number => all.filter(({ isStarted }) => isStarted).length;
    return attempts
      .filter((all) => isWanted(all) && begun(all) < all.length)
      .sort((a, b) => begun(a) - begun(b))[0]
      ?.find(({ isStarted }) => !isStarted);
  };
  const explore = async (): Promise<void> => {
    const limitSeconds = 5 + 4 * lab.longestSeconds;
    for (let attempt = next(); attempt; attempt = next()) {
      const waiting = scope[0] ? attempts.flat().filter((each) => isSurvivor(each) && !each.isSentToConfirm).length : 0;
      const needed = Math.max(CONFIRMING_SECONDS, (waiting + 1) * lab.widestSeconds());
      if (waiting && !undecided()[0] && lab.secondsLeft() < needed) return;
      attempt.isStarted = true;
      attempt.met = scope[0] && unconfirmed;
      const outcome = await runBreaks([attempt], scope, limitSeconds);
      attempt.outcomes.push(outcome);
      if (outcome.result === "unknown" && outcome.kind === "untried") return;
      for (const test of failedTests(outcome)[0] ? undecided() : [])
        if (fateOf(test, outcome, trials.tests) === "unknown")
          attempt.outcomes.push({ ...(await runBreaks([attempt], alone(test), limitSeconds)), only: test });
    }
  };

  let wider: Scope | undefined;
  /** Survivors are mostly true ones, so they are tried together, and halved only if something notices. */
  const confirm = async (survivors: Attempt[]): Promise<void> => {
    wider ??= lab.fitsWhole() ? [] : (scopesOf([...ownFiles, ...related()])[0] ?? []);
    const overlaps = survivors.some((a) =>
      survivors.some(
        (b) => a !== b && a.line.file === b.line.file && a.splice.start < b.splice.end && b.splice.start < a.splice.end,
      ),
    );
    const outcome = overlaps ? undefined : await runBreaks(survivors, wider);
    if (outcome && effectOf([outcome]) === "survived") for (const each of survivors) each.met = wider[0] && "nearest";
    if (outcome && survivors.length === 1) survivors[0]?.outcomes.push(outcome);
    else if (!outcome || ["noticed", "unloaded"].includes(effectOf([outcome])))
      await Promise.all([0, 1].map((half) => confirm(survivors.filter((_, index) => index % 2 === half))));
  };
  for (;;) {
    await Promise.all(Array.from({ length: await lab.slots() }, explore));
    const survivors = attempts.flatMap((all) =>
      all.some((each) => each.isSentToConfirm && isSurvivor(each)) ? [] : (all.find(isSurvivor) ?? []),
    );
    if (!scope[0] || !survivors[0]) return trials;
    for (const survivor of survivors) survivor.isSentToConfirm = true;
    await confirm(survivors);
  }
}

/** The least that is kept back from the breaks, so that a survivor can meet the other tests before it is reported. */
const CONFIRMING_SECONDS = 7;

/** The narrowest scope in which the task's tests pass unaltered. */
async function findScope(
  request: StrengthRequest,
  scopes: Scope[],
): Promise<{ scope: Scope; control: Outcome; without: Outcome }> {
  const { change, lab, tests } = request;
  const [scope = [], ...wider] = scopes;
  const [control, without] = await Promise.all([lab.control(scope), lab.run(withoutChange(change), scope)]);
  const runsThem =
    isSound(control) &&
    tests.every((test) =>
      namesAllPasses(control.tests) && test.title
        ? isAmong(control.tests.names.passed, test)
        : fateOf(test, control) === "passed",
    );
  const isHopeless = control.result === "unknown" && control.kind === "untried";
  if (runsThem || isHopeless || !wider[0] || (isSound(control) && !wider[0][0] && !lab.fitsWhole()))
    return { scope, control, without };
  return findScope(request, wider);
}

/** Where no test is named, the check is one test. */
function provingTests({ own, tests }: StrengthRequest, control: Outcome, without: Outcome): OwnTest[] {
  const names = failedTests(without);
  const isUnnamed =
    control.result === "unknown" ||
    !control.tests ||
    (without.result === "failed" && without.tests !== undefined && !without.tests.names);
  if (isUnnamed) return [...tests, ...own.byName([])].slice(0, control.result === "unknown" ? undefined : 1);
  // A file that cannot load names none of its tests, but the unaltered run did.
  const unloaded = without.result === "failed" && !names[0] ? (control.tests?.names?.passed ?? []) : [];
  return [...tests, ...(names[0] || unloaded[0] ? own.byName([...names, ...unloaded]) : [])];
}
