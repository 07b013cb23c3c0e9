import type { RerunOptions } from "../../kit/check/rerun.ts";
import { announceCommand, announceTrial } from "./announce.ts";
import type { Io } from "./io.ts";

export interface Flags {
  prove: boolean;
  unconfined: boolean;
  timeout?: number | undefined;
  format?: string | undefined;
}

/** A check's own output goes to stderr, which keeps stdout for the report. */
export function rerunOptions(
  { prove, unconfined, timeout, format }: Flags,
  given: Io,
  signal: AbortSignal,
): RerunOptions {
  const io =
    format === "github" || given.env.GITHUB_ACTIONS ? { ...given, stderr: withoutCommands(given.stderr) } : given;
  return {
    env: io.env,
    signal,
    timeoutSeconds: timeout,
    prove,
    unconfined,
    onStart: (command) => announceCommand(io, command),
    onTrial: (purpose) => announceTrial(io, purpose),
    onRemark: (remark) => io.stderr(`${remark}\n`),
    onOutput: io.stderr,
  };
}

/** GitHub obeys `::` at the start of a line and `##[` anywhere, on either stream. Both are parted, also across chunks. */
function withoutCommands(write: Io["stderr"]): Io["stderr"] {
  let line = "";
  return (data) => {
    const text = line + Buffer.from(data).toString("latin1");
    const safe = text.replace(/(?<=(?:^|[\r\n])[\s\x80-\xff]*:)(?=:)|(?<=##)(?=\[)/g, " ");
    write(Buffer.from(safe.slice(line.length), "latin1"));
    const last = safe.slice(Math.max(safe.lastIndexOf("\n"), safe.lastIndexOf("\r")) + 1);
    line = /^[\s\x80-\xff]*:?$/.test(last) ? last.slice(-2) : `.${last.slice(-2)}`;
  };
}
