import { defineConfig } from "vitest/config";

/** Generous, since no test measures speed: a time-out only ends a hang. */
export const TIMEOUTS = { testTimeout: 120_000, hookTimeout: 120_000 };

/** These download what they test or start many processes, and have their own scripts. */
const OWN_SCRIPTS = ["tests/hosts/real/**", "tests/install/**", "tests/examples/**"];

/** A file that mocks a module, or hooks Node's loader, needs a process of its own. */
const ISOLATED = ["tests/hosts/install/install.test.ts", "tests/backend/workflows/*.test.ts"];

export default defineConfig({
  test: {
    globalSetup: ["tests/support/postgres-setup.ts"],
    // Vitest would leave one core free, and so run one file at a time on two.
    maxWorkers: "100%",
    projects: [
      { test: { ...TIMEOUTS, name: "isolated", include: ISOLATED } },
      // The others share their workers, since loading the sources again takes longer than many a file's tests.
      {
        test: {
          ...TIMEOUTS,
          name: "shared",
          include: ["tests/**/*.test.ts"],
          exclude: [...OWN_SCRIPTS, ...ISOLATED],
          isolate: false,
        },
      },
    ],
  },
});
