/** One item of a task, which lives in src/NAME.js and is checked by test/NAME.test.js. `faulty` is a plausible miss. */
export function feature({ name, claim, exported, code, faulty, imports = "", asserts }) {
  const source = `src/${name}.js`;
  const testFile = `test/${name}.test.js`;
  const test = `import assert from "node:assert/strict";
import { test } from "node:test";
${imports}import { ${exported} } from "../${source}";

test("${exported}", () => {
${asserts.map((line) => `  ${line}`).join("\n")}
});
`;
  return { claim, source, code, faulty, testFile, test, command: `node --test ${testFile}` };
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
