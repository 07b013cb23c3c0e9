// Finds the runners' own summaries in a run's output, and leaves out what only looks like one.
import { capturesOf, type Runner, type Surroundings, splitName, type Tally } from "./runner.ts";
import { RUNNERS } from "./table.ts";

export interface Summary {
  runner: Runner;
  tally: Tally;
  /** The output since the runner's previous summary. */
  before: string;
}

interface Place {
  runner: Runner;
  start: number;
  end: number;
}

/** One list for each text. */
export function findSummaries(texts: string[], surroundings: Surroundings): Summary[][] {
  const whole = texts.map((text) => readText(text, "summary", surroundings));
  // A line such as "log: 3 passed in 1s" has a prefix too, so a runner that spoke without one is asked first.
  const isOneRun = whole[0]?.some(({ runner, before }) => runner.opening && before.search(runner.opening) >= 0);
  if (isOneRun) return whole.map((list, index) => (index === 0 ? list : list.filter(hasOpening)));
  return whole.some((list) => list.length > 0) ? whole : texts.map((text) => readText(text, "fragment", surroundings));
}

function hasOpening({ runner, before }: Summary): boolean {
  return !runner.opening || before.search(runner.opening) >= 0;
}

function readText(text: string, form: "summary" | "fragment", surroundings: Surroundings): Summary[] {
  const found = RUNNERS.flatMap((runner) => {
    const pattern = runner[form];
    const matches = pattern ? Array.from(text.matchAll(pattern)) : [];
    return matches.map((match): Place => ({ runner, start: match.index, end: match.index + match[0].length }));
  }).sort((a, b) => a.start - b.start);
  const places = withoutNested(found, text);
  return [...new Set(places.map(({ runner }) => runner))].flatMap((runner) => {
    const own = places.filter((place) => place.runner === runner);
    const isFailureShown = !runner.failure || text.search(runner.failure) >= 0;
    return own.flatMap((place, index) => {
      const before = text.slice(own[index - 1]?.end ?? 0, place.start);
      const after = text.slice(place.end, own[index + 1]?.start);
      const tally = runner.read(text.slice(place.start, place.end), { ...surroundings, before, after });
      const isQuoted = tally.failed > 0 && !isFailureShown && place !== places.at(-1);
      return isQuoted ? [] : [{ runner, tally, before }];
    });
  });
}

/** A run lasts from its opening to the last summary before the next opening that follows a summary. */
function withoutNested(places: Place[], text: string): Place[] {
  const runs = [...new Set(places.map(({ runner }) => runner))].flatMap((runner) => {
    const openings = runner.opening ? Array.from(text.matchAll(runner.opening), ({ index }) => index) : [];
    const own = places.filter((place) => place.runner === runner);
    return own.flatMap((place, index) => {
      const from = openings.find((at) => at >= (own[index - 1]?.end ?? 0) && at < place.start);
      if (from === undefined) return [];
      const next = openings.find((at) => at >= place.end) ?? text.length;
      return [{ from, to: own.findLast(({ start }) => start < next)?.start ?? from }];
    });
  });
  return places.filter(({ start }) => !runs.some(({ from, to }) => from <= start && start < to));
}

/** `npm test || npm test`, or `pytest --lf`: failures are forgiven if a later run shows that those very tests passed. */
export function withoutRetried(summaries: Summary[]): Summary[] {
  return summaries.flatMap((summary, index) => {
    const { runner, tally } = summary;
    const failures = tally.names?.failed ?? [];
    if (tally.failed === 0 || failures.length < tally.failed) return [summary];
    const retry = summaries
      .slice(index + 1)
      .find(
        (later) =>
          later.runner === runner &&
          packageOf(later) === packageOf(summary) &&
          failures.every((name) => hasPassed(name, later, totalOf(later.tally) === totalOf(tally))),
      );
    if (!retry) return [summary];
    if (totalOf(retry.tally) >= totalOf(tally)) return [];
    return [{ ...summary, tally: { ...tally, failed: 0, names: tally.names && { ...tally.names, failed: [] } } }];
  });
}

function hasPassed(name: string, { tally, before }: Summary, isSameSize: boolean): boolean {
  const { file } = splitName(name);
  if (tally.names?.passed.includes(name)) return isSameSize || file !== undefined;
  return isSameSize && tally.failed === 0 && file !== undefined && before.includes(file);
}

/** As npm announces it. */
function packageOf({ before }: Summary): string | undefined {
  return capturesOf(before, /^> (\S+@\S+ \S+)$/gm).at(-1);
}

function totalOf({ passed, failed, skipped }: Tally): number {
  return passed + failed + skipped;
}
