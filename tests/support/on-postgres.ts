// Set-up for `npm run test:postgres`: every project of a test uses a new PostgreSQL database in place of SQLite.
import { beforeEach, vi } from "vitest";
import { newDatabase } from "./postgres.ts";

beforeEach(async () => {
  vi.stubEnv("AGENT_HANDOFF_TEST_DB", await newDatabase());
});
