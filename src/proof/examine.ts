// What one passing run shows: read the change, plan, run, judge. `verify`, `check-state`, `report` and jobs all come here.
import { join } from "node:path";
import { relativePath } from "../system/files.ts";
import { redactorFor } from "../system/secrets/env-files.ts";
import { plural } from "../system/text.ts";
import type { Capture } from "./capture.ts";
import { BASE_IS_MISSING } from "./change/base.ts";
import { type Change, type Content, type FileChange, outlined, readContent } from "./change/change.ts";
import { findChangedLines } from "./change/changed-lines.ts";
import { type Fact, factsOf } from "./change/facts.ts";
import { isManifest } from "./change/manifest.ts";
import { findOwnTests, type OwnTest } from "./change/own-tests.ts";
import { roleOf } from "./change/sides.ts";
import {
  type EarlierTrial,
  judgeOldTests,
  judgeRedRun,
  needsRun,
  type RedRun,
  suspectsIn,
  type Today,
} from "./judge/earlier-tests.ts";
import { type EarlierReport, lostSince, ranNoTest } from "./judge/lost-tests.ts";
import { failedTests, fateOf, isAmong, namesAllPasses } from "./judge/outcome.ts";
import { judgeLines, judgeStrength, type StrengthTrials } from "./judge/strength.ts";
import { Lab, type LabRequest } from "./lab.ts";
import { unavailableIn, withEarlierTests } from "./plan/experiments.ts";
import type { Trace } from "./trace/records.ts";
import { isDependency, isSource, scopeOfManifest } from "./tree/file-kinds.ts";
import { tryStrength } from "./try-strength.ts";
import type { Lines, Objection, Shortfall, Strength, StrongTest, Verdict } from "./verdict.ts";

export interface Pass extends LabRequest {
  capture: Capture;
  trace: Trace | undefined;
}

/** The test side's files that differed from the base at some run. */
export type TestFiles = Map<string, string | undefined>;

/** What earlier runs of the same command found. */
export interface Past {
  reports?: EarlierReport[];
  /** `files` are undefined on another machine. */
  reds?: (RedRun & { files: TestFiles | undefined })[];
  /** The keys of the facts that need no new run: they have a reason, or passed as they were on this very source. */
  isSettled?(fact: Fact): boolean;
  /** Each stays strong while it is not edited. */
  strong?: Pick<StrongTest, "key" | "version">[];
  lines?: Lines | undefined;
  /** Whether the task has other checks, which may be what holds a line. */
  hasOtherChecks?: boolean;
  /** Given the task's tests as they are now: false spares the run without the change, and the breaks. */
  wantsStrength?(tests: OwnTest[]): boolean;
}

/** From here on, a file's other tests are worth switching off. */
const SLOW_SECONDS = 4;

export async function examine(change: Change | undefined, pass: Pass, past: Past = {}): Promise<Verdict> {
  const { tests, result } = pass.capture;
  const lost = ranNoTest(tests) ?? past.reports?.map((report) => lostSince(report, tests)).find(Boolean);
  if (!change) {
    const why = "could not tell: the extra runs need git, and the commit that the task began from";
    const shortfall: Shortfall = tests ? { verdict: "unknown", why } : { verdict: "unrecognised", why };
    const strength = { strong: [], shortfall, flips: [], lines: undefined };
    return { ...strength, sides: undefined, objections: lost ? [lost] : [], cleared: [], oldFailures: [], remarks: [] };
  }
  const lab = new Lab(change, pass, result.seconds);
  const facts = factsOf(change);
  const today = describeToday(change, pass, facts);
  const open = facts.filter((fact) => !needsRun(fact) || !past.isSettled?.(fact));
  const [trial, reds, strength] = await Promise.all([
    tryEarlier(change, pass, lab, { purpose: "with the old tests", files: change.tests, facts: open.filter(needsRun) }),
    Promise.all((past.reds ?? []).map((red) => holdAgainst(red, change, pass, lab, today))),
    findStrength(change, pass, lab, today, past),
  ]);
  const old = judgeOldTests(open, trial, today);
  const folded = facts.flatMap((fact) => (fact.isFolded ? fact.tests : []));
  const isExplained = (name: string): boolean => folded.some((test) => isAmong([name], test));
  const fewer =
    ranNoTest(tests) ?? past.reports?.map((report) => lostSince(report, tests, { isExplained })).find(Boolean);

  const { total = 0, held = [], untested = [] } = strength.lines ?? {};
  const untried = total - held.length - untested.length;
  const isOutOfTime = untried > 0 && lab.secondsLeft() < SLOW_SECONDS * 2;
  const verdict: Verdict = {
    ...strength,
    sides: change.sides,
    objections: withoutRepeats([...old.objections, ...reds.flat(), ...(fewer ? [fewer] : [])]),
    cleared: old.cleared,
    oldFailures: trial ? failedTests(trial.outcome) : [],
    remarks: [
      ...lab.remarks,
      ...(isOutOfTime
        ? [
            `${plural(untried, "changed line")} of ${total} did not fit in the time for breaks; \`--prove\` tries them all.`,
          ]
        : []),
    ],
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
  pass: Pass,
  lab: Lab,
  earlier: Parameters<typeof withEarlierTests>[1],
): Promise<EarlierTrial | undefined> {
  if (!earlier.facts[0]) return undefined;
  const missing = unavailableIn(earlier.files);
  if (missing) return { outcome: { result: "unknown", why: `the base's ${missing} could not be had` }, renamedTo: [] };
  const isSlow = pass.capture.result.seconds >= SLOW_SECONDS;
  const { experiment, scopes, renamedTo } = withEarlierTests(change, earlier, { command: pass.command, isSlow });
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

async function holdAgainst(
  red: NonNullable<Past["reds"]>[number],
  change: Change,
  pass: Pass,
  lab: Lab,
  today: Today,
): Promise<Objection[]> {
  if (red.sides.tests === change.sides.tests) return [];
  const isSameSource = red.sides.source === change.sides.source;
  const files = red.files && (await outlined(testChangesSince(change, red.files)));
  const suspects = files && suspectsIn(factsOf({ ...change, tests: files }), red, isSameSource, today);
  if (!suspects && !red.tests?.failed && today.tests) return [];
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

async function findStrength(change: Change, pass: Pass, lab: Lab, today: Today, past: Past): Promise<Strength> {
  const own = findOwnTests(change);
  const report = today.tests;
  const isRun = (test: OwnTest): boolean =>
    namesAllPasses(report) && test.title !== undefined
      ? isAmong(report.names.passed, test, own.declared)
      : (today.reads(test.file) ?? (report !== undefined || pass.prove === true));
  const tests = own.declared.filter(isRun);
  const { lines, unparsed } = await findChangedLines(change);
  const wasStrong = ({ key, version }: Pick<StrongTest, "key" | "version">): boolean =>
    past.strong?.some((test) => test.key === key && test.version === version) ?? false;
  const loose = (past.strong ?? []).filter(
    ({ key, version }) => version === own.looseVersion && !own.declared.some((test) => test.key === key),
  );
  const runsTests = report !== undefined || tests.length > 0 || own.looseFiles.some((path) => today.reads(path));
  const hindrance =
    hindranceIn(change) ??
    (runsTests || pass.prove
      ? undefined
      : { verdict: "unrecognised" as const, why: "no known test runner reported, and it runs no test of the task's" });

  const isWanted = !hindrance && (past.wantsStrength?.(tests) ?? true);
  // What held a line may be the very test that was edited.
  const isIntact = (past.strong ?? []).every(
    (test) => loose.includes(test) || tests.some((each) => each.key === test.key && wasStrong(each)),
  );
  const earlier = isIntact || past.hasOtherChecks ? past.lines : undefined;
  const isHeld = ({ key }: { key: string }): boolean => !pass.prove && (earlier?.held.includes(key) ?? false);
  const rank = (line: (typeof lines)[number]): number =>
    Number(isHeld(line)) + 2 * Number(today.reads(line.file) === false);
  const isSlow = pass.capture.result.seconds >= SLOW_SECONDS;
  const blindSpot = blindSpotOf(change, pass);
  const trials: StrengthTrials = isWanted
    ? await tryStrength({
        change,
        lab,
        own,
        tests,
        lines: lines.toSorted((a, b) => rank(a) - rank(b)),
        isHeld,
        isSlow,
        hasRunner: report !== undefined,
        blindSpot,
      })
    : {
        tests,
        without: [],
        lines: lines.map((line) => ({ ...line, breaks: line.breaks.map(({ change }) => ({ change, outcomes: [] })) })),
      };
  const judged = judgeStrength(trials, wasStrong);
  const carried = loose
    .filter(({ key }) => !trials.tests.some((test) => test.key === key))
    .map((test) => ({ ...test, name: "" }));
  const found = judgeLines(
    trials.lines.toSorted((a, b) => a.file.localeCompare(b.file) || a.line - b.line),
    earlier,
    past.hasOtherChecks ?? false,
  );
  const unreadable: Shortfall | undefined = unparsed[0]
    ? { verdict: "unknown", why: `could not tell: ${unparsed[0]} does not parse` }
    : undefined;
  // Without its breaks, a test that fails by itself would pass for a strong one.
  const isBlind = unreadable && !lines[0];
  return {
    strong: hindrance?.verdict === "unchanged" || isBlind ? [] : [...judged.strong, ...carried],
    shortfall: hindrance ?? (judged.strong[0] && !isBlind ? judged.shortfall : (unreadable ?? judged.shortfall)),
    flips: judged.flips,
    lines: found.held.length + found.untested.length > 0 ? found : undefined,
  };
}

function hindranceIn({ source, nested, tests, base }: Change): Shortfall | undefined {
  const missing = unavailableIn(source);
  const why = base.isMissing
    ? BASE_IS_MISSING
    : nested[0]
      ? `part of the change is in another repository (${nested[0]})`
      : missing && `the base's ${missing} could not be had`;
  if (why) return { verdict: "unknown", why: `could not tell: ${why}` };
  return source[0]
    ? undefined
    : { verdict: "unchanged", why: `nothing ${tests[0] ? "but tests " : ""}has changed since the task began` };
}

/** Why the run without the change may still have had it. */
function blindSpotOf({ source, root, tree }: Change, { trace }: Pass): string | undefined {
  const manifest = source.find(
    ({ path }) => scopeOfManifest(path) !== undefined && !/\.(?:mod|sum)$|Cargo\.|pom\.xml|gradle/.test(path),
  );
  if (manifest) return `${manifest.path} changed, and the run without the change still had today's installed packages`;
  const isBuilt = (path: string): boolean =>
    !path.startsWith("..") &&
    isSource(path) &&
    !isDependency(path) &&
    !tree.ids.has(path) &&
    !trace?.written.has(join(root, path));
  const built = [...(trace?.read ?? [])].map((path) => relativePath(root, path)).find(isBuilt);
  return built && `the check runs ${built}, which it does not build; put the build in the check`;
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
