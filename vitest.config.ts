import { defineConfig } from "vitest/config";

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
const ISOLATED = ["tests/hosts/install/install.test.ts", "tests/backend/workflows/{files,running,scheduling}.test.ts"];

/** By default Vitest asks for "development", and gets a slow debug build of the markdown parser that users never run. */
const ssr = { resolve: { conditions: ["node"] } };

export function suiteOf({ include, exclude, setupFiles = [] }) {
  const workers = { ...WORKERS, setupFiles: [...WORKERS.setupFiles, ...setupFiles] };
  return defineConfig({
    test: {
      globalSetup: ["tests/support/postgres-setup.ts"],
      // Vitest would leave one core free, and so run one file at a time on two.
      maxWorkers: "100%",
      projects: [
        { ssr, test: { ...workers, name: "isolated", include: ISOLATED, exclude } },
        // The others share their workers, since loading the sources again takes longer than many a file's tests.
        { ssr, test: { ...workers, name: "shared", include, exclude: [...exclude, ...ISOLATED], isolate: false } },
      ],
    },
  });
}

export default suiteOf({ include: ["tests/**/*.test.ts"], exclude: OWN_SCRIPTS });
