import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { table } from "../page.mjs";
import { CRITERIA } from "./grade.mjs";
import { ARMS, findScenario } from "./scenarios.mjs";

const RESULTS = fileURLToPath(new URL("results.jsonl", import.meta.url));
const RESULT_FORMAT = 1;

export function readResults(path = RESULTS) {
  const lines = existsSync(path) ? readFileSync(path, "utf8").split("\n").filter(Boolean) : [];
  const results = lines.map((line) => JSON.parse(line));
  if (results.some(({ format }) => format !== RESULT_FORMAT)) throw new Error(`${path} is from another version.`);
  return results;
}

/** A trial that is graded again replaces its earlier verdict, so it never counts twice. */
export function recordResults(round, verdicts, path = RESULTS) {
  const added = verdicts.map((verdict) => ({ format: RESULT_FORMAT, round, ...verdict }));
  const byId = new Map([...readResults(path), ...added].map((result) => [result.id, result]));
  writeFileSync(path, [...byId.values()].map((result) => `${JSON.stringify(result)}\n`).join(""));
}

/** One table for each round and set: of the trials that a criterion applies to, how many passed. */
export function resultTables(results) {
  const titleOf = ({ round, scenario }) => `${round}: the ${findScenario(scenario).set} set`;
  const tables = [...new Set(results.map(titleOf))].map((title) => {
    const trials = results.filter((result) => titleOf(result) === title);
    const row = (name, faultsOf) => [name, ...ARMS.map((arm) => count(trials, arm, faultsOf))];
    const rows = [
      ...Object.entries(CRITERIA).map(([id, criterion]) => row(criterion.title, ({ faults }) => faults[id])),
      row("**Every criterion**", ({ faults }) => Object.values(faults).flat()),
    ];
    return `**${title}**\n\n${table(["Trials that passed", "With the skill", "Without"], rows)}`;
  });
  return tables.join("\n\n") || "No trial is recorded.";
}

function count(trials, arm, faultsOf) {
  const graded = trials.filter((trial) => trial.arm === arm && faultsOf(trial)).map(faultsOf);
  return graded.length > 0 ? `${graded.filter((faults) => faults.length === 0).length} of ${graded.length}` : "not run";
}
