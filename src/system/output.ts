import { writeSync } from "node:fs";
import { KitError, reasonOf, systemCodeOf } from "./errors.ts";

/** The reader has gone, as after `| head`, from a pipe, a socket, or a pipe on Windows. It wanted no more. */
const READER_GONE = ["EPIPE", "ECONNRESET", "ENOTCONN", "EOF"];

export function isTerminal(descriptor: number): boolean {
  return process.getBuiltinModule("node:tty").isatty(descriptor);
}

/**
 * Writes straight to the descriptor, and throws if output was lost. `process.stdout` is slower to set up, buffers
 * without bound, and inside Codex's sandbox drops everything when it is a socket.
 */
export function writeOutput(descriptor: 1 | 2, data: string | Uint8Array): void {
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
      const code = systemCodeOf(error) ?? "";
      if (READER_GONE.includes(code)) return;
      if (code !== "EAGAIN") {
        const advice = "Anything that the command changed stays changed, so look before you run it again.";
        throw new KitError("unwritable", `Cannot write the output: ${reasonOf(error)}. ${advice}`);
      }
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}
