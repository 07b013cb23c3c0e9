import { AsyncLocalStorage } from "node:async_hooks";
import { KitError } from "../../system/errors.ts";

const stages = new AsyncLocalStorage<number>();

/** How far down a pipeline the calling code is; 0 outside one. */
export function currentStage(): number {
  return stages.getStore() ?? 0;
}

export async function parallel(steps: unknown): Promise<unknown[]> {
  if (!Array.isArray(steps)) {
    throw new KitError("invalid_input", "parallel() takes one array of functions or promises: parallel([a, b]).");
  }
  return Promise.all(steps.map(async (step) => (typeof step === "function" ? step() : step)));
}

export async function pipeline(items: unknown, steps: unknown): Promise<unknown[]> {
  if (
    !Array.isArray(items) ||
    !Array.isArray(steps) ||
    steps.length === 0 ||
    steps.some((step) => typeof step !== "function")
  ) {
    throw new KitError(
      "invalid_input",
      "pipeline() takes an array of items and an array of one or more functions: pipeline(items, [first, second]).",
    );
  }
  const firstStage = currentStage();
  return Promise.all(
    items.map(async (item, index) => {
      let result: unknown = item;
      for (const [offset, step] of steps.entries()) {
        result = await stages.run(firstStage + offset, step, result, item, index);
      }
      return result;
    }),
  );
}
