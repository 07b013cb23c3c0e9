// `npm run fixture` writes fixtures/VERSION for the version in package.json. Run it before a release, and never
// again for that version: the fixtures of released versions are what later ones must still read.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { hostname, tmpdir, userInfo } from "node:os";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { SCHEMAS } from "../../src/backend/assembly.ts";
import { packageVersion } from "../../src/system/package.ts";
import { newDatabase } from "../support/postgres.ts";
import { repositoryRoot } from "../support/scratch.ts";
import { testBackend } from "../support/stores.ts";
import { FIXTURES, MACHINE, ROOT, readStateFiles, runOperation, stopClockAt } from "./fixture-reading.ts";
import { tellStory } from "./fixture-story.ts";

test("make this version's fixture", async () => {
  const { project, context, remoteUrl } = await tellStory();
  const store = await context.store();
  const madeAt = new Date().toISOString();
  stopClockAt(madeAt);
  const expected = { madeAt, stateFiles: await readStateFiles(project), answers: await readEveryRecord(context) };
  const objects = await store.query("SELECT type, name, sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%'");
  const tables = objects.filter(({ type }) => type === "table");
  const files = {
    "expected.json": `${JSON.stringify(expected, null, 2)}\n`,
    "history.txt": `${project.git("fast-export", "--branches")}\n\n`,
    "schema.sqlite.sql": script(objects.map(({ sql }) => sql)),
    "schema.postgres.sql": script([tables[0].sql, ...(await postgresStatements(project))]),
    "rows.sql": script(await insertsFor(store, tables)),
  };
  for (const name of project.git("ls-files", "--modified", "--others", "--exclude-standard").split("\n")) {
    files[`project/${name}`] = project.read(name);
  }

  const folder = join(FIXTURES, packageVersion());
  rmSync(folder, { recursive: true, force: true });
  for (const [name, text] of Object.entries(files)) {
    const portable = text
      .replaceAll(dirname(project.root), ROOT)
      .replaceAll(`"machine":${JSON.stringify(hostname())}`, `"machine":"${MACHINE}"`)
      .replaceAll(`'${hostname()}/`, `'${MACHINE}/`)
      .replaceAll(`${hostname()}:${ROOT}`, `${MACHINE}:${ROOT}`)
      .replaceAll(remoteUrl, "https://agent.invalid")
      .replace(/\b\d+_\d*_[a-z0-9]+-\d+\b/gi, "1_1_elsewhere-1");
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), portable);
    for (const trace of [`${tmpdir()}/`, repositoryRoot, "127.0.0.1"]) expect(portable, name).not.toContain(trace);
    for (const word of [hostname(), userInfo().username])
      expect(portable.replace(/"\w+":/g, "").split(/[^\w.-]/), name).not.toContain(word);
  }
});

const script = (statements) => statements.map((statement) => `${statement};\n`).join("");

async function readEveryRecord(context) {
  const answers = [];
  async function ask(operation, input = {}) {
    const output = await runOperation(context, operation, input);
    // A message is prose, which a later version may reword.
    answers.push({ operation, input, output: output.message ? { ...output, message: undefined } : output });
    return output;
  }
  for (const operation of ["list_team_agents", "list_tasks", "list_workers", "list_change_sets", "list_runs"])
    await ask(operation);
  for (const operation of ["list_handoffs", "list_questions"]) await ask(operation, { all: true });
  for (const operation of ["list_review_comments", "list_approvals"]) await ask(operation, { id: "chg_000002" });
  for (const { jobId } of await ask("list_jobs")) await ask("get_result", { jobId });
  await ask("list_events", { limit: 1000 });
  return answers;
}

/** The SQL of both engines is the same but for the tables, so one set of rows serves both. */
async function postgresStatements({ root, env }) {
  const { store } = await testBackend({ cwd: root, env: { ...env, AGENT_HANDOFF_DB: await newDatabase() } });
  return SCHEMAS.flatMap(({ steps }) => steps.flatMap((step) => step(store.dialect)));
}

/** `seq` is left to the database, since PostgreSQL takes no value for it. */
async function insertsFor(store, tables) {
  const statements = [];
  for (const { name } of tables) {
    const rows = await store.query(`SELECT * FROM ${name} ORDER BY rowid`);
    expect(rows, `The story leaves ${name} empty`).not.toEqual([]);
    for (const [index, { seq = index + 1, ...row }] of rows.entries()) {
      expect(seq).toBe(index + 1);
      const columns = Object.keys(row).map((column) => `"${column}"`);
      statements.push(
        `INSERT INTO ${name} (${columns.join(", ")}) VALUES (${Object.values(row).map(literal).join(", ")})`,
      );
    }
  }
  return statements;
}

function literal(value) {
  return typeof value === "string" ? `'${value.replaceAll("'", "''")}'` : String(value ?? "NULL");
}
