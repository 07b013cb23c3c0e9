// A run's jobs. It reaches them only through operations, so they may be on a server.
import { setTimeout as sleep } from "node:timers/promises";
import { followJob } from "../jobs/follow.ts";
import type { JobInput } from "../jobs/job-input.ts";
import { getResult, sendJob, stopJob } from "../jobs/operations.ts";
import type { ResultView } from "../jobs/views.ts";
import type { Call } from "../operations/operation.ts";
import type { Gate, Priority } from "./gate.ts";
import type { EarlierJob } from "./operations.ts";

export interface EndedJob {
  job: ResultView;
  tokens: number;
  /** The agent reported no usage, so the tokens are a guess from the length of the text. */
  isEstimated: boolean;
}

type JobRequest = JobInput & { requestKey: string; timeoutMs: number };

export class JobRunner {
  private readonly call: Call;
  private readonly gate: Gate;
  private readonly report: (line: string) => void;
  private readonly earlier: Map<string, EarlierJob>;
  /** Each unfinished job's end, by its key. */
  private readonly watched = new Map<string, Promise<EndedJob>>();
  private isCancelling = false;

  constructor(call: Call, gate: Gate, earlierJobs: EarlierJob[], report: (line: string) => void) {
    this.call = call;
    this.gate = gate;
    this.report = report;
    this.earlier = new Map(earlierJobs.map((job) => [job.key, job]));
    for (const { key, jobId, isFinished, timeoutMs, tokens } of earlierJobs) {
      if (isFinished) gate.leave(key, tokens);
      else this.watch(key, { prompt: "", timeoutMs }, Promise.resolve(jobId));
    }
  }

  get runningCount(): number {
    return this.watched.size;
  }

  /** The job that an earlier process of this run started under the request's key. */
  async recall(request: JobRequest): Promise<EndedJob | undefined> {
    const { requestKey } = request;
    const jobId = this.earlier.get(requestKey)?.jobId;
    if (jobId === undefined) return undefined;
    const job = (await this.watched.get(requestKey))?.job ?? (await this.call(getResult, { jobId }));
    const ended = withCost(job, request.prompt);
    this.gate.leave(requestKey, ended.tokens);
    return ended;
  }

  async start(request: JobRequest, priority: Priority, onStart: (jobId: string) => void): Promise<EndedJob> {
    await this.gate.enter(request.requestKey, priority);
    const started = this.call(sendJob, request).then(({ jobId }) => {
      onStart(jobId);
      return jobId;
    });
    return this.watch(request.requestKey, request, started);
  }

  /** Ends early once no more jobs are to be started. */
  async waitUntil(time: Date): Promise<void> {
    while (Date.now() < time.getTime() && !this.gate.isClosed) await sleep(100);
  }

  /** Starts no more jobs, and waits until none is running. */
  async drain(): Promise<void> {
    this.gate.close();
    await Promise.allSettled(this.watched.values());
  }

  /** Each watcher cancels its own job, so one that is just being started is not missed. */
  cancelAll(): void {
    this.gate.close();
    this.isCancelling = true;
  }

  private watch(
    key: string,
    request: Pick<JobRequest, "prompt" | "timeoutMs">,
    started: Promise<string>,
  ): Promise<EndedJob> {
    this.gate.hold(key);
    const end = started.then(async (id) => withCost(await this.waitForEnd(id, request.timeoutMs), request.prompt));
    const release = (tokens: number): void => {
      this.watched.delete(key);
      this.gate.leave(key, tokens);
    };
    end.then(
      ({ tokens }) => release(tokens),
      () => release(0),
    );
    this.watched.set(key, end);
    return end;
  }

  private async waitForEnd(jobId: string, timeoutMs: number): Promise<ResultView> {
    const claimBy = Date.now() + timeoutMs;
    let error: string | undefined;
    await followJob(this.call, jobId, {
      onWait: (need) => need && this.report(`[agent] ${need}`),
      leaves: async ({ transport, status }) => {
        // A job's own time-out starts with its work, and a pool without workers would never start it.
        const isUnclaimed = transport === "pool" && status === "queued" && Date.now() > claimBy;
        const isStopped = (isUnclaimed || this.isCancelling) && (await this.call(stopJob, { jobId })).success;
        if (isStopped && isUnclaimed) error = `no worker of the pool took it within ${timeoutMs} ms`;
        return isStopped;
      },
    });
    return { ...(await this.call(getResult, { jobId })), ...(error && { error }) };
  }
}

function withCost(job: ResultView, prompt: string): EndedJob {
  const { inputTokens, outputTokens = 0, output } = job;
  if (inputTokens !== undefined) return { job, tokens: inputTokens + outputTokens, isEstimated: false };
  const tokens = output ? Math.ceil(prompt.length / 4) + Math.ceil(output.length / 4) : 0;
  return { job, tokens, isEstimated: tokens > 0 };
}
