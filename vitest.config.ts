import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** For every suite. */
export const WORKERS = {
  // Generous, since no test measures speed: a time-out only ends a hang.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Node forks for each program that it starts, which copies a large worker's page tables. Huge pages keep those small.
  env: { GLIBC_TUNABLES: "glibc.malloc.hugetlb=1" },
  setupFiles: ["tests/support/worker-setup.ts"],
};

/** These download what they test or start many processes, and have their own scripts. */
const OWN_SCRIPTS = ["tests/hosts/real/**", "tests/install/**", "tests/examples/**"];

/** A file that mocks a module, or hooks Node's loader, needs a process of its own. */
const ISOLATED = ["tests/hosts/install/install.test.ts", "tests/backend/workflows/*.test.ts"];

export default defineConfig({
  test: {
    globalSetup: ["tests/support/postgres-setup.ts"],
    // A test often waits, for a server or a time-out.
    maxWorkers: availableParallelism() + 1,
    projects: [
      { test: { ...WORKERS, name: "isolated", include: ISOLATED } },
      // The others share their workers, since loading the sources again takes longer than many a file's tests.
      {
        test: {
          ...WORKERS,
          name: "shared",
          include: ["tests/**/*.test.ts"],
          exclude: [...OWN_SCRIPTS, ...ISOLATED],
          isolate: false,
        },
      },
    ],
  },
});
