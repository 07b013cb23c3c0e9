import { setTimeout as sleep } from "node:timers/promises";
import { hasCode } from "../../system/errors.ts";

const PATIENCE_MS = 60_000;
const PAUSE_MS = 500;

/** For a supervisor's step that is safe to repeat: a restart of the database must not cost an agent's work. */
export async function outlastingOutage<Result>(step: () => Promise<Result>): Promise<Result> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(PAUSE_MS)) {
    try {
      return await step();
    } catch (error) {
      if (!hasCode(error, "unavailable") || Date.now() > deadline) throw error;
    }
  }
}
