// The backend as remote callers get it: able to finish its calls and stop.
import { setTimeout as sleep } from "node:timers/promises";
import type { Backend } from "../backend/operations/backend.ts";
import { KitError } from "../system/errors.ts";

/** How long a change gets to finish by itself, and then again after it was told to stop. */
const GRACE_MS = 5000;

export interface ServedBackend extends Backend {
  /** Refuses new calls and waits for the others. Those that only read, and so may only be waiting, answer at once. */
  drain(): Promise<void>;
}

interface RunningCall {
  stop: AbortController;
  readOnly?: boolean;
  done: Promise<unknown>;
}

export function serveBackend(backend: Backend): ServedBackend {
  const running = new Set<RunningCall>();
  let isDraining = false;
  const settle = (): Promise<unknown> =>
    Promise.race([Promise.allSettled([...running].map(({ done }) => done)), sleep(GRACE_MS, 0, { ref: false })]);

  return {
    ...backend,
    async call(caller, operation, input) {
      if (isDraining) throw new KitError("unavailable", "The server is shutting down. Try again when it is back.");
      const stop = new AbortController();
      const abort = (): void => stop.abort();
      if (caller.signal?.aborted) abort();
      caller.signal?.addEventListener("abort", abort);
      const done = backend.call({ ...caller, signal: stop.signal }, operation, input);
      const call = { stop, readOnly: operation.readOnly, done };
      running.add(call);
      return done.finally(() => {
        running.delete(call);
        // An event stream makes all its calls with one signal.
        caller.signal?.removeEventListener("abort", abort);
      });
    },
    async drain() {
      isDraining = true;
      for (const { stop, readOnly } of running) if (readOnly) stop.abort();
      await settle();
      for (const { stop } of running) stop.abort();
      await settle();
    },
  };
}
