import { join, resolve } from "node:path";
import * as z from "zod";
import { initTask } from "../../kit/edit/init.ts";
import { escapeText } from "../../kit/markdown/escape.ts";
import { ARCHIVE_FOLDER, TASKS_FOLDER } from "../../kit/state/find.ts";
import { isPlaceholder } from "../../kit/state/sections.ts";
import { DEFAULT_NAMES } from "../../proof/change/base.ts";
import { KitError } from "../../system/errors.ts";
import { listFolder, writeFileAtomic } from "../../system/files.ts";
import { git, runGit, tipOf, tryGit } from "../../system/git.ts";
import { currentBranch, findRepository, mainWorktreeOf } from "../../system/repository.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { resolveFolder } from "../operations/folders.ts";
import type { Context } from "../operations/operation.ts";
import { insertRow } from "../store/sql.ts";
import { furnish } from "../worktrees/furnish.ts";
import { headCommit, pathForWorktree, removeWorktree, worktreesFolder } from "../worktrees/worktree.ts";
import { requireTip, withRepositoryLock } from "./branches.ts";
import { type ChangeSet, nameInput, proseInput, webAddressInput } from "./model.ts";
import { itemsOfSpec, specPath } from "./spec.ts";
import { nextNumber } from "./table.ts";

export const newChangeSetInput = z.strictObject({
  title: z.string().max(1000),
  description: proseInput.optional(),
  specContent: proseInput.optional(),
  targetBranch: nameInput.optional(),
  githubIssueUrl: webAddressInput.optional(),
});

/** Makes the branch, the worktree, the task and the record, or none of them. */
export async function createChangeSet(
  context: Context,
  wanted: z.output<typeof newChangeSetInput>,
): Promise<ChangeSet> {
  const title = oneLine(redactSecrets(wanted.title));
  if (!title) throw new KitError("invalid_input", "The title is empty. Say what the change is for.");
  if (isPlaceholder(escapeText(title))) {
    throw new KitError("invalid_input", `The title "${title}" is only a placeholder. Say what the change is for.`);
  }
  const found = findRepository(resolveFolder(context));
  if (!found) throw new KitError("invalid_input", `${context.cwd} is not in a git repository. Run \`git init\` first.`);
  const repository = resolveFolder(context, mainWorktreeOf(found));
  await headCommit(repository);
  const target = wanted.targetBranch ?? (await defaultBranch(repository));
  const start = await requireTip(repository, target);
  const store = await context.store();
  const place = { cwd: repository, env: context.env };

  return withRepositoryLock(repository, async () => {
    const floor = await highestNumberInUse(repository, worktreesFolder(place));
    const number = await store.transaction((transaction) => nextNumber(transaction, "change_sets", floor));
    const now = new Date().toISOString();
    const changeSet: ChangeSet = {
      id: `chg_${number}`,
      task_id: `TSK_${number}`,
      task_name: `tsk-${number}`,
      title,
      description: redactSecrets(wanted.description ?? ""),
      spec_content: wanted.specContent?.trim() ? redactSecrets(wanted.specContent) : null,
      repository,
      source_branch: `feat/tsk-${number}`,
      target_branch: target,
      worktree_path: pathForWorktree(place, `TSK_${number}`),
      status: "draft",
      change_requests: 0,
      approved_commit: null,
      voided_commit: null,
      merge_commit: null,
      pushed_commit: null,
      remote_branch: null,
      github_issue_url: wanted.githubIssueUrl ?? null,
      github_pr_url: null,
      created_at: now,
      updated_at: now,
      merged_at: null,
    };
    const { id, source_branch: branch, worktree_path: worktree } = changeSet;
    await git(repository, ["branch", "--no-track", branch, start]);
    try {
      await git(repository, ["worktree", "add", "--quiet", worktree, branch]);
      await furnish(repository, worktree, true);
      await startTask(changeSet);
      return await store.transaction(async (transaction) => {
        await transaction.record({ type: "changeset_created", subject: id, data: { branch, target } });
        return insertRow(transaction, "change_sets", changeSet);
      });
    } catch (error) {
      await removeWorktree(worktree);
      await runGit(repository, ["branch", "-D", branch]);
      throw error;
    }
  });
}

async function startTask(changeSet: ChangeSet): Promise<void> {
  const { title, description, spec_content, task_name, worktree_path } = changeSet;
  const spec = spec_content ?? (description && `# ${title}\n\n${description}`);
  const next = spec ? `Read ${specPath(changeSet)}, and give each item a way to verify it.` : undefined;
  const items = itemsOfSpec(changeSet, spec);
  const plan = items[0] && { items, source: undefined };
  // No pointer: every ChangeSet would add the same lines to AGENTS.md, in a diff that is about something else.
  await initTask({ cwd: worktree_path, goal: title, task: task_name, next, plan, pointer: false });
  if (spec) writeFileAtomic(join(worktree_path, specPath(changeSet)), `${spec.trimEnd()}\n`);
}

async function defaultBranch(repository: string): Promise<string> {
  const remoteHead = await tryGit(repository, ["symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD"]);
  const found = findRepository(repository);
  for (const name of [remoteHead?.replace(/^origin\//, ""), ...DEFAULT_NAMES, found && currentBranch(found)]) {
    if (name && (await tipOf(repository, name))) return name;
  }
  throw new KitError("not_found", "It is unclear which branch to merge into. Name one with --target BRANCH.");
}

/** The store is local, but other clones' branches and merged tasks have taken numbers too. */
async function highestNumberInUse(repository: string, worktrees: string): Promise<number> {
  const patterns = ["refs/heads/feat/tsk-*", "refs/remotes/*/feat/tsk-*"];
  const refs = await git(repository, ["for-each-ref", "--format=%(refname)", ...patterns]);
  const folders = [TASKS_FOLDER, ARCHIVE_FOLDER, worktrees];
  const names = [refs, ...folders.flatMap((folder) => listFolder(resolve(repository, folder)))].join("\n");
  return [...names.matchAll(/tsk[-_](\d{6})$/gim)].reduce((most, [, digits]) => Math.max(most, Number(digits)), 0);
}
