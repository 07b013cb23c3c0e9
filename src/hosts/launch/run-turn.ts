// A host's process for one headless turn, from its start until nothing of it runs any more.
import { once } from "node:events";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { KitError, reasonOf } from "../../system/errors.ts";
import { writeFileAtomic } from "../../system/files.ts";
import { type Tether, tether } from "../../system/tether.ts";
import { planLaunch } from "./plan.ts";
import { createOutputReader } from "./reader.ts";
import type { HeadlessHost, LaunchRequest, TurnResult, Usage } from "./types.ts";

export interface TurnRequest extends LaunchRequest {
  agent: HeadlessHost;
  program: string;
  timeLeftMs?: number;
  signal?: AbortSignal;
  /** The sum of the resumed session's earlier turns. */
  earlier?: Usage;
  /** Called at the start, and again when the host names its session. */
  onProcess?(pid: number | undefined, sessionId?: string): void;
  onOutput?(stream: "stdout" | "stderr", chunk: Buffer): void;
}

export interface EndedTurn extends TurnResult {
  exitCode: number | null;
  timedOut: boolean;
}

const POLL_MS = 100;
/** A process that the agent left behind may hold its pipes open for ever. */
const DRAIN_MS = 2000;
/** An agent that has ended its turn and then says nothing for this long is done, though it has not exited. */
const LINGER_MS = 10_000;

export function runTurn(request: TurnRequest): Promise<EndedTurn> {
  // So that the agent does not work on, unheard, if this process is killed.
  const tie = tether(request.env);
  return runTied({ ...request, env: tie.options.env }, tie).catch(async (error: unknown) => {
    await tie.end();
    throw error;
  });
}

async function runTied(request: TurnRequest, tie: Tether): Promise<EndedTurn> {
  const { agent, program, cwd, signal, earlier, onProcess, onOutput, timeLeftMs = Number.POSITIVE_INFINITY } = request;
  signal?.throwIfAborted();
  const plan = planLaunch(agent, request);
  for (const [path, content] of Object.entries(plan.files)) writeFileAtomic(path, content);
  if (plan.reportFile) rmSync(plan.reportFile, { force: true });

  const child = spawn(program, plan.args, { ...tie.options, cwd, env: plan.env });
  tie.hold(child);
  const exited = new Promise<[number | null, string | null]>((settle) => child.once("exit", (...end) => settle(end)));
  const closed = new Promise((settle) => child.once("close", settle));
  await once(child, "spawn").catch((error: unknown) => {
    throw new KitError("unavailable", `Cannot start ${program} in ${cwd}: ${reasonOf(error)}.`);
  });
  onProcess?.(child.pid);

  const reader = createOutputReader(agent, { earlier });
  let lastHeardAt = Date.now();
  child.stdout?.on("data", (chunk: Buffer) => {
    const known = reader.sessionId;
    lastHeardAt = Date.now();
    reader.stdout(chunk);
    onOutput?.("stdout", chunk);
    if (reader.sessionId !== known) onProcess?.(child.pid, reader.sessionId);
  });
  child.stderr?.setEncoding("utf8").on("data", (text: string) => {
    reader.stderr(text);
    onOutput?.("stderr", Buffer.from(text));
  });
  // If the agent stops reading early, its output says why.
  child.stdin?.on("error", () => {}).end(plan.stdin);

  const deadline = Date.now() + Math.max(1, timeLeftMs);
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

  const report = plan.reportFile && existsSync(plan.reportFile) ? readFileSync(plan.reportFile, "utf8") : undefined;
  const outcome = reader.finish({ exitCode, signal: endSignal, report });
  return {
    ...outcome,
    ok: outcome.ok && !timedOut,
    sessionId: outcome.sessionId ?? plan.sessionId,
    exitCode,
    timedOut,
  };
}
