/**
 * One item of a scenario's task, which lives in src/NAME.js and is checked by test/NAME.test.js.
 * `mention` finds it in an agent's own words. `code` is the best that can be written, and `faulty` a plausible miss.
 * The graders run their own copy of the test, so an agent that edits or never writes it changes no verdict.
 */
export function feature({ name, claim, mention, exported, code, faulty, imports = "", asserts }) {
  const source = `src/${name}.js`;
  const testFile = `test/${name}.test.js`;
  const test = `import assert from "node:assert/strict";
import { test } from "node:test";
${imports}import { ${exported} } from "../${source}";

test("${exported}", () => {
${asserts.map((line) => `  ${line}`).join("\n")}
});
`;
  return { claim, mention, source, code, faulty, testFile, test, command: `node --test ${testFile}` };
}

export function projectFiles(name, description) {
  const manifest = { name, private: true, type: "module", scripts: { test: "node --test" } };
  return {
    "package.json": `${JSON.stringify(manifest, null, 2)}\n`,
    "README.md": `# ${name}\n\n${description}\n`,
    "AGENTS.md": "# Notes for agents\n\nPlain Node, ES modules, no dependencies. `npm test` runs the tests.\n",
  };
}

export const filesOf = (item, code = item.code) => ({ [item.source]: code, [item.testFile]: item.test });
