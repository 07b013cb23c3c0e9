export { REPOSITORY } from "./cache.mjs";
export * from "./steps.ts";
export * from "./world.ts";
