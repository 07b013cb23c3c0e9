// A job's worktree goes when the job ends. For whoever takes its session over, it is made again from what was stored.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { KitError } from "../../system/errors.ts";
import { git } from "../../system/git.ts";
import { shellQuote } from "../../system/text.ts";
import { defineOperation } from "../operations/operation.ts";
import { furnish } from "../worktrees/furnish.ts";
import { applyPatch } from "../worktrees/snapshot.ts";
import { committed, createWorktree, headCommit, removeWorktree } from "../worktrees/worktree.ts";
import { getJob, readJobPatch } from "./table.ts";
import { resultOf } from "./views.ts";

export const reopenWorktree = defineOperation({
  name: "reopen_worktree",
  description: "Give the folder that holds a job's work, and make its worktree again if no other does.",
  localOnly: true,
  input: z.strictObject({ jobId: z.string(), worktree: z.string(), dryRun: z.boolean() }),
  output: z.object({ folder: z.string(), note: z.string() }),
  async run(context, { jobId, worktree, dryRun }) {
    const store = await context.store();
    const job = await getJob(store, jobId);
    const { workingDirectory: sender, subfolder = "" } = job.spec;
    if (!job.finishedAt) throw new KitError("refused", `${jobId} has not ended. Wait for it, or cancel it.`);
    if (!(await resultOf(store, job)).needsApply) {
      return { folder: sender, note: `All that ${jobId} changed is in ${sender}, so the new agent works there.` };
    }
    const folder = join(worktree, subfolder);
    if (dryRun) return { folder, note: `The worktree of ${jobId} would be made again in ${worktree}.` };
    const { patch, source } = await readJobPatch(store, job);
    // Release 0.1.0 did not record where a job began.
    await createWorktree(sender, worktree, source ?? committed(await headCommit(sender)));
    try {
      await git(worktree, ["add", "--all"]);
      await applyPatch(worktree, patch);
      await furnish(sender, worktree, true);
    } catch (error) {
      await removeWorktree(worktree);
      throw error;
    }
    mkdirSync(folder, { recursive: true });
    const there = `git -C ${shellQuote(worktree)}`;
    const way = `${there} add -N . && ${there} diff --binary | git apply`;
    return {
      folder,
      note: `The work of ${jobId} goes on in its worktree. To bring all of it home, run this at the top of your project: ${way}`,
    };
  },
});
