import { KitError } from "../system/errors.ts";
import { catchingInterrupts } from "../system/run-command.ts";
import { createBackend } from "./assembly.ts";
import { supervise } from "./jobs/supervise.ts";
import { watchLog } from "./jobs/tmux.ts";
import type { Caller } from "./operations/operation.ts";

/** Started by the backend, never by hand: `run JOB`, or in a tmux window `watch LOG PROCESS`. */
export async function main([action, subject, supervisor]: string[]): Promise<number> {
  if (action === "watch" && subject && supervisor) await watchLog(subject, supervisor);
  else if (action === "run" && subject) await run(subject);
  else throw new KitError("usage", "this program is internal. Start a job with `agent-handoff job run`.");
  return 0;
}

async function run(id: string): Promise<void> {
  // Whatever the job may run was settled when it was submitted, so this process gets no more trust than a remote one.
  const caller: Caller = { surface: "mcp", cwd: process.cwd(), env: process.env };
  const backend = createBackend(caller);
  await catchingInterrupts((interrupt) => supervise(backend.contextFor(caller), id, interrupt).finally(backend.close));
}
