// The `agent` primitive: one job for each attempt, until a reply keeps the contract.
import * as z from "zod";
import { digestOf } from "../../system/digest.ts";
import { KitError } from "../../system/errors.ts";
import { clipBytes, oneLine, plural } from "../../system/text.ts";
import { validate } from "../../system/validate.ts";
import { type Ending, endingOf } from "../jobs/ending.ts";
import { jobInput } from "../jobs/job-input.ts";
import { describeOutage, describeTime, retryTime } from "../jobs/outage.ts";
import type { ResultView } from "../jobs/views.ts";
import { contractFor } from "./contract.ts";
import type { JobRunner } from "./job-runner.ts";
import type { WorkflowSettings } from "./operations.ts";
import { currentStage } from "./primitives.ts";
import type { WorkflowRequest } from "./run.ts";

const DEFAULT_ATTEMPTS = 3;

const agentOptions = jobInput.omit({ origin: true, requestKey: true }).extend({
  timeoutMs: jobInput.shape.timeoutMs.unwrap().optional(),
  schema: z.unknown().optional(),
  array: z.boolean().optional(),
  withJob: z.boolean().optional(),
});

class AgentFailedError extends Error {
  override readonly name = "AgentFailedError";
}

export interface AgentCall {
  agent: string;
  promptPreview: string;
  attempts: number;
  tokensUsed: number;
  tokensEstimated?: true;
  ok: boolean;
  error?: string;
  jobIds: string[];
  /** Answered by a job of an earlier process of this run. */
  reused?: true;
  /** Its change is not in the working tree until `job apply`. */
  needsApply?: true;
}

export class AgentCalls {
  readonly log: AgentCall[] = [];
  /** Grows as a resumed run meets its earlier calls again, so that a loop on the budget takes the same turns. */
  tokensUsed = 0;
  private readonly occurrences = new Map<string, number>();
  private readonly runId: string;
  private readonly settings: WorkflowSettings;
  private readonly jobs: JobRunner;
  private readonly report: (line: string) => void;
  private readonly env: NodeJS.ProcessEnv;

  constructor(
    runId: string,
    settings: WorkflowSettings,
    jobs: JobRunner,
    { report, env }: Pick<WorkflowRequest, "report" | "env">,
  ) {
    this.env = env;
    this.runId = runId;
    this.settings = settings;
    this.jobs = jobs;
    this.report = report;
  }

  async call(given: unknown): Promise<unknown> {
    const { schema, array, withJob, timeoutMs, ...work } = validate(agentOptions, given, "The argument of agent()");
    const contract = contractFor(schema, array ?? false);
    const agent = work.agentUrl === undefined ? (work.agent ?? this.settings.agent) : work.agent;
    const name = agent ?? work.agentUrl;
    if (!name) throw new KitError("usage", "agent() names no agent. Pass --agent HOST, or give the call `agent`.");
    const promptPreview = oneLine(work.prompt.slice(0, 1000), 80);
    const record: AgentCall = { agent: name, promptPreview, attempts: 0, tokensUsed: 0, ok: false, jobIds: [] };
    const priority = { stage: currentStage(), order: this.log.push(record) };
    const say = (text: string): void => this.report(`[agent ${priority.order}] ${text}`);
    const key = this.keyFor([work, contract.instructions]);
    const defaults = {
      agent,
      origin: this.runId,
      timeoutMs: jobInput.shape.timeoutMs.parse(timeoutMs ?? this.settings.timeoutMs),
      shareState: work.shareState ?? work.item !== undefined,
    };

    // Attempts of an earlier process are read again but not counted, so a call that failed then is tried afresh.
    for (let feedback: string | undefined, left = this.settings.maxRetries ?? DEFAULT_ATTEMPTS; left > 0; ) {
      const prompt = [work.prompt, contract.instructions, feedback].filter(Boolean).join("\n\n");
      const request = { ...work, ...defaults, prompt, requestKey: `${key}/${record.attempts + 1}` };
      const recalled = await this.jobs.recall(request);
      const { job, tokens, isEstimated } =
        recalled ?? (await this.jobs.start(request, priority, (id) => say(`${id} started, ${name}: ${promptPreview}`)));
      this.tokensUsed += tokens;
      record.tokensUsed += tokens;
      record.attempts = record.jobIds.push(job.jobId);
      if (isEstimated) record.tokensEstimated = true;

      const ending = endingOf(job);
      const reading = "problem" in ending ? { problem: problemOf(ending) } : await contract.read(job.output ?? "");
      if ("value" in reading) {
        Object.assign(record, { ok: true, error: undefined, reused: recalled && true, needsApply: job.needsApply });
        say(`${job.jobId} ${recalled ? "reused" : "done"}, ${plural(tokens, "token")}`);
        return withJob ? { value: reading.value, job } : reading.value;
      }
      record.error = oneLine(reading.problem, 500);
      feedback = retryNote(job, reading.problem);
      if (recalled) continue;
      say(`${job.jobId} failed: ${record.error}`);
      left = "problem" in ending && ending.needsPerson ? 0 : left - 1;
      if (ending.kind === "outage" && left > 0) {
        const until = retryTime(ending.outage, record.attempts, this.env);
        say(`${describeOutage(name, ending.outage)}, and is tried again at ${describeTime(until)}`);
        await this.jobs.waitUntil(until);
      }
    }
    const tries = plural(record.attempts, "attempt");
    throw new AgentFailedError(`${name} failed at "${promptPreview}" after ${tries}: ${record.error}`);
  }

  /** By what is asked and not by when, since concurrent calls come in another order each time. */
  private keyFor(identity: unknown): string {
    const hash = digestOf(JSON.stringify(identity), 24);
    const occurrence = (this.occurrences.get(hash) ?? 0) + 1;
    this.occurrences.set(hash, occurrence);
    return `${this.runId}/${hash}/${occurrence}`;
  }
}

function problemOf({ kind, problem }: Extract<Ending, { problem: string }>): string {
  return kind === "bent" ? `it bent a test, which has to be restored. ${problem}` : problem;
}

function retryNote({ output, checks = [] }: ResultView, problem: string): string {
  const failures = checks.filter(({ passed }) => !passed);
  return [
    "## An earlier attempt was not accepted",
    `What was wrong: ${clipBytes(problem, 4000)}`,
    ...failures.map(({ command, output: printed }) => `$ ${command}\n${printed.trim()}`),
    output && `Its reply was:\n\n${clipBytes(output, 8000)}`,
    "It may have changed files already, so look before you repeat its work.",
  ]
    .filter(Boolean)
    .join("\n\n");
}
