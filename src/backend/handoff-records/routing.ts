// Whom a handoff record is for. A role is an inbox: whoever holds it when they look may take the handoff record.
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { type Agent, knownAgents, matchAgent } from "../agents/agents.ts";
import type { HandoffRecordSummary } from "./record.ts";

export type Addressee = Pick<HandoffRecordSummary, "target_agent_id" | "target_role">;

/** A name, then a ULID, then a role. */
export function routeTo(agents: Agent[], target: string): Addressee {
  const agent = matchAgent(agents, target);
  if (agent) return { target_agent_id: agent.id, target_role: null };
  if (agents.some(({ role }) => role === target)) return { target_agent_id: null, target_role: target };
  throw new KitError("not_found", `There is no agent or role "${oneLine(target, 64)}". ${knownAgents(agents)}`);
}

export function reaches({ target_agent_id, target_role }: Addressee, agent: Agent): boolean {
  return target_agent_id === agent.id || (target_role !== null && target_role === agent.role);
}
