import { existsSync } from "node:fs";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { conflictsAmong, git, readStatus } from "../../system/git.ts";
import { listSome } from "../../system/text.ts";
import { readTextFile } from "../../system/text-file.ts";
import type { Context } from "../operations/operation.ts";
import { asCaller, requireTip, worktreeOf } from "./branches.ts";
import type { Trigger } from "./lifecycle.ts";
import type { ChangeSet } from "./model.ts";
import { isTaskFile, specPath } from "./spec.ts";
import { applyTrigger, tryUpdate } from "./table.ts";

/** Commits the task's files, and with `commitAll` the work too, and then takes `triggers` to `reviewing`. */
export async function submitForReview(
  context: Context,
  changeSet: ChangeSet,
  triggers: Trigger[],
  { actor, commitAll = false }: { actor?: string; commitAll?: boolean },
): Promise<ChangeSet> {
  await requireTip(changeSet.repository, changeSet.source_branch);
  const worktree = await worktreeOf(changeSet);
  if (worktree) await commitWork(context, changeSet, worktree, commitAll);
  const spec_content = (worktree && readSpec(changeSet, worktree)) ?? changeSet.spec_content;
  return (await context.store()).transaction(async (transaction) => {
    let current = (await tryUpdate(transaction, changeSet, { spec_content })) ?? changeSet;
    for (const trigger of triggers) current = await applyTrigger(transaction, current, trigger, { actor });
    return current;
  });
}

async function commitWork({ env }: Context, changeSet: ChangeSet, worktree: string, commitAll: boolean): Promise<void> {
  const { id, title } = changeSet;
  const entries = await readStatus(worktree);
  if (entries.length === 0) return;
  const conflicts = conflictsAmong(entries);
  if (conflicts.length > 0) {
    throw new KitError(
      "refused",
      `${worktree} has conflicts in ${listSome(conflicts)}. Resolve them, then \`git add\` them.`,
    );
  }
  const work = entries.map(({ path }) => path).filter((path) => !isTaskFile(changeSet, path));
  if (work.length > 0 && !commitAll) {
    throw new KitError(
      "refused",
      `${worktree} has uncommitted work: ${listSome(work, 5)}. Commit it, or run \`agent-handoff submit ${id} --commit\`.`,
    );
  }
  await git(worktree, ["add", "--all"], asCaller(env));
  await git(worktree, ["commit", "--quiet", "-m", work.length > 0 ? title : `Record the task of ${id}`], asCaller(env));
}

function readSpec(changeSet: ChangeSet, worktree: string): string | undefined {
  const path = join(worktree, specPath(changeSet));
  return existsSync(path) ? readTextFile(path).text : undefined;
}
