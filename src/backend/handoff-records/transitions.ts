// The handoff record's state machine. Call it under the team's lock.
//
//   open ──▶ accepted | rejected ──▶ closed
//     └────────────────────────────────▲

import { KitError } from "../../system/errors.ts";
import { redactSecrets } from "../../system/secrets/redact.ts";
import type { Agent } from "../agents/agents.ts";
import { updateRow } from "../store/sql.ts";
import type { Transaction } from "../store/store.ts";
import type { HandoffRecord } from "./record.ts";
import { reaches } from "./routing.ts";
import { readHandoff } from "./table.ts";

export async function decide(
  transaction: Transaction,
  reference: string,
  { to, actor, reason }: { to: "accepted" | "rejected"; actor: Agent; reason?: string },
): Promise<HandoffRecord> {
  const handoff = await readHandoff(transaction, reference);
  if (handoff.status !== "open") throw alreadyResolved(handoff);
  if (!reaches(handoff, actor)) {
    const target = handoff.target_role ? `the role ${handoff.target_role}` : handoff.target;
    throw new KitError(
      "refused",
      `${handoff.display_id} is for ${target}, not for ${actor.name}, and only its target can accept or reject it. ` +
        `To withdraw it, run \`agent-handoff handoff close ${handoff.display_id}\`.`,
    );
  }
  return save(transaction, { ...handoff, status: to, decided_by: actor.name, reason: reason ?? null }, actor);
}

export async function close(transaction: Transaction, reference: string, actor?: Agent): Promise<HandoffRecord> {
  const handoff = await readHandoff(transaction, reference);
  if (handoff.status === "closed") throw alreadyResolved(handoff);
  return save(transaction, { ...handoff, status: "closed" }, actor);
}

async function save(transaction: Transaction, handoff: HandoffRecord, actor?: Agent): Promise<HandoffRecord> {
  const { id, status, decided_by, reason } = handoff;
  const updated_at = new Date().toISOString();
  await updateRow(transaction, "handoffs", { id }, { status, decided_by, reason, updated_at });
  await transaction.record({
    type: `handoff.${status}`,
    subject: handoff.display_id,
    actor: actor?.name,
    data: { task: handoff.task, reason: status === "rejected" && reason ? redactSecrets(reason) : undefined },
  });
  return { ...handoff, updated_at };
}

function alreadyResolved({ display_id, status, decided_by }: HandoffRecord): KitError {
  const by = status !== "closed" && decided_by ? ` by ${decided_by}` : "";
  return new KitError(
    "refused",
    `${display_id} was already ${status}${by}. To pass the work on again, make a new one with \`agent-handoff handoff create\`.`,
  );
}
