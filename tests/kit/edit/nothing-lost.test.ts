import { existsSync, readdirSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { copiesOf } from "../../support/copies.ts";
import { gitProject, plainProject } from "../../support/scratch.ts";
import { rulesOf, verifiedTask, writtenFiles } from "../../support/tasks.ts";

describe.each([
  ["HANDOFF.md", "# On-call handoff\n\n## Next steps\n\nPass the pager on.\n"],
  ["handoff.md", "Pass the pager on.\n"],
  ["docs/HANDOFF.md", "# Handoff\n\n## Next\n\nPass the pager on.\n"],
  ["DECISIONS.md", "# Decisions\n\n### D-001\n\n- Decision: One pager\n"],
  ["EVIDENCE_LOG.md", "# Audit evidence\n\nThe pager was tested.\n"],
  ["TASK_STATE.md", "# How the scheduler keeps state\n\nA pager job is idle or busy.\n"],
])("a project's own %s", (name, text) => {
  test("is not read, changed or archived in a task's whole life", async () => {
    const project = gitProject({ [name]: text, "t.sh": "test -f t.sh\n" });
    expect((await project.check(["--strict", "--allow-missing"])).code).toBe(0);
    await project.must("init", "--goal", "G", "--check", "sh t.sh");
    await project.must("add", "Works");
    await project.must("verify", "1", "--no-prove");
    await project.must("decide", "Use UTC", "--why", "Simple");
    await project.must("handoff", "--next", "Ship", "--do-not", "Rush");
    const { stdout } = await project.commit().must("resume");
    expect(stdout).toMatch(/Next step: Ship[\s\S]*Rush[\s\S]*Use UTC/);
    expect(stdout).not.toContain("pager");
    expect((await project.must("finish", "--json")).json.left).toEqual([]);
    expect([project.read(name), await rulesOf(project)]).toEqual([text, []]);
    expect((await project.run(["resume"])).code).toBe(2);
  });
});

test("a hand-written task neither writes to the project's guide nor takes its older decisions", async () => {
  const own = { "HANDOFF.md": "# For the customer\n\n## Next steps\n\nPay.\n", "DECISIONS.md": "- Use UTC\n" };
  const project = gitProject(own).write({ "TASK_STATE.md": "## Goal\nG\n## Next\nStart\n" });
  await project.commit().must("checkpoint", "--next", "Go on", "--do-not", "Rush");
  expect((await project.must("finish", "--abandon", "--json")).json.left).toEqual(["DECISIONS.md"]);
  for (const [name, text] of Object.entries(own)) expect(project.read(name)).toBe(text);
});

test("files in the original kit's form are found without TASK_STATE.md, and all go at finish", async () => {
  const { "HANDOFF.md": handoff } = writtenFiles();
  expect(await rulesOf(plainProject({ "HANDOFF.md": handoff }))).toContain("file-missing");
  const project = gitProject(writtenFiles());
  await project.must("finish");
  expect(readdirSync(project.root).sort()).toEqual([".git", ".handoff"]);
});

test("a finish that was cut off is completed, unless the task has gone on since", async () => {
  const project = await verifiedTask();
  project.replace("HANDOFF.md", /$/, "\n## Later\n\n- [ ] Add a filter\n- [x] Old\n");
  const rest = Object.fromEntries(["TASK_STATE.md", "EVIDENCE_LOG.md"].map((name) => [name, project.read(name)]));
  const { json } = await project.must("finish", "--json");
  expect(json.openInHandoff).toEqual(["Add a filter"]);
  expect((await project.write(rest).must("finish", "--json")).json).toEqual(json);
  expect(existsSync(project.path("TASK_STATE.md"))).toBe(false);
  project.write(rest).replace("EVIDENCE_LOG.md", /$/, "\nTyped later\n");
  expect((await project.run(["finish"])).code).toBe(3);
});

test("a checkpoint succeeds where git cannot read the repository, and says that nothing was judged", async () => {
  const project = (await verifiedTask()).write({ ".git/index": "damaged" });
  expect((await project.must("checkpoint", "--next", "Mend git")).stderr).toContain("no evidence can be judged");
  expect(project.read("HANDOFF.md")).toContain("Mend git");
});

test.each([
  ["Old\nMind the VPN", "New\nMind the VPN"],
  ["Old\n\n> Mind the VPN", "New\n\n> Mind the VPN"],
  ["1. Old\n2. Then deploy", "New\n\n2. Then deploy"],
  ["Run:\n```\nold\n```\nMind the VPN", "New\nMind the VPN"],
  ["Run the old test, which lives beside the webhook's own\n`spec` file.\n\nMind the VPN", "New\n\nMind the VPN"],
])("a new next step replaces only the step in %j", async (before, after) => {
  const project = plainProject(writtenFiles(undefined, { "HANDOFF.md": `## Next Step\n${before}\n` }));
  await project.must("checkpoint", "--next", "New");
  expect(project.read("HANDOFF.md")).toBe(`## Next Step\n${after}\n`);
});

const FILES = Object.keys(writtenFiles());
const FORMS = [
  "@",
  "\n@\n",
  "- @",
  "  - @",
  "\n> @\n",
  "<!-- @ -->",
  "\n### Aside\n\n@\n",
  "None. @",
  "Owner: @",
  "\n```\n@\n```\n",
];
const COMMANDS = [
  ["checkpoint", "--next", "Go on", "--phase", "Two", "--goal", "Another goal"],
  ["checkpoint", "--in", "Sums", "--blocker", "No key", "--do-not", "Rush", "--dead-end", "Floats"],
  ["checkpoint", "--setup", "make", "--request", "Please"],
  ["handoff", "--to", "codex"],
  ["add", "More", "--verify", "test -d ."],
  ["note", "A fact"],
  ["decide", "Use UTC", "--why", "Simple"],
  ["done", "1"],
  ["verify", "1"],
  ["attest", "2", "--note", "Seen"],
  ["init", "--goal", "Again"],
];

const plannedTask = copiesOf(async () => {
  const project = plainProject();
  await project.must("init", "--goal", "G", "--check", "test -d .");
  await project.must("checkpoint", "--phase", "One");
  await project.must("add", "First", "Second");
  return project;
});

test("after any commands, each line that a person added is still there", async () => {
  const typing = fc.record({ file: fc.constantFrom(...FILES), at: fc.nat(99), form: fc.constantFrom(...FORMS) });
  const round = fc.tuple(fc.array(typing, { minLength: 2, maxLength: 5 }), fc.constantFrom(...COMMANDS));
  const property = fc.asyncProperty(fc.array(round, { minLength: 4, maxLength: 7 }), async (rounds) => {
    const project = await plannedTask();
    const typed = [];
    for (const [lines, command] of rounds) {
      for (const { file, at, form } of lines) {
        const text = project.read(file);
        // Below a line of text. What stands first in a section is its value, which a command may be told to replace.
        const ends = [...text.matchAll(/^(?!#|```|<!--).+\n/gm)].map((line) => line.index + line[0].length);
        const end = ends[at % ends.length] ?? text.length;
        typed.push([file, `Typed remark number ${typed.length} by a person`]);
        project.write({ [file]: `${text.slice(0, end)}${form.replace("@", typed.at(-1)[1])}\n${text.slice(end)}` });
      }
      expect([0, 1, 2, 3]).toContain((await project.run(command)).code);
    }
    const ended = await project.run(["finish", "--abandon", "--json"]);
    const folder = ended.code === 0 ? ended.json.archive : ".";
    for (const [file, line] of typed) expect(project.read(`${folder}/${file}`)).toContain(line);
  });
  await fc.assert(property, { seed: 17, numRuns: Number(process.env.RUNS ?? 20), endOnFailure: true });
});
