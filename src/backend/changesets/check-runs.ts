// Results from outside: reported through the API, or read from the pull request. Each is about one commit.
import { isKitError } from "../../system/errors.ts";
import type { Sql } from "../store/sql.ts";
import { askGitHub, parseGitHubUrl } from "./github.ts";
import type { ChangeSet, CheckRun } from "./model.ts";

const PAGE_SIZE = 100;

export async function saveCheckRun(sql: Sql, id: string, commit: string, run: CheckRun): Promise<void> {
  await sql.query(
    `INSERT INTO change_set_check_runs (change_set_id, head_commit, name, status, output) VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (change_set_id, head_commit, name) DO UPDATE SET status = excluded.status, output = excluded.output`,
    [id, commit, run.name, run.status, run.output],
  );
}

export function checkRunsOf(sql: Sql, id: string, commit: string): Promise<CheckRun[]> {
  return sql.query<CheckRun>(
    "SELECT name, status, output FROM change_set_check_runs WHERE change_set_id = $1 AND head_commit = $2 ORDER BY name",
    [id, commit],
  );
}

/** Stores what GitHub says now. If it cannot be asked, what it said last stands, and the note says so. */
export async function refreshFromGitHub(
  sql: Sql,
  { id, github_pr_url: url, pushed_commit: pushed }: ChangeSet,
  commit: string,
  env: NodeJS.ProcessEnv,
): Promise<string[]> {
  const repository = url && pushed === commit ? parseGitHubUrl(url, env) : undefined;
  if (!repository) return [];
  const { owner, repo } = repository;
  try {
    for (let page = 1, isFull = true; isFull; page++) {
      const query = { owner, repo, ref: commit, per_page: PAGE_SIZE, page };
      const { data } = await askGitHub(repository, env, `the checks of ${url}`, (client) =>
        client("GET /repos/{owner}/{repo}/commits/{ref}/check-runs", query),
      );
      // Two workflows may each have a job of one name, and the worse one must show.
      const runs = data.check_runs.toSorted((a, b) => +isGood(b.conclusion) - +isGood(a.conclusion));
      for (const { name, conclusion, html_url } of runs) {
        const status = conclusion === null ? "pending" : isGood(conclusion) ? "passed" : "failed";
        await saveCheckRun(sql, id, commit, { name: `GitHub: ${name}`, status, output: html_url ?? "" });
      }
      isFull = runs.length === PAGE_SIZE;
    }
    return [];
  } catch (error) {
    if (!isKitError(error)) throw error;
    return [`GitHub's checks are as last seen. ${error.message}`];
  }
}

function isGood(conclusion: string | null): boolean {
  return conclusion === "success" || conclusion === "neutral" || conclusion === "skipped";
}
