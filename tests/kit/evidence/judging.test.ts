import { describe, expect, test } from "vitest";
import { TestCounter } from "../../../src/kit/evidence/test-counts.ts";
import { canFail, isSameCommand } from "../../../src/kit/text/commands.ts";
import { findSecrets, redactSecrets } from "../../../src/kit/text/redact.ts";

describe("commands", () => {
  test.each([
    "true",
    ":",
    "/bin/true",
    "echo all tests pass",
    "node --version",
    "npx vitest --version",
    "npm test || true",
    "npm test; echo done",
    "npm test || echo failed",
    "npm test 2>&1 | tail -5",
    "sh -c 'make || exit 0'",
    "CI=1 true",
    "npm test &",
    "(npm test) || :",
    "(cd web && npm test || true)",
    "node -e 'process.exit(0)'",
    `python3 -c 'print("ok")'`,
  ])("%s cannot fail", (command) => expect(canFail(command)).toBe(false));

  test.each([
    "npm test",
    "echo start && npm test",
    "npm test && echo ok",
    "echo a | grep b",
    "rm x || true; npm test",
    "set -e; make; echo ok",
    "test -f a || exit 1; echo ok",
    "./tool --version",
    "node cli.js --version",
    "npm test -- 'a || true'",
    "git diff --exit-code",
    "ls dist/app.js",
    "(true) && (npm test)",
    `node -e 'console.log(require("./app"))'`,
  ])("%s can fail", (command) => expect(canFail(command)).toBe(true));

  test("quoting and an sh -c wrapper do not make another command", () => {
    expect(isSameCommand(`node -e "a b" && make`, `sh -c 'node  -e '\\''a b'\\'' && make'`)).toBe(true);
    expect(isSameCommand("npm test", "npm test -- one")).toBe(false);
  });
});

describe("secrets", () => {
  // Assembled here so that no scanner takes this file for a leak.
  const random = "Zq8Lm2Xv9Rt4Kp7Wn3Bc6Hd1Jf5Gs0YaUe2Oi";
  test.each([
    [`ghp_${random}`, `ghp_${random}`],
    [`key sk-ant-${random}`, `sk-ant-${random}`],
    [`sk_live_${random}`, `sk_live_${random}`],
    [`AKIA${"Q7".repeat(8)}`, `AKIA${"Q7".repeat(8)}`],
    ["密码：Xk29fjq1", "Xk29fjq1"],
    ["sshpass -p 'letmein' ssh host", "letmein"],
    ["curl -s -u admin:letmein localhost", "letmein"],
    ["DB_PASSWORD=letmein npm test", "letmein"],
    ["**Password:** `s3cretive`", "s3cretive"],
    ["postgres://app:letmein@db/app", "letmein"],
    [`"api_key": "${random}"`, random],
    [`Authorization: Bearer ${random}`, random],
    [`-----BEGIN RSA PRIVATE KEY-----\n${random}\nabc=\n-----END RSA PRIVATE KEY-----`, /-----BEGIN[\s\S]*/],
  ])("%s", (text, secret) => {
    expect(redactSecrets(text)).toBe(text.replace(secret, "[REDACTED]"));
    expect(findSecrets(redactSecrets(text))).toEqual([]);
  });

  test.each([
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "password: $DB_PASSWORD",
    "token: STRIPE_SECRET_KEY",
    "API_KEY=REPLACE_ME_123456",
    "secret = process.env.SECRET2",
    "password: required",
    "Reset password: src/auth/reset.ts:42",
    "The token is base64url-encoded",
    "Rotated the secret: 2026-05-18T10:00:00Z",
    "curl -u admin:$PASSWORD localhost",
    "Password hashing: argon2id",
    "token: refresh-token-v2",
    "task-sk-some-long-branch-name-here",
    "http://localhost:4000/a@b",
    "密码：见环境变量",
  ])("%s is not a secret", (text) => expect(findSecrets(text)).toEqual([]));

  test("a stand-in password does not spoil a command that holds the same word", () => {
    expect(redactSecrets("npm run test:postgres", { POSTGRES_PASSWORD: "postgres" })).toBe("npm run test:postgres");
  });

  test("the value of a variable that is named like a secret goes, whatever it looks like", () => {
    expect(redactSecrets("said plainwords at /home/me", { DEPLOY_TOKEN: "plainwords", HOME: "/home/me" })).toBe(
      "said [REDACTED] at /home/me",
    );
  });
});

test.each([
  ["# tests 5\n# pass 4\n# fail 1\n", "node:test", 4],
  ["\u001b[34mℹ pass 0\u001b[39m\r\n", "node:test", 0],
  [" Test Files  2 passed (2)\n      Tests  1 failed | 12 passed (13)\n", "vitest", 12],
  ["No test files found, exiting with code 0\n", "vitest", 0],
  ["Test Suites: 1 passed, 1 total\nTests:       2 skipped, 7 passed, 9 total\n", "jest", 7],
  ["======= 3 passed, 1 warning in 0.12s =======\n", "pytest", 3],
  ["2 skipped in 0.01s", "pytest", 0],
  ["--- PASS: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\nok  \tpkg\t0.1s\n", "go test", 2],
  [
    "ok  \tpkg/a\t(cached)\n?   \tpkg/b\t[no test files]\nok  \tpkg/c\t0.1s [no tests to run]\n",
    "go test, packages",
    1,
  ],
  ["test result: ok. 5 passed; 0 failed\n\ntest result: ok. 0 passed; 0 failed\n", "cargo test", 5],
  ["3 tests collected in 0.01s\n", "pytest", 0],
  ["Ran 3 tests in 0.001s\n\nOK (skipped=1)\n", "unittest", 2],
  ["All 3 checks passed\n", undefined, undefined],
])("%j is counted however it is cut into chunks", (output, runner, passed) => {
  const counter = new TestCounter();
  for (const byte of Buffer.from(output)) counter.add(Buffer.of(byte));
  expect(counter.finish()).toEqual(runner && { runner, passed });
});
