import { realpathSync } from "node:fs";
import { sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { JunitReport } from "./junit.ts";
import {
  type Names,
  noNames,
  OUTCOMES,
  type Surroundings,
  type Tally,
  type TestReport,
  tallyOf,
  unique,
} from "./runner.ts";
import { findSummaries, type Summary, withoutRetried } from "./summaries.ts";

/** The sum of every suite that a command ran. Undefined if no known runner spoke and no JUnit file was written. */
export function reportOn(texts: string[], files: JunitReport[], surroundings: Surroundings): TestReport | undefined {
  const lists = findSummaries(texts, surroundings);
  const filed = files.length > 0 ? joinNames(files.map(({ names }) => names)) : undefined;
  const isFiled = filed !== undefined && nameFromFiles(lists.flat(), filed);
  const summaries = lists.flatMap(withoutRetried);
  // `pytest -qq` and Gradle print no summary.
  const silent =
    summaries.length === 0
      ? files
      : isFiled
        ? []
        : files.filter(({ runner }) => runner === "pytest" && !summaries.some((each) => each.runner.name === runner));
  const tallies = [...summaries.map(({ tally }) => tally), ...silent.map(({ names }) => tallyOf(names))];
  if (tallies.length === 0) return undefined;

  const runner = unique([...summaries.map((each) => each.runner.name), ...silent.map((each) => each.runner)]).join(
    ", ",
  );
  const report: TestReport = { runner, passed: 0, failed: 0, skipped: 0 };
  for (const tally of tallies) for (const outcome of OUTCOMES) report[outcome] += Math.max(0, tally[outcome]);
  const names = joinNames(tallies.flatMap((tally) => (tally.names && fits(tally.names, tally) ? [tally.names] : [])));
  const portable = withoutFolder(surroundings.cwd);
  for (const outcome of OUTCOMES) names[outcome] = names[outcome].map(portable);
  return OUTCOMES.some((outcome) => names[outcome].length > 0) ? { ...report, names } : report;
}

/** Gives the files' names to the last summary that they agree with, since a second run overwrites a first one's file. */
function nameFromFiles(summaries: Summary[], names: Names): boolean {
  const agreeing = summaries.findLast(({ tally }) => names.passed.length === tally.passed && fits(names, tally));
  if (agreeing) agreeing.tally.names = names;
  return agreeing !== undefined;
}

/** More names than tests means that something else was read as a name, so none can be trusted. */
function fits(names: Names, tally: Tally): boolean {
  return OUTCOMES.every((outcome) => names[outcome].length <= tally[outcome]);
}

function joinNames(all: Names[]): Names {
  const joined = noNames();
  for (const outcome of OUTCOMES) joined[outcome] = all.flatMap((names) => names[outcome]);
  return joined;
}

function withoutFolder(cwd: string): (name: string) => string {
  const folders = unique([realpathSync(cwd), cwd]).filter((folder) => !folder.endsWith(sep));
  const forms = folders.flatMap((folder) => [`${pathToFileURL(folder).href}/`, folder + sep]);
  return (name) => forms.reduce((rest, form) => rest.replaceAll(form, ""), name);
}
