// Who approved which commit, and the requests that wait for a person.

import { randomUUID } from "node:crypto";
import { insertRow, type Sql, updateRow } from "../store/sql.ts";
import type { Approval, ChangeSet } from "./model.ts";

export function approvalsOf(sql: Sql, id: string): Promise<Approval[]> {
  return sql.query<Approval>("SELECT * FROM change_set_approvals WHERE change_set_id = $1 ORDER BY seq DESC", [id]);
}

export async function openApprovalOf(sql: Sql, id: string): Promise<Approval | undefined> {
  return (await approvalsOf(sql, id)).find(({ decision }) => decision === null);
}

/** Gives the request's id. */
export async function requestApproval(
  sql: Sql,
  { id: change_set_id, status: original_status }: ChangeSet,
  trigger: Approval["trigger"],
  head_commit: string,
): Promise<string> {
  const request = { id: randomUUID(), change_set_id, trigger, original_status, head_commit };
  await insertRow(sql, "change_set_approvals", { ...request, requested_at: new Date().toISOString() });
  return request.id;
}

export async function decideApproval(
  sql: Sql,
  id: string,
  decision: NonNullable<Approval["decision"]>,
  { actor, reason }: { actor?: string; reason?: string },
): Promise<void> {
  const decided = { decision, decided_by: actor, reason, decided_at: new Date().toISOString() };
  await updateRow(sql, "change_set_approvals", { id, decision: null }, decided);
}
