import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.ts"],
    // These drive the real agent CLIs and have their own configuration: npm run test:hosts.
    exclude: ["tests/hosts/real/**"],
    globalSetup: ["tests/support/postgres-setup.ts"],
    // Generous, since no test measures speed: a time-out only ends a hang.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
