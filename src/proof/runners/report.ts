import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Place } from "../../system/shell.ts";
import type { JunitReport } from "./junit.ts";
import { withoutRetried } from "./retries.ts";
import { byOutcome, type Names, OUTCOMES, type Tally, type TestReport, tallyOf, totalOf, unique } from "./runner.ts";
import { findSummaries, type Summary } from "./summaries.ts";

/** The sum of every suite that a command ran. Undefined if no known runner spoke and no JUnit file was written. */
export function reportOn(texts: string[], files: JunitReport[], surroundings: Place): TestReport | undefined {
  const lists = findSummaries(texts, surroundings);
  const spoken = lists.flat();
  const unspoken = unique(files.map(({ runner }) => runner)).flatMap((runner) => {
    const names = joinNames(files.flatMap((file) => (file.runner === runner ? [file.names] : [])));
    const own = spoken.filter((summary) => runner === "JUnit" || summary.runner.name === runner);
    nameFromFiles(own, names);
    // `pytest -qq` and a green Gradle print no summary.
    return own.some(({ tally }) => totalOf(tally) > 0) || (own.length > 0 && runner === "JUnit")
      ? []
      : [{ runner, names }];
  });
  const summaries = lists.flatMap(withoutRetried);
  const tallies = [...summaries.map(({ tally }) => tally), ...unspoken.map(({ names }) => tallyOf(names))];
  if (tallies.length === 0) return undefined;

  const runners = unique([...summaries.map(({ runner }) => runner.name), ...unspoken.map(({ runner }) => runner)]);
  const counts = byOutcome((outcome) => tallies.reduce((sum, tally) => sum + Math.max(0, tally[outcome]), 0));
  const named = joinNames(tallies.flatMap((tally) => (tally.names && fits(tally.names, tally) ? [tally.names] : [])));
  const portable = withoutFolder(surroundings.cwd);
  const names = byOutcome((outcome) => named[outcome].map(portable));
  return { runner: runners.join(", "), ...counts, ...(totalOf(tallyOf(names)) > 0 && { names }) };
}

/** Files name a summary's tests if they agree with it. A second run overwrites the first one's, so the last is tried first. */
function nameFromFiles(summaries: Summary[], names: Names): void {
  const agrees = (tally: Tally): boolean => names.passed.length === tally.passed && fits(names, tally);
  const last = summaries.findLast(({ tally }) => agrees(tally));
  if (last) last.tally.names = names;
  // pytest's summary counts a failed or skipped subtest by itself, and may count its test as passed too.
  const [only, other] = summaries;
  const hasSubtests =
    only && !other && only.runner.name === "pytest" && /^SUB[A-Z]+|^[.sxXFEu-]*[u-]/m.test(only.before);
  if (hasSubtests && only.tally.failed > 0 === names.failed.length > 0) only.tally = tallyOf(names);
}

/** More names than tests means that something else was read as a name, so none can be trusted. */
function fits(names: Names, tally: Tally): boolean {
  return OUTCOMES.every((outcome) => names[outcome].length <= tally[outcome]);
}

function joinNames(all: Names[]): Names {
  return byOutcome((outcome) => all.flatMap((names) => names[outcome]));
}

function withoutFolder(cwd: string): (name: string) => string {
  const folders = unique([realpathSync(cwd), cwd]).filter((folder) => !folder.endsWith(sep));
  const forms = folders.flatMap((folder) => [`${pathToFileURL(folder).href}/`, folder + sep]);
  return (name) => forms.reduce((rest, form) => rest.replaceAll(form, ""), name);
}
