import { defineConfig } from "vitest/config";
import usual, { WORKERS } from "../../vitest.config.ts";

// npm run test:postgres: the backend's tests through its commands and servers, once more on the other engine.
export default defineConfig({
  test: {
    ...usual.test,
    ...WORKERS,
    projects: undefined,
    include: ["tests/{backend,http,mcp}/**/*.test.ts", "tests/cli/remote-server.test.ts"],
    // These choose their own engines.
    exclude: ["tests/backend/{store,pool}/**"],
    setupFiles: [...WORKERS.setupFiles, "tests/support/on-postgres.ts"],
  },
});
