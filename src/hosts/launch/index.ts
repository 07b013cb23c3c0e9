/** Running an agent CLI headless: what to start, and what its output means. Nothing here starts or reads anything. */
export { planLaunch, withoutParentSession } from "./plan.ts";
export { createOutputReader } from "./reader.ts";
export * from "./types.ts";
export { addUsage } from "./usage.ts";
