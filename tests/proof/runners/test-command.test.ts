import { expect, test } from "vitest";
import { isExitCodeHidden, testCommandIn } from "../../../src/proof/runners/test-command.ts";

test.each([
  ["npm test", "npm test", true],
  ["CI=1 npm run test:unit -- -t 'a && b'", "CI=1 npm run test:unit -- -t 'a && b'", true],
  ["cd api && python3 -m pytest -q", "cd api && python3 -m pytest -q", true],
  ["go test ./... 2>&1", "go test ./...", true],
  ["node parser.test.js", "node parser.test.js", true],
  ["sh test.sh", "sh test.sh", true],
  ["npx vitest run 2>&1 | tail -20", "npx vitest run", false],
  ["set -o pipefail; pytest | tail", "pytest", true],
  ["npm test && echo fine", "npm test", true],
  ["npm test; echo $?", "npm test", false],
  ["cargo test || true", "cargo test", false],
  ["rm -rf build && make test > log; git push", "make test", false],
])("the test run in `%s` is `%s`", (line, command, ownsExitCode) => {
  expect(testCommandIn(line)).toBe(command);
  expect(isExitCodeHidden(line, true)).toBe(!ownsExitCode);
});

test.each([
  "ls",
  "echo npm test",
  "git commit -m 'fix; npm test'",
  "npm install vitest",
  "cat tests/a.test.js",
  "node latest.js",
  "pytest --version",
  "npx jest --watch",
  "npm test & rm x",
  "npm test $(rm x)",
  "cat > run.sh <<EOF\nnpm test\nEOF",
])("`%s` gives no command to run again", (line) => {
  expect(testCommandIn(line)).toBeUndefined();
});
