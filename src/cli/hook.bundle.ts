// `agent-handoff hook [EVENT] [--host NAME]`. The launcher makes it exit 0 whatever happens here.

import { fstatSync, readSync } from "node:fs";
import { waitingNotices } from "../backend/handoff-records/notices.ts";
import { isFirstCaller } from "../hosts/hooks/first-caller.ts";
import { runHook } from "../hosts/hooks/run-hook.ts";
import { systemCodeOf } from "../system/errors.ts";
import { processIo } from "./frame/io.ts";

export async function main(argv: string[]): Promise<number> {
  const { cwd, env, stdout } = processIo();
  const words = argv.flatMap((word) => word.split("="));
  const host = words.includes("--host") ? words[words.indexOf("--host") + 1] : undefined;
  const event = words[0]?.startsWith("-") ? undefined : words[0];
  const stdin = readStdin();
  if (!isFirstCaller(process.argv[1] ?? "", event, stdin, env)) return 0;
  const reply = await runHook({ event, host, stdin, cwd, env, notices: waitingNotices });
  if (reply) stdout(`${reply}\n`);
  return 0;
}

/** Setting up `process.stdin` would take longer than everything else that an idle hook does. */
function readStdin(): string {
  // A terminal would wait for the person who is trying the hook.
  if (fstatSync(0).isCharacterDevice()) return "";
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    try {
      const length = readSync(0, chunk);
      if (length === 0) break;
      chunks.push(chunk.subarray(0, length));
    } catch (error) {
      // Windows reports the end of a pipe as an error.
      if (systemCodeOf(error) !== "EAGAIN") break;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
  return Buffer.concat(chunks).toString();
}
