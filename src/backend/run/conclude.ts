// What becomes of an item once its job has ended.
import { KitError } from "../../system/errors.ts";
import { oneLine } from "../../system/text.ts";
import { failuresOf, type WorkVerdict } from "../jobs/checks.ts";
import { type Ending, endingOf } from "../jobs/ending.ts";
import { refusalNotes } from "../jobs/facts.ts";
import type { Job } from "../jobs/job.ts";
import { describeOutage, retryTime } from "../jobs/outage.ts";
import { repairPrompt } from "../jobs/prompt.ts";
import { readAttachment } from "../jobs/table.ts";
import { closeWorkspace, editsLeftOut } from "../jobs/workspace.ts";
import { installAdvice } from "../worktrees/dependencies.ts";
import { landItem } from "./land.ts";
import { retryCommand } from "./plan.ts";
import type { RunItem } from "./record.ts";
import type { RunSession } from "./session.ts";

/** Another worker's login may be good, so in the pool it takes this many in a row. */
const POOL_FAULTS = 3;

type Turn = Partial<RunItem> & Pick<RunItem, "state">;

interface Ended {
  session: RunSession;
  item: RunItem;
  job: Job;
}

/** Undefined if the run was interrupted before it knew. */
export async function conclude(session: RunSession, item: RunItem, job: Job): Promise<Turn | undefined> {
  const ended = { session, item, job };
  const ending = endingOf({ ...job, ...job.result });
  if (ending.kind === "cancelled") {
    return session.stop.signal.aborted
      ? again(ended, "It was stopped part-way.")
      : failed(session, item, `${job.id} was cancelled.`);
  }
  if (ending.kind === "outage") return again(ended, noteOutage(ended, ending));
  delete session.run.outages[job.spec.agent ?? "claude"];
  if (ending.kind === "failed") return afterFailure(ended, { ...job.result, failure: ending.problem });
  // A change with a bent test goes this way too, and is held once it is known what else it breaks.
  return enter(ended);
}

async function enter(ended: Ended): Promise<Turn | undefined> {
  const { session, item, job } = ended;
  const landing = await session.inTree(() => landItem(session, item, job));
  if ("installs" in landing) {
    const { verdict, installs, refusal } = landing;
    const { grade, why } = verdict.checks.find(({ evidence }) => evidence) ?? {};
    const notes = [
      refusal ? `It is not committed: ${refusal}.` : why && `Not proven: ${why}.`,
      installAdvice(installs),
      ...(await editsLeftOut(job)),
    ];
    return {
      state: "verified",
      grade,
      reason: notes.filter(Boolean).join(" ") || undefined,
      installs: installs.length > 0 ? installs : undefined,
    };
  }
  if (session.context.signal?.aborted) return undefined;
  if (landing.kind === "conflict") {
    return afterConflict(ended, `Its change conflicts with what has changed in the tree since. ${landing.cause}`);
  }
  const { verdict } = landing;
  if (verdict.objections) return heldForWaiver(job, verdict);
  if (!verdict.failure)
    throw new KitError("refused", `The change of ${job.id} was not kept. ${verdict.notes.join(" ")}`);
  if (landing.kind === "harmful") return held(job, verdict.failure);
  // A pool job has met its check here for the first time.
  if (job.transport === "pool" || verdict.lack) return afterFailure(ended, verdict);
  const reason = `Its check passed in its worktree, but on a fresh copy of the tree as it is now, ${verdict.failure}.`;
  return afterConflict(ended, reason, `${reason}\n\n${repairPrompt(failuresOf(verdict.checks))}`);
}

/** Takes the agent out until its reset, or for the rest of the run. Gives the reason. */
function noteOutage({ session, job }: Ended, { outage, problem, needsPerson }: Ending & { kind: "outage" }): string {
  const { run, context } = session;
  const { agent = "claude" } = job.spec;
  const known = run.outages[agent];
  // Jobs that ran side by side have met the same outage.
  const count = (known?.count ?? 0) + (known && Date.parse(known.until) > Date.now() ? 0 : 1);
  const isPool = job.transport === "pool";
  const said = `${describeOutage(isPool ? "A worker's agent" : agent, outage)}.`;
  const isOut = needsPerson && (!isPool || count >= POOL_FAULTS);
  const fault = known?.fault ?? (isOut ? `${said} ${oneLine(problem, 200)}` : undefined);
  run.outages[agent] = { count, until: retryTime(outage, count, context.env).toISOString(), fault };
  if (fault && !known?.fault) void session.tell("needs-person", fault);
  return fault ?? said;
}

async function afterFailure(
  ended: Ended,
  { failure = "", checks = [], isEmpty, lack }: Partial<WorkVerdict>,
): Promise<Turn> {
  const { session, item, job } = ended;
  const { agents, attempts } = session.run.settings;
  const { agent = "claude" } = job.spec;
  // Its supervisor died, as in a reboot, and what the agent had done is still in the worktree.
  const wasLost = job.status === "failed" && job.result?.exitCode === undefined && job.progress.baseline !== undefined;
  if (wasLost) await closeWorkspace(session.store, job);
  const red = failuresOf(checks);
  const failures = (item.failures ?? 0) + (wasLost && !item.earlier ? 0 : 1);
  const avoids = (red.length > 0 && !isEmpty) || wasLost ? item.avoids : [...(item.avoids ?? []), agent];
  const said = [`${job.id} failed: ${failure.replace(/\.$/, "")}.`, lack, ...refusalNotes(agent, job.result?.refusals)];
  const reason = oneLine(said.filter(Boolean).join(" "), 800);
  // No agent can supply a missing file, and one that gave up with no red check to show it would only say so again.
  const isHopeless =
    lack !== undefined || (isEmpty && red.length === 0 && agents.every((one) => avoids?.includes(one)));
  if (failures >= attempts || isHopeless) return failed(session, item, reason);
  return { ...(await again(ended, reason, red.length > 0 ? repairPrompt(red) : reason)), failures, avoids };
}

async function afterConflict(ended: Ended, reason: string, account?: string): Promise<Turn> {
  const { session, item, job } = ended;
  if (!item.hasConflicted) return { ...(await again(ended, reason, account)), hasConflicted: true };
  return {
    ...held(job, `${reason} That was its second try.`),
    isUnfit: true,
    command: retryCommand(session.task, session.run.settings, item.number),
  };
}

/** `account` is for the agent that tries next. */
async function again({ session, item, job }: Ended, reason: string, account = reason): Promise<Turn> {
  const hasOwn = (await readAttachment(session.store, job.id, "transcript"))?.length;
  const transcriptOf = hasOwn ? job.id : item.earlier?.transcriptOf;
  return { state: "pending", reason, earlier: { jobId: job.id, account, transcriptOf } };
}

function held({ id }: Job, reason: string, flags = ""): Turn {
  return {
    state: "held",
    isUnfit: false,
    reason: `${reason} See \`agent-handoff job diff ${id}\`.`,
    command: `agent-handoff job apply ${id}${flags}`,
  };
}

function heldForWaiver(job: Job, { objections = [], failure }: WorkVerdict): Turn {
  const reasons = [failure, "It needs a waiver.", ...objections.map(({ message }) => message)];
  return held(job, reasons.filter(Boolean).join(" "), " --why TEXT");
}

export function failed(session: RunSession, item: RunItem, reason: string): Turn {
  return { state: "failed", reason, command: retryCommand(session.task, session.run.settings, item.number) };
}
