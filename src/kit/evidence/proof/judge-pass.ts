// What one passing run shows. It knows nothing of items or the log, so jobs and `check-state --prove` use it too.

import type { Capture } from "../../../proof/capture.ts";
import type { Trace } from "../../../proof/trace/trace.ts";
import { commandLine } from "../../../system/run-command.ts";
import { redactSecrets } from "../../../system/secrets/redact.ts";
import { runKey } from "../../../system/shell-words.ts";
import type { Objection, Proof, Sides } from "../../state/judgement.ts";
import type { CoveredFile } from "../fingerprint.ts";
import {
  BASE,
  type Case,
  editsToOldTests,
  holdAgainstBase,
  holdAgainstRedRuns,
  type Outcome,
  type RedRun,
  runEarlier,
} from "./bent-tests.ts";
import type { Change, TestChange } from "./change.ts";
import type { TestFiles } from "./earlier-tests.ts";
import { type Flip, findFlips, mayHaveFailedIn, unproven } from "./flips.ts";
import { type EarlierReport, lostSince, ranNoTest } from "./lost-tests.ts";
import { isManifest } from "./sides.ts";
import { mayWeaken } from "./test-edits.ts";
import { changesEnvironment, type Trial, type TrialRequest, Trials } from "./trials.ts";

export interface PassedCheck extends TrialRequest {
  capture: Capture;
  trace: Trace | undefined;
  /** Undefined outside git, or without the base. */
  change: Change | undefined;
  /** True forces the extra runs and false stops them. Otherwise they are made for a quick run of a known runner. */
  prove: boolean | undefined;
}

/** The same command's earlier runs. */
export interface Past {
  /** Since the last pass that raised no open objection, newest first. */
  reports: EarlierReport[];
  /** The failures whose tests are to be held against this pass, newest first. */
  reds: RedRun[];
  /** Those that an earlier pass left in doubt, and that are not asked about now. What failed in them proves nothing. */
  doubtedReds: RedRun[];
  lastPass?: { sides: Sides | undefined; objections: Objection[] } | undefined;
  isWaived(objection: Objection): boolean;
  testsAt(digest: string): TestFiles | undefined;
  /** What the pass covered by which release 0.1.0 verified these items, if it did. */
  releasedCover?(): CoveredFile[] | undefined;
}

export const NO_PAST: Past = {
  reports: [],
  reds: [],
  doubtedReds: [],
  isWaived: () => false,
  testsAt: () => undefined,
};

export interface PassVerdict extends Outcome {
  /** What fails without the change, or why nothing is known to. Undefined if that was not asked. */
  flips: Flip[] | Proof | undefined;
  sides: Sides | undefined;
}

const QUICK_SECONDS = 30;
const MOST_FILES_UNASKED = 20_000;

export async function judgePass(check: PassedCheck, past: Past, wantsFlips: boolean): Promise<PassVerdict> {
  const { change, capture } = check;
  const obstacle = obstacleTo(check);
  const carried = past.lastPass?.objections ?? [];
  const weakened =
    ranNoTest(capture.tests) ?? past.reports.map((report) => lostSince(report, capture.tests)).find(Boolean);
  if (!change)
    return { flips: obstacle, sides: undefined, objections: tidy([weakened, ...carried.filter(past.isWaived)], check) };

  const timeoutSeconds = check.prove
    ? check.timeoutSeconds
    : Math.ceil(Math.max(2 * QUICK_SECONDS, 3 * capture.result.seconds));
  const trials = new Trials(change, { ...check, timeoutSeconds });
  // A `test` script that no longer starts a runner is itself a reason to run the old one.
  const mayRunOld =
    !obstacle || (obstacle.verdict === "unrecognised" && change.tests.some(({ path }) => isManifest(path)));
  const pass: Case = { ...check, change, tests: capture.tests, trials: mayRunOld ? trials : undefined };

  const hindrance = hindranceToFlips(change) ?? obstacle;
  const without =
    wantsFlips && !hindrance
      ? await trials.attempt({ purpose: "without the change", versions: await change.baseSource() })
      : undefined;
  const old = await judgeOldTests(pass, past, without, check.prove === true);
  const red = await holdAgainstRedRuns(pass, past.reds);
  const standing: Objection[] = [];
  for (const objection of carried) if (await stillStands(objection, pass, past)) standing.push(objection);

  const flips = without && flipsOf(await trials.confirm(without), check, change, past);
  const objections = tidy([...old.objections, ...red.objections, weakened, ...standing], check);
  const doubt = old.doubt ?? red.doubt;
  const reds = [...red.doubted, ...past.doubtedReds].map(({ sides }) => sides.tests);
  return {
    flips: flips ?? hindrance,
    objections,
    doubt: doubt && redactSecrets(doubt, check.env),
    sides: { ...change.sides, edits: old.edits, reds: [...new Set(reds)].join(",") || undefined },
  };
}

function obstacleTo({ prove, change, capture, command, trace }: PassedCheck): Proof | undefined {
  const force = "`verify --prove` makes them";
  if (prove === false) return unproven("untried", "the extra runs were turned off");
  if (!prove && !capture.tests)
    return unproven("unrecognised", `no known test runner reported, so no extra runs were made; ${force}`);
  if (!change)
    return unproven("unknown", "could not tell: the extra runs need git, and the commit that the task began from");
  if (changesEnvironment(command, trace))
    return unproven("unknown", "could not tell: the check writes to installed packages, which a copy would share");
  if (!prove && capture.result.seconds >= QUICK_SECONDS)
    return unproven("untried", `the check took over ${QUICK_SECONDS} s, so no extra runs were made; ${force}`);
  if (!prove && change.tree.paths().length > MOST_FILES_UNASKED)
    return unproven("untried", `the project is large, so no extra runs were made; ${force}`);
  return undefined;
}

function hindranceToFlips({ source, nested, tests }: Change): Proof | undefined {
  if (nested[0])
    return unproven("unknown", `could not tell: part of the change is in another repository (${nested[0]})`);
  if (source.length > 0) return undefined;
  return unproven("unchanged", `nothing ${tests.length > 0 ? "but tests " : ""}has changed since the task began`);
}

function flipsOf(without: Trial, { command, cwd, env }: PassedCheck, change: Change, past: Past): Flip[] | Proof {
  if (without.outcome === "unknown") return unproven("unknown", `could not tell: ${redactSecrets(without.why, env)}`);
  if (without.outcome === "passed") return unproven("anyway", "it passes without the change too");
  const flips = findFlips(without.tests, change, cwd, runKey({ command: commandLine(command), folder: "" }));
  const doubtOn = (flip: Flip): RedRun | undefined => past.doubtedReds.find((red) => mayHaveFailedIn(flip, red));
  const sound = flips.filter((flip) => !doubtOn(flip));
  if (sound.length > 0) return sound;
  return unproven(
    "doubted",
    `what fails without the change was edited after it failed in ${flips.map(doubtOn)[0]?.id}`,
  );
}

/** The last verdict holds while the edits are the same, unless new source could have made a harmless edit matter. */
async function judgeOldTests(
  pass: Case,
  past: Past,
  without: Trial | undefined,
  isForced: boolean,
): Promise<Outcome & { edits?: string | undefined }> {
  const { edits, digest, changes } = editsToOldTests(pass);
  const before = past.lastPass?.objections.filter(({ against }) => against === BASE) ?? [];
  const isSameSource = past.lastPass?.sides?.source === pass.change.sides.source;
  const isSettled = before.length > 0 ? before.every(past.isWaived) : !edits.some(mayWeaken);
  if (!isForced && past.lastPass?.sides?.edits === digest && (isSameSource || isSettled))
    return { objections: before, edits: digest };
  // What was green under 0.1.0 stays so, until those tests are edited again.
  const cover = isForced || before.length > 0 || changes.length === 0 ? undefined : past.releasedCover?.();
  const isAsItWas = ({ path }: TestChange): boolean =>
    cover?.some((file) => file.path === path && pass.change.tree.holds(path, file.hash)) ?? false;
  if (cover && changes.every(isAsItWas))
    return {
      objections: [],
      doubt: "the old tests were edited before proofs, and not run; `verify --prove` runs them",
    };
  const outcome = await holdAgainstBase(pass, without);
  if (changes.length === 0) return outcome;
  // `--no-prove` is no way to be rid of a warning.
  return pass.trials
    ? { ...outcome, edits: outcome.doubt ? undefined : digest }
    : { ...outcome, objections: [...before, ...outcome.objections] };
}

/** One with a reason stays in sight. One about a red run stands until that run's tests are back, or pass. */
async function stillStands(objection: Objection, pass: Case, past: Past): Promise<boolean> {
  const { against } = objection;
  if (against === BASE || against === pass.change.sides.tests) return false;
  if (past.isWaived(objection)) return true;
  if (against === undefined) return false;
  const isSameSource = past.lastPass?.sides?.source === pass.change.sides.source;
  return isSameSource || (await runEarlier(pass, past.testsAt(against)))?.outcome !== "passed";
}

/** Leaves out one that says nothing that an earlier one does not. */
function tidy(found: (Objection | undefined)[], { env }: PassedCheck): Objection[] {
  const all = found.flatMap((objection) => objection ?? []);
  const repeats = (later: Objection, first: Objection): boolean =>
    later.rule === first.rule && later.subjects.every((subject) => first.subjects.includes(subject));
  return all
    .filter((objection, index) => !all.slice(0, index).some((first) => repeats(objection, first)))
    .map((objection) => ({ ...objection, text: redactSecrets(objection.text, env) }));
}
