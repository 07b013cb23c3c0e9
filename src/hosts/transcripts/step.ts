import { KitError, toKitError } from "../../system/errors.ts";

/** What a picker throws when the user backs out. */
export function cancelled(): KitError {
  return Object.assign(new KitError("refused", "Cancelled."), { isCancelled: true });
}

export function isCancelled(error: KitError): boolean {
  return "isCancelled" in error;
}

/** Names the step that failed. Of two nested steps, the inner one is named. */
export async function step<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (thrown) {
    const error = toKitError(thrown);
    if ("step" in error || isCancelled(error)) throw thrown;
    const named = new KitError(error.code, `Could not ${name}. ${error.message}`, { cause: thrown });
    throw Object.assign(named, { step: name });
  }
}
