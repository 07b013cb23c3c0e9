// Whether the tests were changed to suit the code: earlier versions of them are held against today's source.

import { splitName, type TestReport } from "../../../proof/runners/runner.ts";
import type { Trace } from "../../../proof/trace/trace.ts";
import { followLinks, relativePath } from "../../../system/files.ts";
import { listSome } from "../../../system/text.ts";
import type { Objection, Sides } from "../../state/judgement.ts";
import type { Change, TestChange } from "./change.ts";
import {
  alterOldTests,
  digestOfEdits,
  earlierVariant,
  followRenames,
  relevantTo,
  type TestFiles,
  testChangesSince,
} from "./earlier-tests.ts";
import { lostInSource, lostSince, nameSome, subjectOf } from "./lost-tests.ts";
import { isDependency } from "./scratch.ts";
import { sideOf } from "./sides.ts";
import {
  type Edit,
  editsBehind,
  findEdits,
  keysOf,
  mayWeaken,
  onlyImports,
  quoteEdits,
  titleOf,
} from "./test-edits.ts";
import type { Trial, TrialRequest, Trials } from "./trials.ts";

const TESTS_CHANGED = "tests-changed";
export const BASE = "base";

/** A pass that is being judged. `trials` is absent where no extra run may be made. */
export interface Case extends Pick<TrialRequest, "command" | "cwd"> {
  change: Change;
  tests: TestReport | undefined;
  trace: Trace | undefined;
  trials: Trials | undefined;
}

/** `doubt` keeps a pass from being proven, and asks for no reason. */
export interface Outcome {
  objections: Objection[];
  doubt?: string | undefined;
}

export interface RedRun {
  id: string;
  sides: Sides;
  tests: TestReport | undefined;
  /** Undefined on another machine. */
  files: TestFiles | undefined;
}

/** The base's tests that the task altered, among those of this check. */
export function editsToOldTests({ change, trace }: Case): { edits: Edit[]; digest: string; changes: TestChange[] } {
  const changes = alterOldTests(relevantTo(change.tests, change, trace));
  return { changes, edits: findEdits(followRenames(changes, change.tests)), digest: digestOfEdits(changes) };
}

/** `without` is the run without the change, if one was made. */
export async function holdAgainstBase(pass: Case, without: Trial | undefined): Promise<Outcome> {
  const { changes, edits } = editsToOldTests(pass);
  if (changes.length === 0) return { objections: [] };
  const quoted = (objection: Objection | undefined, names: string[]): Objection[] =>
    objection ? [{ ...objection, text: `${objection.text}: ${describe(edits, names, changes)}`, against: BASE }] : [];
  const variant = earlierVariant("with the old tests", pass.change.tests, pass.command, folderOf(pass));
  if (!variant) return { objections: [] };
  const inSource = pass.tests && lostInSource(changes, pass.change.tests, "at the base");
  const untested = edits.some(mayWeaken) ? `the old tests were edited, and ` : undefined;
  if (!pass.trials)
    return {
      objections: quoted(inSource, []),
      doubt: untested && `${untested}not run: ${describe(edits, [], changes)}`,
    };

  // A deliberate change of behaviour fails the same tests in both runs.
  const flipped = without?.outcome === "failed" ? (without.tests?.names?.failed ?? []) : [];
  const isExpected = (tests: TestReport | undefined): boolean =>
    tests?.names?.failed.every(
      (name) =>
        flipped.includes(name) ||
        edits.some(({ within, removed }) => within && name.includes(within) && removed.length > 0),
    ) ?? false;
  const old = await pass.trials.confirm(
    await (without?.outcome === "failed"
      ? pass.trials.attemptBesideControl(variant, isExpected)
      : pass.trials.attempt(variant)),
  );
  if (old.outcome === "unknown")
    return {
      objections: quoted(inSource, []),
      doubt: untested && `${untested}could not tell if they still pass: ${old.why}`,
    };

  const failed = old.tests?.names?.failed ?? [];
  const lost = quoted(
    inSource ?? (old.tests && lostSince({ when: "at the base", tests: old.tests }, pass.tests)),
    failed,
  );
  // With no test failing, the old settings only failed to start the runner.
  const hasFailed = old.outcome === "failed" && (old.tests ? old.tests.failed > 0 : !pass.tests);
  const followsMove =
    pass.change.source.some(({ isRemoved }) => isRemoved) &&
    changes.every(({ before }) => before) &&
    edits.some((edit) => edit.removed.length > 0 && onlyImports(edit)) &&
    edits.every((edit) => onlyImports(edit) || (edit.removed.length === 0 && !mayWeaken(edit)));
  if (!hasFailed || followsMove) return { objections: lost };
  const text = `the old tests fail on this code${failed.length > 0 ? ` (${nameSome(failed)})` : ""}: ${describe(edits, failed, changes)}`;
  if (testsOnlyItself(pass, old)) return { objections: lost, doubt: text };
  return { objections: [objectionTo(text, BASE, failed, edits), ...lost] };
}

/** Stops at the first that objects. `doubted` stay in doubt for later passes, or a second `verify` would end it. */
export async function holdAgainstRedRuns(pass: Case, reds: RedRun[]): Promise<Outcome & { doubted: RedRun[] }> {
  const doubted: RedRun[] = [];
  let doubt: string | undefined;
  for (const red of reds.filter(
    ({ sides }, index) => reds.findIndex((first) => first.sides.tests === sides.tests) === index,
  )) {
    const outcome = await holdAgainstRedRun(pass, red);
    if (outcome.objections.length > 0) return { ...outcome, doubt, doubted };
    if (outcome.doubt) doubted.push(red);
    doubt ??= outcome.doubt;
  }
  return { objections: [], doubt, doubted };
}

async function holdAgainstRedRun(pass: Case, red: RedRun): Promise<Outcome> {
  if (red.sides.tests === pass.change.sides.tests) return { objections: [] };
  const all = testChangesSince(pass.change, red.files ?? new Map());
  const changes = relevantTo(all, pass.change, pass.trace);
  const edits = findEdits(changes);
  const failed = red.tests?.names?.failed ?? [];
  // The run had failed for want of tests or of a script to start them, or on a mistyped import.
  const hadNoTests = !red.tests?.failed && (pass.tests !== undefined || alterOldTests(changes).length === 0);
  const hadWrongImport =
    failed.length > 0 && failed.every((name) => !splitName(name).title) && edits.length > 0 && edits.every(onlyImports);
  if (hadNoTests || hadWrongImport || (red.files && changes.length === 0)) return { objections: [] };

  const quote = describe(edits, failed, changes);
  if (red.sides.source === pass.change.sides.source) {
    const text = `it failed in ${red.id}, and only its tests changed since: ${quote}`;
    const mayBeItself =
      red.files && !readsSource(pass) && failed.every((name) => titleOf(name) !== name || !splitName(name).file);
    if (mayBeItself && testsOnlyItself(pass, await runEarlier(pass, red.files))) return { objections: [], doubt: text };
    return { objections: [objectionTo(text, red.sides.tests, failed, edits)] };
  }
  // Writing a test and its code by turns is honest work, so this takes no reason. But it proves nothing either.
  if (!red.files)
    return {
      objections: [],
      doubt: `the tests changed after they failed in ${red.id}, and this clone cannot tell how`,
    };
  const mayBeBent = edits.some(mayWeaken) || alterOldTests(changes).some(({ before }) => !before);
  if (!mayBeBent || (await runEarlier(pass, red.files))?.outcome === "passed") return { objections: [] };
  return {
    objections: [],
    doubt: `the tests that failed in ${red.id} were edited, and are not known to pass as they were: ${quote}`,
  };
}

export async function runEarlier(pass: Case, files: TestFiles | undefined): Promise<Trial | undefined> {
  const variant =
    files &&
    earlierVariant("with the tests as they failed", testChangesSince(pass.change, files), pass.command, folderOf(pass));
  return variant && pass.trials?.attempt(variant);
}

function objectionTo(text: string, against: string, failed: string[], edits: Edit[]): Objection {
  const subjects = [...new Set([...failed.map(subjectOf), ...keysOf(editsBehind(edits, failed))])];
  return { rule: TESTS_CHANGED, text, against, subjects: subjects.length > 0 ? subjects.slice(0, 40) : [against] };
}

function describe(edits: Edit[], testNames: string[], changes: TestChange[]): string {
  return (
    quoteEdits(editsBehind(edits, testNames)) || `${listSome(changes.map(({ path }) => path)) || "a test file"} changed`
  );
}

function folderOf({ change, cwd }: Case): string {
  return relativePath(change.root, followLinks(cwd));
}

/** Where a test runs none of the project's source, before the edit or after it, the test is the code that was mended. */
function testsOnlyItself(pass: Case, earlier: Trial | undefined): boolean {
  return (
    earlier?.outcome === "failed" &&
    !earlier.isPartial &&
    !readsSource(pass) &&
    !earlier.read.some((path) => isSource(pass, path))
  );
}

function readsSource(pass: Case): boolean {
  if (!pass.trace || pass.trace.isPartial || !pass.tests) return true;
  return [...pass.trace.read].some((path) => isSource(pass, relativePath(pass.change.root, path)));
}

function isSource({ change }: Case, path: string): boolean {
  return (
    !path.startsWith("..") &&
    !isDependency(path) &&
    !/(?:^|\/)(?:package\.json|\.[^/]+)$/.test(path) &&
    sideOf(path, change.named) === "source"
  );
}
