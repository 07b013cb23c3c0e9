import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { closeSync, constants, openSync, rmSync } from "node:fs";
import { Socket } from "node:net";
import { constants as os, tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf, systemCodeOf } from "./errors.ts";
import { uniqueToken } from "./files.ts";
import { planStart } from "./shell.ts";
import { tether } from "./tether.ts";
import { shellJoin } from "./text.ts";
import { LONGEST_TIMER_MS } from "./waiting.ts";

export interface CommandRequest {
  /** A string runs through bash; a list runs as it is. */
  command: string | string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Half an hour by default. */
  timeoutSeconds?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Gets stdout and stderr as they come. The chunk's memory is reused afterwards. */
  onOutput?: ((chunk: Buffer) => void) | undefined;
}

export interface CommandResult {
  /** As a shell reports it: 124 for a time-out, 127 for a missing program, 128 plus the number of a signal. */
  exitCode: number;
  ending: "exited" | "timed out" | "interrupted";
  /** The last 32 KB of the output. */
  tail: string;
  outputBytes: number;
  seconds: number;
}

type End = Pick<CommandResult, "exitCode" | "ending">;

/** Long enough for a slow suite. It is there for a runner that was left in watch mode. */
const DEFAULT_TIMEOUT_SECONDS = 1800;
const TAIL_BYTES = 32_768;

/** Runs a command to its end in bounded memory, and leaves none of its processes running. */
export async function runCommand(request: CommandRequest): Promise<CommandResult> {
  const startedAt = Date.now();
  const tail = new Tail();
  const receive = (chunk: Buffer): void => {
    tail.add(chunk);
    request.onOutput?.(chunk);
  };
  const { exitCode, ending } = await launchAndWait(request, receive);
  return { exitCode, ending, tail: tail.text(), outputBytes: tail.total, seconds: (Date.now() - startedAt) / 1000 };
}

async function launchAndWait(request: CommandRequest, receive: (chunk: Buffer) => void): Promise<End> {
  const launch = planStart(request.command, request);
  if ("refusal" in launch) {
    receive(Buffer.from(`${launch.refusal}\n`));
    return { exitCode: launch.exitCode, ending: "exited" };
  }
  const { file, args, env, windowsVerbatimArguments } = launch;
  const { options, hold, end } = tether({ ...request.env, ...env });
  const pipe = openRealPipe(receive);
  const output = pipe?.writeEnd ?? "pipe";
  const readers = pipe ? [pipe.reader] : [];
  let drained: Promise<unknown> | undefined;
  try {
    const child = spawn(file, args, {
      ...options,
      cwd: request.cwd,
      stdio: ["ignore", output, output],
      windowsVerbatimArguments,
    });
    hold(child);
    for (const stream of [child.stdout, child.stderr]) if (stream) readers.push(stream.on("data", receive));
    drained = Promise.all(readers.map((reader) => new Promise((done) => reader.on("close", done))));
    return await waitForEnd(child, request, receive);
  } finally {
    if (pipe) closeSync(pipe.writeEnd);
    await end();
    // A process that escaped may hold the pipe open for ever.
    await Promise.race([drained, sleep(2000, undefined, { ref: false })]);
    for (const reader of readers) reader.destroy();
  }
}

/** The line that runs the same command when given as a string, on any system. */
export function commandLine(command: string | string[]): string {
  return typeof command === "string" ? command : shellJoin(command);
}

function waitForEnd(
  child: ChildProcess,
  { timeoutSeconds = DEFAULT_TIMEOUT_SECONDS, signal }: CommandRequest,
  receive: (chunk: Buffer) => void,
): Promise<End> {
  return new Promise((resolve) => {
    const settle = (exitCode: number, ending: CommandResult["ending"]): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
      resolve({ exitCode, ending });
    };
    const interrupt = (): void => settle(130, "interrupted");
    const timer = timeoutSeconds
      ? setTimeout(() => settle(124, "timed out"), Math.min(timeoutSeconds * 1000, LONGEST_TIMER_MS))
      : undefined;
    child.on("exit", (code, killedBy) => settle(code ?? 128 + (killedBy ? os.signals[killedBy] : 0), "exited"));
    child.on("error", (error) => {
      receive(Buffer.from(`Cannot run ${child.spawnfile}: ${reasonOf(error)}.\n`));
      settle(systemCodeOf(error) === "ENOENT" ? 127 : 126, "exited");
    });
    if (signal?.aborted) interrupt();
    else signal?.addEventListener("abort", interrupt);
  });
}

/**
 * Node's own "pipes" are sockets, and inside Codex's sandbox a Node child writes nothing to a socket. A named pipe
 * works there, and keeps stdout and stderr in their true order.
 */
function openRealPipe(receive: (chunk: Buffer) => void): { reader: Readable; writeEnd: number } | undefined {
  const path = join(tmpdir(), `agent-handoff-${uniqueToken()}.pipe`);
  if (process.platform === "win32") return undefined;
  if (spawnSync("mkfifo", ["-m", "600", path], { stdio: "ignore" }).status !== 0) return undefined;
  try {
    const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const writeEnd = openSync(path, constants.O_WRONLY);
    const buffer = Buffer.allocUnsafe(65_536);
    const callback = (length: number): boolean => {
      receive(buffer.subarray(0, length));
      return true;
    };
    const options = { fd, readable: true, writable: false, onread: { buffer, callback } };
    return { reader: new Socket(options).resume(), writeEnd };
  } finally {
    rmSync(path);
  }
}

export class Tail {
  total = 0;
  private readonly bytes: Buffer;

  constructor(size = TAIL_BYTES) {
    this.bytes = Buffer.alloc(size);
  }

  add(chunk: Buffer): void {
    const kept = chunk.subarray(-this.bytes.length);
    this.bytes.copyWithin(0, kept.length);
    kept.copy(this.bytes, this.bytes.length - kept.length);
    this.total += chunk.length;
  }

  text(): string {
    return this.bytes.toString("utf8", Math.max(0, this.bytes.length - this.total));
  }
}

/**
 * Runs `work` with a signal that aborts on Ctrl-C or a polite kill, instead of this process dying. With `once`, a second
 * one ends the process as usual.
 */
export async function catchingInterrupts<Result>(
  work: (signal: AbortSignal) => Promise<Result>,
  { once = false, signals = ["SIGINT", "SIGTERM", "SIGHUP"] } = {},
): Promise<Result> {
  const controller = new AbortController();
  const stopCatching = (): void => {
    for (const name of signals) process.off(name, abort);
  };
  const abort = (): void => {
    if (once) stopCatching();
    controller.abort();
  };
  for (const name of signals) process.on(name, abort);
  return work(controller.signal).finally(stopCatching);
}
