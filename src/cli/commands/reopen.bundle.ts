// In a bundle of its own, so that `transfer` loads the backend only for a job's session.
import { createBackend } from "../../backend/assembly.ts";
import { reopenWorktree } from "../../backend/jobs/reopen.ts";
import type { JobWorktree } from "../../hosts/transfer/handover.ts";

export async function reopen(
  { project, jobId, worktree }: JobWorktree,
  env: NodeJS.ProcessEnv,
  dryRun: boolean,
): Promise<{ folder: string; note: string }> {
  const caller = { surface: "cli", cwd: project, env } as const;
  const backend = createBackend(caller);
  return backend.call(caller, reopenWorktree, { jobId, worktree, dryRun }).finally(() => backend.close());
}
