// A worker's line to the pool, through a server or straight to the store. It outlasts either one going away.
import { hasCode, messageOf } from "../../system/errors.ts";
import { pause, within } from "../../system/waiting.ts";
import type { Call } from "../operations/operation.ts";

/** A network that drops packets gives no error of its own. */
const ANSWER_MS = 120_000;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 3000;

/** A `call` that tries again for as long as the pool is unavailable, until `stop` aborts. */
export function persistently(call: Call, stop: AbortSignal, say: (line: string) => void): Call {
  return async (operation, input) => {
    for (let failures = 0; ; failures++) {
      try {
        const output = await within(ANSWER_MS, stop, (signal) => call(operation, input, signal));
        if (failures > 0) say("The pool is back.");
        return output;
      } catch (error) {
        if (!hasCode(error, "unavailable") || stop.aborted) throw error;
        if (failures === 0) say(`Waiting for the pool. ${messageOf(error)}`);
        await pause(Math.min(FIRST_PAUSE_MS * 2 ** failures, LONGEST_PAUSE_MS), stop);
      }
    }
  };
}
