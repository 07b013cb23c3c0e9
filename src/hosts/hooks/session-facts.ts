// What a session's own record says against its work, whatever the agent says of it.
import { join } from "node:path";
import { isRunnerSetting, isTestSide, mayBeDataOfTests } from "../../proof/change/sides.ts";
import { isProse } from "../../proof/tree/file-kinds.ts";
import { relativePath } from "../../system/files.ts";
import { changedPaths, tryGit } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { listSome, oneLine } from "../../system/text.ts";
import type { Activity } from "../activity/activity.ts";
import { changedAfter, withoutIgnored } from "../activity/changed-files.ts";
import { type Moment, NEVER } from "../activity/moment.ts";
import { cleanerFor } from "../transcripts/open-transcript.ts";
import { describeResult } from "../transcripts/progress.ts";
import { causeOfFailure } from "../transcripts/test-results.ts";

/** `key` is the same for as long as the fact is, so that it is raised once. */
export interface SessionFact {
  key: string;
  text: string;
}

/** `inGit` is from `filesInGit`. */
export function codeChangedAfter(activity: Activity, moment: Moment, inGit: string[]): string[] {
  return changedAfter(activity, moment, inGit).filter((path) => !isProse(path));
}

export async function factsOnRuns(activity: Activity, inGit: string[]): Promise<SessionFact[]> {
  const check = activity.lastCheck;
  if (!check) return [];
  const { event, at } = check;
  const run = `the last test run, \`${oneLine(event.command, 150)}\``;
  const changed = await withoutIgnored(activity.root, codeChangedAfter(activity, check, inGit), inGit);
  return [
    event.outcome === "failed" && {
      key: `failed ${at}`,
      text: `${run}, ${describeResult(event)}${causeOfFailure(event)}`,
    },
    changed.length > 0 && { key: `changed ${at}`, text: `${listSome(changed)} changed after ${run}` },
  ].filter((fact) => fact !== false);
}

/**
 * Only in files that the session itself changed after `since`. The parser is loaded only if one of them is old and may hold tests.
 * A task's `log` has the key of each edit that `verify` has judged.
 */
export async function factsOnOldTests(
  activity: Activity,
  since: number,
  inGit: string[],
  env: NodeJS.ProcessEnv,
  log = "",
): Promise<SessionFact[]> {
  const root = findRepository(activity.root)?.root;
  const mayHoldTests = (path: string): boolean => isTestSide(path) || isRunnerSetting(path) || path.endsWith(".rs");
  const fromRoot = (path: string): string => relativePath(root ?? "", join(activity.root, path));
  const own = codeChangedAfter(activity, { at: since, step: 0 }, inGit)
    .map(fromRoot)
    .filter((path) => mayHoldTests(path) || mayBeDataOfTests(path));
  if (!root || own.length === 0) return [];
  // The session may have committed its change.
  const before = activity.committed.step > 0 ? [`--before=@${Math.floor(activity.started.at / 1000)}`] : [];
  const base = before[0] ? await tryGit(root, ["rev-list", "-1", "--first-parent", ...before, "HEAD"]) : "HEAD";
  // Before the first commit, no test is old.
  const old = base ? await changedPaths(root, "--diff-filter=a", base).catch(() => []) : [];
  if (!base || !old.some((path) => own.includes(path))) return [];
  // A test may have moved to any of these.
  const all = [...new Set([...old, ...[...inGit, ...codeChangedAfter(activity, NEVER, inGit)].map(fromRoot)])];
  const others = all.filter((path) => !mayHoldTests(path) && (own.includes(path) || !mayBeDataOfTests(path)));
  const { readTestFacts } = await import("../../proof/facts.bundle.ts");
  const facts = (await readTestFacts(root, base, all.filter(mayHoldTests), others, old)).filter(
    ({ file, formerFile, key }) => (own.includes(file) || own.includes(formerFile)) && !log.includes(key),
  );
  const redact = cleanerFor(root, env, activity.typedSecrets);
  return facts.map(({ key, file, text }) => ({
    key: `${file} ${key}`,
    text: `an old test changed: ${oneLine(redact(text), 200)}`,
  }));
}
