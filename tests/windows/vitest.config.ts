import { defineConfig } from "vitest/config";

/** What must hold on every system. `npm test` runs these too; this is for Wine, and for real Windows and macOS. */
export default defineConfig({
  test: {
    include: ["tests/e2e/life-of-a-task.test.ts", "tests/e2e/every-system.test.ts"],
    testTimeout: 1_800_000,
    pool: "threads",
  },
});
