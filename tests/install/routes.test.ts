// Every way to install, tried outside the checkout, on the files as they are now.
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { copyRepository } from "../support/package-copy.ts";
import { Project, repositoryRoot, startProgram } from "../support/scratch.ts";
import { writtenTask } from "../support/tasks.ts";

const published = new Project(mkdtempSync(join(tmpdir(), "handoff-published-")), tmpdir());
const README = readFileSync(join(repositoryRoot, "README.md"), "utf8");

beforeAll(() => {
  copyRepository(published.root);
  published.git("init", "-q", "-b", "main");
  published.commit();
});

afterAll(() => rmSync(published.root, { recursive: true, force: true }));

/** A user with a scratch HOME and a false [x], whose npm still reaches the registry that this machine uses. */
function newUser() {
  const project = writtenTask("- [x] Ticked by hand");
  const network = Object.entries(process.env).filter(([name]) =>
    /^(?:npm_config_registry|\w+_proxy|node_extra_ca_certs|ssl_cert_file)$/i.test(name),
  );
  const env = {
    ...project.env,
    ...Object.fromEntries(network),
    npm_config_userconfig: process.env.npm_config_userconfig ?? join(homedir(), ".npmrc"),
    npm_config_cache: process.env.npm_config_cache ?? join(homedir(), ".npm"),
    npm_config_prefix: join(project.home, "global"),
    npm_config_prefer_offline: "true",
    PATH: `${project.home}/global/bin:${project.env.PATH}`,
  };
  const sh = (script, more = {}) =>
    startProgram("bash", ["-ec", script], { cwd: project.root, env: { ...env, ...more } }).result;
  return { project, sh };
}

function expectCaught({ code, stdout, stderr }) {
  expect({ code, output: stdout + stderr }).toEqual({ code: 1, output: expect.stringContaining("evidence-missing") });
  expect(stderr).not.toContain("EBADENGINE");
}

/** The README's inline code that holds `marker`, pointed at the local repository. */
function readmeLine(marker) {
  const line = README.match(/`[^`\n]+`/g).find((code) => code.includes(marker));
  return line.slice(1, -1).replace("REPO", `file://${published.root}`);
}

test("from a tarball, with the library, its types and the backend", async () => {
  const { project, sh } = newUser();
  project.write({
    "package.json": '{"type":"module"}',
    "use.ts": `import { checkState } from "agent-handoff-kit"; import plugin from "agent-handoff-kit/remark";
      const line: number | undefined = (await checkState()).findings[0]?.line;
      // @ts-expect-error: the types are real, and not any
      const wrong: string = (await checkState()).ok;
      console.log(line, typeof plugin);`,
  });
  expectCaught(await sh(`npm install --ignore-scripts "./$(npm pack --silent ${published.root})"; npx check-state`));
  const typed = await sh(
    `${repositoryRoot}/node_modules/.bin/tsc --strict --module nodenext --target es2022 use.ts; node use.js`,
  );
  expect(typed).toMatchObject({ code: 0, stdout: "9 function\n" });
  expect(await sh("npx agent-handoff job list --json")).toMatchObject({ code: 0, stderr: "" });
});

test.each([
  ["locally", "npm init -y; npm install --ignore-scripts URL; npx check-state"],
  ["globally", "npm install -g --ignore-scripts URL; check-state"],
])("from git, %s", async (_, script) => {
  expectCaught(await newUser().sh(script.replace("URL", `git+file://${published.root}`)));
});

test("as a bare clone in a skills folder, which sets itself up once, however many runs race", async () => {
  const { project, sh } = newUser();
  const skill = join(project.home, ".claude/skills/agent-handoff-kit");
  const check = `node ${skill}/bin/check-state.cjs`;
  expect((await sh(`cd ${published.root}; ${readmeLine("~/.claude/skills")}`)).code).toBe(0);

  const offline = { npm_config_offline: "true", npm_config_cache: join(project.home, "empty") };
  for (const env of [{ AGENT_HANDOFF_NO_SETUP: "1" }, offline]) {
    expect(await sh(check, env)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(`npm ci --omit=dev --ignore-scripts --prefix '${skill}'`),
    });
  }
  expect((await sh(`node ${skill}/bin/agent-handoff.cjs hook start --host claude`)).code).toBe(0);
  expect(existsSync(join(skill, "node_modules"))).toBe(false);

  const firstRuns = await Promise.all([sh(check), sh(check), sh(check)]);
  for (const result of firstRuns) expectCaught(result);
  expect(firstRuns[0].stderr).toContain("installing the locked runtime dependencies");
  expect((await sh(check)).stderr).toBe("");
  // Codex searches a skill's whole folder, so a second SKILL.md would be listed as a second skill.
  expect(readdirSync(skill, { recursive: true }).filter((name) => name.endsWith("SKILL.md"))).toEqual(["SKILL.md"]);
  expect((await sh(`git -C ${skill} status --porcelain`)).stdout).toBe("");
});

test("by the one command that a refused set-up prints", async () => {
  const { sh } = newUser();
  const { stderr } = await sh(
    `git clone -q ${published.root} "../it's here"; node "../it's here/bin/check-state.cjs"`,
    { AGENT_HANDOFF_NO_SETUP: "1" },
  );
  expectCaught(
    await sh(`${/npm ci .*/.exec(stderr)[0]}; node "../it's here/bin/check-state.cjs"`, {
      AGENT_HANDOFF_NO_SETUP: "1",
    }),
  );
});

test("as a GitHub Action, whose folder is a bare copy", async () => {
  const { project, sh } = newUser();
  project.git("init", "-q");
  const step = parse(published.read("action.yml")).runs.steps[0].run;
  expectCaught(await sh(`git clone -q ${published.root} ../action; ${step}`, { GITHUB_ACTION_PATH: "../action" }));
});

test("as a pre-commit hook, which fails a bare [x]", async () => {
  const tryRepo = `git init -q; git add -A; pre-commit try-repo ${published.root} check-state --all-files`;
  expectCaught(await newUser().sh(tryRepo));
});

test("on a processor that libsql has no binary for, where only the store asks for a newer Node", async () => {
  const { sh } = newUser();
  // libsql's own list of processors is all that keeps it from installing on such a machine, so ours is taken off it.
  expect((await sh(`git clone -q ${published.root} ../kit`)).code).toBe(0);
  await sh(`sed -i '/"node_modules\\/libsql"/,/]/s/"${process.arch}"/"another"/' ../kit/package-lock.json`);
  expectCaught(await sh("node ../kit/bin/check-state.cjs"));
  expect((await sh("test ! -e ../kit/node_modules/libsql")).code).toBe(0);
  const { code, stderr } = await sh("node ../kit/bin/agent-handoff.cjs task create Parser");
  if (code !== 0) expect(stderr).toContain("Use Node 22.13 or later");
});

test("the README's demo sets up a fresh clone and plays", async () => {
  const { code, stdout } = await newUser().sh(
    `git clone -q ${published.root} ../clone; cd ../clone; ${readmeLine("cjs demo")}`,
  );
  expect({ code, stdout }).toEqual({ code: 0, stdout: expect.stringContaining("tests-changed") });
});

test("the README's global install sets up a host, whose copy of the skill then runs with Node alone", async () => {
  const { project, sh } = newUser();
  project.at(project.home).write({ ".claude/settings.json": "{}" });
  expect(
    await sh(`cd ${published.root}; ${readmeLine("npm install -g")} && ${readmeLine("`agent-handoff install`")}`),
  ).toMatchObject({ code: 0 });
  expectCaught(await sh("rm -r ~/global; node ~/.claude/skills/agent-handoff-kit/bin/check-state.cjs"));
});
