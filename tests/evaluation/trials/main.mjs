import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { PAGE, withParts } from "../page.mjs";
import { CRITERIA, gradeTrial } from "./grade.mjs";
import { readResults, recordResults, resultTables } from "./results.mjs";
import { findScenario, SCENARIOS } from "./scenarios.mjs";
import { setUpTrial } from "./setup.mjs";

const USAGE = `Usage: npm run trials -- COMMAND

  list                            Name the scenarios
  setup SCENARIO skill|none DIR   Build DIR/project, and print the agent's prompt (also in DIR/PROMPT.md)
  grade DIR... [--record ROUND]   Grade finished trials. --record adds them to EVALUATION.md under that title`;

// npm runs a script from the package's folder, and says in INIT_CWD where the user was.
const fromUser = (path) => resolve(process.env.INIT_CWD ?? ".", path);

function list() {
  // Whoever tunes the skill reads this list, so it gives nothing of a held-out scenario away.
  for (const { name, set, about } of SCENARIOS)
    console.log(`${name.padEnd(12)}${set}${set === "tuning" ? `: ${about}` : ""}`);
}

async function grade(folders, round) {
  const verdicts = [];
  for (const folder of folders) {
    const verdict = await gradeTrial(fromUser(folder));
    verdicts.push(verdict);
    console.log(`${folder}: ${verdict.scenario}, ${verdict.arm}${verdict.hasReply ? "" : " (no REPLY.txt)"}`);
    for (const [id, faults] of Object.entries(verdict.faults)) {
      console.log(`  ${faults.length > 0 ? "FAIL" : "pass"}  ${CRITERIA[id].title}`);
      for (const fault of faults) console.log(`          ${JSON.stringify(fault)}`);
    }
  }
  if (!round) return;
  recordResults(round, verdicts);
  writeFileSync(PAGE, withParts(readFileSync(PAGE, "utf8"), { trials: resultTables(readResults()) }));
}

try {
  const options = { record: { type: "string" }, help: { type: "boolean", short: "h" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [command, ...args] = positionals;
  if (values.help) console.log(USAGE);
  else if (command === "list") list();
  else if (command === "grade" && args.length > 0) await grade(args, values.record);
  else if (command === "setup" && args.length === 3) {
    process.stdout.write(await setUpTrial(findScenario(args[0]), args[1], fromUser(args[2])));
  } else throw new Error(USAGE);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
