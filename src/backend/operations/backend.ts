import { statSync } from "node:fs";
import type { z } from "zod";
import type { Place } from "../../system/shell.ts";
import { validate } from "../../system/validate.ts";
import { locateStore, type StoreLocation, storeExists } from "../store/location.ts";
import type { Schema } from "../store/migrate.ts";
import { openStore, type Store } from "../store/store.ts";
import { homeOfGuest } from "./guests.ts";
import type { Caller, Context, Operation } from "./operation.ts";

/** Runs operations against one project's store, which it opens on first use and keeps open. */
export interface Backend {
  /** Checks the input, so it may come straight from outside. */
  call<Output extends z.ZodType>(
    caller: Caller,
    operation: Operation<z.ZodType, Output>,
    input: unknown,
  ): Promise<z.output<Output>>;
  /** For code that runs beside the operations, such as a supervisor or an event stream. */
  contextFor(caller: Caller, readOnly?: boolean): Context;
  close(): Promise<void>;
}

export function backendOn(place: Place, schemas: Schema[]): Backend {
  const opened: Store[] = [];
  let current: Promise<{ store: Store; file: number | undefined }> | undefined;
  const homes = new Map<string | undefined, Backend>();
  let own: StoreLocation | undefined;
  let empty: Promise<Store> | undefined;

  function remember(store: Store): Store {
    opened.push(store);
    return store;
  }

  async function getStore(mayCreate: boolean): Promise<Store> {
    if (!current) {
      const location = locateStore(place);
      if (!mayCreate && !storeExists(location)) {
        empty ??= openStore(place, schemas, true).then(remember);
        return empty;
      }
      current = openStore(place, schemas).then((store) => ({
        store: remember(store),
        file: fileOf(location),
      }));
    }
    const attempt = current;
    const forget = (): void => {
      if (current === attempt) current = undefined;
    };
    // A server outlives a failure to open, and a `git clean` that takes the file away.
    attempt.catch(forget);
    const { store, file } = await attempt;
    if (file === fileOf(store.location)) return store;
    forget();
    return getStore(mayCreate);
  }

  function contextAtHome(caller: Caller, jobId: string): Context | undefined {
    own ??= locateStore(place);
    const variables = homeOfGuest(own, jobId);
    if (!variables) return undefined;
    const address = variables.AGENT_HANDOFF_DB;
    const home = homes.get(address) ?? backendOn({ ...place, env: { ...place.env, ...variables } }, schemas);
    homes.set(address, home);
    return home.contextFor(caller);
  }

  return {
    async call(caller, operation, input) {
      const checked = validate(operation.input, input ?? {}, `The input of ${operation.name}`);
      const homeOf = (jobId: string): Context | undefined => contextAtHome(caller, jobId);
      const { jobId } = Object(checked);
      const context = (jobId && homeOf(jobId)) || { ...caller, homeOf, store: () => getStore(!operation.readOnly) };
      return operation.output.parse(await operation.run(context, checked));
    },
    contextFor: (caller, readOnly) => ({ ...caller, store: () => getStore(!readOnly) }),
    async close() {
      await Promise.allSettled([current, empty]);
      current = empty = undefined;
      for (const store of opened.splice(0)) await store.close();
      for (const home of homes.values()) await home.close();
    },
  };
}

function fileOf({ engine, address }: StoreLocation): number | undefined {
  return engine === "sqlite" ? statSync(address, { throwIfNoEntry: false })?.ino : undefined;
}
