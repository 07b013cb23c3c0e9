// How every operation gets at a ChangeSet.

import { KitError } from "../../system/errors.ts";
import { isFolder } from "../../system/files.ts";
import { tipOf } from "../../system/git.ts";
import { claimedName, ownJobId } from "../agents/identity.ts";
import { resolveFolder } from "../operations/folders.ts";
import type { Context } from "../operations/operation.ts";
import type { Store } from "../store/store.ts";
import { decideApproval, openApprovalOf } from "./approvals.ts";
import { withRepositoryLock } from "./branches.ts";
import type { ChangeSet } from "./model.ts";
import { getChangeSet, tryUpdate } from "./table.ts";

/** An approval is of one commit. Nothing watches the branch, so whoever looks first voids it. */
export async function tendChangeSet(store: Store, changeSet: ChangeSet): Promise<ChangeSet> {
  const { id, status, repository, source_branch, approved_commit } = changeSet;
  const request = status === "awaiting_human_approval" ? await openApprovalOf(store, id) : undefined;
  const commit = status === "approved" ? approved_commit : request?.head_commit;
  const tip = commit && (await tipOf(repository, source_branch));
  if (!tip || tip === commit) return changeSet;
  await store.transaction(async (transaction) => {
    const latest = await getChangeSet(transaction, id);
    const fields = { status: "reviewing", approved_commit: null, voided_commit: commit } as const;
    if (latest.updated_at !== changeSet.updated_at || !(await tryUpdate(transaction, changeSet, fields))) return;
    if (request) await decideApproval(transaction, request.id, "void", { reason: "The branch moved." });
    const data = { from: status, to: "reviewing", commit };
    await transaction.record({ type: "changeset_approval_voided", subject: id, data });
  });
  return getChangeSet(store, id);
}

export async function readChangeSet(context: Context, id: string): Promise<ChangeSet> {
  const store = await context.store();
  return tendChangeSet(store, await getChangeSet(store, id));
}

/** For work on its repository, which has to be on this machine and within the caller's reach. */
export async function reachChangeSet(context: Context, id: string): Promise<ChangeSet> {
  const changeSet = await readChangeSet(context, id);
  if (!isFolder(changeSet.repository)) {
    throw new KitError(
      "not_found",
      `The repository of ${changeSet.id}, ${changeSet.repository}, is not here. Reach the machine that has it with --url.`,
    );
  }
  resolveFolder(context, changeSet.repository);
  return changeSet;
}

export async function withChangeSet<Result>(
  context: Context,
  id: string,
  work: (changeSet: ChangeSet, store: Store) => Promise<Result>,
): Promise<Result> {
  const { repository } = await reachChangeSet(context, id);
  return withRepositoryLock(repository, async () => work(await readChangeSet(context, id), await context.store()));
}

/** A label for the record, which proves nothing. */
export function actorOf({ env }: Context, given?: string): string | undefined {
  return ownJobId(env) ?? claimedName(env, given);
}
