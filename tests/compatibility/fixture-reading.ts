// What the script that makes a fixture and the test that opens one have in common.
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { OPERATIONS } from "../../src/http/routes.ts";

export const FIXTURES = join(import.meta.dirname, "fixtures");

/** Stand for the folder that holds the project, and for the machine's name. */
export const [ROOT, MACHINE] = ["<ROOT>", "<MACHINE>"];

/** As JSON, which is what a caller gets. */
export async function runOperation(context, name, input = {}) {
  const operation = OPERATIONS.find((candidate) => candidate.name === name);
  const output = operation.output.parse(await operation.run(context, operation.input.parse(input)));
  return JSON.parse(JSON.stringify(output));
}

/** Durations, a worker's liveness and a blocker's age all depend on the clock. */
export function stopClockAt(time) {
  vi.useFakeTimers({ toFake: ["Date"], now: new Date(time) });
  onTestFinished(() => vi.useRealTimers());
}

/** The facts in the state files, without the wording of messages and of the brief. */
export async function readStateFiles(project) {
  const { ok, counts, findings } = (await project.check(["--json"])).json;
  const { goal, nextStep, items } = (await project.must("resume", "--json")).json;
  const reported = findings.map(({ rule, severity, file, line }) => `${file}:${line} ${severity} ${rule}`);
  return { ok, counts, reported, goal, nextStep, items };
}
