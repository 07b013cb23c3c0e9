// Who approved which commit, and the requests that wait for a person.

import { randomUUID } from "node:crypto";
import type { Sql } from "../store/sql.ts";
import { insertRow, updateRow } from "../store/sql.ts";
import type { Approval, ChangeSet } from "./model.ts";

export function approvalsOf(sql: Sql, id: string): Promise<Approval[]> {
  return sql.query<Approval>("SELECT * FROM change_set_approvals WHERE change_set_id = $1 ORDER BY seq DESC", [id]);
}

export async function openApprovalOf(sql: Sql, id: string): Promise<Approval | undefined> {
  return (await approvalsOf(sql, id)).find(({ decision }) => decision === null);
}

export function requestApproval(
  sql: Sql,
  { id, status }: ChangeSet,
  trigger: Approval["trigger"],
  commit: string,
): Promise<Approval> {
  return insertRow<Approval>(sql, "change_set_approvals", {
    id: randomUUID(),
    change_set_id: id,
    trigger,
    original_status: status,
    head_commit: commit,
    requested_at: new Date().toISOString(),
    decided_at: null,
    decision: null,
    decided_by: null,
    reason: null,
  });
}

export async function decideApproval(
  sql: Sql,
  { id }: Approval,
  { decision, actor, reason }: { decision: NonNullable<Approval["decision"]>; actor?: string; reason?: string },
): Promise<void> {
  const decided = { decision, decided_by: actor, reason, decided_at: new Date().toISOString() };
  await updateRow(sql, "change_set_approvals", { id, decision: null }, decided);
}
