import { suiteOf } from "../../vitest.config.ts";

// npm run test:postgres: the backend's tests through its commands and servers, once more on the other engine.
export default suiteOf({
  include: ["tests/{backend,http,mcp}/**/*.test.ts", "tests/cli/remote-server.test.ts"],
  // The first two choose their own engines.
  exclude: ["tests/backend/{store,pool}/**", "tests/hosts/**"],
  setupFiles: ["tests/support/on-postgres.ts"],
});
