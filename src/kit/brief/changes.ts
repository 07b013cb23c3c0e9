import { isKitData } from "../../proof/tree/file-kinds.ts";
import type { WorkingTree } from "../../proof/tree/working-tree.ts";
import { tipOf, tryGit } from "../../system/git.ts";
import { readFingerprint } from "../evidence/fingerprint.ts";
import { findDate, timestamp } from "../state/dates.ts";
import type { State } from "../state/load.ts";

export interface Changes {
  /** Subjects, newest first. */
  commits: string[];
  /** Empty if the code is as the checkpoint saw it; undefined if it differs in files that cannot be named. */
  files: string[] | undefined;
}

const MOST_COMMITS = 20;

/** What happened in git since the last checkpoint. Undefined if there is nothing to compare with. */
export async function changesSinceCheckpoint(
  { documents, lastUpdated, task }: State,
  tree: WorkingTree,
): Promise<Changes | undefined> {
  const mark = readFingerprint(/<!-- code=([^>]*)-->/.exec(documents.state?.text ?? "")?.[1] ?? "", task.root);
  if (mark?.digest === tree.digest) return { commits: [], files: [] };
  const moment = findDate(lastUpdated ?? "");
  if (!mark && moment === undefined) return undefined;

  const log = (range: string): Promise<string | undefined> =>
    tryGit(tree.root, ["log", `-${MOST_COMMITS}`, "--format=%s", range, "--", ...withoutState(tree)]);
  // With no commit since, git has already been asked all there is to know.
  const from = mark?.commit && (await tipOf(tree.root))?.startsWith(mark.commit) ? "HEAD" : mark?.commit;
  const [sinceCommit, differing] = from
    ? await Promise.all([from === "HEAD" ? "" : log(`${from}..HEAD`), tree.changedSince(from)])
    : [];
  // A hand-written checkpoint has only its time, and a rebase or a shallow clone loses the commit.
  const subjects = sinceCommit ?? (moment === undefined ? undefined : await log(`--since=${timestamp(moment + 1000)}`));
  const uncommittedThen = new Map(mark?.files?.map(({ path, hash }) => [path, hash]));
  const candidates = new Set([
    ...(differing ?? (await tree.changedSince("HEAD")) ?? tree.paths()),
    ...uncommittedThen.keys(),
  ]);
  const files = [...candidates].filter(
    (path) => tree.counts(path) && (!uncommittedThen.has(path) || !tree.holds(path, uncommittedThen.get(path))),
  );
  const commits = subjects ? subjects.split("\n") : [];
  return { commits, files: files.length === 0 && (mark || commits.length > 0) ? undefined : files.sort() };
}

function withoutState(tree: WorkingTree): string[] {
  const files = tree.paths().filter((path) => tree.isState(path) && !isKitData(path));
  return [":(exclude,glob)**/.handoff/**", ...files.map((path) => `:(exclude,literal)${path}`)];
}
