import { join } from "node:path";
import { describe, onTestFinished } from "vitest";
import { createBackend } from "../../src/backend/assembly.ts";
import { describeWithPostgres, newDatabase } from "./postgres.ts";
import { scratchFolder } from "./scratch.ts";

/** `newAddress` gives a value for AGENT_HANDOFF_DB: an empty database that lasts for the current test. */
const ENGINES = [
  { name: "sqlite", describe, newAddress: async () => join(scratchFolder(), "handoff.db") },
  { name: "postgres", describe: describeWithPostgres, newAddress: newDatabase },
];

/** Declares the same tests once for each engine. `engine.open()` gives `testBackend` on a new database. */
export function describeEachEngine(title, declare) {
  for (const engine of ENGINES) {
    const open = async ({ cwd = scratchFolder(), env = {}, ...caller } = {}) =>
      testBackend({ ...caller, cwd, env: { HOME: cwd, ...env, AGENT_HANDOFF_DB: await engine.newAddress() } });
    engine.describe(`${title} (${engine.name})`, () => declare({ ...engine, open }));
  }
}

/** A backend in the test's own process. For a second connection to the same database, pass the first one's `caller`. */
export async function testBackend({ cwd, env, surface = "cli", ...more }) {
  const caller = { surface, cwd, env, ...more };
  const backend = createBackend(caller);
  onTestFinished(() => backend.close());
  const context = backend.contextFor(caller);
  const call = (operation, input) => backend.call(caller, operation, input);
  return { backend, caller, context, call, store: await context.store() };
}
