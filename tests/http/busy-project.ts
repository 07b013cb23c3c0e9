// A project with something in every panel of the page, made with the real commands.
import { jobProject } from "../support/jobs.ts";

export const QUESTION = {
  questions: [
    {
      question: "How should monthly totals round half a cent?",
      header: "Rounding",
      options: [
        { label: "Half up", description: "As the old report did" },
        { label: "Half to even", description: "As the bank's statements do" },
      ],
    },
  ],
};

const nodeTest = (name, module, expected) =>
  `const assert = require("node:assert");
const ${module} = require("../src/${module}.js");
require("node:test")("${name}", () => {
  assert.equal(${module}, ${expected});
});
`;

/** Its run proves item 1, and holds item 3, whose agent bends the test. */
export async function busyProject() {
  const files = {
    "test/dates.js": "console.log('three formats\\n  3 passed');",
    "test/totals.js": nodeTest("sums December", "totals", 30),
    "src/parse.js": "module.exports = 0;\n",
    "src/totals.js": "module.exports = 29;\n",
    "src/dates.js": "",
  };
  const { project } = jobProject(
    files,
    [
      { write: "src/parse.js", content: "module.exports = 1;\n" },
      { write: "test/parse.js", content: nodeTest("keeps a comma inside quotes", "parse", 1) },
      { say: "Quoted fields are read." },
    ],
    [{ write: "test/totals.js", content: nodeTest("sums December", "totals", 29) }, { say: "The test passes." }],
  );
  const must = (...args) => project.must(...args);
  await must(
    "init",
    "--goal",
    "Import bank statements from CSV",
    "--next",
    "Verify the date formats again, then the totals",
  );
  await must("add", "Parser reads quoted fields", "--verify", "node --test test/parse.js");
  await must("add", "Dates in three formats", "--verify", "node test/dates.js");
  await must("add", "Totals by month", "--verify", "node test/totals.js");
  await must("add", "Export to the ledger");
  await must("add", "Amounts never exceed two decimals", "--assumption");
  await project.run(["run", "1", "3", "--agent", "codex,claude"]);
  await must("attest", "4", "--note", "Loaded it into the ledger", "--by", "planner");
  await must("agent", "register", "planner");
  await must("agent", "register", "reviewer");
  await must("task", "create", "Review the importer", "--agent", "planner");
  await must(
    "handoff",
    "create",
    "--agent",
    "planner",
    "--target",
    "reviewer",
    "--task",
    "CTX-0001",
    "--summary",
    "Review the parser's edge cases",
  );
  await must("new", "Add rate limiting");
  await must("job", "run", "Index the transactions table", "--agent", "claude", "--pool", "--capability", "database");
  await project.run(["verify", "3"]);
  await must("verify", "2", "--no-prove", "--covers", "src/dates.js");
  project.write({ "src/dates.js": "// changed since\n" });
  await project.run(["ask", "Rounding of totals"], {
    input: JSON.stringify(QUESTION),
    env: { AGENT_HANDOFF_AGENT: "planner" },
  });
  return project;
}
