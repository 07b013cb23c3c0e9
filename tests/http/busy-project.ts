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

export async function busyProject() {
  const files = {
    "test/parse.js": "console.log('quoted fields\\n  12 passed');",
    "test/dates.js": "console.log('3 passed');",
    "test/totals.js": "",
    "src/parse.js": "",
    "src/dates.js": "",
  };
  const { project } = jobProject(files, [
    { write: "src/totals.js", content: "export const totals = (rows) => Map.groupBy(rows, monthOf);\n" },
    { say: "Added totals by month." },
  ]);
  const must = (...args) => project.must(...args);
  await must(
    "init",
    "--goal",
    "Import bank statements from CSV",
    "--next",
    "Verify the date formats again, then the totals",
  );
  await must("add", "Parser reads quoted fields", "--verify", "node test/parse.js");
  await must("add", "Dates in three formats", "--verify", "node test/dates.js");
  await must("add", "Totals by month", "--verify", "node test/totals.js");
  await must("add", "Export to the ledger");
  await must("add", "Amounts never exceed two decimals", "--assumption");
  await must("done", "3");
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
  await must("job", "run", "Group the totals by month", "--agent", "codex", "--check", "node test/totals.js", "--wait");
  await must("job", "run", "Index the transactions table", "--agent", "claude", "--pool", "--capability", "database");
  project.write({ "test/totals.js": "console.log('expected 30, got 29'); process.exit(1);" });
  await project.run(["verify", "3"]);
  await must("verify", "2", "--covers", "src/dates.js");
  project.write({ "src/dates.js": "// changed since\n" });
  await must("verify", "1");
  await project.run(["ask", "Rounding of totals"], {
    input: JSON.stringify(QUESTION),
    env: { AGENT_HANDOFF_AGENT: "planner" },
  });
  return project;
}
