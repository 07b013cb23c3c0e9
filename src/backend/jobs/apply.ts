// Bringing a job's patch home. The job may be on a server while the working tree is here, hence three operations.

import { join } from "node:path";
import { z } from "zod";
import { KitError, messageOf } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { resolveFolder } from "../operations/folders.ts";
import { type Call, defineOperation } from "../operations/operation.ts";
import { settingsAt, withItemCheck } from "./assignment.ts";
import { judgeWork } from "./checks.ts";
import { isFinished, JOB_STATUSES, VERIFICATIONS } from "./job.ts";
import { baseWithout, mergedPatch, readJobPatch } from "./merge.ts";
import { inScratchFolder } from "./snapshot.ts";
import { filesMatching, statePatterns } from "./state-in-patch.ts";
import { getJob, readAttachment } from "./table.ts";
import { waitForJob } from "./tend.ts";
import { recordJobEvent } from "./transitions.ts";
import { APPLIED_EVENT, checkView, objectionsView, wasApplied } from "./views.ts";
import { applyPatch, isPatchApplied } from "./worktree.ts";

const text = z.string();
const verification = z.enum(VERIFICATIONS);

const changeView = z.object({
  jobId: text,
  status: z.enum(JOB_STATUSES),
  error: text.optional(),
  patchBase64: text,
  /** The files that it began with, as a commit and a patch. */
  source: z.object({ commit: text.regex(/^[0-9a-f]{40,64}$/), patchBase64: text }).optional(),
  /** False for a job that worked in the sender's own folder. */
  isIsolated: z.boolean(),
  wasApplied: z.boolean(),
  workingDirectory: text,
  subfolder: text.optional(),
  criteria: z.array(
    z.object({ id: text, description: text, required: z.boolean(), command: text.optional(), folder: text.optional() }),
  ),
  item: z.object({ task: text.optional(), claim: text, criterionId: text.optional() }).optional(),
});

export const jobChange = defineOperation({
  name: "job_change",
  description: "A finished job's patch, with the checks that belong to it.",
  readOnly: true,
  input: z.strictObject({ jobId: text }),
  output: changeView,
  async run(context, { jobId }) {
    const job = await waitForJob(context, jobId, 0);
    if (!isFinished(job))
      throw new KitError("refused", `${jobId} is ${job.status}. Run \`agent-handoff job wait ${jobId}\` first.`);
    const patch = await readAttachment(await context.store(), jobId, "patch");
    const { workingDirectory, subfolder, criteria, item, worktree } = job.spec;
    // A local job that got as far as measuring its change stores a patch, if only an empty one.
    if (!patch && (job.transport === "cli" ? job.startedAt : job.result?.filesChanged?.length)) {
      const folder = job.progress.worktree ?? workingDirectory;
      throw new KitError("not_found", `No patch of ${jobId} is stored. Whatever it changed is in ${folder}.`);
    }
    const isIsolated = worktree || job.transport !== "cli";
    const patchBase64 = patch?.toString("base64") ?? "";
    const { source } = await readJobPatch(await context.store(), job);
    return {
      jobId,
      source: source && { commit: source.commit, patchBase64: source.patch.toString("base64") },
      status: job.status,
      error: job.error,
      patchBase64,
      isIsolated,
      wasApplied: await wasApplied(await context.store(), job),
      workingDirectory,
      subfolder,
      criteria,
      item,
    };
  },
});

export const applyChange = defineOperation({
  name: "apply_change",
  description: "Apply a job's patch to a working tree here, run its checks, and record the outcome on its item.",
  localOnly: true,
  input: z.strictObject({
    change: changeView,
    folder: text.optional(),
    force: z.boolean().optional(),
    why: text.trim().min(1).optional(),
  }),
  output: z.object({
    jobId: text,
    folder: text,
    /** False if there was nothing to apply, or the patch was already there. */
    applied: z.boolean(),
    verification,
    error: text.optional(),
    checks: z.array(checkView),
    objections: objectionsView,
    notes: z.array(text),
  }),
  async run(context, { change, folder: given, force, why }) {
    const { jobId, status, error, workingDirectory, subfolder = "" } = change;
    if (!change.isIsolated)
      throw new KitError("refused", `${jobId} worked in ${workingDirectory} itself, so there is nothing to apply.`);
    if (status !== "completed" && !force) {
      const cause = error ? ` (${oneLine(error, 200)})` : "";
      throw new KitError(
        "refused",
        `${jobId} ended as ${status}${cause}. To apply its change all the same, add --force.`,
      );
    }
    const start = resolveFolder(context, given ?? (isFolder(workingDirectory) ? workingDirectory : "."));
    const repository = findRepository(start);
    const folder = repository ? join(repository.root, subfolder) : start;
    const { criteria, item } = withItemCheck(context, folder, change);

    const patch = Buffer.from(change.patchBase64, "base64");
    const root = repository?.root ?? start;
    const state = statePatterns(root, folder);
    const applied = patch.length > 0 ? await applyOnce(root, patch, state, change) : undefined;
    const { env, signal, notify: report } = context;
    const work = {
      cwd: folder,
      env,
      signal,
      report,
      why,
      author: jobId,
      settlesItem: true,
      hasChanges: patch.length > 0,
    };
    const { failure, ...verdict } = await inScratchFolder(async (scratch) => {
      const base = await baseWithout(root, scratch, applied ?? patch, state);
      return judgeWork({ criteria, item, settings: settingsAt(folder) }, { ...work, base });
    });
    const skipped = await filesMatching(root, patch, state);
    if (skipped.length > 0) {
      verdict.notes.push(`The job's edits to ${listSome(skipped, 5)} were left out: only you record the task's state.`);
    }
    const objected =
      verdict.objections &&
      `its checks pass, but only a reason can verify it: agent-handoff job apply ${jobId} --why TEXT`;
    return { jobId, folder, applied: applied !== undefined, error: failure ?? objected, ...verdict };
  },
});

/** Gives the patch as it went in, or undefined if the change was there already. */
async function applyOnce(
  root: string,
  patch: Buffer,
  skipped: string[],
  { jobId, wasApplied, source }: z.output<typeof changeView>,
): Promise<Buffer | undefined> {
  const began = source && { commit: source.commit, patch: Buffer.from(source.patchBase64, "base64") };
  const merged = await mergedPatch(root, { patch, source: began }, skipped);
  if (merged?.length === 0) return undefined;
  // In repetitive text a patch can fit both ways, and then only the record tells which is meant.
  const seemsApplied = await isPatchApplied(root, patch, skipped);
  if (seemsApplied && wasApplied && !(merged && source)) return undefined;
  try {
    await applyPatch(root, merged ?? patch, skipped);
    return merged ?? patch;
  } catch (error) {
    if (seemsApplied) return undefined;
    throw new KitError(
      "refused",
      `The change of ${jobId} does not fit the files as they are now, and nothing was changed. ${oneLine(messageOf(error), 500)}. ` +
        `To merge it by hand: agent-handoff job diff ${jobId} | git apply --reject`,
    );
  }
}

export const markApplied = defineOperation({
  name: "mark_applied",
  description:
    "Record that a job's patch was applied, and what its checks said there. The job itself stays as it ended.",
  input: z.strictObject({ jobId: text, verification }),
  output: z.object({ jobId: text }),
  async run(context, { jobId, verification }) {
    await (await context.store()).transaction(async (transaction) =>
      recordJobEvent(transaction, await getJob(transaction, jobId), APPLIED_EVENT, { verification }),
    );
    return { jobId };
  },
});

export async function applyJob(
  call: Call,
  jobId: string,
  options: { folder?: string; force?: boolean; why?: string },
): Promise<z.output<typeof applyChange.output>> {
  const outcome = await call(applyChange, { change: await call(jobChange, { jobId }), ...options });
  await call(markApplied, { jobId, verification: outcome.verification });
  return outcome;
}
