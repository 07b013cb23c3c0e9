// A pool worker runs no check, so its patch is tried in a worktree here before it comes near the user's tree.
import { join } from "node:path";
import { ensureIgnoredFolder } from "../../system/files.ts";
import { judgeWork, type Verdict } from "../jobs/checks.ts";
import type { Job } from "../jobs/job.ts";
import { readJobPatch } from "../jobs/merge.ts";
import { runSetUp } from "../jobs/set-up.ts";
import { baseIn, inScratchFolder, takeSnapshot } from "../jobs/snapshot.ts";
import { statePatterns } from "../jobs/state-in-patch.ts";
import { applyPatch, createWorktree, removeWorktree, uncommittedWork } from "../jobs/worktree.ts";
import type { Session } from "./session.ts";

export function judgeElsewhere({ store, top, task, context }: Session, job: Job): Promise<Verdict> {
  const { env, signal } = context;
  const { setUp, subfolder = "" } = job.spec;
  const worktree = join(ensureIgnoredFolder(store.location.folder), "worktrees", `${job.id}-check`);
  return inScratchFolder(async (scratch) => {
    const { patch, source } = await readJobPatch(store, job);
    // A run that was killed may have left it.
    await removeWorktree(top, worktree);
    try {
      await createWorktree(top, worktree, source ?? (await uncommittedWork(top, scratch)));
      const base = baseIn(worktree, scratch, await takeSnapshot(worktree, scratch));
      await applyPatch(worktree, patch, statePatterns(top, task.root));
      // After the patch, which may add a dependency.
      if (setUp) await runSetUp(setUp.command, { cwd: join(worktree, setUp.folder), env, signal });
      const work = { cwd: join(worktree, subfolder), env, signal, author: job.id, base };
      return await judgeWork(job.spec, { ...work, settlesItem: false, hasChanges: patch.length > 0 });
    } finally {
      await removeWorktree(top, worktree);
    }
  });
}
