import { defineConfig } from "vitest/config";
import { WORKERS } from "../../vitest.config.ts";

// Each command of each example is a process of its own, which is too slow for `npm test`.
export default defineConfig({ test: { include: ["tests/examples/*.test.ts"], ...WORKERS } });
