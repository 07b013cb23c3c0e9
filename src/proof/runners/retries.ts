import { capturesOf, splitName, totalOf } from "./runner.ts";
import type { Summary } from "./summaries.ts";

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
