import { KitError, toKitError } from "../../system/errors.ts";

/** The message of the error that a picker throws when the user backs out. */
export const CANCELLED = "Cancelled.";

/** Names the step that failed. Of two nested steps, the inner one is named. */
export async function step<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (thrown) {
    const { code, message } = toKitError(thrown);
    if (message.startsWith("Could not ") || message === CANCELLED) throw thrown;
    throw new KitError(code, `Could not ${name}. ${message}`, { cause: thrown });
  }
}
