import { defineConfig } from "vitest/config";

// npm run test:faults. FAULT_JOBS sets the size. The time-out is what bounds a run.
export default defineConfig({
  test: { include: ["tests/faults/*.faults.ts"], testTimeout: 300_000, hookTimeout: 60_000, reporters: "verbose" },
});
