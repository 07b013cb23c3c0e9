import { hostname } from "node:os";
import { join } from "node:path";
import { KitError } from "../../system/errors.ts";
import { relativePath } from "../../system/files.ts";
import { findRepository } from "../../system/repository.ts";
import { validate } from "../../system/validate.ts";
import { ownJobId } from "../agents/identity.ts";
import { resolveFolder } from "../operations/folders.ts";
import { leaveCard } from "../operations/guests.ts";
import type { Context } from "../operations/operation.ts";
import { randomId } from "../store/ids.ts";
import { assignmentFor, settingsAt } from "./assignment.ts";
import { jobListeners, transportOf } from "./extensions.ts";
import { personaGuidance } from "./guidance.ts";
import { acknowledge, isProposed, propose } from "./handshake.ts";
import type { Criterion, Job, JobSpec, NewJob, TransportName } from "./job.ts";
import { type CheckedJobInput, type JobInput, jobInput } from "./job-input.ts";
import { startSupervisor } from "./start-supervisor.ts";
import { tendJob } from "./tend.ts";
import { insertJob } from "./transitions.ts";

const MOST_DEPTH = 3;

/** What only code can add to a job. */
export interface JobExtras
  extends Pick<JobSpec, "instructions" | "commands" | "setUp" | "givesUpEarly" | "isTried" | "hasSpareTry"> {
  /** Has a worktree begin with the sender's files as they are now, and with this patch on top as the job's own work. */
  start?: Buffer;
  /** Makes the extra runs of its checks in a plain copy. */
  unconfined?: boolean | undefined;
  id?: string;
}

export async function submitJob(context: Context, input: JobInput, extras: JobExtras = {}): Promise<Job> {
  const prepared = await prepareJob(context, input, extras);
  const store = await context.store();
  const job = await store.transaction(async (transaction) => {
    const stored = await insertJob(transaction, prepared);
    // With no supervisor to answer, this process does, before a worker can see the job.
    const answersHere = isProposed(stored) && !transportOf(stored.transport).run;
    return answersHere ? acknowledge(transaction, stored, context.env) : stored;
  });
  // If its key was taken, the process that stored it may have been killed before it got it going.
  const isUnstarted = job.attempt === 0 && job.spec.machine === prepared.spec.machine;
  return isUnstarted ? launchJob(context, job) : tendJob(context, job);
}

/** Checks the request and makes the job, without storing it. */
export async function prepareJob(
  context: Context,
  given: JobInput,
  { start, unconfined, id = randomId("hnd_"), ...extras }: JobExtras = {},
): Promise<NewJob> {
  const input = validate(jobInput, given, "The job");
  const transport = chooseTransport(input);
  const depth = nextDepth(context.env);
  if (!input.prompt.trim()) throw new KitError("invalid_input", "The prompt is empty. Say what the agent should do.");
  const workingDirectory = resolveFolder(context, input.workingDirectory);
  const assignment = await assignmentFor(context, workingDirectory, input, criteriaOf(input));
  const { location } = await context.store();
  const spec: JobSpec = {
    ...extras,
    // A remote agent asks in its own way.
    instructions: [...(extras.instructions ?? []), ...personaGuidance(transport === "a2a" ? undefined : input.role)],
    ...assignment,
    hasBegun: start?.length ? true : undefined,
    settings: assignment.criteria.length > 0 ? { ...settingsAt(workingDirectory), unconfined } : undefined,
    prompt: input.prompt,
    agent: input.agent,
    agentUrl: input.agentUrl,
    workingDirectory,
    subfolder: relativePath(findRepository(workingDirectory)?.root ?? workingDirectory, workingDirectory),
    model: input.model,
    timeoutMs: input.timeoutMs,
    spawnMode: input.spawnMode ?? "headless",
    rights: input.rights ?? "edit",
    worktree: input.worktree ?? false,
    requiredCapabilities: input.requiredCapabilities ?? [],
    attempts: input.attempts ?? 1,
    senderSpiffeId: input.senderSpiffeId,
    depth,
    machine: hostname(),
    folder: join(location.folder, "jobs", id),
  };
  let job: NewJob = {
    id,
    status: "queued",
    transport,
    queue: "",
    requestKey: input.requestKey,
    origin: input.origin ?? ownJobId(context.env),
    persona: input.role,
    attempt: 0,
    createdAt: new Date().toISOString(),
    progress: input.dodCriteria?.length ? { handshake: { status: "pending" } } : {},
    spec,
    attachments: start && { patch: start },
  };
  for (const listener of jobListeners()) job = (await listener.prepare?.(context, job)) ?? job;
  return transportOf(transport).prepare(context, job);
}

/** Gets a stored job going. It returns once the receiver has answered a Definition of Done, and otherwise at once. */
export async function launchJob(context: Context, job: Job): Promise<Job> {
  leaveCard(job.id, (await context.store()).location, { cwd: job.spec.workingDirectory, env: context.env });
  if (job.status !== "queued" || !transportOf(job.transport).run) return job;
  const send = (): Promise<void> => startSupervisor(context, job);
  if (isProposed(job)) return propose({ store: await context.store(), job, env: context.env, send });
  await send();
  return job;
}

function chooseTransport({ agent, agentUrl, pool, requiredCapabilities }: CheckedJobInput): TransportName {
  if ((agent === undefined) === (agentUrl === undefined)) {
    throw new KitError(
      "invalid_input",
      "Give exactly one of agent (a CLI such as claude) and agentUrl (an A2A agent).",
    );
  }
  if (requiredCapabilities?.length && !pool) {
    throw new KitError(
      "invalid_input",
      "Required capabilities choose a worker of the pool. Add pool, or leave them out.",
    );
  }
  if (pool) return "pool";
  return agentUrl === undefined ? "cli" : "a2a";
}

function nextDepth(env: NodeJS.ProcessEnv): number {
  const depth = (Number.parseInt(env.AGENT_HANDOFF_DEPTH ?? "", 10) || 0) + 1;
  if (depth <= MOST_DEPTH) return Math.max(depth, 1);
  throw new KitError(
    "limit_exceeded",
    `The delegation depth limit of ${MOST_DEPTH} is reached. Do this work yourself.`,
  );
}

function criteriaOf({ dodCriteria = [], check = [] }: CheckedJobInput): Criterion[] {
  const checks = [check].flat().map((command, index): Criterion => {
    return { id: `check-${index + 1}`, description: "This command passes", required: true, command, isOwnCheck: true };
  });
  return [...checks, ...dodCriteria];
}
