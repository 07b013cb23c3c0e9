import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/hosts/real/**/*.test.ts"],
    // One agent CLI already keeps two cores busy.
    maxWorkers: 1,
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
