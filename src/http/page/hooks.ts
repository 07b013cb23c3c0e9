import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import type { Operation } from "../../backend/operations/operation.ts";
import { type InputOf, type OutputOf, PageSession, pause, Unreachable } from "./session.ts";

export const SessionContext = createContext(new PageSession(""));

/** After a failure, the last data stays beside the error. */
export interface Loaded<Data> {
  data?: Data;
  error?: Error;
}

export interface Pace {
  /** The least time between two loads, where their own length does not tell what they cost. */
  soonestMs?: number;
  /** Some things change with no event, such as a state file or a worker's silence. Undefined stops at the first success. */
  latestMs?: number;
}

const LIVE: Pace = { latestMs: 3000 };
/** Each load runs git. */
export const GIT_PACE: Pace = { latestMs: 4000 };
/** For what never changes once it is there. */
export const UNTIL_LOADED: Pace = { soonestMs: 1000 };

/** However busy the server is, a load is followed by a rest, and a slow one by a longer rest. */
function restAfter(loadMs: number): number {
  return Math.min(loadMs * 3, 1000);
}

/** Calls `load` again after each change on the server, while the page is in view. A new `key` starts over. */
export function useLoaded<Data>(key: string, load: (session: PageSession) => Promise<Data>, pace = LIVE): Loaded<Data> {
  const session = useContext(SessionContext);
  const [loaded, setLoaded] = useState<Loaded<Data>>({});
  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    let wake = (): void => {};
    session.addEventListener("change", () => wake(), { signal });
    document.addEventListener("visibilitychange", () => wake(), { signal });
    async function keepLoading(): Promise<void> {
      while (!signal.aborted) {
        const woken = new Promise<void>((settle) => {
          wake = settle;
        });
        const startedAt = performance.now();
        const outcome = await load(session).then(
          (data) => ({ data, error: undefined }),
          (error: Error) => ({ error }),
        );
        if (!signal.aborted) setLoaded((before) => ({ ...before, ...outcome }));
        const { soonestMs = restAfter(performance.now() - startedAt), latestMs } = pace;
        if (latestMs === undefined && !outcome.error) return;
        await pause(soonestMs);
        await (document.hidden ? woken : Promise.race([woken, pause((latestMs ?? soonestMs) - soonestMs)]));
      }
    }
    void keepLoading();
    return () => stop.abort();
  }, [session, key]);
  return loaded;
}

export function useOperation<Of extends Operation>(
  name: string,
  input: InputOf<Of>,
  pace?: Pace,
): Loaded<OutputOf<Of>> {
  return useLoaded(JSON.stringify([name, input]), (session) => session.call<Of>(name, input), pace);
}

export interface Action {
  isBusy: boolean;
  error?: string;
  /** Does nothing while an earlier run is under way. */
  run(work: (session: PageSession) => Promise<unknown>): Promise<void>;
}

export function useAction(): Action {
  const session = useContext(SessionContext);
  const [state, setState] = useState<Omit<Action, "run">>({ isBusy: false });
  async function run(work: (session: PageSession) => Promise<unknown>): Promise<void> {
    if (state.isBusy) return;
    setState({ isBusy: true });
    // This stays after the server is back, so it must still be true then.
    const describe = (error: Error): string =>
      error instanceof Unreachable ? "No answer came to that. Try again." : error.message;
    setState({ isBusy: false, error: await work(session).then(() => undefined, describe) });
    session.announceChange();
  }
  return { ...state, run };
}
