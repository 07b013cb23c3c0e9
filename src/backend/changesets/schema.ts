import type { Schema } from "../store/migrate.ts";

export const CHANGESETS_SCHEMA: Schema = {
  feature: "changesets",
  steps: [
    ({ serial }) => [
      "CREATE TABLE change_set_counters (name TEXT PRIMARY KEY, latest BIGINT NOT NULL)",
      `CREATE TABLE change_sets (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         task_id TEXT NOT NULL,
         task_name TEXT NOT NULL,
         title TEXT NOT NULL,
         description TEXT NOT NULL,
         spec_content TEXT,
         repository TEXT NOT NULL,
         source_branch TEXT NOT NULL,
         target_branch TEXT NOT NULL,
         worktree_path TEXT NOT NULL,
         status TEXT NOT NULL,
         change_requests BIGINT NOT NULL,
         approved_commit TEXT,
         voided_commit TEXT,
         merge_commit TEXT,
         pushed_commit TEXT,
         remote_branch TEXT,
         github_issue_url TEXT,
         github_pr_url TEXT,
         created_at TEXT NOT NULL,
         updated_at TEXT NOT NULL,
         merged_at TEXT
       )`,
      `CREATE TABLE change_set_comments (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         change_set_id TEXT NOT NULL REFERENCES change_sets (id),
         author_agent TEXT,
         author_role TEXT,
         file_path TEXT,
         line_number BIGINT,
         body TEXT NOT NULL,
         severity TEXT NOT NULL,
         resolved BIGINT NOT NULL,
         resolved_by TEXT,
         resolved_at TEXT,
         created_at TEXT NOT NULL
       )`,
      "CREATE INDEX change_set_comments_by_owner ON change_set_comments (change_set_id, seq)",
      `CREATE TABLE change_set_approvals (
         seq ${serial},
         id TEXT NOT NULL UNIQUE,
         change_set_id TEXT NOT NULL REFERENCES change_sets (id),
         "trigger" TEXT NOT NULL,
         original_status TEXT NOT NULL,
         head_commit TEXT NOT NULL,
         requested_at TEXT NOT NULL,
         decided_at TEXT,
         decision TEXT,
         decided_by TEXT,
         reason TEXT
       )`,
      "CREATE INDEX change_set_approvals_by_owner ON change_set_approvals (change_set_id, seq)",
      `CREATE TABLE change_set_check_runs (
         change_set_id TEXT NOT NULL REFERENCES change_sets (id),
         head_commit TEXT NOT NULL,
         name TEXT NOT NULL,
         status TEXT NOT NULL,
         output TEXT NOT NULL,
         PRIMARY KEY (change_set_id, head_commit, name)
       )`,
    ],
  ],
};
