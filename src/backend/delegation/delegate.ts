// A delegation is an ordinary job whose id starts with `hoff-`, so every job command takes it.
import { randomUUID } from "node:crypto";
import type { Rights } from "../../hosts/launch/types.ts";
import type { Job } from "../jobs/job.ts";
import { launchJob, prepareJob } from "../jobs/submit.ts";
import { selectJobs } from "../jobs/table.ts";
import { insertJob } from "../jobs/transitions.ts";
import type { Context } from "../operations/operation.ts";
import { resolveTarget } from "./targets.ts";

export const UNKNOWN_AGENT = "unknown";

export interface Delegation {
  target: string;
  repo?: string;
  input: Record<string, unknown>;
  /** A folder of the project whose configuration applies. */
  from: string;
  originAgent?: string;
  /** The job, or else the question, that it came from. */
  originId?: string;
  questionId?: string;
  /** The same key starts it only once. */
  requestKey?: string;
  rights?: Rights;
  check?: string[];
}

/** Makes every check, and stores nothing. */
export async function prepareDelegation(context: Context, delegation: Delegation): Promise<Job> {
  const { target, originAgent = UNKNOWN_AGENT, originId, requestKey, rights, check } = delegation;
  const { host, model, timeoutSeconds, folder } = resolveTarget(delegation.from, target, delegation.repo);
  const origin = [`handoff_from_agent: ${originAgent}`, ...(originId ? [`handoff_from_task_id: ${originId}`] : [])];
  const id = `hoff-${randomUUID().replaceAll("-", "").slice(0, 12)}`;
  return prepareJob(
    context,
    {
      prompt: promptOf(delegation.input),
      agent: host,
      model,
      timeoutMs: timeoutSeconds && timeoutSeconds * 1000,
      workingDirectory: folder,
      role: target,
      origin: originId,
      requestKey,
      rights,
      check,
    },
    { id, instructions: [`## Who delegated this\n\n${origin.join("\n")}`] },
  );
}

export async function startDelegation(context: Context, delegation: Delegation): Promise<Job> {
  const { target, repo, originAgent = UNKNOWN_AGENT, originId, questionId, requestKey } = delegation;
  const store = await context.store();
  const [earlier] = await selectJobs(store, "WHERE request_key = $1", [requestKey ?? ""]);
  // A second supervisor only loses the claim, and the first may never have been started.
  if (earlier) return earlier.attempt === 0 ? launchJob(context, earlier) : earlier;
  const prepared = await prepareDelegation(context, delegation);
  const job = await store.transaction(async (transaction) => {
    const stored = await insertJob(transaction, prepared);
    if (stored.id !== prepared.id) return stored;
    const data = { target, repo, origin_task_id: originId, origin_agent: originAgent, questionId };
    await transaction.record({ type: "delegation.created", subject: stored.id, actor: originAgent, data });
    return stored;
  });
  return launchJob(context, job);
}

function promptOf(input: Record<string, unknown>): string {
  const isProse = (name: string): boolean => ["summary", "details"].includes(name) && typeof input[name] === "string";
  const prose = ["summary", "details"].filter(isProse).map((name) => input[name]);
  const rest = Object.entries(input).filter(([name, value]) => !isProse(name) && value !== undefined);
  const more = rest.length > 0 ? [`Task input:\n${JSON.stringify(Object.fromEntries(rest), null, 2)}`] : [];
  return [...prose, ...more].join("\n\n");
}
