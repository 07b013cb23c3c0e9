import { isKitError, KitError, messageOf } from "../../system/errors.ts";
import { processIdentity } from "../../system/process-identity.ts";
import { oneLine, plural } from "../../system/text.ts";
import type { Call } from "../operations/operation.ts";
import { type AgentCall, AgentCalls } from "./agent-calls.ts";
import { Gate } from "./gate.ts";
import { JobRunner } from "./job-runner.ts";
import { placeOf, type Workflow } from "./load.ts";
import { endWorkflowRun, startWorkflowRun, type WorkflowSettings } from "./operations.ts";
import { parallel, pipeline } from "./primitives.ts";

const DEFAULT_CONCURRENCY = 4;

export interface WorkflowRequest {
  env: NodeJS.ProcessEnv;
  file: string;
  workflow: Workflow;
  settings: WorkflowSettings;
  resume: string | boolean;
  call: Call;
  /** Aborting cancels the running jobs. */
  signal: AbortSignal;
  report(line: string): void;
  /** The command that would continue this run. */
  resumeCommand(runId: string): string;
}

export interface RunResult {
  runId: string;
  result: unknown;
  phaseLog: { timestamp: string; message: string; data?: unknown }[];
  agentCalls: AgentCall[];
  tokensUsed: number;
}

export async function runWorkflow(request: WorkflowRequest): Promise<RunResult> {
  const { file, call, signal, report, resume } = request;
  const holder = processIdentity();
  const started = await call(startWorkflowRun, { file, settings: request.settings, holder, resume });
  const { runId, settings } = started;
  report(`[run] ${runId} ${resume ? "resumed" : "started"}`);
  const total = settings.budget ?? Number.POSITIVE_INFINITY;
  const gate = new Gate(settings.concurrency ?? DEFAULT_CONCURRENCY, total);
  const jobs = new JobRunner(call, gate, started.earlierJobs, report);
  const calls = new AgentCalls(runId, settings, jobs, request);
  const phaseLog: RunResult["phaseLog"] = [];
  const context = {
    agent: (options: unknown): Promise<unknown> => calls.call(options),
    parallel,
    pipeline,
    phaseLog(message: unknown, data?: unknown): void {
      const entry = { timestamp: new Date().toISOString(), message: String(message), data: plainJson(data) };
      phaseLog.push(entry);
      report(`[phase] ${oneLine(`${entry.message} ${JSON.stringify(entry.data) ?? ""}`, 2000)}`);
    },
    budget: budgetOf(total, calls),
    args: settings.args,
  };

  const cancel = (): void => jobs.cancelAll();
  signal.addEventListener("abort", cancel);
  let outcome: "completed" | "failed" = "failed";
  try {
    const result = await supervised(
      async () => plainJson(await request.workflow(context)) ?? null,
      signal,
      async (hasFailed) => {
        // After a failure the running jobs may end, since a resumed run will want them. After a result nobody does.
        if (!hasFailed || signal.aborted) cancel();
        else if (jobs.runningCount > 0) report(`[run] failed; letting ${plural(jobs.runningCount, "job")} end first`);
        await jobs.drain();
      },
    );
    outcome = "completed";
    return { runId, result, phaseLog, agentCalls: calls.log, tokensUsed: calls.tokensUsed };
  } catch (error) {
    throw failureOf(error, request, runId);
  } finally {
    signal.removeEventListener("abort", cancel);
    const end = { runId, holder, tokensUsed: calls.tokensUsed };
    // If the store is away, the run's own outcome matters more; a dead holder frees the run anyway.
    await call(endWorkflowRun, { ...end, outcome: signal.aborted ? "interrupted" : outcome }).catch(() => {});
  }
}

function budgetOf(total: number, calls: AgentCalls): { total: number; used: number; remaining: number } {
  return {
    total,
    get used(): number {
      return calls.tokensUsed;
    },
    get remaining(): number {
      return total - calls.tokensUsed;
    },
  };
}

/** Turns each way in which a user's code could end this process, or hang it, into a rejection. */
async function supervised<Result>(
  work: () => Promise<Result>,
  signal: AbortSignal,
  windDown: (hasFailed: boolean) => Promise<void>,
): Promise<Result> {
  let fail: (error: unknown) => void = () => {};
  const failure = new Promise<never>((_, reject) => {
    fail = reject;
  });
  const interrupt = (): void => fail(new Error("It was interrupted, and its running jobs were cancelled."));
  const stall = (): void => fail(new Error("It waits for a promise that nothing can settle."));
  process.on("uncaughtException", fail).on("unhandledRejection", fail).on("beforeExit", stall);
  signal.addEventListener("abort", interrupt);
  if (signal.aborted) interrupt();
  let hasFailed = true;
  try {
    const result = await Promise.race([failure, work()]);
    hasFailed = false;
    return result;
  } finally {
    await windDown(hasFailed);
    // Calls that nobody awaits reject as their jobs are cancelled, and Node reports that a turn later.
    await new Promise((settle) => setImmediate(settle));
    process.off("uncaughtException", fail).off("unhandledRejection", fail).off("beforeExit", stall);
    signal.removeEventListener("abort", interrupt);
  }
}

function failureOf(error: unknown, { file, resumeCommand }: WorkflowRequest, runId: string): KitError {
  const name = error instanceof Error ? error.name : "Error";
  const isPlain = ["Error", "KitError"].includes(name);
  const reason = `${isPlain ? "" : `${name}: `}${oneLine(messageOf(error), 2000).replace(/\.$/, "")}`;
  const more = name === "BudgetExceededError" ? " --budget MORE" : "";
  return new KitError(
    isKitError(error) ? error.code : "failed",
    `The workflow stopped (${placeOf(error, file) ?? file}). ${reason}. ` +
      `Finished calls are kept: continue with \`${resumeCommand(runId)}${more}\`.`,
    { cause: error },
  );
}

/** A copy that later changes cannot reach, and that is sure to print. */
function plainJson(value: unknown): unknown {
  const text = JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part));
  return text === undefined ? undefined : JSON.parse(text);
}
