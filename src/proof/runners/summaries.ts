// Finds the runners' own summaries in a run's output, and leaves out what only looks like one.
import type { Place } from "../../system/shell.ts";
import type { Runner, Tally } from "./runner.ts";
import { RUNNERS } from "./table.ts";

export interface Summary {
  runner: Runner;
  tally: Tally;
  /** The output since the runner's previous summary. */
  before: string;
}

interface SummarySpan {
  runner: Runner;
  start: number;
  end: number;
}

/** One list for the whole output, which comes first, and one for each prefixed task's. */
export function findSummaries(texts: string[], surroundings: Place): Summary[][] {
  const [plain = [], ...tasks] = texts.map((text) => readText(text, "summary", surroundings));
  // A logged line such as "child: 3 failed in 1s" has a prefix too.
  if (plain.length > 0) return [plain, ...tasks.filter((summaries) => summaries.some(isSeenFromItsStart))];
  if (tasks.some((summaries) => summaries.length > 0)) return tasks;
  return texts.map((text) => readText(text, "fragment", surroundings));
}

function isSeenFromItsStart({ runner, before }: Summary): boolean {
  return /^> \S/m.test(before) || (runner.opening !== undefined && before.search(runner.opening) >= 0);
}

function readText(output: string, form: "summary" | "fragment", surroundings: Place): Summary[] {
  const found = RUNNERS.map((runner) => {
    const pattern = runner[form];
    const matches = pattern ? Array.from(output.matchAll(pattern)) : [];
    return matches.map((match): SummarySpan => ({ runner, start: match.index, end: match.index + match[0].length }));
  }).filter((places) => places.length > 0);
  const runs = found.flatMap((places) => runsOf(places, output));
  const outer = found.map((places) =>
    places.filter(({ start }) => !runs.some(({ from, to }) => from <= start && start < to)),
  );
  const lastStart = Math.max(...outer.map((places) => places.at(-1)?.start ?? 0));
  return outer.flatMap((places) => {
    const failure = places[0]?.runner.failure;
    const isFailureShown = !failure || output.search(failure) >= 0;
    return places.flatMap(({ runner, start, end }, index) => {
      const before = output.slice(places[index - 1]?.end ?? 0, start);
      const after = output.slice(end, places[index + 1]?.start);
      const tally = runner.read(output.slice(start, end), { ...surroundings, output, before, after });
      const isQuoted = !tally || (tally.failed > 0 && !isFailureShown && start < lastStart);
      return isQuoted ? [] : [{ runner, tally, before }];
    });
  });
}

/** A run lasts from an opening to the last of the summaries that follow with no new opening among them. */
function runsOf(places: SummarySpan[], output: string): { from: number; to: number }[] {
  const opening = places[0]?.runner.opening;
  if (!opening) return [];
  const runs: { from: number; to: number }[] = [];
  for (const [index, { start }] of places.entries()) {
    const previousEnd = places[index - 1]?.end ?? 0;
    const openedAt = output.slice(previousEnd, start).search(opening);
    const current = runs.at(-1);
    if (openedAt >= 0) runs.push({ from: previousEnd + openedAt, to: start });
    else if (current) current.to = start;
  }
  return runs;
}
