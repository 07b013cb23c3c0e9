// A pull request's check runs and commit statuses. Whatever cannot be known stands in the way, as a failure does.
import { hasCode, isKitError } from "../../system/errors.ts";
import type { Store } from "../store/store.ts";
import { saveCheckRun } from "./check-runs.ts";
import { askGitHub, findToken, type GitHubRepository, loginAdvice, parseGitHubUrl } from "./github.ts";
import { FINAL } from "./lifecycle.ts";
import type { ChangeSet, CheckRun } from "./model.ts";

const PAGE_SIZE = 100;
const PREFIX = "GitHub: ";
const FROM_GITHUB = `change_set_id = $1 AND name LIKE '${PREFIX}%'`;
const WORST_FIRST = ["failed", "pending", "passed"];

interface GitHubCheckRun {
  id: number;
  name: string;
  conclusion: string | null;
  started_at: string | null;
  html_url: string | null;
  app?: { id: number } | null;
  check_suite?: { id: number } | null;
}

/** A pull request that was only recorded here is read if there is a login for it. */
export function whyNotRead(
  { github_pr_url: url, pushed_commit }: ChangeSet,
  env: NodeJS.ProcessEnv,
): string | undefined {
  if (!url || pushed_commit) return undefined;
  const repository = parseGitHubUrl(url, env);
  if (repository && findToken(repository, env)) return undefined;
  return `The checks of ${url} are not read${repository ? `. For that, set ${loginAdvice(repository)}` : ""}.`;
}

/** Stores what GitHub says of the commit now. If that is not enough to go by, it gives a check that says why. */
export async function refreshFromGitHub(
  store: Store,
  changeSet: ChangeSet,
  commit: string,
  env: NodeJS.ProcessEnv,
): Promise<CheckRun[]> {
  const { id, status, github_pr_url: url, pushed_commit: pushed } = changeSet;
  const repository = url ? parseGitHubUrl(url, env) : undefined;
  const isOver = FINAL.includes(status);
  const unknown = (verdict: CheckRun["status"], output: string): CheckRun[] =>
    isOver ? [] : [{ name: "GitHub's checks", status: verdict, output }];
  if (!repository) {
    return url ? unknown("failed", `They cannot be read, since GH_HOST is not the host of ${url}.`) : [];
  }
  async function refresh(from: GitHubRepository, ref: string): Promise<number> {
    const checks = await readChecks(from, ref, env).catch((error: unknown) => {
      // GitHub does not know a commit that nobody has pushed.
      if (ref !== pushed && hasCode(error, "refused")) return [];
      throw error;
    });
    await store.transaction(async (transaction) => {
      await transaction.query(`DELETE FROM change_set_check_runs WHERE ${FROM_GITHUB} AND head_commit = $2`, [id, ref]);
      for (const check of checks) await saveCheckRun(transaction, id, ref, check);
    });
    return checks.length;
  }
  try {
    if ((await refresh(repository, commit)) > 0) return [];
    if (pushed && pushed !== commit) await refresh(repository, pushed);
  } catch (error) {
    if (!isKitError(error)) throw error;
    return unknown("failed", `They cannot be read. ${error.message}`);
  }
  // Or one more commit would get past a red pull request.
  const earlier = await store.query(`SELECT 1 FROM change_set_check_runs WHERE ${FROM_GITHUB} LIMIT 1`, [id]);
  const advice = pushed === commit ? "Wait for them." : `Push it: \`agent-handoff export ${id} --draft\`.`;
  return earlier.length > 0 ? unknown("pending", `They ran on an earlier commit, but not on this one. ${advice}`) : [];
}

/** One check a name: two workflows may each have a job of that name, and the worse one must show. */
function readChecks(repository: GitHubRepository, ref: string, env: NodeJS.ProcessEnv): Promise<CheckRun[]> {
  const { owner, repo } = repository;
  return askGitHub(repository, env, `the checks of ${owner}/${repo}`, async (client) => {
    const query = { owner, repo, ref, per_page: PAGE_SIZE };
    const runs = await allPages<GitHubCheckRun>(async (page) => {
      const { data } = await client("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", { ...query, page });
      return [data.check_runs as GitHubCheckRun[], data.total_count];
    });
    // The combined status holds only the latest of each context.
    const statuses = await allPages(async (page) => {
      const { data } = await client("GET /repos/{owner}/{repo}/commits/{ref}/status", { ...query, page });
      return [data.statuses, data.total_count];
    });
    const checks = [
      ...runs
        .filter((run) => !runs.some((other) => replaces(other, run)))
        .map(({ name, conclusion, html_url }) => checkOf(name, conclusion ?? "pending", html_url)),
      ...statuses.map(({ context, state, target_url }) => checkOf(context, state, target_url)),
    ].sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
    return checks.filter((check) => checks.find(({ name }) => name === check.name) === check);
  });
}

async function allPages<Entry>(read: (page: number) => Promise<[Entry[], total: number]>): Promise<Entry[]> {
  const all: Entry[] = [];
  for (let page = 1; ; page++) {
    const [entries, total] = await read(page);
    all.push(...entries);
    if (entries.length === 0 || all.length >= total) return all;
  }
}

/** A failure gives way only to its own rerun. A run that was cut short gives way to any later one that really ran. */
function replaces(later: GitHubCheckRun, earlier: GitHubCheckRun): boolean {
  if (later.name !== earlier.name || later.app?.id !== earlier.app?.id) return false;
  const order = Date.parse(later.started_at ?? "") - Date.parse(earlier.started_at ?? "") || later.id - earlier.id;
  const isRerun = earlier.check_suite?.id !== undefined && later.check_suite?.id === earlier.check_suite.id;
  const wasCutShort = earlier.conclusion === "cancelled" || earlier.conclusion === "stale";
  return order > 0 && (isRerun || (wasCutShort && later.conclusion !== "skipped"));
}

function checkOf(name: string, state: string, url: string | null): CheckRun {
  const isGood = ["success", "neutral", "skipped"].includes(state);
  const status = isGood ? "passed" : state === "pending" ? "pending" : "failed";
  return { name: `${PREFIX}${name}`, status, output: url ?? "" };
}
