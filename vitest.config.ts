import { readFileSync, statfsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export const WORKERS = {
  // Generous, since no test measures speed: a time-out only ends a hang.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Node forks for each program that it starts, which copies the worker's page tables. These give freed memory back.
  env: { GLIBC_TUNABLES: "glibc.malloc.mmap_threshold=65536:glibc.malloc.trim_threshold=131072" },
  setupFiles: ["tests/support/worker-setup.ts"],
  // Little code here runs long enough to repay optimising it. Later Nodes refuse the flag.
  execArgv: ["--no-flush-bytecode", ...(process.version.startsWith("v20.") ? ["--interrupt-budget=2000000"] : [])],
};

/** These download what they test or start many processes, and have their own scripts. */
const OWN_SCRIPTS = ["tests/hosts/real/**", "tests/install/**", "tests/examples/**"];

/** A file that mocks a module, or hooks Node's loader, needs a process of its own. */
const ISOLATED = ["tests/hosts/install/install.test.ts", "tests/backend/workflows/{files,running,scheduling}.test.ts"];

/** By default Vitest asks for "development", and gets a slow debug build of the markdown parser that users never run. */
const ssr = { resolve: { conditions: ["node"] } };

/** Syncing files and removing folders wait for a disk. A container's /dev/shm is too small, or runs no program. */
function scratchInMemory() {
  if (process.platform !== "linux" || process.env.TMPDIR) return {};
  if (!/ \/dev\/shm tmpfs (?!.*noexec)/.test(readFileSync("/proc/mounts", "utf8"))) return {};
  const { bavail, bsize } = statfsSync("/dev/shm");
  return bavail * bsize > 4e9 ? { TMPDIR: "/dev/shm" } : {};
}

export function suiteOf({ include, exclude, setupFiles = [] }) {
  const env = { ...WORKERS.env, ...scratchInMemory() };
  const workers = { ...WORKERS, env, setupFiles: [...WORKERS.setupFiles, ...setupFiles] };
  return defineConfig({
    test: {
      globalSetup: ["tests/support/postgres-setup.ts"],
      // Tests wait for other programs, so one more than there are cores keeps them all busy.
      maxWorkers: availableParallelism() + 1,
      projects: [
        { ssr, test: { ...workers, name: "isolated", include: ISOLATED, exclude } },
        // The others share their workers, since loading the sources again takes longer than many a file's tests.
        { ssr, test: { ...workers, name: "shared", include, exclude: [...exclude, ...ISOLATED], isolate: false } },
      ],
    },
  });
}

export default suiteOf({ include: ["tests/**/*.test.ts"], exclude: OWN_SCRIPTS });
