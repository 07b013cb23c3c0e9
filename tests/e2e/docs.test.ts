// The examples in the manual are run by tests/examples.
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { gitProject, plainProject, repositoryRoot, startProgram } from "../support/scratch.ts";

const read = (name) => readFileSync(join(repositoryRoot, name), "utf8");
const blocksOf = (name, language) =>
  [...read(name).matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, "gm"))].map(([, code]) => code);

/** Runs shell lines in a project whose tests pass, with our two commands on the PATH. */
function runInProject(script) {
  const project = gitProject({ "package.json": JSON.stringify({ scripts: { test: "test -f package.json" } }) });
  for (const program of ["agent-handoff", "check-state"]) {
    project.write({ [`../bin/${program}`]: `#!/bin/sh\nexec node "${repositoryRoot}/bin/${program}.cjs" "$@"\n` });
    chmodSync(project.path("../bin", program), 0o755);
  }
  const env = { ...project.env, PATH: `${project.path("../bin")}:${project.env.PATH}` };
  return startProgram("sh", ["-ec", script], { cwd: project.root, env }).result;
}

test("every shell example in SKILL.md and the workflow reference runs, in order", async () => {
  const script = [...blocksOf("SKILL.md", "sh"), ...blocksOf("references/workflow.md", "sh")]
    .join("")
    .replaceAll("SKILL_DIR", repositoryRoot);
  expect(await runInProject(script)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Passed with 1 note. 2 of "),
  });
});

test("the README's opening is the demo's real output", async () => {
  const { code, stdout } = await plainProject().spawn("agent-handoff", ["demo"]);
  expect(code).toBe(0);
  for (const line of blocksOf("README.md", "console").join("").split("\n"))
    expect(stdout).toContain(line.replace(/ …$/, ""));
});

test("the README stays within 7 KB", () => {
  expect(Buffer.byteLength(read("README.md"))).toBeLessThanOrEqual(7000);
});

test("SKILL.md follows the Agent Skills specification, within its budget", () => {
  const frontMatter = Object.fromEntries(
    [.../^---\n([\s\S]*?)\n---/.exec(read("SKILL.md"))[1].matchAll(/^([\w-]+): (.*)/gm)].map(([, key, value]) => [
      key,
      value,
    ]),
  );
  expect(Object.keys(frontMatter)).toEqual(["name", "description", "license", "compatibility"]);
  expect(frontMatter.name).toBe(JSON.parse(read("package.json")).name);
  // A colon and a space would end the YAML value early.
  expect(frontMatter.description).toMatch(/^(?!.*: ).{1,1024}$/);
  for (const word of ["继续", "接手", "恢复", "下次再做", "保存检查点", "交接"])
    expect(frontMatter.description).toContain(word);
  expect(Buffer.byteLength(read("SKILL.md"))).toBeLessThanOrEqual(3500);
});

test("every link between pages leads to a file, and to a heading that it has", () => {
  const inFolder = (folder) =>
    readdirSync(join(repositoryRoot, folder)).flatMap((name) => (name.endsWith(".md") ? [join(folder, name)] : []));
  const anchorsOf = (page) =>
    [...read(page).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = [".", "docs", "references"].flatMap(inFolder).flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g)].flatMap(([link, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      const isThere = existsSync(join(repositoryRoot, target)) && (!anchor || anchorsOf(target).includes(anchor));
      return isThere ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});

test("a mistyped command gets a suggestion", async () => {
  expect(await plainProject().run(["chekpoint"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Did you mean "checkpoint"?'),
  });
});
