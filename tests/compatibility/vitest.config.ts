import { resolve } from "node:path";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    root: resolve(import.meta.dirname, "../.."),
    include: ["tests/compatibility/make-fixture.ts"],
    globalSetup: ["tests/support/postgres-setup.ts"],
    testTimeout: 300_000,
  },
});
