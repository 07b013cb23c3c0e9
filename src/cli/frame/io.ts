import { isTerminal, writeOutput } from "../../system/output.ts";
import { decodeText } from "../../system/text-file.ts";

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
  /** Why some of stdout was lost. It is reported at the end, so that the work is never left half done. */
  outputError?: unknown;
}

export function processIo(): Io {
  const write = (descriptor: 1 | 2, data: string | Uint8Array): void => {
    try {
      writeOutput(descriptor, data);
    } catch (error) {
      if (descriptor === 1) io.outputError ??= error;
    }
  };
  const io: Io = {
    cwd: process.cwd(),
    env: process.env,
    stdout: (data) => write(1, data),
    stderr: (data) => write(2, data),
    readStdin: async () => {
      const { buffer } = await import("node:stream/consumers");
      return decodeText(await buffer(process.stdin), "Standard input").text;
    },
    isInteractive: () => isTerminal(0) && isTerminal(1),
    hasColor: () => {
      const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
      if (NO_COLOR) return false;
      return FORCE_COLOR ? FORCE_COLOR !== "0" : TERM !== "dumb" && isTerminal(1);
    },
  };
  return io;
}
