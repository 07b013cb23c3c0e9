// A project with one of everything that the product stores, made with the real commands.
import { startA2aAgent } from "../backend/a2a/sdk-agents.ts";
import { jobProject } from "../support/jobs.ts";
import { APPROACH, askIn, payloadOf, TESTS } from "../support/teams.ts";
import { runOperation } from "./fixture-reading.ts";

/** More files than an entry lists inline. */
const SAMPLES = Object.fromEntries(Array.from({ length: 45 }, (_, number) => [`samples/${number}.csv`, "a,b\n"]));

const FILES = {
  ...SAMPLES,
  "src/parse.txt": "draft\n",
  "src/dates.txt": "draft\n",
  "question.json": payloadOf(APPROACH),
  ".claude/workflows/count.js": 'export default ({ agent }) => agent({ prompt: "Count the rows" });\n',
};

const CONFIG = {
  version: 1,
  rules: { "assumption-open": "note" },
  blockerMaxAgeDays: 30,
  roles: { developer: "claude" },
};

/** One for each run of the agent, in order. */
const SCRIPTS = [
  [{ run: "agent-handoff ask 'Rate limits' < question.json" }, { say: "Handed off." }],
  [{ write: "src/totals.txt", content: "by month\n" }, { say: "Added the totals." }],
  [{ fail: "401 Unauthorized" }],
  [{ say: "45 rows." }],
];

export async function tellStory() {
  const world = jobProject(FILES, ...SCRIPTS);
  const { project } = world;
  await project.must("agent", "register", "planner");
  await project.must("agent", "register", "second", "--role", "reviewer");
  project.env.AGENT_HANDOFF_AGENT = "planner";
  await changeSets(world);
  // While the tree is clean, so that the snapshot from which it resumes is in the history.
  await world.finish("--role", "developer");
  await stateFiles(project);
  await team(project);
  const remoteUrl = await jobs(world);
  await planRun(project);
  return { ...world, remoteUrl };
}

/** Its one item is already written, so it needs no agent. */
async function planRun(project) {
  const inTask = (...args) => project.must(...args, "--task", "night");
  await inTask("init", "--goal", "Check the samples", "--no-pointer");
  await inTask("add", "The first sample has a header", "--verify", "grep -q a,b samples/0.csv");
  await inTask("done", "1");
  await inTask("run", "--agent", "claude");
  await inTask("finish");
}

async function changeSets({ project, context }) {
  for (const [id, file] of [
    ["chg_000001", "limit.txt"],
    ["chg_000002", "retry.txt"],
  ]) {
    const work = project.at((await project.must("new", `Add ${file}`, "--json")).json.worktree_path);
    await work.write({ [file]: "100\n" }).must("add", `${file} holds 100`, "--verify", `grep -q 100 ${file}`);
    await work.must("verify", "1");
    await project.must("submit", id, "--commit");
  }
  await project.must("approve", "chg_000001", "--yes");
  await project.must("merge", "chg_000001");
  await project.must(
    "comment",
    "chg_000002",
    "Name the unit",
    "--severity",
    "nit",
    "--file",
    "retry.txt",
    "--line",
    "1",
  );
  await runOperation(context, "report_check_run", { id: "chg_000002", name: "ci", status: "passed" });
  const gated = { ...context, env: { ...context.env, LOCALSDLC_HITL_ENABLED: "true" } };
  await runOperation(gated, "move_change_set", { id: "chg_000002", trigger: "approve" });
}

async function stateFiles(project) {
  const must = (...args) => project.must(...args);
  project.write({ ".handoff/config.json": `${JSON.stringify(CONFIG, null, 2)}\n` });
  await must("init", "--goal", "Collect sample statements", "--no-pointer");
  await must("add", "Samples are there", "--verify", "test -f samples/0.csv");
  await must("verify", "1");
  await must("finish");

  await must("init", "--goal", "Import bank statements", "--in", "CSV", "--out", "OFX", "--no-pointer");
  await must("add", "Parser reads `quoted` fields, 引号 too", "--verify", "grep quoted src/parse.txt");
  await must("add", "Dates in three formats", "--verify", "grep -c three src/dates.txt");
  await must("add", "Every sample has a header", "--verify", "grep -q a,b samples/44.csv");
  await must("add", "Amounts are in euros", "--assumption");
  await must("add", "Refunds are negative", "--verify", "grep -c refunds src/parse.txt");
  await must("add", "Totals by month", "--verify", "grep -q month src/totals.txt");
  await must("add", "Statements arrive daily", "--assumption");
  await must("add", "Export to the ledger");
  project.write({ "src/parse.txt": "quoted fields\n", "src/dates.txt": "three formats\n" });
  await must("verify", "1");
  await must("verify", "2", "--covers", "src/dates.*");
  await must("verify", "3", "--covers", "samples/**");
  await must("attest", "4", "--note", "The bank confirmed it", "--by", "user");
  await must("done", "5");
  await project.run(["verify", "5"]);
  await must("drop", "8", "--why", "The ledger is another task");
  await must("decide", "Store amounts as cents", "--why", "Floats lose a cent", "--alternatives", "Decimals");
  await must("checkpoint", "--phase", "2 of 3", "--blocker", "No refund sample", "--dead-end", "Splitting at commas");
  await must("handoff", "--to", "second", "--next", "Make refunds negative", "--do-not", "Change the samples");
}

async function team(project) {
  const must = (...args) => project.must(...args);
  await must("task", "create", "Write the importer", "--priority", "high", "--description", "CSV only");
  await must("task", "create", "Review the importer", "--depends-on", "CTX-0001");
  await must("task", "claim", "CTX-0001");
  await must("handoff", "create", "--target", "second", "--task", "CTX-0002", "--summary", "Review it");
  await must("handoff", "reject", "HO-0001", "--reason", "Too early", "--agent", "second");
  await must("handoff", "create", "--target", "reviewer", "--task", "CTX-0001", "--release-task");
  const question = await askIn(project, [TESTS], "Level of testing");
  await must("answer", question, "--pick", "Unit", "--pick", "Integration", "--by", "user");
}

async function jobs({ project, context, finish, start, wait }) {
  const must = (...args) => project.must(...args);
  await finish("--item", "Totals", "--worktree");
  await finish();
  await wait((await must("delegate", "developer", "project", '{"summary":"Count the rows"}')).stdout.trim());
  await must("workflow", "run", "count", "--agent", "codex", "--arg", "least=1", "--budget", "5000");
  await must("job", "cancel", await start("--pool"));
  await start("--pool", "--capability", "database");
  await runOperation(context, "register_worker", { name: "db-specialist", capabilities: ["database"] });

  const script = ({ artifact, status }) => {
    artifact("report", { text: "Prices fell." });
    status("completed");
  };
  const { url } = await startA2aAgent("1.0", { token: "sample-token", script });
  await must("job", "register", url, "--auth-token", "sample-token");
  await must("job", "run", "Summarize the trends", "--agent-url", url, "--wait");
  return url;
}
