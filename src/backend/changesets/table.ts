import { KitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import { oneLine } from "../../system/text.ts";
import { type Sql, updateRow } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";
import { statusAfter, type Trigger } from "./lifecycle.ts";
import type { ChangeSet } from "./model.ts";

/** Six digits, never given twice and always above `floor`. */
export async function nextNumber(sql: Sql, name: string, floor = 0): Promise<string> {
  const [row] = await sql.query<{ latest: number }>(
    `INSERT INTO change_set_counters (name, latest) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET latest =
       CASE WHEN excluded.latest > change_set_counters.latest THEN excluded.latest ELSE change_set_counters.latest + 1 END
     RETURNING latest`,
    [name, floor + 1],
  );
  return String(row?.latest).padStart(6, "0");
}

/** Takes `chg_000001`, and for short `1`. */
export async function getChangeSet(sql: Sql, given: string): Promise<ChangeSet> {
  const digits = /^(?:chg_)?(\d+)$/i.exec(given.trim())?.[1] ?? "";
  const id = `chg_${digits.padStart(6, "0")}`;
  const [found] = await sql.query<ChangeSet>("SELECT * FROM change_sets WHERE id = $1", [id]);
  if (found) return found;
  throw new KitError(
    "not_found",
    `There is no ChangeSet ${oneLine(given, 60)}. \`agent-handoff list --all\` shows them.`,
  );
}

/** Undefined if its status is no longer the one that was read. */
export async function tryUpdate(
  sql: Sql,
  before: ChangeSet,
  change: Partial<ChangeSet>,
): Promise<ChangeSet | undefined> {
  const { id, status } = before;
  return updateRow(sql, "change_sets", { id, status }, { ...change, updated_at: new Date().toISOString() });
}

export interface ChangeSetUpdate {
  /** The event's type, after `changeset_`. */
  event: string;
  actor?: string;
  reason?: string;
  fields?: Partial<ChangeSet>;
}

export async function change(transaction: Transaction, before: ChangeSet, what: ChangeSetUpdate): Promise<ChangeSet> {
  const after = await tryUpdate(transaction, before, what.fields ?? {});
  if (!after)
    throw new KitError("refused", `${before.id} was changed meanwhile. See \`agent-handoff status ${before.id}\`.`);
  const data = {
    from: before.status,
    to: after.status,
    commit: after.approved_commit ?? undefined,
    reason: what.reason && redactSecrets(what.reason),
  };
  await transaction.record({ type: `changeset_${what.event}`, subject: before.id, actor: what.actor, data });
  return after;
}

export function applyTrigger(
  transaction: Transaction,
  before: ChangeSet,
  trigger: Trigger,
  what: Omit<ChangeSetUpdate, "event"> = {},
): Promise<ChangeSet> {
  const fields: Partial<ChangeSet> = {
    status: statusAfter(before, trigger),
    change_requests: before.change_requests + (trigger === "request_changes" ? 1 : 0),
    approved_commit: trigger === "merge" ? before.approved_commit : null,
    voided_commit: null,
    ...what.fields,
  };
  return change(transaction, before, { ...what, event: trigger, fields });
}
