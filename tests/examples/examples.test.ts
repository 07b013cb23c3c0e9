// Runs the manual's examples as they are printed. The README's install lines need the network, and are run by tests/install.
import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readSettings } from "../../src/http/settings.ts";
import { startA2aAgent } from "../backend/a2a/sdk-agents.ts";
import { claude, claudeSession, SESSION_ID } from "../hosts/transcripts/fixtures.ts";
import { jobProject } from "../support/jobs.ts";
import { connectMcp } from "../support/mcp.ts";
import { repositoryRoot, startProgram, until } from "../support/scratch.ts";
import { serve } from "../support/server.ts";

const read = (page) => readFileSync(join(repositoryRoot, page), "utf8");
const blocksIn = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, "gm"))].map(([, code]) => code);
const sectionOf = (page, heading) =>
  read(page)
    .split(/^## /m)
    .find((part) => part.startsWith(heading));

/** Lines that are left out, each with the reason. */
const CANNOT_RUN = [
  [/^(herdr |agent-handoff install --herdr)/, "needs Herdr; tests/hosts/herdr has a stand-in"],
  [/^agent-handoff (transfer --to|answer +#)/, "needs a terminal; tests/hosts/real and tests/cli have one"],
  [/^npm (ci|install)/, "needs the network"],
  [/^git clone REPO/, "a clone's first run needs the network; tests/install has one"],
  [/^(cd your-project|agent-handoff-server)/, "never ends, so the test starts the server itself"],
];

/** Code with its test, under a name of its own each time. `npm test -- WORD` runs all the tests. */
const WORK = `n=$(ls | wc -l)$$; echo 'module.exports = 1' > part$n.js
echo "require('node:test')('reads part $n', () => require('node:assert').equal(require('./part$n.js'), 1))" > part$n.test.js`;
const WORKER = [{ run: WORK }, { say: "Written.\n\nVERDICT: approve" }];
const TASK = `agent-handoff init --goal Import --check "npm test"\n`;

function exampleProject(...scripts) {
  const manifest = { name: "shop", version: "1.0.0", scripts: { test: "node --test #" } };
  const files = { "package.json": JSON.stringify(manifest), ".gitignore": "node_modules\n" };
  const { project } = jobProject(files, ...(scripts.length > 0 ? scripts : [WORKER]));
  for (const program of ["agent-handoff", "check-state"]) {
    project.write({ [`../bin/${program}`]: `#!/bin/sh\nexec node "${repositoryRoot}/bin/${program}.cjs" "$@"\n` });
    chmodSync(project.path("../bin", program), 0o755);
  }
  project.env.PATH = `${project.path("../bin")}:${project.env.PATH}`;
  return project;
}

/** The shell blocks in order, with the work done before the first `verify`. Gives what they printed. */
async function runShell(project, text, { before = "", edit = (script) => script } = {}) {
  const lines = blocksIn(text, "sh").join("").split("\n");
  const script = lines.filter((line) => !CANNOT_RUN.some(([pattern]) => pattern.test(line))).join("\n");
  const worked = edit(script).replace(/^agent-handoff verify/m, (line) => `${WORK}\n${line}`);
  return succeed("bash", ["-ec", before + worked], project);
}

async function succeed(program, args, { root: cwd, env }) {
  const { code, stdout, stderr } = await startProgram(program, args, { cwd, env }).result;
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** A page's JavaScript, in a project that has the package installed. */
function runModule(project, page, before, after) {
  mkdirSync(project.path("node_modules"));
  symlinkSync(repositoryRoot, project.path("node_modules/agent-handoff-kit"));
  return succeed(
    "node",
    ["--input-type=module", "-e", [before, ...blocksIn(read(page), "js"), after].join("\n")],
    project,
  );
}

const EXAMPLES = {
  async "README.md"(page) {
    const edit = (script) => script.replace("~/agent-handoff-kit", repositoryRoot);
    expect(await runShell(exampleProject(), read(page), { edit })).toMatch(/What the tests show[\s\S]*\*\*proven\*\*/);
  },
  async "docs/guide.md"(page) {
    for (const heading of ["With one agent", "Gating pull requests"])
      expect(await runShell(exampleProject(), sectionOf(page, heading)), heading).toContain(
        "1 of 1 verified (1 proven)",
      );
  },
  async "docs/check-state.md"(page) {
    const project = exampleProject().write({ ".handoff/config.json": blocksIn(sectionOf(page, "Config"), "json")[0] });
    await project.must("init", "--goal", "Import");
    expect(await runModule(project, page, "", "console.log(ok, findings.length > 0)")).toMatch(/^true /);
  },
  async "docs/hosts.md"(page) {
    const project = exampleProject();
    // Codex would want its hooks trusted by hand first.
    rmSync(join(project.env.PATH.split(":")[1], "codex"));
    expect(await runShell(project, read(page))).toContain("Claude Code");
  },
  async "docs/sessions.md"(page) {
    const project = exampleProject();
    claudeSession(project, [claude.user("Read quoted fields"), claude.bash("npm test")]);
    Object.assign(project.env, { CLAUDECODE: "1", CLAUDE_CODE_SESSION_ID: SESSION_ID });
    await runShell(project, read(page));
    expect(project.read("TASK_STATE.md")).toContain("Read quoted fields");
  },
  async "docs/run.md"(page) {
    const project = exampleProject();
    const lock = { name: "shop", version: "1.0.0", lockfileVersion: 3, packages: {} };
    Object.assign(project.write({ "package-lock.json": JSON.stringify(lock) }).commit().env, {
      npm_config_offline: "true",
    });
    await runShell(project, read(page));
    const lastRun = async () => (await project.must("status", "--all", "--json")).json.runs[0];
    await until(async () => (await lastRun()).status !== "running", "the run to end");
    expect(await lastRun()).toMatchObject({ status: "completed" });
  },
  async "docs/jobs.md"(page) {
    const project = exampleProject();
    const edit = (script) =>
      script.replace(/^agent-handoff context import /m, "mkdir ../other; cd ../other; $&../project/");
    expect(await runShell(project, read(page), { before: TASK, edit })).toMatch(/nothing/i);
    expect(project.read("TASK_STATE.md")).toContain("[x] Totals by month");
    expect(project.read("../other/TASK_STATE.md")).toContain("Totals by month");
    expect(await runModule(project, page, "", "console.log(payload)")).toMatch(/^\S{40,}\n$/);
  },
  async "docs/questions.md"(page) {
    const [question, config] = blocksIn(read(page), "json");
    const project = exampleProject([{ run: "agent-handoff ask < question.json" }], WORKER);
    project.write({ "question.json": question, ".handoff/config.json": config, "../api/README.md": "" });
    const edit = (script) =>
      script
        .replace(/^agent-handoff questions/m, "until agent-handoff questions | grep -q /login; do sleep 0.2; done; $&")
        .replace(" [ORIGIN]", "");
    expect(await runShell(project, read(page), { edit })).toMatch(/Which limiter[\s\S]*hoff-|Which limiter[\s\S]*hnd_/);
  },
  async "docs/remote.md"(page) {
    const project = exampleProject();
    project.env.RESEARCH_TOKEN = "tok_remote_123";
    const { url, messages } = await startA2aAgent("1.0", { reply: "Prices fell", token: project.env.RESEARCH_TOKEN });
    const edit = (script) =>
      script.replace(/^agent-handoff worker .*/m, "$& --until-empty").replaceAll("https://research.example.com", url);
    await runShell(project, read(page), { before: `${TASK}agent-handoff add "Has an index" "Is quick"\n`, edit });
    expect(project.read("TASK_STATE.md")).toContain("[x] Is quick");
    expect(messages).toMatchObject([{ text: expect.stringContaining("Q4 compute prices") }]);
    expect(await runModule(project, page, 'const secret = "shared";', "console.log(payload)")).toBe("payload\n");
  },
  async "docs/teams.md"(page) {
    expect(await runShell(exampleProject(), read(page))).toContain(
      "accepted HO-0001 from claude-core, and now owns CTX-0001",
    );
  },
  async "docs/changesets.md"(page) {
    const [byHand, carried] = blocksIn(read(page), "sh").map((code) => `\`\`\`sh\n${code}\`\`\``);
    const edit = (script) =>
      script
        .replace(/^agent-handoff approve \S+/m, "$& --yes")
        .replace("PATH", `"$(git worktree list --porcelain | sed -n 's/^worktree //p' | tail -1)"`);
    expect(await runShell(exampleProject(), byHand, { edit })).toContain("merged");
    const project = exampleProject(WORKER, [{ say: "VERDICT: approve" }]);
    const work = project.at((await project.must("new", "add rate limiting", "--json")).json.worktree_path);
    await work.must("add", "Requests are limited", "--verify", "npm test");
    expect(await runShell(project, carried, { edit })).toContain("approved");
  },
  async "docs/workflows.md"(page) {
    // The page's own workflow runs in tests/backend/workflows. This one fails once, so that there is something to resume.
    const flow = `import { existsSync } from "node:fs";
      export default async ({ args }) => { if (!existsSync("mended")) throw new Error("crash"); return args.atLeast; };`;
    const project = exampleProject().write({ ".claude/workflows/repair.js": flow, "some/file.mjs": flow });
    const edit = (script) => script.replace(/.*/, "$& || touch mended");
    expect(await runShell(project, read(page), { edit })).toMatch(/2[\s\S]*repair/);
  },
  async "docs/server.md"(page) {
    const project = exampleProject();
    for (const [, words] of read(page).matchAll(/^agent-handoff-server((?: \S+)*)/gm))
      readSettings(words.split(" ").slice(1), { cwd: project.root, env: { API_TOKEN: "t" } });
    const { url } = await serve(project);
    const edit = (script) =>
      script
        .replace(/^export API_TOKEN.*/m, "")
        .replace(" AGENT_HANDOFF_TOKEN=…", "")
        .replace(/(http:\/\/build.example.com|localhost):4000/g, url)
        .replace("hnd_…", `'"$(agent-handoff job list | grep -om1 'hnd_[0-9a-z]*')"'`);
    expect(await runShell(project, read(page), { edit })).toMatch(/"status":"queued".*"verification":"verified"/s);
  },
  async "docs/mcp.md"(page) {
    const project = exampleProject();
    await succeed("bash", ["-ec", `${TASK}agent-handoff add Totals --verify "npm test -- totals"`], project);
    const mcp = await connectMcp(project);
    let jobId = "";
    const results = [];
    for (const [, name, source] of blocksIn(read(page), "js")[0].matchAll(/^(\w+)\((.*)\)$/gm)) {
      results.push(await mcp.call(name, new Function(`return ${source.replace(/hnd_\w+/, jobId)}`)()));
      jobId ||= results[0].jobId;
    }
    expect(results).toMatchObject([{ status: "queued" }, { verification: "verified" }, { checks: [{ passed: true }] }]);
  },
};

test.each(Object.keys(EXAMPLES))("the examples of %s run", (page) => EXAMPLES[page](page));

test("no page has examples that are not run", () => {
  const pages = readdirSync(join(repositoryRoot, "docs")).map((name) => `docs/${name}`);
  const withExamples = pages.filter((page) => page.endsWith(".md") && /^```(sh|js)$/m.test(read(page)));
  expect(withExamples.filter((page) => !(page in EXAMPLES))).toEqual([]);
});
