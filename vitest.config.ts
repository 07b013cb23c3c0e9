import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // These download what they test, and have their own scripts: test:hosts and test:install.
    exclude: ["tests/hosts/real/**", "tests/install/**"],
    globalSetup: ["tests/support/postgres-setup.ts"],
    // Vitest would leave one core free, and so run one file at a time on two. These tests mostly wait for processes.
    maxWorkers: "100%",
    // Generous, since no test measures speed: a time-out only ends a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
