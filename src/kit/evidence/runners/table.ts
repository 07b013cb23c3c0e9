import { jest, mocha, vitest } from "./javascript.ts";
import { nodeTest } from "./node-test.ts";
import { pytest, unittest } from "./python.ts";
import type { Runner } from "./runner.ts";

export const RUNNERS: Runner[] = [nodeTest, vitest, jest, mocha, pytest, unittest];
