// Bringing a job's patch home. The job may be on a server while the working tree is here, hence three operations.

import { join } from "node:path";
import * as z from "zod";
import { loadState } from "../../kit/state/load.ts";
import { KitError } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { filesOfPatch, runGit, tipOf } from "../../system/git.ts";
import { findRepository } from "../../system/repository.ts";
import { listSome, oneLine } from "../../system/text.ts";
import { findStateFiles } from "../bridge/state-files.ts";
import { resolveFolder } from "../operations/folders.ts";
import { type Call, defineOperation } from "../operations/operation.ts";
import { deliver } from "../worktrees/deliver.ts";
import { installAdvice } from "../worktrees/dependencies.ts";
import { settingsAt, setUpOf, withItemCheck } from "./assignment.ts";
import { judgeWork, notesOf } from "./checks.ts";
import { isFinished, JOB_STATUSES, VERIFICATIONS } from "./job.ts";
import { type Landing, type LandingRequest, land } from "./land.ts";
import { checkView, objectionView } from "./result.ts";
import type { Home } from "./set-up.ts";
import { withoutState, workAmong } from "./state-in-patch.ts";
import { getJob, readAttachment, readSource } from "./table.ts";
import { waitForJob } from "./tend.ts";
import { recordJobEvent } from "./transitions.ts";
import { APPLIED_EVENT } from "./views.ts";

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
  task: text.optional(),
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
    const { status, error, spec } = job;
    // A local job that got as far as measuring its change stores a patch, if only an empty one.
    if (!patch && (job.transport === "cli" ? job.startedAt : job.result?.filesChanged?.length)) {
      const folder = job.progress.worktree ?? spec.workingDirectory;
      throw new KitError("not_found", `No patch of ${jobId} is stored. Whatever it changed is in ${folder}.`);
    }
    const source = await readSource(await context.store(), job);
    return {
      ...spec,
      jobId,
      status,
      error,
      patchBase64: patch?.toString("base64") ?? "",
      source: source && { commit: source.commit, patchBase64: source.patch.toString("base64") },
      isIsolated: spec.worktree || job.transport !== "cli",
    };
  },
});

export const applyChange = defineOperation({
  name: "apply_change",
  description:
    "Check a job's patch on a copy of a working tree here and, if it passes, apply it and record that on its item.",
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
    /** False if it was kept out, there was nothing to apply, or the patch was already there. */
    applied: z.boolean(),
    /** The tree holds it now. */
    accepted: z.boolean(),
    verification,
    error: text.optional(),
    checks: z.array(checkView),
    objections: z.array(objectionView).optional(),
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
    const { env, signal, notify: report } = context;
    const home = { root: repository?.root ?? start, cwd: folder, env, signal, report };
    const task = change.task === undefined ? undefined : findStateFiles(folder, change.task);
    const request: LandingRequest = {
      patch,
      source: change.source && {
        commit: change.source.commit,
        patch: Buffer.from(change.source.patchBase64, "base64"),
      },
      terms: { criteria, item, settings: settingsAt(folder) },
      setUp: task && setUpOf(loadState(task)),
      author: jobId,
      why,
      accepts: ({ failure, objections }) => force === true || !(failure ?? objections),
    };
    const canStage = patch.length > 0 && (await tipOf(folder)) !== undefined;
    const landing = await (canStage ? land(home, request) : landInPlace(home, request));
    if (landing.kind === "conflict") {
      throw new KitError(
        "refused",
        `The change of ${jobId} does not fit the files as they are now, and nothing was changed. ${landing.cause} ` +
          `To merge it by hand: agent-handoff job diff ${jobId} | git apply --reject`,
      );
    }
    const { verdict } = landing;
    const accepted = "installs" in landing;
    const paths = (await filesOfPatch(patch)).map(({ path }) => path);
    const work = workAmong(paths, folder);
    const skipped = paths.filter((path) => !work.includes(path));
    const notes = [
      ...(accepted ? [...notesOf(verdict), installAdvice(landing.installs)] : verdict.notes),
      skipped.length > 0 &&
        `The job's edits to ${listSome(skipped, 5)} were left out: only you record the task's state.`,
      !accepted && verdict.failure && `To take it all the same: agent-handoff job apply ${jobId} --force`,
    ].flatMap((note) => note || []);
    const objected =
      verdict.objections &&
      `its checks pass, but only a reason can verify it: agent-handoff job apply ${jobId} --why TEXT`;
    return {
      ...verdict,
      jobId,
      folder,
      accepted,
      applied: landing.kind === "applied",
      error: verdict.failure ?? objected,
      notes,
    };
  },
});

/** For a job that brings no files, as a remote agent's, and for a folder with no commit, of which no worktree can be made. */
async function landInPlace(home: Home, { patch, source, terms, author, why }: LandingRequest): Promise<Landing> {
  const skipped = withoutState(home.cwd);
  const isThere =
    patch.length === 0 ||
    (await runGit(home.root, ["apply", "--reverse", "--check", ...skipped], { input: patch })).exitCode === 0;
  if (!isThere) await deliver(home.root, patch, { skipped });
  // With no source, what the agent changed is unknown.
  const verdict = await judgeWork(terms, {
    ...home,
    author,
    why,
    settlesItem: true,
    hasChanges: patch.length > 0 || !source,
  });
  return { kind: isThere ? "present" : "applied", verdict, installs: [] };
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
  if (outcome.accepted) await call(markApplied, { jobId, verification: outcome.verification });
  return outcome;
}
