// How strong the task's tests are: what to try, and what of earlier runs still counts.
import { join } from "node:path";
import { relativePath } from "../system/files.ts";
import { commandLine } from "../system/run-command.ts";
import { BASE_IS_MISSING } from "./change/base.ts";
import type { Change } from "./change/change.ts";
import { findChangedLines } from "./change/changed-lines.ts";
import { findOwnTests, isUnedited, type OwnTest } from "./change/own-tests.ts";
import type { Today } from "./judge/earlier-tests.ts";
import { isAmong, namesAllPasses } from "./judge/outcome.ts";
import { judgeLines, judgeStrength, type StrengthTrials } from "./judge/strength.ts";
import type { Lab } from "./lab.ts";
import { unavailableIn } from "./plan/experiments.ts";
import type { Pass, Past } from "./request.ts";
import { testCommandIn } from "./runners/test-command.ts";
import { isDependency, isSource, scopeOfManifest } from "./tree/file-kinds.ts";
import { tryStrength } from "./try-strength.ts";
import type { Shortfall, Strength } from "./verdict.ts";

export async function findStrength(change: Change, pass: Pass, lab: Lab, today: Today, past: Past): Promise<Strength> {
  const own = findOwnTests(change);
  const report = today.tests;
  const isTestRun =
    report !== undefined || pass.prove === true || testCommandIn(commandLine(pass.command)) !== undefined;
  const isRun = (test: OwnTest): boolean =>
    namesAllPasses(report) && test.title !== undefined
      ? isAmong(report.names.passed, test, own.declared)
      : (today.reads(test.file) ?? isTestRun);
  const tests = own.declared.filter(isRun);
  const { lines, unparsed } = await findChangedLines(change);
  const wasStrong = (test: OwnTest): boolean => isUnedited(test, past.strong);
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
  const trials: StrengthTrials = isWanted
    ? await tryStrength({
        change,
        lab,
        own,
        tests,
        lines: lines.toSorted((a, b) => rank(a) - rank(b)),
        isHeld,
        hasRunner: report !== undefined,
        blindSpot: blindSpotOf(change, pass),
      })
    : {
        tests,
        without: [],
        lines: lines.map((line) => ({ ...line, breaks: line.breaks.map((each) => ({ ...each, outcomes: [] })) })),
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
  const elsewhere = nested[0] && `part of the change is in another repository (${nested[0]})`;
  const why = base.isMissing ? BASE_IS_MISSING : elsewhere || unavailableIn(source);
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
