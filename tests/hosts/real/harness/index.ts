export { PINNED, REPOSITORY } from "./cache.mjs";
export * from "./steps.ts";
export * from "./world.ts";
