import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: resolve(import.meta.dirname, "../.."),
    include: ["tests/evaluation/**/*.eval.ts"],
    maxWorkers: 2,
    testTimeout: 300_000,
  },
});
