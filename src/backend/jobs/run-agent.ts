// One turn of an agent CLI in a folder. It needs no store, so that a worker on another machine can use it too.

import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { planLaunch } from "../../hosts/launch/plan.ts";
import { createOutputReader } from "../../hosts/launch/reader.ts";
import type { HeadlessHost, LaunchRequest, TurnResult, Usage } from "../../hosts/launch/types.ts";
import { KitError, reasonOf } from "../../system/errors.ts";
import { isInside, writeFileAtomic } from "../../system/files.ts";
import { processIdentity } from "../../system/process-identity.ts";
import { type Tether, tether } from "../../system/tether.ts";
import { bounded } from "../../system/text.ts";
import { requireAgent, withOwnCommand, withoutSenderAccess } from "./agent-environment.ts";
import { keyMask } from "./key-mask.ts";
import { logFile, logWriter, readLog } from "./logs.ts";
import { openOutbox, readOutbox, type Unasked } from "./outbox.ts";

export interface AgentRequest extends Omit<LaunchRequest, "scratch"> {
  agent: HeadlessHost;
  /** For the logs and the host's scratch files. */
  folder: string;
  /** The whole job's, of which `spentMs` is used up. */
  timeoutMs: number;
  spentMs: number;
  signal?: AbortSignal;
  /** The sum of the resumed session's earlier turns. */
  earlier?: Usage;
  /** Called at the start with the process's identity, and again when the host names its session. */
  onProgress?(progress: { agentProcess: string; sessionId?: string }): void;
}

export interface AgentRun extends TurnResult {
  exitCode: number | null;
  /** The end of it. */
  stderr: string;
  timedOut: boolean;
  /** One that it tried to ask, and that may not have reached the store. */
  question?: Unasked;
  /** After a limit or an outage: what it had done, for whoever takes over. */
  transcript?: string;
}

export const MOST_TRANSCRIPT_BYTES = 100_000;
const POLL_MS = 100;
const STDERR_CHARACTERS = 4000;
/** A process that the agent left behind may hold its pipes open for ever. */
const DRAIN_MS = 2000;
/** An agent that has ended its turn and then says nothing for this long is done, though it has not exited. */
const LINGER_MS = 10_000;

export async function runAgent(request: AgentRequest): Promise<AgentRun> {
  const { folder, writable: given = [] } = request;
  const outbox = openOutbox(folder);
  const writable = given.some((other) => isInside(other, outbox)) ? given : [...given, outbox];
  const mask = keyMask(request.cwd, request.env);
  const run = await withOwnCommand({ ...withoutSenderAccess(request.env), AGENT_HANDOFF_OUTBOX: outbox }, (env) => {
    // So that the agent does not work on, unheard, if its worker or supervisor is killed.
    const tie = tether(env);
    return runTurn({ ...request, env: tie.options.env, writable }, mask, tie).catch(async (error: unknown) => {
      await tie.end();
      throw error;
    });
  });
  const refused = run.unheard.findLast((call) => /agent-handoff(\.cjs)? +ask\b/.test(call));
  const question = readOutbox(outbox) ?? (refused && { text: refused, problem: "its host did not allow the call." });
  const transcript = run.outage && mask(await transcriptAfter(request, run.sessionId));
  return { ...run, transcript, question: question ? { ...question, text: mask(question.text) } : undefined };
}

/** From the host's own record of the session, or else from the job's log. */
async function transcriptAfter({ agent, env, folder }: AgentRequest, sessionId = ""): Promise<string> {
  const { transcriptOf } = await import("../../hosts/transfer/turn-transcript.bundle.ts");
  const own = sessionId ? await transcriptOf(agent, sessionId, env).catch(() => undefined) : undefined;
  return bounded(own ?? readLog(logFile(folder, "activity"), 0).text, MOST_TRANSCRIPT_BYTES);
}

async function runTurn(request: AgentRequest, mask: (text: string) => string, tie: Tether): Promise<AgentRun> {
  const { agent, cwd, folder, signal, earlier, onProgress } = request;
  signal?.throwIfAborted();
  const plan = planLaunch(agent, { ...request, scratch: folder });
  for (const [path, content] of Object.entries(plan.files)) writeFileAtomic(path, content);
  if (plan.reportFile) rmSync(plan.reportFile, { force: true });

  const program = requireAgent(plan.command, plan.env);
  const child = spawn(program, plan.args, { ...tie.options, cwd, env: plan.env });
  tie.hold(child);
  const exited = new Promise<[number | null, string | null]>((settle) => child.once("exit", (...end) => settle(end)));
  const closed = new Promise((settle) => child.once("close", settle));
  await once(child, "spawn").catch((error: unknown) => {
    throw new KitError("unavailable", `Cannot start ${program} in ${cwd}: ${reasonOf(error)}.`);
  });
  const agentProcess = processIdentity(child.pid);
  onProgress?.({ agentProcess });

  const reader = createOutputReader(agent, { earlier });
  const logs = { stdout: logWriter(folder, "stdout", mask), stderr: logWriter(folder, "stderr", mask) };
  let stderr = "";
  let lastHeardAt = Date.now();
  child.stdout?.on("data", (chunk: Buffer) => {
    const known = reader.sessionId;
    lastHeardAt = Date.now();
    reader.stdout(chunk);
    logs.stdout.write(chunk);
    if (reader.sessionId !== known) onProgress?.({ agentProcess, sessionId: reader.sessionId });
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    reader.stderr(text);
    logs.stderr.write(Buffer.from(text));
    stderr = mask(stderr + text).slice(-STDERR_CHARACTERS);
  });
  // If the agent stops reading early, its output says why.
  child.stdin?.on("error", () => {}).end(plan.stdin);

  const deadline = Date.now() + Math.max(1, request.timeoutMs - request.spentMs);
  const isRunning = (): boolean => child.exitCode === null && child.signalCode === null;
  const isDue = (): boolean =>
    Date.now() >= (reader.isFinished ? Math.min(deadline, lastHeardAt + LINGER_MS) : deadline);
  while (isRunning() && !signal?.aborted && !isDue())
    await Promise.race([exited, sleep(POLL_MS, undefined, { ref: false })]);
  const isCutOff = isRunning() && !signal?.aborted;
  const lingered = isCutOff && reader.isFinished;
  const timedOut = isCutOff && !lingered;
  // Also after a clean exit: what the agent left running would go on editing while we measure and check.
  await tie.end();
  const end = await exited;
  const [exitCode, endSignal] = lingered ? [0, null] : end;
  await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
  child.stdout?.destroy();
  child.stderr?.destroy();
  for (const log of Object.values(logs)) log.end();

  const report = plan.reportFile && existsSync(plan.reportFile) ? readFileSync(plan.reportFile, "utf8") : undefined;
  const outcome = reader.finish({ exitCode, signal: endSignal, report });
  return {
    ...outcome,
    ok: outcome.ok && !timedOut,
    reason: timedOut ? `timed out after ${request.timeoutMs} ms` : outcome.reason && mask(outcome.reason),
    reply: mask(outcome.reply),
    refusals: outcome.refusals.map(mask),
    unheard: outcome.unheard.map(mask),
    sessionId: outcome.sessionId ?? plan.sessionId,
    exitCode,
    stderr,
    timedOut,
  };
}
