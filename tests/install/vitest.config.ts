import { defineConfig } from "vitest/config";

// These install the package for real, so they need the npm registry and are not part of `npm test`.
export default defineConfig({
  test: { include: ["tests/install/*.test.ts"], testTimeout: 600_000, hookTimeout: 600_000 },
});
