import { capturesOf, countsIn, joinName, type Runner, unique } from "./runner.ts";

const GROUP = String.raw` {2}\d+ (?:failed|interrupted|flaky|skipped|did not run|passed \(.*\)|errors? w\w+ not a part.*)\n(?: {4}\S.*\n)*`;

export const playwright: Runner = {
  name: "Playwright",
  naming: "failures; all with the `list` reporter",
  summary: new RegExp(`^(?:${GROUP})+`, "gm"),
  // It prints no summary when it finds no test, or cannot load a file.
  fragment: /^[$>] .*\bplaywright test\b.*/gm,
  opening: /^Running \d+ tests? using \d+ workers?/gm,
  read(summary, { before, after }) {
    if (/^[$>]/.test(summary)) {
      if (/^\w*Error: (?!No tests found)/m.test(after)) return { passed: 0, failed: 1, skipped: 0 };
      const isEmpty = after.includes("Error: No tests found") || /--pass-with-no-tests/.test(summary);
      return isEmpty && !summary.includes("--reporter") ? { passed: 0, failed: 0, skipped: 0 } : undefined;
    }
    if (!/^Running \d+ tests? using/m.test(before) && !/ passed \(| › /.test(summary)) return undefined;
    const listed = (marks: string) =>
      unique(capturesOf(before, new RegExp(String.raw`^ {2}(?:${marks}) +(?:\d+ )?(\S.* › .*)$`, "gm")).map(nameOf));
    const failures = capturesOf(summary, /^ {2}\d+ (?:failed|interrupted)\n((?: {4}.*\n)*)/gm).join("");
    const counts = capturesOf(summary, /^ {2}(\d.*)/gm).join();
    return {
      ...countsIn(counts, "passed|flaky", "failed|interrupted|errors?", "skipped|did not run"),
      names: { passed: listed("✓|ok"), failed: capturesOf(failures, /^ +(.+)/gm).map(nameOf), skipped: listed("-") },
    };
  },
};

/** "[firefox] › cart.spec.ts:3:9 › cart › sums (retry #1) (9ms)" gives "cart.spec.ts > cart > sums [firefox]". */
function nameOf(line: string): string {
  const parts = line.replace(/ ─+$|(?: \(retry #\d+\))?(?: \([\d.]+(?:ms|s|m)\))?$/, "").split(" › ");
  const project = parts[0]?.startsWith("[") ? ` ${parts.shift()}` : "";
  return joinName(parts[0]?.replace(/:\d+:\d+$/, ""), ...parts.slice(1)) + project;
}
