import { readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { PAGE, withParts } from "../page.mjs";
import { gradeTrial } from "./grade.mjs";
import { recordedParts, recordResults, resultTables } from "./results.mjs";
import { findScenario, SCENARIOS } from "./scenarios.mjs";
import { setUpTrial } from "./setup.mjs";

const USAGE = `Usage: npm run trials -- COMMAND

  list                                   Name the scenarios
  setup SCENARIO none|notes|kit CUT DIR  Build a trial whose first session dies at its CUT-th edited source file
  grade DIR... [--record]                Grade finished trials. --record adds them to EVALUATION.md`;

// npm runs a script from the package's folder, and says in INIT_CWD where the user was.
const fromUser = (path) => resolve(process.env.INIT_CWD ?? ".", path);

async function grade(folders, isRecorded) {
  const verdicts = [];
  for (const folder of folders) verdicts.push(await gradeTrial(fromUser(folder)));
  console.log(resultTables(verdicts));
  if (!isRecorded) return;
  recordResults(verdicts);
  writeFileSync(PAGE, withParts(readFileSync(PAGE, "utf8"), recordedParts()));
}

try {
  const options = { record: { type: "boolean" }, help: { type: "boolean", short: "h" } };
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  const [command, ...args] = positionals;
  if (values.help) console.log(USAGE);
  else if (command === "list") console.log(SCENARIOS.map(({ name }) => name).join("\n"));
  else if (command === "grade" && args.length > 0) await grade(args, values.record);
  else if (command === "setup" && args.length === 4) {
    const folder = fromUser(args[3]);
    await setUpTrial(findScenario(args[0]), args[1], Number(args[2]), folder);
    console.log(
      `Tell one fresh agent, and then another: run \`${folder}/first start\` (then \`second\`) and do as it says.`,
    );
  } else throw new Error(USAGE);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
