// One turn of an agent CLI in a folder. It needs no store, so that a worker on another machine can use it too.

import { type EndedTurn, runTurn, type TurnRequest } from "../../hosts/launch/run-turn.ts";
import { isInside } from "../../system/files.ts";
import { processIdentity } from "../../system/process-identity.ts";
import { bounded } from "../../system/text.ts";
import { requireAgent, withOwnCommand, withoutSenderAccess } from "./agent-environment.ts";
import { keyMask } from "./key-mask.ts";
import { logFile, logWriter, readLog } from "./logs.ts";
import { openOutbox, readOutbox, type Unasked } from "./outbox.ts";

export interface AgentRequest
  extends Omit<TurnRequest, "scratch" | "program" | "timeLeftMs" | "onProcess" | "onOutput"> {
  /** For the logs and the host's scratch files. */
  folder: string;
  /** The whole job's, of which `spentMs` is used up. */
  timeoutMs: number;
  spentMs: number;
  /** Called at the start with the process's identity, and again when the host names its session. */
  onProgress?(progress: { agentProcess: string; sessionId?: string }): void;
}

export interface AgentRun extends EndedTurn {
  /** The end of it. */
  stderr: string;
  /** One that it tried to ask, and that may not have reached the store. */
  question?: Unasked;
  /** After a limit or an outage: what it had done, for whoever takes over. */
  transcript?: string;
}

export const MOST_TRANSCRIPT_BYTES = 100_000;
const STDERR_CHARACTERS = 4000;

export async function runAgent(request: AgentRequest): Promise<AgentRun> {
  const { folder, writable: given = [] } = request;
  const outbox = openOutbox(folder);
  const writable = given.some((other) => isInside(other, outbox)) ? given : [...given, outbox];
  const mask = keyMask(request.cwd, request.env);
  const run = await withOwnCommand({ ...withoutSenderAccess(request.env), AGENT_HANDOFF_OUTBOX: outbox }, (env) =>
    runLogged({ ...request, env, writable }, mask),
  );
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

async function runLogged(request: AgentRequest, mask: (text: string) => string): Promise<AgentRun> {
  const { agent, env, folder, timeoutMs, spentMs, onProgress } = request;
  const logs = { stdout: logWriter(folder, "stdout", mask), stderr: logWriter(folder, "stderr", mask) };
  let stderr = "";
  let agentProcess: string | undefined;
  const turn = await runTurn({
    ...request,
    program: requireAgent(agent, env),
    scratch: folder,
    timeLeftMs: timeoutMs - spentMs,
    onProcess(pid, sessionId) {
      agentProcess ??= processIdentity(pid);
      onProgress?.({ agentProcess, ...(sessionId && { sessionId }) });
    },
    onOutput(stream, chunk) {
      logs[stream].write(chunk);
      if (stream === "stderr") stderr = mask(stderr + chunk).slice(-STDERR_CHARACTERS);
    },
  });
  for (const log of Object.values(logs)) log.end();
  return {
    ...turn,
    reason: turn.timedOut ? `timed out after ${timeoutMs} ms` : turn.reason && mask(turn.reason),
    reply: mask(turn.reply),
    refusals: turn.refusals.map(mask),
    unheard: turn.unheard.map(mask),
    stderr,
  };
}
