import { writeSync } from "node:fs";
import { systemCodeOf } from "../../system/errors.ts";

/** A command's surroundings, passed in so that it can run inside another program or a test. */
export interface Io {
  cwd: string;
  env: NodeJS.ProcessEnv;
  stdout(data: string | Uint8Array): void;
  stderr(data: string | Uint8Array): void;
  readStdin(): Promise<string>;
  /** Whether a person can be asked: both input and output are a terminal. */
  isInteractive(): boolean;
  hasColor(): boolean;
}

export function processIo(): Io {
  return {
    cwd: process.cwd(),
    env: process.env,
    stdout: (data) => writeAll(1, data),
    stderr: (data) => writeAll(2, data),
    readStdin: async () => {
      const { buffer } = await import("node:stream/consumers");
      const { decodeText } = await import("../../system/text-file.ts");
      return decodeText(await buffer(process.stdin), "Standard input").text;
    },
    isInteractive: () => isTerminal(0) && isTerminal(1),
    hasColor: () => {
      const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
      if (NO_COLOR) return false;
      return FORCE_COLOR ? FORCE_COLOR !== "0" : TERM !== "dumb" && isTerminal(1);
    },
  };
}

function isTerminal(descriptor: number): boolean {
  return process.getBuiltinModule("node:tty").isatty(descriptor);
}

/**
 * Writes straight to the descriptor. `process.stdout` is slower to set up, buffers without bound, and inside Codex's
 * sandbox drops everything when it is a socket.
 */
function writeAll(descriptor: 1 | 2, data: string | Uint8Array): void {
  // A Windows console needs the stream's conversion from UTF-8.
  if (process.platform === "win32" && isTerminal(descriptor)) {
    (descriptor === 1 ? process.stdout : process.stderr).write(data);
    return;
  }
  const bytes = typeof data === "string" ? Buffer.from(data) : data;
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // Any other error means that the reader has gone, as after `| head`. The work itself goes on.
      if (systemCodeOf(error) !== "EAGAIN") return;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}
